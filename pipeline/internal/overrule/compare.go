package overrule

import (
	"context"
	"errors"

	"github.com/joblake/joblake/pipeline/internal/catalog"
	"github.com/joblake/joblake/pipeline/internal/gather"
	"github.com/joblake/joblake/pipeline/internal/parse"
	"github.com/joblake/joblake/pipeline/internal/plan"
	"github.com/joblake/joblake/pipeline/internal/spill"
	"github.com/joblake/joblake/pipeline/internal/task"
)

type compareSettings struct {
	// Events holds parsed and stored events, by group.
	Events  []spill.Name
	Sources parse.Sources
	// Before describes the logs of stored events, and After those of parsed ones.
	Before, After *catalog.Index
	Request       plan.Request
	Withdrawal    *catalog.Withdrawal
}

type compareResult struct {
	Removals spill.Name
	Losses   map[loss]bool
	// InTwoZones, unless it is empty, says why nothing can be loaded.
	InTwoZones string
}

// loss names two logs by their ids.
type loss struct{ Loser, Winner string }

var compareKind = task.Define("resolve", "compare", (*compareSettings).compareGroups)

// compareAll also returns, for each log that has lost for the first time, those that it lost to.
func compareAll(ctx context.Context, runner task.Runner, shared *compareSettings) (removals []spill.Name, winners map[string][]string, _ error) {
	parts, err := gather.Divide(runner, shared.Events)
	if err != nil {
		return nil, nil, err
	}
	results, err := compareKind.Wave(ctx, runner, shared, parts)
	winners = map[string][]string{}
	for _, result := range results {
		if result.InTwoZones != "" {
			return nil, nil, errors.New(result.InTwoZones)
		}
		if result.Removals != "" {
			removals = append(removals, result.Removals)
		}
		for pair := range result.Losses {
			winners[pair.Loser] = append(winners[pair.Loser], pair.Winner)
		}
	}
	return removals, winners, err
}

func (s *compareSettings) compareGroups(ctx context.Context, worker *task.Worker, part spill.Range) (_ compareResult, err error) {
	c := comparing{compareSettings: s}
	c.Losses = map[loss]bool{}
	c.Removals, err = worker.Spills.Write(func(removals *spill.Writer) error {
		c.removals = removals
		// A job that is too large is refused by a later step.
		_, err := gather.EachGroup(ctx, worker, s.Events, spill.Selection{Keys: part}, c.compare)
		return err
	})
	return c.compareResult, err
}
