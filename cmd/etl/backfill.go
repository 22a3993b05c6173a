package main

import (
	"github.com/joblake/joblake/internal/base/words"
	"github.com/joblake/joblake/pipeline"
)

type backfillCommand struct {
	loadFlags
	From string `required:"" placeholder:"YYYY-MM" help:"The first month (UTC) to load."`
	To   string `required:"" placeholder:"YYYY-MM" help:"The last month to load."`
}

func (*backfillCommand) Help() string {
	return `Months may be loaded in any order. A backfill that is stopped goes on where it was.

Examples:

    etl backfill /archive/slurm --from 2024-01 --to 2024-12
    etl backfill /archive/slurm --from 2020-01 --to 2024-12 --spread slurm --tasks 200 --submit-option=--partition=short

` + exitCodesHelp
}

func (c *backfillCommand) Run(env *environment) error {
	options := c.options(env)
	options.From, options.To, options.MonthByMonth = c.From, c.To, true
	if !c.Quiet && !c.JSON && !c.DryRun {
		// A bar takes this one's place on a terminal; a batch job's log gets lines.
		options.Progress = func(progress pipeline.Progress) {
			if progress.Stage == pipeline.StageWriting && progress.Done > 0 {
				env.printf("Committed %d of %s.", progress.Done, words.Count(progress.Total, "month"))
			}
		}
	}
	return c.load(env, options)
}
