package report

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/joblake/joblake/schemas"
)

const (
	gibibyte = 1 << 30
	// Efficiencies fall in fifths, with one more bin for those over 100%.
	efficiencyBins = 6
	// A smaller gap between a job and its attempts is rounding.
	roundingSeconds = 0.001
)

// figures is all that a report says, added up row by row.
type figures struct {
	calendar *calendar

	total  usage
	byDay  map[day]*usage
	byUser map[named]*usage
	hosts  map[named]*hostRecord
	// waits holds seconds by queue. Exact percentiles need every one.
	waits map[named][]float64

	jobs, openJobs, jobsMissingAttempts, jobsWithoutCoreHours int64
	states                                                    map[string]int64
	cpuBins, memoryBins                                       [efficiencyBins]int64
	coreSecondsUsed, coreSecondsMeasured                      float64
	idleCores, unusedMemory, loops                            ranking

	coverage []*coverage
}

// named is a user, host or queue. Names mean nothing across clusters.
type named struct{ cluster, name string }

func (n named) compare(other named) int {
	return cmp.Or(cmp.Compare(n.cluster, other.cluster), cmp.Compare(n.name, other.name))
}

// usage is a row of usage_daily, in seconds.
type usage struct{ wall, core, gpu, billed, lostCore schemas.Float }

type hostRecord struct {
	attempts, failures, hostFaults int64
	usersAffected                  map[string]bool
}

// attemptSums is what the attempts of one job add up to.
type attemptSums struct {
	lastEventTime   schemas.Time
	wall, core, gpu float64
	measuredCore    schemas.Float
}

func newFigures(calendar *calendar) *figures {
	return &figures{
		calendar: calendar,
		byDay:    map[day]*usage{},
		byUser:   map[named]*usage{},
		hosts:    map[named]*hostRecord{},
		waits:    map[named][]float64{},
		states:   map[string]int64{},
	}
}

// covers reports whether the job was waiting or running at any time in the period.
func (f *figures) covers(job *schemas.Job) bool {
	return f.calendar.overlaps(job.FirstEventTime.Min(job.SubmitTime).Min(job.StartTime), job.LastEventTime.Max(job.EndTime))
}

// addAttempt also adds the attempt to sums, unless that is nil.
func (f *figures) addAttempt(cluster string, attempt *schemas.Attempt, sums *attemptSums) {
	end := attempt.EndTime
	if sums != nil {
		end = cmp.Or(end, sums.lastEventTime)
		sums.wall += attempt.WallSeconds.Value()
		sums.core += attempt.CoreSeconds.Value()
		sums.gpu += attempt.GPUSeconds.Value()
		if attempt.CPUSeconds.Valid() {
			sums.measuredCore = sums.measuredCore.Add(attempt.CoreSeconds)
		}
	}
	used := usage{
		wall:     attempt.WallSeconds,
		core:     attempt.CoreSeconds,
		gpu:      attempt.GPUSeconds,
		billed:   scaled(attempt.Billing, attempt.WallSeconds.Value()),
		lostCore: attempt.CoreSeconds,
	}
	if !attempt.Lost.Value() {
		used.lostCore = scaled(attempt.CoreSeconds, 0)
	}
	f.book(named{cluster, attempt.UserName}, used, attempt.StartTime, end)
	if f.calendar.holds(attempt.EndTime) {
		for _, host := range attempt.Hosts {
			entry(f.hosts, named{cluster, host}).add(attempt)
		}
	}
}

func (h *hostRecord) add(attempt *schemas.Attempt) {
	h.attempts++
	hostFault := attempt.Outcome == schemas.NodeFail || attempt.Outcome == schemas.LostContact
	if hostFault {
		h.hostFaults++
	} else if attempt.Outcome != schemas.Failed {
		return
	}
	h.failures++
	if h.usersAffected == nil {
		h.usersAffected = map[string]bool{}
	}
	if user := attempt.UserName; user != "" && !h.usersAffected[user] {
		h.usersAffected[strings.Clone(user)] = true
	}
}

func (f *figures) book(user named, used usage, start, end schemas.Time) {
	for d, share := range f.calendar.split(start, end) {
		if f.byDay[d] == nil {
			f.byDay[d] = new(usage)
		}
		f.byDay[d].add(used, share)
		entry(f.byUser, user).add(used, share)
		f.total.add(used, share)
	}
}

func (u *usage) add(other usage, share float64) {
	u.wall = u.wall.Add(scaled(other.wall, share))
	u.core = u.core.Add(scaled(other.core, share))
	u.gpu = u.gpu.Add(scaled(other.gpu, share))
	u.billed = u.billed.Add(scaled(other.billed, share))
	u.lostCore = u.lostCore.Add(scaled(other.lostCore, share))
}

// addJob takes the sums of the job's attempts, or nil if they equal the job's own.
func (f *figures) addJob(cluster string, job *schemas.Job, sums *attemptSums) {
	f.count(job)
	measuredCore := job.CoreSeconds
	if sums != nil {
		f.bookMissingAttempts(cluster, job, sums)
		measuredCore = cmp.Or(sums.measuredCore, measuredCore)
	}
	if job.WaitSeconds.Valid() && f.calendar.holds(job.StartTime) {
		queue := named{cluster, job.Queue}
		f.waits[queue] = append(f.waits[queue], job.WaitSeconds.Value())
	}
	if efficiency := job.CPUEfficiency; efficiency.Valid() {
		f.cpuBins[efficiencyBin(efficiency)]++
		f.coreSecondsMeasured += measuredCore.Value()
		f.coreSecondsUsed += measuredCore.Value() * efficiency.Value()
	}
	if job.MemoryEfficiency.Valid() {
		f.memoryBins[efficiencyBin(job.MemoryEfficiency)]++
	}
	for _, finding := range job.Findings {
		switch finding {
		case schemas.FindingLowCPUUse:
			f.idleCores.offer(cluster, job, measuredCore.Value()*(1-job.CPUEfficiency.Value()))
		case schemas.FindingMemoryOverrequest:
			unusedGiB := float64(memoryGiven(job).Value()-job.PeakMemoryBytes.Value()) / gibibyte
			f.unusedMemory.offer(cluster, job, unusedGiB*job.WallSeconds.Value())
		case schemas.FindingRestartLoop:
			f.loops.offer(cluster, job, job.LostWallSeconds.Value())
		}
	}
}

func (f *figures) count(job *schemas.Job) {
	f.jobs++
	f.states[job.State]++
	if !schemas.IsOver(job.State) {
		f.openJobs++
	}
	if slices.Contains(job.Findings, schemas.FindingAttemptsMissing) {
		f.jobsMissingAttempts++
	}
	if !job.CoreSeconds.Valid() && job.WallSeconds != schemas.FloatOf(0) {
		f.jobsWithoutCoreHours++
	}
}

// bookMissingAttempts books what the job used beyond its attempts at its start.
func (f *figures) bookMissingAttempts(cluster string, job *schemas.Job, sums *attemptSums) {
	rest := usage{wall: less(job.WallSeconds, sums.wall), core: less(job.CoreSeconds, sums.core), gpu: less(job.GPUSeconds, sums.gpu)}
	rest.billed = scaled(job.Billing, rest.wall.Value())
	if max(math.Abs(rest.wall.Value()), math.Abs(rest.core.Value()), math.Abs(rest.gpu.Value())) > roundingSeconds {
		start := cmp.Or(job.StartTime, job.FirstEventTime)
		f.book(named{cluster, job.UserName}, rest, start, start)
	}
}

func efficiencyBin(efficiency schemas.Float) int {
	return int(min(max(math.Ceil(efficiency.Value()*(efficiencyBins-1)), 1), efficiencyBins)) - 1
}

func memoryGiven(job *schemas.Job) schemas.Int {
	if job.AllocMemoryBytes.Value() > 0 {
		return job.AllocMemoryBytes
	}
	return job.RequestMemoryBytes
}

// entry returns the value under key, adding it if need be. The name is copied,
// since it would otherwise keep its whole row group in memory.
func entry[V any](values map[named]*V, key named) *V {
	value := values[key]
	if value == nil {
		value = new(V)
		values[named{key.cluster, strings.Clone(key.name)}] = value
	}
	return value
}

// scaled and less leave an unknown value unknown.
func scaled(value schemas.Float, factor float64) schemas.Float {
	if !value.Valid() {
		return value
	}
	return schemas.FloatOf(value.Value() * factor)
}

func less(value schemas.Float, amount float64) schemas.Float {
	if !value.Valid() {
		return value
	}
	return schemas.FloatOf(value.Value() - amount)
}

// ratio is unknown if the part is, or if there is no whole.
func ratio(part, whole schemas.Float) schemas.Float { return scaled(part, 1/whole.Value()) }

// percentile takes the nearest rank, as DuckDB's quantile_disc does.
func percentile(sorted []float64, percent int) schemas.Float {
	if len(sorted) == 0 {
		return schemas.Float{}
	}
	return schemas.FloatOf(sorted[(len(sorted)*percent+99)/100-1])
}
