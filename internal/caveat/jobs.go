package caveat

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"strings"

	"github.com/joblake/joblake/internal/base/words"
	"github.com/joblake/joblake/internal/query"
	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/schemas"
)

// jobColumns are those that [clusterCheck.kindsOf] reads.
var jobColumns = []string{"job_id", "state", "attempt_count", "wall_seconds", "doubts", "untimed_until", "in_sacct"}

// clusterCheck is what decides which caveats the jobs of a cluster give.
type clusterCheck struct {
	period query.Period
	// dumped is the time of all collected dumps, whole or not.
	dumped query.Coverage
	// prunedBefore is NULL unless the lake is pruned.
	prunedBefore schemas.Time
	// Records that are not loaded begin at firstLeftOut and end at lastLeftOut, if there are any.
	firstLeftOut, lastLeftOut schemas.Time
}

func (s *search) newClusterCheck(cluster *load.Cluster) *clusterCheck {
	dumped := slices.Concat(query.CoverageOf(cluster, s.now), cluster.Inventory().CutShort)
	c := &clusterCheck{period: s.Period, dumped: load.JoinSpans(dumped)}
	if s.Policy.Pruned.Month != "" {
		c.prunedBefore = schemas.TimeOf(s.Policy.Pruned.Before)
	}
	for _, omission := range cluster.Inventory().NotLoaded {
		c.firstLeftOut = c.firstLeftOut.Min(schemas.TimeOf(omission.From))
		c.lastLeftOut = c.lastLeftOut.Max(schemas.TimeOf(omission.To))
	}
	return c
}

// mayConcern reports whether any job in a file may give a caveat.
func (c *clusterCheck) mayConcern(file load.File) bool {
	first, last, isKnown := file.Times()
	isEarlier := isKnown && last.Before(c.period.From())
	isLater := isKnown && !first.Before(c.period.Until())
	switch {
	case !isLater && c.lastLeftOut.Valid():
		return true // One of its jobs may have run on unseen.
	case isEarlier:
		return false
	case isLater:
		return file.MayBeMarked("untimed_until") && (c.prunedBefore.Valid() || c.firstLeftOut.Valid())
	default:
		return file.MayBeMarked("doubts") || file.MayBeMarked("untimed_until") || file.MayBeMarked("in_sacct") && len(c.dumped) > 0
	}
}

// kindsOf appends the kinds of caveat that a job gives the period.
func (c *clusterCheck) kindsOf(job *schemas.Job, kinds []string) []string {
	start, end := cmp.Or(job.StartTime, job.FirstEventTime), cmp.Or(job.EndTime, job.LastEventTime)
	neverRan := job.AttemptCount.Value() == 0 && job.WallSeconds == schemas.FloatOf(0)
	if !neverRan && c.period.Overlaps(start, end) {
		if len(job.Doubts) > 0 {
			kinds = append(kinds, Doubt)
		}
		if job.InSacct == schemas.BoolOf(false) && job.WallSeconds.Value() > 0 && c.dumped.Meets(start.Value(), end.Value()) {
			kinds = append(kinds, Unconfirmed)
		}
	}
	// A job counts up to its last event, and its next may be among those left out.
	isRunning := job.State == schemas.Running || job.State == schemas.Suspended
	if isRunning && end.Before(c.lastLeftOut) && c.period.Overlaps(end, c.lastLeftOut) {
		kinds = append(kinds, NotLoaded)
	}
	if kind, from := c.whyUntimed(job); job.UntimedUntil.Valid() && c.period.Overlaps(from, job.UntimedUntil.Max(from)) {
		kinds = append(kinds, kind)
	}
	return kinds
}

// whyUntimed returns why a job may lack the run time of an attempt, and from when on that
// counts. If the job's first records were kept out of the lake, it may have run since then.
func (c *clusterCheck) whyUntimed(job *schemas.Job) (kind string, from schemas.Time) {
	switch {
	case job.SubmitTime.Valid():
	case c.firstLeftOut.Valid() && c.firstLeftOut.Before(job.FirstEventTime):
		return NotLoaded, c.firstLeftOut
	case c.prunedBefore.Valid() && !job.FirstEventTime.Before(c.prunedBefore):
		return Pruned, c.prunedBefore
	}
	return AttemptsMissing, job.FirstEventTime
}

// tally counts the jobs that give one kind of caveat.
type tally struct {
	jobs             int64
	cluster, example string
}

func (s *search) checkJobs(ctx context.Context) error {
	checks := map[string]*clusterCheck{}
	for _, cluster := range s.Chosen() {
		checks[cluster.Name()] = s.newClusterCheck(cluster)
	}
	all := map[string]tally{}
	scan := query.JobScan[map[string]tally]{
		Columns:   jobColumns,
		MayMatter: func(file load.File) bool { return checks[file.Cluster].mayConcern(file) },
		Read: func(jobs iter.Seq[*query.Job]) map[string]tally {
			part := map[string]tally{}
			var kinds []string
			for job := range jobs {
				kinds = checks[job.Cluster].kindsOf(&job.Job, kinds[:0])
				for _, kind := range kinds {
					part[kind] = part[kind].with(job, kind)
				}
			}
			return part
		},
		Collect: func(part map[string]tally) {
			for kind, more := range part {
				sum := cmp.Or(all[kind], more)
				sum.jobs = all[kind].jobs + more.jobs
				all[kind] = sum
			}
		},
	}
	if err := scan.Run(ctx, s.AtAnyTime()); err != nil {
		return err
	}
	for kind, found := range all {
		s.add(found.caveat(kind))
	}
	return nil
}

func (t tally) with(job *query.Job, kind string) tally {
	if t.jobs == 0 {
		t.cluster, t.example = job.Cluster, job.JobID+" in "+job.Cluster
		if kind == Doubt {
			t.example += ": " + strings.Join(job.Doubts, ", ")
		}
	}
	t.jobs++
	return t
}

func (t tally) caveat(kind string) Caveat {
	caveat, jobs := Caveat{Kind: kind, Example: t.example}, words.Count(t.jobs, "job")
	switch kind {
	case Doubt:
		caveat.Says, caveat.Try = "the logs leave a doubt about "+jobs, "etl job says how to settle it"
	case Unconfirmed:
		caveat.Says = "the dumps cover the time of " + jobs + " that none of them has"
		caveat.Try = "such a job is forged, or hidden from the collector, so look it up with sacct -j"
	case AttemptsMissing:
		caveat.Says = "no record states the run time of some attempts of " + jobs
		caveat.Try = "load the logs that do, such as a dump of sacct --duplicates"
	case Pruned:
		caveat.Says = "the run time of some attempts of " + jobs + " is missing, as their logs came after the prune"
		caveat.Try = "it cannot be loaded any more"
	default:
		return notLoaded(t.cluster)
	}
	return caveat
}
