package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/joblake/joblake/internal/collect"
)

type collectCommand struct {
	Slurm    collectSlurmCommand    `cmd:"" help:"Add sacct's new and late records, a poll of scontrol, and node events and reservations to an archive."`
	HTCondor collectHTCondorCommand `cmd:"" name:"htcondor" help:"Add the queue, and what is new in the event log and the history, to an archive."`
}

// collectFlags is what the schedulers have in common.
type collectFlags struct {
	Dir     string        `arg:"" help:"The archive: a folder for this cluster alone."`
	Timeout time.Duration `default:"30m" placeholder:"AGE" help:"Stop a command of the scheduler that takes longer (default: ${default})."`
	Quiet   bool          `short:"q" help:"Print only trouble."`
}

const collectExitsHelp = `Each file is added whole or not at all. If a command fails, it exits 1 and the next call makes up for it. ` +
	`It exits 75 while another call holds the archive.`

type collectSlurmCommand struct {
	collectFlags
	From string `placeholder:"YYYY-MM-DD" help:"Also ask for all that the archive lacks since this day (UTC)."`
}

func (*collectSlurmCommand) Help() string {
	return `In an empty archive it begins two days ago. It asks for each moment again after 20 hours, for records that came late. ` +
		collectExitsHelp + `

Examples:

    etl collect slurm /archive/slurm --from 2025-01-01
    etl collect slurm /archive/slurm -q; etl run /archive/slurm --lake /data/lake --cluster hpc -q`
}

func (c *collectSlurmCommand) Run(env *environment) error {
	var from time.Time
	if c.From != "" {
		day, err := time.Parse(time.DateOnly, c.From)
		if err != nil || day.Unix() <= 0 || day.After(time.Now()) {
			return usageError{fmt.Errorf("--from %q is not a past day such as 2025-01-31", c.From)}
		}
		from = day
	}
	return c.collect(env, collect.Slurm, from)
}

type collectHTCondorCommand struct{ collectFlags }

func (*collectHTCondorCommand) Help() string {
	return `Run it on the access point. ` + collectExitsHelp + `

Example:

    etl collect htcondor /archive/ap1 --quiet; etl run /archive/ap1 --cluster ap1 --quiet`
}

func (c *collectHTCondorCommand) Run(env *environment) error {
	return c.collect(env, collect.HTCondor, time.Time{})
}

func (f *collectFlags) collect(env *environment, scheduler func(context.Context, collect.Options) (collect.Result, error), from time.Time) error {
	switch {
	case f.Dir == "":
		return usageError{errors.New("the archive's name is empty")}
	case f.Timeout <= 0:
		return usageError{errors.New("--timeout must be a length of time such as 30m")}
	}
	result, err := scheduler(env.ctx, collect.Options{Dir: f.Dir, From: from, Timeout: f.Timeout})
	for _, warning := range result.Warnings {
		env.warnf("warning: %s", warning)
	}
	if !f.Quiet {
		for _, advice := range result.Advice {
			env.warnf("note: %s", advice)
		}
		if err == nil || len(result.Added) > 0 {
			env.printf("Added %s to %s.", files(len(result.Added)), f.Dir)
		}
	}
	if errors.Is(err, context.Canceled) {
		return errors.New("stopped; the archive has only whole files, and the next call goes on from them")
	}
	return err
}
