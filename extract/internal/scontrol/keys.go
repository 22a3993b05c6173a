package scontrol

import (
	"strings"

	"github.com/joblake/joblake/extract/internal/slurm"
)

// key is a name that scontrol prints before an equals sign.
type key struct {
	name  string
	field slurm.Field
	// free says that the value is unescaped text, which may hold anything.
	free bool
	// late says that the key is printed after Command.
	late  bool
	index uint8
}

var typedKeys = map[string]slurm.Field{
	"JobId": slurm.RawJobID, "JobID": slurm.RawJobID, "JobName": slurm.JobName, "Name": slurm.JobName,
	"ArrayJobId": slurm.ArrayJobID, "ArrayTaskId": slurm.ArrayTaskID,
	"HetJobId": slurm.HetJobID, "HetJobOffset": slurm.HetJobOffset,
	"PackJobId": slurm.HetJobID, "PackJobOffset": slurm.HetJobOffset,
	"UserId": slurm.UserWithID, "GroupId": slurm.GroupWithID, "Account": slurm.Account, "QOS": slurm.QOS,
	"Reservation": slurm.Reservation, "WCKey": slurm.WCKey,
	"JobState": slurm.State, "Reason": slurm.Reason, "Restarts": slurm.Restarts, "ExitCode": slurm.ExitCode,
	"RunTime": slurm.Elapsed, "TimeLimit": slurm.TimeLimit,
	"SubmitTime": slurm.Submit, "EligibleTime": slurm.Eligible, "StartTime": slurm.Start, "EndTime": slurm.End,
	"SuspendTime": slurm.LastSuspend, "SecsPreSuspend": slurm.SecondsBeforeSuspend, "ResizeTime": slurm.LastResize,
	"Partition": slurm.Partition, "AllocNode:Sid": slurm.SubmitHost,
	"NodeList": slurm.NodeList, "FailedNode": slurm.FailedNode, "NumNodes": slurm.Nodes, "NumCPUs": slurm.CPUs,
	"TRES": slurm.TRES, "ReqTRES": slurm.ReqTRES, "AllocTRES": slurm.AllocTRES, "JOB_GRES": slurm.AllocGRES,
	"MinMemoryNode": slurm.MemoryPerNode, "MinMemoryCPU": slurm.MemoryPerCPU,
	"Command": slurm.Command, "SubmitLine": slurm.SubmitLine, "WorkDir": slurm.WorkDir, "StdErr": slurm.StdErr,
}

// The keys of releases 17.02 to 26.05. Others are kept too, but cannot end a
// free value.
const (
	earlyKeys = `JobId JobID ArrayJobId ArrayTaskId ArrayTaskThrottle HetJobId HetJobOffset PackJobId PackJobOffset
		SLUID HetJobIdSet PackJobIdSet UserId GroupId MCS_label Priority Nice Account QOS WCKey JobState Reason
		FailedNode Dependency Requeue Restarts BatchFlag Reboot ExitCode DerivedExitCode RunTime TimeLimit TimeMin
		SubmitTime EligibleTime AccrueTime ResizeTime StartTime EndTime Deadline CronJob CrontabSpec
		PreemptEligibleTime PreemptTime SuspendTime SecsPreSuspend LastSchedEval Scheduler Partition AllocNode:Sid
		ReqNodeList ExcNodeList NodeList SchedNodeList BatchFeatures BatchHost StepMgrEnabled FedOrigin NumNodes
		NumCPUs NumTasks TRES ReqTRES AllocTRES Socks/Node JOB_GRES Nodes MinCPUsNode MinMemoryNode MinMemoryCPU
		Features ClusterFeatures Prefer Gres Reservation OverSubscribe Shared Contiguous Licenses Network`
	earlyFreeKeys = `JobName Name Command`
	lateKeys      = `SegmentSize SpreadSegments ConsolidateSegments Switches Power GresAllowTaskSharing
		GresEnforceBind GresOneTaskPerSharing KillOnInvalidDependent KillOInInvalidDependent SpreadJob
		ExpeditedRequeue OOMKillStep CpusPerTres MemPerTres TresBind TresFreq TresPerJob TresPerNode TresPerSocket
		TresPerTask MailUser MailType NtasksPerTRES Runtime Container ContainerID SELinuxContext ResvPorts`
	lateFreeKeys = `SubmitLine WorkDir AdminComment SystemComment Comment Extra StdErr StdIn StdOut BurstBuffer
		BurstBufferState`
)

// keyTable is a hash table, since a record looks up some seventy keys.
type keyTable [1024]*key

var (
	keys = newKeyTable()
	// unknownKey stands for every key that is not in the table.
	unknownKey = &key{}
)

func newKeyTable() *keyTable {
	table, count := new(keyTable), uint8(0)
	add := func(names string, free, late bool) {
		for name := range strings.FieldsSeq(names) {
			count++
			*table.slot(name) = &key{name: name, field: typedKeys[name], free: free, late: late, index: count}
		}
	}
	add(earlyKeys, false, false)
	add(earlyFreeKeys, true, false)
	add(lateKeys, false, true)
	add(lateFreeKeys, true, true)
	return table
}

func (t *keyTable) slot(name string) **key {
	sample := uint32(len(name))<<24 | uint32(name[0])<<16 | uint32(name[len(name)/2])<<8 | uint32(name[len(name)-1])
	for hash := uint(sample * 0x9e3779b1 >> 22); ; hash++ {
		if slot := &t[hash%uint(len(t))]; *slot == nil || (*slot).name == name {
			return slot
		}
	}
}

func (t *keyTable) find(name string) *key {
	if known := *t.slot(name); known != nil {
		return known
	}
	return unknownKey
}

// leadingKey returns the key that text starts with, or nil.
func leadingKey(text string) (key *key, name string) {
	name = text[:keyLength(text)]
	if name != "" {
		key = keys.find(name)
	}
	return key, name
}

var inKey = func() (table [256]bool) {
	for _, c := range "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_/:" {
		table[c] = true
	}
	return table
}()

// keyLength returns the length of the key if text starts with Key=, or 0. Its
// loop is faster out of line.
//
//go:noinline
func keyLength(text string) int {
	if text == "" || text[0]-'A' > 'Z'-'A' {
		return 0
	}
	length := 1
	for length < len(text) && inKey[text[length]] {
		length++
	}
	if length == len(text) || text[length] != '=' {
		return 0
	}
	return length
}
