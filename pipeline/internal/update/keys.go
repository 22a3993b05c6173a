package update

import (
	"strings"

	"github.com/joblake/joblake/pipeline/internal/calendar"
	"github.com/joblake/joblake/pipeline/internal/shuffle"
	"github.com/joblake/joblake/schemas"
)

// A row's key is its day, which decides its file, above its family, which
// decides what it is folded with.
//
// A family is 32 bits of job number, one bit for HTCondor, and the low bits of
// an HTCondor proc. So a Slurm array is one family, while the jobs of a large
// HTCondor cluster are refolded only as they are touched.
const (
	procBits    = 14
	htcondorBit = 1 << procBits
	numberShift = procBits + 1
	familyMask  = 1<<shuffle.GroupShift - 1
	lastDay     = 1<<(64-shuffle.GroupShift) - 64 // leaves room for the rest of its month
)

func familyOf(scheduler, jobID string, number schemas.Int) uint64 {
	family := slurmFamily(number.Value())
	if scheduler == schemas.HTCondor {
		proc := schemas.LeadingNumber(jobID[strings.IndexByte(jobID, '.')+1:])
		family |= htcondorBit | uint64(proc.Value())&(htcondorBit-1)
	}
	return family
}

func slurmFamily(number int64) uint64 { return uint64(uint32(number)) << numberShift }

func isSlurm(family uint64) bool { return family&htcondorBit == 0 }

func jobNumber(family uint64) int64 {
	if isSlurm(family) {
		return int64(family >> numberShift)
	}
	return int64(int32(family >> numberShift))
}

// jobNumbers returns the job numbers of families, as load.Query takes them.
func jobNumbers(families []uint64) []int64 {
	numbers := make([]int64, 0, len(families))
	for _, family := range families {
		numbers = appendNew(numbers, jobNumber(family))
	}
	return sortedSet(numbers)
}

func dayKey(day calendar.Day) uint64 { return uint64(day) << shuffle.GroupShift }

func eventFamily(event *schemas.Event) uint64 {
	return familyOf(event.Scheduler, event.JobID, event.JobNumber)
}

func eventKey(event *schemas.Event) uint64 {
	return dayKey(calendar.DayOf(event.EventTime)) | eventFamily(event)
}

// jobKey files a job under the day of its submission, else of its first event.
func jobKey(job *schemas.Job) uint64 {
	filed := job.SubmitTime
	if !filed.Valid() {
		filed = job.FirstEventTime
	}
	return dayKey(min(max(calendar.DayOf(filed), 0), lastDay)) | familyOf(job.Scheduler, job.JobID, job.JobNumber)
}

// attemptKey files an attempt under the day of its job's month that is nearest
// to its start.
func attemptKey(attempt *schemas.Attempt, first, last calendar.Day) uint64 {
	day := min(max(calendar.DayOf(attempt.StartTime), first), last)
	return dayKey(day) | familyOf(attempt.Scheduler, attempt.JobID, attempt.JobNumber)
}
