package schemas

// Jobs is the table of jobs, finished or not.
var Jobs = newTable[Job]("jobs", "submit_month",
	"One row per job, finished or not, filed under the month of submit_time, else of first_event_time.")

// Job is a row of [Jobs].
type Job struct {
	JobKey      string `column:"job_key,unique" doc:"Unique in the lake, and joins the tables. It can change when a backfill adds earlier events."`
	Scheduler   string `column:"scheduler" doc:"htcondor, slurm, pbs, lsf or gridengine."`
	JobID       string `column:"job_id,unique" doc:"The id as users type it: 869997.0, 57400, 123_4, 123+1, 18[3], 7120.3. Ids get reused."`
	RawJobID    string `column:"raw_job_id,unique" doc:"Slurm's plain job number."`
	JobNumber   Int    `column:"job_number" doc:"The leading number of job_id."`
	ParentJobID string `column:"parent_job_id" doc:"The first half of an array, heterogeneous or HTCondor id."`
	TaskID      string `column:"task_id" doc:"The second half of such an id."`
	JobName     string `column:"job_name,unique" doc:"The job's name, or HTCondor's batch name."`
	DAGNode     string `column:"dag_node" doc:"The DAGMan node."`
	DAGID       string `column:"dag_id" doc:"The job_id of the DAGMan job that submitted it, from job ads or a 028."`

	UserName    string   `column:"user_name" doc:"The owner."`
	GroupName   string   `column:"group_name" doc:"The owner's Unix group."`
	Account     string   `column:"account" doc:"The account, project or HTCondor accounting group."`
	Queue       string   `column:"queue" doc:"The queue, which Slurm calls a partition."`
	QOS         string   `column:"qos" doc:"The Slurm quality of service."`
	Reservation string   `column:"reservation" doc:"The reservation, as last known."`
	WCKey       string   `column:"wckey" doc:"Slurm's workload characterization key, without the * of a default key."`
	GridSite    string   `column:"grid_site" doc:"The site of the last HTCondor glidein that it ran on."`
	SubmitHost  string   `column:"submit_host" doc:"The host that the job was submitted from."`
	WorkDir     string   `column:"work_dir,unique" doc:"The working directory."`
	Command     string   `column:"command,unique" doc:"The command or submit line."`
	StderrPath  string   `column:"stderr_path,unique" doc:"The error file, joined to work_dir. NULL for /dev/null."`
	Constraints string   `column:"constraints" doc:"What it asked of its hosts, as last stated: Slurm's features, HTCondor's Requirements, PBS's select or nodes, LSF's resReq or Grid Engine's category."`
	Hosts       []string `column:"hosts" doc:"The hosts of the last attempt."`

	State        string   `column:"state" doc:"pending, held, running, suspended, completed, failed, cancelled, timeout, out_of_memory, node_fail, preempted or unknown."`
	NativeState  string   `column:"native_state" doc:"The scheduler's own word for the state."`
	Reason       string   `column:"reason" doc:"Why the job is in that state, in the scheduler's words."`
	ExitCode     Int      `column:"exit_code" doc:"The exit status, if the job exited by itself."`
	ExitSignal   Int      `column:"exit_signal" doc:"The signal that ended the job."`
	PostExitCode Int      `column:"post_exit_code" doc:"The exit status of its DAG node's POST script, or minus the signal that ended the script."`
	CancelledBy  string   `column:"cancelled_by" doc:"Who cancelled it: a name, or a uid if no record gives the name."`
	WaitReason   string   `column:"wait_reason" doc:"Slurm's last reason for keeping it waiting."`
	HoldCode     Int      `column:"hold_code" doc:"HTCondor's reason code of the last hold."`
	Findings     []string `column:"findings" doc:"Any of restart_loop, attempts_missing, out_of_memory, out_of_time, at_memory_limit, instant_failure, memory_overrequest, low_cpu_use. Empty if none."`
	Doubts       []string `column:"doubts" doc:"Why the row may be wrong: any of ambiguous_time, zone_conflict, impossible_value, sources_disagree, runaway. Empty if none."`

	SubmitTime     Time `column:"submit_time" doc:"The first submission."`
	EligibleTime   Time `column:"eligible_time" doc:"When it first became eligible to run."`
	StartTime      Time `column:"start_time" doc:"The first start."`
	EndTime        Time `column:"end_time" doc:"When it ended. NULL until it is over."`
	FirstEventTime Time `column:"first_event_time" doc:"The time of its first event."`
	LastEventTime  Time `column:"last_event_time" doc:"The time of its last event."`

	WaitSeconds         Float `column:"wait_seconds" doc:"From submit_time to start_time."`
	EligibleWaitSeconds Float `column:"eligible_wait_seconds" doc:"From eligible_time to start_time."`
	HeldSeconds         Float `column:"held_seconds" doc:"Time on hold, where the log records holds."`

	Priority           Int   `column:"priority" doc:"Its priority, as last stated and on the scheduler's own scale. For HTCondor it is JobPrio, which orders only one user's jobs."`
	RequestCPUs        Int   `column:"request_cpus" doc:"CPUs asked for."`
	RequestGPUs        Int   `column:"request_gpus" doc:"GPUs asked for."`
	RequestNodes       Int   `column:"request_nodes" doc:"Nodes asked for."`
	RequestMemoryBytes Int   `column:"request_memory_bytes" doc:"Memory asked for, for the whole job."`
	RequestDiskBytes   Int   `column:"request_disk_bytes" doc:"Scratch disk asked of HTCondor."`
	TimeLimitSeconds   Float `column:"time_limit_seconds" doc:"The time limit. NULL if there is none."`

	AllocCPUs        Int    `column:"alloc_cpus" doc:"CPUs given, as last known."`
	AllocGPUs        Int    `column:"alloc_gpus" doc:"GPUs given, as last known."`
	GPUType          string `column:"gpu_type" doc:"Types of the GPUs given, sorted and joined by commas."`
	AllocNodes       Int    `column:"alloc_nodes" doc:"Nodes given, as last known."`
	AllocMemoryBytes Int    `column:"alloc_memory_bytes" doc:"Memory given, as last known."`
	Billing          Float  `column:"billing" doc:"Slurm's billing weight, as last known."`

	WallSeconds      Float `column:"wall_seconds" doc:"Run time of all attempts. 0 if it never ran; NULL if it ended with no start on record."`
	LastWallSeconds  Float `column:"last_wall_seconds" doc:"Run time of the last attempt alone."`
	LostWallSeconds  Float `column:"lost_wall_seconds" doc:"The sum of its attempts' lost_seconds."`
	CPUSeconds       Float `column:"cpu_seconds" doc:"User plus system CPU time of all attempts."`
	CoreSeconds      Float `column:"core_seconds" doc:"Wall time times allocated CPUs, over all attempts."`
	GPUSeconds       Float `column:"gpu_seconds" doc:"Wall time times allocated GPUs, over all attempts."`
	NodeSeconds      Float `column:"node_seconds" doc:"Wall time times allocated nodes, over all attempts."`
	BillingSeconds   Float `column:"billing_seconds" doc:"Wall time times the billing weight, over all attempts."`
	PeakMemoryBytes  Int   `column:"peak_memory_bytes" doc:"The largest memory use logged for the whole job."`
	MaxRSSBytes      Int   `column:"max_rss_bytes" doc:"Peak memory of the largest single task."`
	PeakDiskBytes    Int   `column:"peak_disk_bytes" doc:"The most scratch disk that HTCondor saw it use."`
	DiskReadBytes    Int   `column:"disk_read_bytes" doc:"Bytes read."`
	DiskWriteBytes   Int   `column:"disk_write_bytes" doc:"Bytes written."`
	CPUEfficiency    Float `column:"cpu_efficiency" doc:"CPU seconds over core seconds, across the attempts that have both. Not clamped."`
	MemoryEfficiency Float `column:"memory_efficiency" doc:"Peak memory over allocated, else over requested. Not clamped."`

	InputTransferSeconds  Float `column:"input_transfer_seconds" doc:"Time that HTCondor took to transfer the input of its attempts. It is not part of wall_seconds."`
	OutputTransferSeconds Float `column:"output_transfer_seconds" doc:"Time that HTCondor took to transfer their output and checkpoints. It is part of wall_seconds."`
	InputBytes            Int   `column:"input_bytes" doc:"Bytes that HTCondor transferred to the job, over all attempts."`
	OutputBytes           Int   `column:"output_bytes" doc:"Bytes that HTCondor transferred from the job, over all attempts."`

	EnergyJoules       Float `column:"energy_joules" doc:"Energy that Slurm metered, over all attempts. It counts whole nodes, so also the use of other jobs on them."`
	GPUEfficiency      Float `column:"gpu_efficiency" doc:"The mean of its attempts' gpu_efficiency, weighted by their gpu_seconds."`
	PeakGPUUtilization Float `column:"peak_gpu_utilization" doc:"The share of its GPUs that its busiest Slurm step used at its peak, where 1 is all."`
	PeakGPUMemoryBytes Int   `column:"peak_gpu_memory_bytes" doc:"The largest GPU memory use: for Slurm of all GPUs together, for HTCondor of the fullest."`

	AttemptCount     Int      `column:"attempt_count" doc:"Its rows in attempts."`
	EvictionCount    Int      `column:"eviction_count" doc:"Attempts that were evicted or preempted."`
	FailedStartCount Int      `column:"failed_start_count" doc:"Times that HTCondor or Grid Engine gave it a host but could not start it. They are not attempts."`
	FailedStartHosts []string `column:"failed_start_hosts" doc:"The hosts of those matches, in order and with repeats."`
	RestartCount     Int      `column:"restart_count" doc:"The scheduler's own count of restarts."`
	HoldCount        Int      `column:"hold_count" doc:"Times held, where the log records holds."`
	EventCount       Int      `column:"event_count" doc:"Its rows in events, steps included."`

	InSacct      Bool `column:"in_sacct" doc:"Whether sacct has a record of this Slurm job, or of a waiting range that holds it. NULL for other schedulers."`
	UntimedUntil Time `column:"untimed_until" doc:"If it has attempts whose run time no record states, the latest moment by which one of them had ended. Its hours are then too low."`
}
