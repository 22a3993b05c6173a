package schemas

// Values of scheduler.
const (
	HTCondor   = "htcondor"
	Slurm      = "slurm"
	PBS        = "pbs"
	LSF        = "lsf"
	GridEngine = "gridengine"
)

// Values of record_kind.
const (
	KindEvent         = "event"
	KindJobAd         = "job_ad"
	KindSnapshot      = "snapshot"
	KindSacct         = "sacct"
	KindJobcomp       = "jobcomp"
	KindController    = "controller"
	KindPBSAccounting = "pbs_accounting"
	KindLSBAcct       = "lsb_acct"
	KindGEAccounting  = "ge_accounting"
	KindLSFReport     = "lsf_report"
	KindQacct         = "qacct"
)

// Values of event_type.
const (
	TypeSubmit          = "submit"
	TypeStart           = "start"
	TypeUsage           = "usage"
	TypeCheckpoint      = "checkpoint"
	TypeEvict           = "evict"
	TypeRequeue         = "requeue"
	TypeEnd             = "end"
	TypeCancel          = "cancel"
	TypeHold            = "hold"
	TypeRelease         = "release"
	TypeSuspend         = "suspend"
	TypeResume          = "resume"
	TypeDisconnect      = "disconnect"
	TypeReconnect       = "reconnect"
	TypeReconnectFailed = "reconnect_failed"
	TypeError           = "error"
	TypeTransfer        = "transfer"
	TypeSnapshot        = "snapshot"
	TypeAccounting      = "accounting"
	TypeOther           = "other"
)

// Values of event_subtype that the fold reads.
const (
	SubtypeInputQueued    = "input_queued"    // HTCondor 040
	SubtypeInputStarted   = "input_started"   // HTCondor 040
	SubtypeInputFinished  = "input_finished"  // HTCondor 040
	SubtypeOutputQueued   = "output_queued"   // HTCondor 040
	SubtypeOutputStarted  = "output_started"  // HTCondor 040
	SubtypeOutputFinished = "output_finished" // HTCondor 040
	SubtypeEpoch          = "epoch"           // a job ad written as a shadow ends
	SubtypeSpawn          = "spawn"           // a job ad written as a shadow starts
	SubtypeKillRequest    = "kill_request"    // a controller line that may be only a signal
	SubtypePowerUp        = "node_power_up"   // a controller line that moves the start to when the nodes have booted
	SubtypeResize         = "resize"          // a controller line that changes the size of a running job
	SubtypePartitionGone  = "partition_gone"  // a controller line that ends a job, running or waiting
)

// Values of a job's state and of an attempt's outcome.
const (
	Pending     = "pending"   // state only
	Suspended   = "suspended" // state only
	Unknown     = "unknown"   // state only
	Held        = "held"
	Running     = "running"
	Completed   = "completed"
	Failed      = "failed"
	Cancelled   = "cancelled"
	Timeout     = "timeout"
	OutOfMemory = "out_of_memory"
	NodeFail    = "node_fail"
	Preempted   = "preempted"
	Evicted     = "evicted"      // outcome only
	Requeued    = "requeued"     // outcome only
	LostContact = "lost_contact" // outcome only
)

// Values in findings.
const (
	FindingRestartLoop       = "restart_loop"
	FindingAttemptsMissing   = "attempts_missing"
	FindingOutOfMemory       = "out_of_memory"
	FindingOutOfTime         = "out_of_time"
	FindingAtMemoryLimit     = "at_memory_limit"
	FindingInstantFailure    = "instant_failure"
	FindingMemoryOverrequest = "memory_overrequest"
	FindingLowCPUUse         = "low_cpu_use"
)

// Values in doubts.
const (
	DoubtAmbiguousTime   = "ambiguous_time"
	DoubtZoneConflict    = "zone_conflict"
	DoubtImpossibleValue = "impossible_value"
	DoubtSourcesDisagree = "sources_disagree"
	DoubtRunaway         = "runaway"
)

// Values of a source's status.
const (
	SourceLoaded  = "loaded"
	SourceSkipped = "skipped"
	SourceFailed  = "failed"
)

// Values of year_source and timezone_source.
const (
	FromLog     = "log"
	FromFlag    = "flag"    // year_source only
	FromMtime   = "mtime"   // year_source only
	FromAssumed = "assumed" // timezone_source only
)

// IsOver reports whether a job in this state has left the queue for good,
// unless it is requeued.
func IsOver(state string) bool {
	switch state {
	case Completed, Failed, Cancelled, Timeout, OutOfMemory, NodeFail, Preempted:
		return true
	}
	return false
}
