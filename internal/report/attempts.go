package report

import (
	"context"
	"iter"
	"strings"

	"github.com/joblake/joblake/internal/query"
	"github.com/joblake/joblake/schemas"
)

// attemptFigures is what a worker makes of some rows of attempts.
type attemptFigures struct {
	hosts        map[named]*hostRecord
	energyJoules query.Total
	measured     []measuredAttempt
}

// measuredAttempt is an attempt of a restarted job, whose CPU time is known.
type measuredAttempt struct {
	job         *restartedJob
	coreSeconds schemas.Float
}

func (f *figures) readAttempts(ctx context.Context) error {
	err := query.AttemptScan[*attemptFigures]{
		Columns: strings.Fields("user_name hosts failed_host outcome cpu_seconds energy_joules"),
		Read:    f.readSomeAttempts,
		Collect: func(part *attemptFigures) {
			for host, record := range part.hosts {
				entry(f.hosts, host).merge(record)
			}
			for _, attempt := range part.measured {
				attempt.job.measuredCoreSeconds.Add(attempt.coreSeconds)
			}
			f.energyJoules.Merge(part.energyJoules)
		},
	}.Run(ctx, f.Question)
	f.addRestarted()
	return err
}

func (f *figures) readSomeAttempts(cluster string, attempts iter.Seq[*schemas.Attempt]) *attemptFigures {
	part, splitter := &attemptFigures{hosts: map[named]*hostRecord{}}, query.NewSplitter(f.Period)
	for attempt := range attempts {
		if job := f.restarted[named{cluster, attempt.JobKey}]; job != nil && attempt.CPUSeconds.Valid() {
			part.measured = append(part.measured, measuredAttempt{job, attempt.CoreSeconds})
		}
		if attempt.EnergyJoules.Valid() {
			if inPeriod := splitter.ShareOf(attempt.StartTime, attempt.EndTime); inPeriod > 0 {
				part.energyJoules.Add(query.Scaled(attempt.EnergyJoules, inPeriod))
			}
		}
		if f.Period.Holds(attempt.EndTime) {
			for host, outcome := range query.HostOutcomes(attempt) {
				entry(part.hosts, named{cluster, host}).addAttempt(outcome, attempt.UserName)
			}
		}
	}
	return part
}
