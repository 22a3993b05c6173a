// Package fold folds events into spill files of jobs and attempts, and has the policy judge
// those jobs. The merge uses it for the jobs that it has whole, and resolve for all others.
package fold

import (
	"cmp"
	"maps"
	"slices"

	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/pipeline/internal/keys"
	"github.com/joblake/joblake/pipeline/internal/policy"
	"github.com/joblake/joblake/pipeline/internal/spill"
	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform"
)

// Settings is what a task needs to fold.
type Settings struct {
	Cluster string
	Policy  policy.Round
}

// Output is folded jobs.
type Output struct {
	// Jobs and Attempts hold [spill.Folded] entries, under the days of their files.
	Jobs, Attempts []spill.Name
	// Warnings and Omissions are those of each [transform.Result]. They are sorted, so that they
	// do not depend on where a job was folded.
	Warnings, Omissions []string
	Judgement           policy.Judgement
}

// Join returns the jobs of all parts.
func Join(parts ...Output) (all Output) {
	for _, part := range parts {
		all.Jobs = append(all.Jobs, part.Jobs...)
		all.Attempts = append(all.Attempts, part.Attempts...)
		all.Warnings = append(all.Warnings, part.Warnings...)
		all.Omissions = append(all.Omissions, part.Omissions...)
		all.Judgement.Add(part.Judgement)
	}
	slices.Sort(all.Omissions)
	slices.Sort(all.Warnings)
	all.Warnings = slices.Compact(all.Warnings)
	return all
}

// Folder makes one task's [Output]. It must be closed.
type Folder struct {
	folder transform.Folder
	// emit is f.addJob, which would otherwise be allocated for each group.
	emit           func(*transform.Result)
	jobs, attempts *spill.Writer
	// judge is nil unless the policy has the jobs judged.
	judge     *policy.Judge
	warnings  map[string]bool
	omissions []string
	// These are the month of the last job, which is nearly always that of the next.
	firstDay, lastDay calendar.Day
	err               error
}

// New returns a folder for one goroutine.
func New(spills *spill.Store, settings *Settings) *Folder {
	f := &Folder{
		folder:   transform.Folder{Cluster: settings.Cluster},
		jobs:     spills.NewWriter(),
		attempts: spills.NewWriter(),
		warnings: map[string]bool{},
		lastDay:  -1,
	}
	f.emit = f.addJob
	if settings.Policy.Judges {
		f.judge = settings.Policy.NewJudge(spills)
	}
	return f
}

// AddGroup is [transform.Folder.AddGroup]. It may change the events' user names.
func (f *Folder) AddGroup(group transform.Group, events []*schemas.Event, labels []uint64) {
	if f.judge != nil {
		f.judge.AddEvents(events)
	}
	f.folder.AddGroup(group, events, labels, f.emit)
}

// EndFamily is [transform.Folder.EndFamily].
func (f *Folder) EndFamily() {
	f.folder.EndFamily(f.emit)
	if f.judge != nil {
		f.judge.EndFamily()
	}
}

func (f *Folder) addJob(result *transform.Result) {
	if f.judge != nil {
		f.judge.AddJob(&result.Job, f.folder.Counted())
	}
	key, err := keys.OfJob(&result.Job)
	f.err = cmp.Or(f.err, err)
	spill.Pack(f.jobs, spill.Entry{Key: key, Kind: spill.Folded}, schemas.Jobs, &result.Job)

	if day := keys.Day(key); day < f.firstDay || day > f.lastDay {
		f.firstDay, f.lastDay = day.Month().FirstDay(), day.Month().LastDay()
	}
	for i := range result.Attempts {
		attempt := &result.Attempts[i]
		key, err := keys.OfAttempt(attempt, f.firstDay, f.lastDay)
		f.err = cmp.Or(f.err, err)
		spill.Pack(f.attempts, spill.Entry{Key: key, Kind: spill.Folded}, schemas.Attempts, attempt)
	}
	for _, warning := range result.Warnings {
		f.warnings[warning] = true
	}
	f.omissions = append(f.omissions, result.Omissions...)
}

// Close ends the files.
func (f *Folder) Close() (Output, error) {
	jobs, jobsErr := f.jobs.Close()
	attempts, attemptsErr := f.attempts.Close()
	slices.Sort(f.omissions)
	out := Output{
		Jobs: []spill.Name{jobs}, Attempts: []spill.Name{attempts},
		Warnings: slices.Sorted(maps.Keys(f.warnings)), Omissions: slices.Compact(f.omissions),
	}
	var judgeErr error
	if f.judge != nil {
		out.Judgement, judgeErr = f.judge.Close()
	}
	return out, cmp.Or(f.err, f.folder.Err(), jobsErr, attemptsErr, judgeErr)
}
