package pipeline

import (
	"context"
	"fmt"

	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/pipeline/internal/calendar"
	"github.com/joblake/joblake/pipeline/internal/gather"
	"github.com/joblake/joblake/pipeline/internal/update"
)

// batch is the months of one commit.
type batch struct {
	window calendar.Window
	months int64
}

// commitAll merges what was read into the lake, oldest months first.
func (r *run) commitAll(ctx context.Context, s *store, read *gather.Result) error {
	if !s.catalog.Changed() {
		return nil
	}
	months := read.Months(r.window)
	writing := Progress{Stage: StageWriting, Total: int64(len(months))}
	r.advance(&writing, 0)
	for i, batch := range r.batches(months, read.Intake.MonthBytes()) {
		commit := s.Cluster.Begin()
		if i == 0 {
			if err := writeSourcesAndRejects(ctx, s, commit, read); err != nil {
				return err
			}
		}
		if err := r.commitBatch(ctx, s, commit, update.Change{Intake: read.Intake, Months: batch.window, Withdrawal: read.Advance(batch.window)}); err != nil {
			return err
		}
		r.advance(&writing, batch.months)
	}
	return nil
}

// batches divides the run's window between commits. A replacement must happen
// whole, and a dry run cannot build on its own commits, so each has just one.
func (r *run) batches(months []calendar.Month, monthBytes map[calendar.Month]int) []batch {
	batches, sizeBytes := []batch{{window: r.window}}, 0
	for _, month := range months {
		last := &batches[len(batches)-1]
		if isFull := r.MonthByMonth || sizeBytes >= r.sizes.commitBytes; isFull && last.months > 0 && !r.Replace && !r.DryRun {
			last.window.To, sizeBytes = month-1, 0
			batches = append(batches, batch{window: calendar.Window{From: month, To: r.window.To}})
		}
		batches[len(batches)-1].months++
		sizeBytes += monthBytes[month]
	}
	return batches
}

func writeSourcesAndRejects(ctx context.Context, s *store, commit *load.Commit, read *gather.Result) error {
	if rejecting := read.RejectingLogs(); len(rejecting) > 0 {
		if err := s.WriteRejects(ctx, commit, read.Intake, rejecting); err != nil {
			return err
		}
	}
	if !s.catalog.SourcesChanged() {
		return nil
	}
	return s.WriteSources(commit, s.catalog.Sources())
}

func (r *run) commitBatch(ctx context.Context, s *store, commit *load.Commit, change update.Change) error {
	if r.Replace && !r.Force {
		if err := refuseHalfJobs(ctx, s, &change.Withdrawal); err != nil {
			return err
		}
	}
	outcome, err := s.Apply(ctx, commit, change)
	if err != nil {
		return err
	}
	if err := s.finish(commit); err != nil {
		return err
	}
	r.summary.EventsAdded += outcome.EventsAdded
	r.summary.JobsUpdated += outcome.JobsUpdated
	if len(outcome.Warnings) > 0 {
		r.summary.warnf("%s", listSome(outcome.Warnings))
	}
	return nil
}

// refuseHalfJobs keeps a replacement from moving some of a job's events to
// another year or zone while the rest stay.
func refuseHalfJobs(ctx context.Context, s *store, withdrawal *update.Withdrawal) error {
	sharers, err := s.Sharers(ctx, withdrawal)
	if err != nil || len(sharers) == 0 {
		return err
	}
	for i, id := range sharers {
		if _, path := withdrawal.Describe(id); path != "" {
			sharers[i] = path
		}
	}
	return fmt.Errorf("nothing was replaced, because the same jobs also have events from %s; give those logs too, or add --force",
		listSome(sharers))
}
