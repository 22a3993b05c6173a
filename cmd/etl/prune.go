package main

import (
	"time"

	"github.com/joblake/joblake/internal/words"
	"github.com/joblake/joblake/pipeline"
)

type pruneCommand struct {
	Before string `required:"" env:"-" placeholder:"YYYY-MM" help:"The first month that stays."`
	eraseFlags
}

func (*pruneCommand) Help() string {
	return `Deletes the jobs that ended before the month, with their attempts and events, in all clusters. Earlier records are no longer loaded. A job that reaches past the month's beginning stays whole. See docs/privacy.md.

Examples:

    etl prune --before 2024-01
    etl prune --before "$(date -d "$(date +%Y-%m-01) -24 months" +%Y-%m)" --yes`
}

func (c *pruneCommand) Run(env *environment) error {
	zone := time.UTC
	done, err := pipeline.Prune(env.ctx, pipeline.PruneOptions{EraseOptions: c.options(), Before: c.Before, Zone: zone})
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
	env.printf("Earlier records %s no longer loaded.", c.tense("are", "would be"))
	c.askForYes(env)
	return nil
}
