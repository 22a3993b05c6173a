package main

import (
	"fmt"

	"github.com/joblake/joblake/internal/base/words"
	"github.com/joblake/joblake/internal/invoice"
	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/pipeline"
	"github.com/joblake/joblake/pipeline/erase"
	"github.com/joblake/joblake/schemas"
)

type pruneCommand struct {
	Before string `required:"" env:"-" placeholder:"YYYY-MM" help:"The first month that stays."`
	eraseFlags
	zoneFlag
	Force bool `env:"-" help:"Also delete usage that no closed invoice has billed, and accept the folder of closed invoices as it is."`
}

func (*pruneCommand) Help() string {
	return `Deletes the jobs that ended before the month, with their attempts and events, in all clusters. Earlier records are no longer loaded. A job that reaches past the month's beginning stays whole. See docs/privacy.md.

Examples:

    etl prune --before 2024-01
    etl prune --before "$(date -d "$(date +%Y-%m-01) -24 months" +%Y-%m)" --yes`
}

func (c *pruneCommand) Run(env *environment) error {
	request, ledger, err := c.invoices(env, c.Force)
	if err != nil {
		return err
	}
	asked, _ := c.asked() // The parser has checked it.
	zone, _, err := ledger.ZoneFor(asked, request.Source)
	if err != nil {
		return err
	}
	options := erase.Options{Options: pipeline.Options{Lake: c.Lake, DryRun: !c.Yes}, Approve: func(next *load.Policy, _ func(*schemas.Attempt)) error {
		return c.checkBilled(env, next.Pruned)
	}}
	done, err := erase.Prune(env.ctx, erase.PruneOptions{Options: options, Before: c.Before, Zone: zone})
	env.warnOf(done.Warnings)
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
	request, _, err := c.invoices(env, c.Force)
	if err != nil {
		return err
	}
	unbilled, err := invoice.WhyNotPrune(env.ctx, request, pruned)
	if err != nil || unbilled == "" {
		return err
	}
	switch {
	case c.Force:
		env.warnf("warning: %s", unbilled)
	case c.Yes:
		return fmt.Errorf("nothing was deleted, because %s; to give that up, add --force", unbilled)
	default:
		env.warnf("warning: %s; to prune all the same takes --force", unbilled)
	}
	return nil
}
