package schemas

// Attempts is the table of each time that a job ran.
var Attempts = newTable[Attempt]("attempts", "submit_month",
	"One row each time a job ran, filed under the same month as its job.")

// Attempt is a row of [Attempts].
type Attempt struct {
	JobKey           string   `column:"job_key,unique" doc:"Joins jobs."`
	Scheduler        string   `column:"scheduler" doc:"htcondor, slurm, pbs, lsf or gridengine."`
	JobID            string   `column:"job_id,unique" doc:"The job's id as users type it."`
	JobNumber        Int      `column:"job_number" doc:"The leading number of job_id."`
	Attempt          Int      `column:"attempt" doc:"1, 2, ... among the attempts seen."`
	UserName         string   `column:"user_name" doc:"The owner."`
	GroupName        string   `column:"group_name" doc:"The owner's Unix group."`
	Account          string   `column:"account" doc:"The account, project or HTCondor accounting group."`
	Queue            string   `column:"queue" doc:"The queue, which Slurm calls a partition."`
	QOS              string   `column:"qos" doc:"The Slurm quality of service."`
	Reservation      string   `column:"reservation" doc:"The reservation."`
	WCKey            string   `column:"wckey" doc:"Slurm's workload characterization key, without the * of a default key."`
	GridSite         string   `column:"grid_site" doc:"The site of an HTCondor glidein: GLIDEIN_Site, else GLIDEIN_ResourceName."`
	StartTime        Time     `column:"start_time" doc:"When it started."`
	EndTime          Time     `column:"end_time" doc:"When it ended. NULL while it runs, or if only job ads show it and none proves its end."`
	WallSeconds      Float    `column:"wall_seconds" doc:"End minus start minus suspension. A running attempt counts up to its job's last event, and a runaway up to its time limit."`
	SuspendedSeconds Float    `column:"suspended_seconds" doc:"Time suspended."`
	Hosts            []string `column:"hosts" doc:"The hosts that it ran on, with ranges expanded."`
	FailedHost       string   `column:"failed_host" doc:"The node that the log blames for its end."`
	Outcome          string   `column:"outcome" doc:"running, completed, failed, cancelled, timeout, out_of_memory, or an interruption: evicted, preempted, requeued, node_fail, lost_contact, held. NULL if it ended and the log does not say how."`
	Checkpointed     Bool     `column:"checkpointed" doc:"Whether it saved its progress. False only where the log says so."`
	Lost             Bool     `column:"lost" doc:"True for an interruption that is not known to be checkpointed."`
	LostSeconds      Float    `column:"lost_seconds" doc:"For an interruption, the run time since its last checkpoint, else all of it. Otherwise 0."`
	ExitCode         Int      `column:"exit_code" doc:"The exit status, if it exited by itself."`
	ExitSignal       Int      `column:"exit_signal" doc:"The signal that ended it."`
	Reason           string   `column:"reason" doc:"Why it ended, in the scheduler's words."`
	CPUSeconds       Float    `column:"cpu_seconds" doc:"User plus system CPU time."`
	CoreSeconds      Float    `column:"core_seconds" doc:"Wall time times alloc_cpus."`
	GPUSeconds       Float    `column:"gpu_seconds" doc:"Wall time times alloc_gpus."`
	NodeSeconds      Float    `column:"node_seconds" doc:"Wall time times alloc_nodes. Each part of a resized attempt counts at its own size."`
	BillingSeconds   Float    `column:"billing_seconds" doc:"Wall time times the billing weight. Each part of a resized attempt counts at its own weight."`
	AllocCPUs        Int      `column:"alloc_cpus" doc:"CPUs given. An attempt that states no allocation takes its job's."`
	AllocGPUs        Int      `column:"alloc_gpus" doc:"GPUs given."`
	GPUType          string   `column:"gpu_type" doc:"Types of the GPUs given, sorted and joined by commas."`
	AllocNodes       Int      `column:"alloc_nodes" doc:"Nodes given."`
	AllocMemoryBytes Int      `column:"alloc_memory_bytes" doc:"Memory given."`
	Billing          Float    `column:"billing" doc:"Slurm's billing weight of the allocation."`
	PeakMemoryBytes  Int      `column:"peak_memory_bytes" doc:"The largest memory use logged for this attempt."`
	PeakDiskBytes    Int      `column:"peak_disk_bytes" doc:"The most scratch disk that HTCondor saw it use."`

	InputTransferSeconds  Float `column:"input_transfer_seconds" doc:"Time that HTCondor took to transfer its input, before start_time."`
	OutputTransferSeconds Float `column:"output_transfer_seconds" doc:"Time that HTCondor took to transfer its output and checkpoints. It is part of wall_seconds."`
	InputBytes            Int   `column:"input_bytes" doc:"Bytes that HTCondor transferred to the job."`
	OutputBytes           Int   `column:"output_bytes" doc:"Bytes that HTCondor transferred from the job, checkpoints included."`

	EnergyJoules       Float `column:"energy_joules" doc:"Energy that Slurm metered. It counts whole nodes, so also the use of other jobs on them."`
	GPUEfficiency      Float `column:"gpu_efficiency" doc:"The mean number of busy GPUs over alloc_gpus. Slurm logs no mean. Not clamped."`
	PeakGPUUtilization Float `column:"peak_gpu_utilization" doc:"The share of its GPUs that its busiest Slurm step used at its peak, where 1 is all."`
	PeakGPUMemoryBytes Int   `column:"peak_gpu_memory_bytes" doc:"The largest GPU memory use: for Slurm of all GPUs together, for HTCondor of the fullest."`
}
