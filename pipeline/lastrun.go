package pipeline

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/pipeline/internal/commit"
)

// LastRun describes the latest run on a cluster that was not killed.
type LastRun struct {
	Started  time.Time `json:"started"`
	Finished time.Time `json:"finished"`
	// Error is empty if the run did its work.
	Error   string  `json:"error,omitempty"`
	Summary Summary `json:"summary"`
	// LastSuccess is when the latest run without an Error finished.
	LastSuccess time.Time `json:"last_success,omitzero"`
}

// LastRunOf returns nil if no run is on record.
func LastRunOf(cluster *load.Cluster) *LastRun {
	last := new(LastRun)
	if json.Unmarshal(cluster.LastRun(), last) != nil {
		return nil
	}
	return last
}

// recordRun records how the run ended, and returns its error.
func (c *Cluster) recordRun(runErr error) error {
	_, isUsage := errors.AsType[*UsageError](runErr)
	if c.wasNew && c.commits == 0 && (isUsage || errors.Is(runErr, commit.ErrDoubling)) {
		return errors.Join(runErr, c.Drop())
	}
	if isUsage {
		return runErr
	}
	last := LastRun{Started: c.work.run.started.UTC(), Finished: c.work.options.Hooks.Now().UTC(), Summary: c.work.Summary}
	if previous := LastRunOf(c.Cluster.Cluster); previous != nil {
		last.LastSuccess = previous.LastSuccess
	}
	switch {
	case runErr == nil:
		last.LastSuccess = last.Finished
	case errors.Is(runErr, context.Canceled):
		last.Error = "it was stopped"
	default:
		last.Error = runErr.Error()
	}
	return cmp.Or(runErr, c.setLastRun(last))
}

// sweepLastRun takes newly forgotten names out of the report. That must come before the
// commit of the sweep, after which nothing would do it again.
func (c *Cluster) sweepLastRun() error {
	if !c.NeedsSweep {
		return nil
	}
	if last := LastRunOf(c.Cluster.Cluster); last != nil {
		return c.setLastRun(*last)
	}
	return nil
}

// setLastRun keeps forgotten names out of the report's messages.
func (c *Cluster) setLastRun(last LastRun) error {
	stored, summary := c.Rules.NewEraser().Text, &last.Summary
	last.Error, summary.Lake = stored(last.Error), stored(summary.Lake)
	summary.Warnings, summary.Failures = slices.Clone(summary.Warnings), slices.Clone(summary.Failures)
	for i, warning := range summary.Warnings {
		summary.Warnings[i] = stored(warning)
	}
	for i, failure := range summary.Failures {
		summary.Failures[i] = Failure{Path: stored(failure.Path), Reason: stored(failure.Reason)}
	}
	report, err := json.Marshal(last)
	if err != nil {
		return err
	}
	return c.SetLastRun(report)
}
