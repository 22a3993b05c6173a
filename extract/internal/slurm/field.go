package slurm

import "slices"

// Field says what a value means, whatever a format calls it.
type Field uint8

// The fields that fill typed columns. Everything else is Other.
const (
	Other Field = iota

	JobID    // as users type it, perhaps with a step: 123_4.batch
	RawJobID // the plain number, perhaps with a step
	ArrayJobID
	ArrayTaskID
	HetJobID
	HetJobOffset

	JobName
	User
	Group
	UserWithID  // carol(5001)
	GroupWithID // hpc_users(5000)
	Account
	Partition
	QOS
	Reservation
	WCKey // with a * before it if it is the user's default
	Cluster
	SubmitHost // perhaps with a session id: login1:214
	WorkDir
	Command
	SubmitLine
	StdErr

	State
	Reason   // in accounting, why the job once waited
	ExitCode // status:signal
	Restarts

	Submit
	Eligible
	Start
	End
	LastSuspend // the last suspension or resumption
	SecondsBeforeSuspend
	LastResize
	Elapsed
	ElapsedSeconds
	Suspended // spelled, or in seconds
	TimeLimit
	TimeLimitMinutes

	NodeList
	FailedNode
	CPUs  // the request until the job has nodes, then the allocation
	Nodes // likewise
	TRES  // likewise
	ReqCPUs
	ReqNodes
	ReqMem
	MemoryPerNode
	MemoryPerCPU
	ReqTRES
	AllocTRES
	AllocGRES

	TotalCPU
	UserCPU
	SystemCPU
	Tasks
	MaxRSS
	UsageIn  // TRESUsageInTot
	UsageOut // TRESUsageOutTot
	AveDiskRead
	AveDiskWrite
	MaxDiskRead
	MaxDiskWrite
	Energy // in joules, perhaps rounded: 52.50K

	fieldCount
)

// fieldSet has one bit for each Field.
type fieldSet uint64

// This fails to compile once the fields outgrow a fieldSet.
const _ = fieldSet(1 << (fieldCount - 1))

// names are chosen by people, who may call a job None.
const names = fieldSet(1<<JobName | 1<<User | 1<<Group | 1<<Account |
	1<<Partition | 1<<QOS | 1<<Reservation | 1<<WCKey | 1<<Cluster)

func (s fieldSet) has(field Field) bool { return s&(1<<(field%64)) != 0 }

// absentWords are Slurm's words for no value.
var absentWords = [...]string{"Unknown", "unknown", "None", "N/A", "n/a", "(null)", "None assigned"}

// startsAbsent marks the first bytes of absentWords, which few values start with.
var startsAbsent = func() (starts [256]bool) {
	for _, word := range absentWords {
		starts[word[0]] = true
	}
	return starts
}()

// IsAbsent reports whether text is empty or one of Slurm's words for no value.
func IsAbsent(text string) bool { return text == "" || startsAbsent[text[0]] && isAbsentWord(text) }

func isAbsentWord(text string) bool { return slices.Contains(absentWords[:], text) }
