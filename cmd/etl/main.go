// Command etl turns archives of HPC scheduler logs into a lake of Parquet
// tables, and answers questions from that lake.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"reflect"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/alecthomas/kong"

	"github.com/joblake/joblake/internal/base/terminal"
	"github.com/joblake/joblake/internal/collect"
	"github.com/joblake/joblake/internal/invoice"
	"github.com/joblake/joblake/internal/query"
	"github.com/joblake/joblake/pipeline"
)

// version is set by the linker in a release.
var version string

const description = `Turns the logs of Slurm, HTCondor, PBS, LSF and Grid Engine into a lake: a folder of Parquet tables (events, attempts, jobs).

Examples:

    etl collect slurm /archive/slurm
    etl run /archive/slurm --lake /data/lake --timezone Europe/Berlin
    etl job 869997
    etl invoice --month 2025-03
    etl duckdb | duckdb hpc.duckdb

` + exitCodesHelp

const exitCodesHelp = `Exit codes:

    0   done; rejected records are warned about
    1   failed, or found no log; the lake is still consistent
    2   wrong use
    3   done, but a file failed (with --strict, also a record), or an invoice may be wrong
    75  another run holds this cluster's lock`

const (
	exitOK         = 0
	exitFailed     = 1
	exitUsage      = 2
	exitIncomplete = 3
	exitLocked     = 75
)

type cli struct {
	Collect  collectCommand  `cmd:"" group:"Load logs:" help:"Add a scheduler's logs to an archive."`
	Run      runCommand      `cmd:"" group:"Load logs:" help:"Load what is new in the archives into the lake."`
	Backfill backfillCommand `cmd:"" group:"Load logs:" help:"Load chosen months, committing each as it is done."`
	Unload   unloadCommand   `cmd:"" group:"Load logs:" help:"Take logs, or a whole cluster, back out of the lake."`

	Status statusCommand `cmd:"" group:"Check the lake:" help:"Show how fresh and how complete the lake is."`
	Verify verifyCommand `cmd:"" group:"Check the lake:" help:"Check the lake's files, and its jobs against its events."`

	Job  jobCommand  `cmd:"" group:"Look at jobs:" help:"Tell the story of a job, an array, a DAG or any set of jobs."`
	Jobs jobsCommand `cmd:"" group:"Look at jobs:" help:"List or group jobs."`

	Usage   usageCommand   `cmd:"" group:"Bill and report:" help:"Add up hours and charges by any name."`
	Balance balanceCommand `cmd:"" group:"Bill and report:" help:"Show what is left of each award, and when it runs out."`
	Invoice invoiceCommand `cmd:"" group:"Bill and report:" help:"Bill a month, and close it for good."`
	Report  reportCommand  `cmd:"" group:"Bill and report:" help:"Write a web page about a month or more."`

	Export exportCommand `cmd:"" group:"Share and erase:" help:"Write chosen jobs as files, with or without names."`
	Forget forgetCommand `cmd:"" group:"Share and erase:" help:"Erase what is private in a user's jobs, for good."`
	Prune  pruneCommand  `cmd:"" group:"Share and erase:" help:"Delete the jobs that ended before a month, for good."`

	Duckdb     duckdbCommand     `cmd:"" group:"Set up other tools:" help:"Print the SQL that loads the lake into DuckDB."`
	Schema     schemaCommand     `cmd:"" group:"Set up other tools:" help:"Describe the tables and their columns."`
	Completion completionCommand `cmd:"" group:"Set up other tools:" help:"Print the line that turns on completion in a shell."`

	Task taskCommand `cmd:"" hidden:"" help:"Do one task of a spread run."`

	Version kong.VersionFlag `env:"-" help:"Print the version."`
}

// environment is all that a command may use of the process.
type environment struct {
	ctx            context.Context
	stdin          io.Reader
	stdout, stderr io.Writer
	getenv         func(string) string
	// opened holds the lakes to close when the command ends.
	opened []query.Source
}

// usageError marks an error in what was asked for.
type usageError struct{ error }

// errIncomplete ends a run whose trouble has already been printed.
var errIncomplete = errors.New("some input was not loaded")

func main() {
	manageMemory()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // A second Ctrl-C ends the process at once.
	os.Exit(execute(os.Args[1:], &environment{ctx: ctx, stdin: os.Stdin, stdout: os.Stdout, stderr: os.Stderr, getenv: os.Getenv}))
}

// execute runs a command line and returns its exit code.
func execute(args []string, env *environment) int {
	if err := unsetEmptyVariables(); err != nil {
		return env.fail(err)
	}
	answered := false // by --help or --version
	parser := kong.Must(new(cli),
		kong.Name("etl"), kong.Description(description), kong.DefaultEnvars(variablePrefix),
		kong.Vars{"version": "etl " + buildVersion()}, kong.ConfigureHelp(kong.HelpOptions{Compact: true, WrapUpperBound: 100}),
		kong.KindMapper(reflect.String, kong.MapperFunc(exactText)),
		kong.Writers(env.stdout, env.stderr), kong.Exit(func(int) { answered = true }))
	if complete(parser.Model.Node, env) {
		return exitOK
	}
	if len(args) == 0 {
		parser.Stdout = env.stderr
		_, _ = parser.Parse([]string{"--help"})
		return exitUsage
	}
	command, err := parser.Parse(joinColumnLists(args))
	switch {
	case answered:
		return exitOK
	case err != nil:
		return env.fail(usageError{fmt.Errorf("%w; see etl --help", err)})
	}
	if err := refuseLakeURL(command); err != nil {
		return env.fail(err)
	}
	defer env.closeLakes()
	return env.fail(command.Run(env))
}

// fail prints err, if there is one, and returns the exit code for it.
func (env *environment) fail(err error) int {
	switch {
	case err == nil:
		return exitOK
	case errors.Is(err, errIncomplete):
		return exitIncomplete
	case errors.Is(err, context.Canceled):
		env.warnf("stopped; the lake is consistent, and running the command again completes the work")
		return exitFailed
	}
	env.warnf("%s%s", strings.ReplaceAll(err.Error(), "\n", "; "), explainDenial(err))
	switch {
	case errors.As(err, new(usageError)), errors.As(err, new(*pipeline.UsageError)), errors.As(err, new(query.AskError)), errors.Is(err, invoice.ErrNeedsZone):
		return exitUsage
	case errors.Is(err, pipeline.ErrLocked), errors.Is(err, collect.ErrLocked):
		return exitLocked
	default:
		return exitFailed
	}
}

// warnf prints one line on standard error. Paths and reasons come from outside,
// so nothing in it can steer the terminal.
func (env *environment) warnf(format string, args ...any) {
	fmt.Fprintln(env.stderr, "etl:", terminal.Printable(fmt.Sprintf(format, args...)))
}

func (env *environment) warnOf(warnings []string) {
	for _, warning := range warnings {
		env.warnf("warning: %s", warning)
	}
}

// printf is warnf for standard output.
func (env *environment) printf(format string, args ...any) {
	fmt.Fprintln(env.stdout, terminal.Printable(fmt.Sprintf(format, args...)))
}

func (env *environment) printJSON(value any) error {
	encoder := json.NewEncoder(env.stdout)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

func buildVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		return info.Main.Version
	}
	return version
}
