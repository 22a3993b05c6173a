package schemas

// Capacities is the table of what a Slurm cluster had to offer.
var Capacities = newTable[Capacity]("capacity", "",
	"One row for each size that a Slurm cluster has had, each time that a node was down, and each reservation. "+
		"Copies of a record in several files are one row.")

// Capacity is a row of [Capacities].
type Capacity struct {
	Kind      string   `column:"kind" doc:"size (the cluster's registered resources), down (a node that is down, drained or powered off) or reservation."`
	Name      string   `column:"name" doc:"The node or the reservation. NULL for a size, and for a time in which the controller was down."`
	State     string   `column:"state" doc:"The node's state, such as DRAIN or DOWN*, which ends in $ during a maintenance reservation; or the reservation's flags."`
	Reason    string   `column:"reason" doc:"Why the node was down, or the reservation's comment."`
	StartTime Time     `column:"start_time" doc:"When it began. Slurm begins a new row when a node's state or reason changes, or a reservation's nodes, users or flags."`
	EndTime   Time     `column:"end_time" doc:"When it ended. NULL while it lasts."`
	CPUs      Int      `column:"cpus" doc:"Its CPUs."`
	GPUs      Int      `column:"gpus" doc:"Its GPUs, as far as accounting tracks them. Slurm may leave out those of a reservation."`
	Nodes     Int      `column:"nodes" doc:"How many nodes it has."`
	Hosts     []string `column:"hosts" doc:"The nodes of a reservation, with ranges expanded."`

	EndIsFinal       Bool     `column:"end_is_final" doc:"False if the end may yet have changed: only dumps made by hand give that of a reservation, which may be a plan."`
	SeenTime         Time     `column:"seen_time" doc:"When etl collect last found it in Slurm's database. NULL if only dumps made by hand have it."`
	UnusedSeconds    Float    `column:"unused_seconds" doc:"A reservation's UnusedWall in a dump made by hand. It grows each hour, so the dump with more has the later word on the end."`
	UTCOffsetSeconds Int      `column:"utc_offset_seconds" doc:"The offset with which start_time was read, if only local times give it."`
	SlurmCluster     string   `column:"slurm_cluster" doc:"The name of the Slurm cluster, if the record gives it."`
	SourceID         string   `column:"source_id" doc:"A log that holds the record. Joins sources."`
	SourceCopies     []string `column:"source_copies" doc:"The source_id of each other log that holds it."`
}

// Values of a capacity row's kind.
const (
	CapacitySize        = "size"
	CapacityDown        = "down"
	CapacityReservation = "reservation"
)
