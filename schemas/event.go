package schemas

// Events is the table of what the logs said.
var Events = newTable[Event]("events", "month",
	"One row per record in a log. Copies of a record in several files are one row.")

// Event is a row of [Events].
//
// The fold reads every field before Attrs and none from Attrs on.
type Event struct {
	Scheduler    string `column:"scheduler" doc:"htcondor, slurm, pbs, lsf or gridengine."`
	JobID        string `column:"job_id,unique" doc:"The id as the record gives it: 869997.0, 57400, 123_4, 123+1, 123_[5-8], 18[3] or 7120.3."`
	RawJobID     string `column:"raw_job_id,unique" doc:"Slurm's plain job number, if the record gives it."`
	JobNumber    Int    `column:"job_number" doc:"The leading number of job_id."`
	RawJobNumber Int    `column:"raw_job_number" doc:"raw_job_id as a number."`
	StepID       string `column:"step_id" doc:"A Slurm step (batch, extern, 0), a task of a parallel Grid Engine job, or an HTCondor subproc other than 0."`
	EventTime    Time   `column:"event_time" doc:"When it happened. A record with no time of its own takes the latest moment that it proves."`
	EventSeq     Int    `column:"event_seq" doc:"The usual order within the job and second: the rank of the code and subtype times a million, plus the place among equals."`
	RecordKind   string `column:"record_kind" doc:"event, job_ad, snapshot, sacct, jobcomp, controller, pbs_accounting, lsb_acct, lsf_report, ge_accounting or qacct."`
	EventType    string `column:"event_type" doc:"submit, start, usage, checkpoint, evict, requeue, end, cancel, hold, release, suspend, resume, disconnect, reconnect, reconnect_failed, error, transfer, snapshot, accounting or other."`
	EventCode    string `column:"event_code" doc:"The scheduler's own code: 004, a job ad's JobStatus, a Slurm record's state, PBS's letter, LSF's type or Grid Engine's failed code."`
	EventSubtype string `column:"event_subtype" doc:"Tells records of one code apart, such as which transfer or which controller message."`
	State        string `column:"state" doc:"The state that the record shows, in the words of jobs.state."`
	Reason       string `column:"reason" doc:"Why, in the scheduler's words."`
	WaitReason   string `column:"wait_reason" doc:"The Reason of Slurm's accounting, which is why the job once waited."`
	CancelledBy  string `column:"cancelled_by" doc:"The name or uid that the record gives for who cancelled or signalled the job."`
	Host         string `column:"host" doc:"The execute host. Several are a Slurm node list as logged, or a parallel job ad's hosts joined by commas."`
	FailedHost   string `column:"failed_host" doc:"The node that the record blames for a failure."`
	ExitCode     Int    `column:"exit_code" doc:"The exit status, if the job exited by itself."`
	ExitSignal   Int    `column:"exit_signal" doc:"The signal that ended the job."`
	CPUSeconds   Float  `column:"cpu_seconds" doc:"User plus system CPU time of this attempt or step."`
	MemoryBytes  Int    `column:"memory_bytes" doc:"Memory used by the whole job or step: MemoryUsage, TRESUsageInTot or MaxRAM."`

	JobName      string `column:"job_name" doc:"The name of the job or step."`
	DAGNode      string `column:"dag_node" doc:"The DAGMan node."`
	DAGID        string `column:"dag_id" doc:"The job_id of the DAGMan job that submitted the job."`
	UserName     string `column:"user_name" doc:"The owner."`
	GroupName    string `column:"group_name" doc:"The owner's Unix group."`
	Account      string `column:"account" doc:"The account, project or HTCondor accounting group."`
	Queue        string `column:"queue" doc:"The queue, which Slurm calls a partition."`
	QOS          string `column:"qos" doc:"The Slurm quality of service."`
	Reservation  string `column:"reservation" doc:"The reservation."`
	WCKey        string `column:"wckey" doc:"Slurm's workload characterization key, without the * of a default key."`
	GridSite     string `column:"grid_site" doc:"The site of an HTCondor glidein: GLIDEIN_Site, else GLIDEIN_ResourceName."`
	SlurmCluster string `column:"slurm_cluster" doc:"The name of the Slurm cluster, if the record gives it."`
	SubmitHost   string `column:"submit_host" doc:"The host that the job was submitted from."`
	WorkDir      string `column:"work_dir,unique" doc:"The working directory."`
	Command      string `column:"command,unique" doc:"The command or submit line."`
	StderrPath   string `column:"stderr_path,unique" doc:"The error file, as the record names it."`
	Constraints  string `column:"constraints" doc:"What the job asks of its hosts, as in jobs.constraints."`
	Priority     Int    `column:"priority" doc:"The job's priority, as in jobs.priority."`

	SubmitTime       Time  `column:"submit_time" doc:"The submit time that the record shows. Slurm resets it on a requeue."`
	EligibleTime     Time  `column:"eligible_time" doc:"When this submission became eligible to run; never a forecast."`
	StartTime        Time  `column:"start_time" doc:"When the attempt or step that the record describes really started; never a forecast."`
	EndTime          Time  `column:"end_time" doc:"When that attempt or step, or a job that never ran, really ended; never a projection."`
	FirstStartTime   Time  `column:"first_start_time" doc:"A job ad's first start, JobStartDate."`
	ResizeTime       Time  `column:"resize_time" doc:"When a running Slurm job took the size that a poll or the controller's log shows."`
	LastVacateTime   Time  `column:"last_vacate_time" doc:"A job ad's LastVacateTime: when an attempt, perhaps an earlier one, was last made to leave its host."`
	ExitTime         Time  `column:"exit_time" doc:"When the job exited, by the closing line of a 005. It is exact even where event_time is local."`
	ElapsedSeconds   Float `column:"elapsed_seconds" doc:"Run time as the record states it. 0 if it shows that the job has not run."`
	SuspendedSeconds Float `column:"suspended_seconds" doc:"Time suspended so far: in this attempt, or for a job ad in all attempts."`
	TimeLimitSeconds Float `column:"time_limit_seconds" doc:"The time limit."`

	RequestCPUs        Int    `column:"request_cpus" doc:"CPUs asked for."`
	RequestGPUs        Int    `column:"request_gpus" doc:"GPUs asked for."`
	RequestNodes       Int    `column:"request_nodes" doc:"Nodes asked for."`
	RequestMemoryBytes Int    `column:"request_memory_bytes" doc:"Memory asked for, for the whole job."`
	RequestDiskBytes   Int    `column:"request_disk_bytes" doc:"Scratch disk asked for."`
	AllocCPUs          Int    `column:"alloc_cpus" doc:"CPUs given."`
	AllocGPUs          Int    `column:"alloc_gpus" doc:"GPUs given."`
	GPUType            string `column:"gpu_type" doc:"Types of the GPUs given, sorted and joined by commas."`
	GPUsUncounted      Bool   `column:"gpus_uncounted" doc:"True if the record names GPUs, but not how many the whole job has."`
	AllocNodes         Int    `column:"alloc_nodes" doc:"Nodes given."`
	AllocMemoryBytes   Int    `column:"alloc_memory_bytes" doc:"Memory given, for the whole job."`
	Billing            Float  `column:"billing" doc:"Slurm's billing weight of the allocation."`

	MaxRSSBytes      Int    `column:"max_rss_bytes" doc:"Peak memory of the largest single task."`
	TaskCount        Int    `column:"task_count" doc:"Tasks in the step."`
	DiskReadBytes    Int    `column:"disk_read_bytes" doc:"Bytes read by this step or attempt, or for a job ad by the job."`
	DiskWriteBytes   Int    `column:"disk_write_bytes" doc:"Bytes written by this step or attempt, or for a job ad by the job."`
	TotalCPUSeconds  Float  `column:"total_cpu_seconds" doc:"HTCondor's CPU time over all attempts. Never add these up."`
	TotalWallSeconds Float  `column:"total_wall_seconds" doc:"A job ad's RemoteWallClockTime: all ended attempts, suspension included."`
	StartCount       Int    `column:"start_count" doc:"A job ad's NumJobStarts."`
	RestartCount     Int    `column:"restart_count" doc:"Slurm's Restarts."`
	HoldCount        Int    `column:"hold_count" doc:"A job ad's NumHolds."`
	HoldCode         Int    `column:"hold_code" doc:"HTCondor's hold reason code."`
	HoldReason       string `column:"hold_reason" doc:"A job ad's HoldReason, else its LastHoldReason."`
	SuccessExitCode  Int    `column:"success_exit_code" doc:"The exit status that means success, if a job ad names one."`
	Checkpointed     Bool   `column:"checkpointed" doc:"Whether the record says that the job was checkpointed."`

	DiskBytes        Int   `column:"disk_bytes" doc:"Scratch disk used by this attempt, or for a job ad by the last."`
	InputBytes       Int   `column:"input_bytes" doc:"Bytes transferred to the job in this attempt."`
	OutputBytes      Int   `column:"output_bytes" doc:"Bytes transferred from the job in this attempt."`
	TotalInputBytes  Int   `column:"total_input_bytes" doc:"Bytes transferred to the job over all attempts. Never add these up."`
	TotalOutputBytes Int   `column:"total_output_bytes" doc:"Bytes transferred from the job over all attempts. Never add these up."`
	EnergyJoules     Float `column:"energy_joules" doc:"Energy metered for this attempt or step. Steps overlap, so never add them up."`
	MeanBusyGPUs     Float `column:"mean_busy_gpus" doc:"How many GPUs this attempt kept busy on average: GPUsAverageUsage."`
	PeakBusyGPUs     Float `column:"peak_busy_gpus" doc:"How many GPUs this step kept busy at its peak: its total gres/gpuutil over 100."`
	GPUMemoryBytes   Int   `column:"gpu_memory_bytes" doc:"Peak GPU memory: a step's total gres/gpumem, or GPUsMemoryUsage."`

	UTCOffsetSeconds Int      `column:"utc_offset_seconds" doc:"If the record gives local times, how far the zone that they were read in is east of UTC at event_time. NULL if all its times are exact, in any copy."`
	SourceYearFrom   string   `column:"source_year_from" doc:"If the log gives no year, where the year of its times came from: flag, or mtime (a guess). NULL if a log with this record gives it."`
	TimeReadings     []string `column:"time_readings" doc:"Each way to read a record of the repeated autumn hour, and what speaks against it. The columns hold the likeliest, and jobs may take another. NULL if there is one way."`
	CopyTimes        []string `column:"copy_times" doc:"The submit, eligible, start and resize times and the suspension of each copy of the record, in seconds, and whether they were local. In the repeated autumn hour, also their ends and readings. NULL if the columns tell them all."`

	Doubts    []string `column:"doubts" doc:"Why the record may be wrong, in the words of jobs.doubts. NULL if there is no reason."`
	Conflicts []string `column:"conflicts" doc:"The values that lost where copies of the record disagree, as column=value. NULL if they agree."`

	Attrs []Attr `column:"attrs" doc:"Every other field that has a value, under the scheduler's own name."`

	SourceID          string   `column:"source_id" doc:"The log that the record was read from. Joins sources."`
	SourceFormat      string   `column:"source_format" doc:"That log's format."`
	SourcePath        string   `column:"source_path" doc:"That log's path when it was read."`
	SourceLine        Int      `column:"source_line" doc:"The line on which the record starts."`
	SourceProvisional Bool     `column:"source_provisional" doc:"True for a file's last record if nothing marks its end. A whole copy replaces it."`
	SourceCopies      []string `column:"source_copies" doc:"The source_id of each other log that holds this record."`
}

// Attr is one entry of an event's attrs. Keys are unique within an event.
type Attr struct{ Key, Value string }

// LeadingNumber returns the number that a job id starts with: 123 for "123_4",
// -1 for "-1.-1". It is NULL if there is none, or if it is too long to hold.
func LeadingNumber(jobID string) Int {
	const maxDigits = 18
	sign := int64(1)
	if jobID != "" && jobID[0] == '-' {
		sign, jobID = -1, jobID[1:]
	}
	number, digits := int64(0), 0
	for ; digits < len(jobID) && jobID[digits]-'0' <= 9; digits++ {
		number = number*10 + int64(jobID[digits]-'0')
	}
	if digits == 0 || digits > maxDigits {
		return Int{}
	}
	return IntOf(sign * number)
}
