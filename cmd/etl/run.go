package main

import (
	"errors"
	"strings"

	"github.com/joblake/joblake/internal/invoice"
	"github.com/joblake/joblake/pipeline"
)

// loadFlags is what run and backfill have in common.
type loadFlags struct {
	Archives []string `arg:"" name:"archive" sep:"none" help:"A folder, a file, or - for standard input. Formats are told by content."`
	lakeFlag

	Cluster     string   `placeholder:"NAME" help:"The cluster to load into (default: the lake's only one, or \"default\"; with several, the one that each Slurm record names)."`
	Timezone    string   `placeholder:"ZONE" help:"The zone of local times, such as Europe/Berlin (default: the cluster's, or in its first run the machine's)."`
	Year        int      `placeholder:"N" help:"The year of the first event of logs whose dates have none (default: guessed from the file's time)."`
	Include     []string `placeholder:"GLOB" sep:"none" help:"Read only files whose name or path matches. May be repeated."`
	Exclude     []string `placeholder:"GLOB" sep:"none" help:"Leave out files and folders that match. May be repeated."`
	SacctFormat string   `placeholder:"COLUMNS" help:"The --format that sacct was given, for dumps without a header."`
	Workers     int      `placeholder:"N" help:"How many cores to use (default: what the CPU and memory limits allow)."`
	Scratch     string   `placeholder:"DIR" help:"A folder for the run's temporary files (default: in the lake)."`
	Replace     bool     `help:"Let the given logs take the place of every stored copy of their records, to mend a value, year or zone."`
	Force       bool     `help:"With --replace, go ahead although other logs hold other records of the same jobs. Also accept the loss of events whose file and logs are gone, or that two clusters only look alike."`
	Strict      bool     `help:"Exit 3 also if a record was rejected."`
	DryRun      bool     `help:"Say what the run would do, and change nothing."`
	Quiet       bool     `short:"q" help:"Print only trouble."`
	JSON        bool     `help:"Print the summary as JSON."`

	Spread       string   `group:"Spreading a large run" placeholder:"slurm|htcondor|local" help:"Do the work in jobs of this scheduler, or in processes on this machine."`
	Tasks        int      `group:"Spreading a large run" placeholder:"N" help:"The most jobs or processes at a time (default: 32, or --workers if that is more)."`
	SubmitOption []string `group:"Spreading a large run" placeholder:"OPTION" sep:"none" help:"An argument of sbatch, or a line of HTCondor's submit file. May be repeated."`
}

type runCommand struct {
	loadFlags
	Since string `placeholder:"YYYY-MM" help:"Load only events from this month (UTC) on."`
}

func (*runCommand) Help() string {
	return `Loading something twice changes nothing, and deleting a log deletes nothing from the lake.

Examples:

    etl run /archive/condor --lake /data/lake --cluster ap1 --quiet
    etl run old.log --year 2020 --replace
    sacct -a -D -P -S now-1days -o ALL | etl run -

` + exitCodesHelp
}

func (c *runCommand) Run(env *environment) error {
	options := c.options(env)
	options.From = c.Since
	return c.load(env, options)
}

func (f *loadFlags) options(env *environment) pipeline.Options {
	return pipeline.Options{
		Archives: f.Archives, Include: f.Include, Exclude: f.Exclude, Stdin: env.stdin,
		Lake: f.Lake, Cluster: f.Cluster, Timezone: f.Timezone, Year: f.Year,
		SacctColumns: strings.FieldsFunc(f.SacctFormat, func(r rune) bool { return strings.ContainsRune(",| ", r) }),
		Replace:      f.Replace, Force: f.Force, DryRun: f.DryRun, Workers: f.Workers,
		Scratch: f.Scratch, Spread: f.Spread, Tasks: f.Tasks, SubmitOptions: f.SubmitOption,
	}
}

func (f *loadFlags) load(env *environment, options pipeline.Options) error {
	bar := progressBar{env: env}
	if !f.Quiet && bar.isPossible() {
		options.Progress = bar.show
	} else if !f.Quiet && !f.JSON && f.Spread != "" {
		options.Progress = (&waveLines{env: env}).show
	}
	summary, err := pipeline.Run(env.ctx, options)
	bar.clear()
	if err == nil && !f.DryRun {
		invoice.Adopt(env.ctx, f.Lake)
	}
	for _, failure := range describeFailures(summary.Failures, " failed") {
		env.warnf("%s", failure)
	}
	for _, refusal := range summary.JobsRefused {
		env.warnf("%s", refusal)
	}
	env.warnOf(summary.Warnings)
	switch {
	case err != nil && !errors.Is(err, pipeline.ErrNoLogs):
	case f.JSON:
		err = errors.Join(err, env.printJSON(summary))
	case !f.Quiet && err == nil:
		printSummary(env, summary)
	}
	if err == nil && (summary.FilesFailed > 0 || len(summary.JobsRefused) > 0 || f.Strict && summary.Rejected > 0) {
		return errIncomplete
	}
	return err
}
