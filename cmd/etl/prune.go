package main

import (
	"cmp"
	"fmt"
	"time"

	"github.com/joblake/joblake/internal/invoice"
	"github.com/joblake/joblake/internal/words"
	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/pipeline"
	"github.com/joblake/joblake/schemas"
)

type pruneCommand struct {
	Before string `required:"" env:"-" placeholder:"YYYY-MM" help:"The first month that stays."`
	eraseFlags
	Force bool `env:"-" help:"Also delete usage that no closed invoice has billed."`
}

func (*pruneCommand) Help() string {
	return `Deletes the jobs that ended before the month, with their attempts and events, in all clusters. Earlier records are no longer loaded. A job that reaches past the month's beginning stays whole. See docs/privacy.md.

Examples:

    etl prune --before 2024-01
    etl prune --before "$(date -d "$(date +%Y-%m-01) -24 months" +%Y-%m)" --yes`
}

func (c *pruneCommand) Run(env *environment) error {
	_, ledger, err := c.openSite()
	if err != nil {
		return err
	}
	zone := cmp.Or(ledger.Zone, time.UTC)
	options := pipeline.EraseOptions{Lake: c.Lake, DryRun: !c.Yes, Approve: func(next *load.Policy, _ func(*schemas.Attempt)) error {
		return c.checkBilled(env, next.Pruned)
	}}
	done, err := pipeline.Prune(env.ctx, pipeline.PruneOptions{EraseOptions: options, Before: c.Before, Zone: zone})
	for _, warning := range done.Warnings {
		env.warnf("warning: %s", warning)
	}
	if err != nil {
		return err
	}
	if !done.IsNew {
		env.printf("The lake is already pruned before %s.", done.Month)
		return nil
	}
	env.printf("%s %s that ended before %s (%s), with %s and %s.", c.tense("Deleted", "Would delete"),
		words.Count(done.Jobs, "job"), done.Month, zone, words.Count(done.Attempts, "attempt"), words.Count(done.Events, "event"))
	if done.JobsKept > 0 {
		env.printf("%s %s that began earlier and had not ended by then.", c.tense("Kept", "Would keep"), words.Count(done.JobsKept, "job"))
	}
	if done.JobsWithoutEnd > 0 {
		env.printf("Of those, %d had no event since. If the logs of their ends are missing, load them first: later they cannot be.", done.JobsWithoutEnd)
	}
	env.printf("Earlier records %s loaded.", c.tense("are no longer", "would no longer be"))
	c.askForYes(env)
	return nil
}

// checkBilled refuses to delete what is still to be billed, or with --force warns of it.
func (c *pruneCommand) checkBilled(env *environment, pruned load.Pruning) error {
	var before invoice.Month
	request, err := c.invoices()
	if err := cmp.Or(err, before.UnmarshalText([]byte(pruned.Month))); err != nil {
		return err
	}
	lines, err := invoice.Unbilled(env.ctx, request, before)
	if err != nil || len(lines) == 0 {
		return err
	}
	unbilled := fmt.Sprintf("usage before %s is not yet billed: %s for %s in all, such as one for %s", before,
		words.Count(int64(len(lines)), "line"), invoice.Total(lines).StringFixed(2), lines[0].UsageMonth)
	switch {
	case c.Force:
		env.warnf("warning: %s", unbilled)
	case c.Yes:
		return fmt.Errorf("nothing was deleted, because %s; close those months with etl invoice, or give them up with --force", unbilled)
	default:
		env.warnf("warning: %s; to delete it takes --force", unbilled)
	}
	return nil
}
