package main

import (
	"cmp"
	"errors"
	"slices"

	"github.com/alecthomas/kong"

	"github.com/joblake/joblake/internal/base/terminal"
	"github.com/joblake/joblake/internal/story"
)

type jobCommand struct {
	JobID *string `arg:"" optional:"" help:"A job's id or job_key, or the number of an array, an HTCondor submission or a DAG. Without it, the filters choose the jobs."`
	filterFlags
	All  bool `help:"Tell of every job, attempt and failed node, however many there are."`
	JSON bool `help:"Print an array of the jobs, each with its attempts and advice."`
}

func (*jobCommand) Help() string {
	return `Shows what went wrong with a job and what to try, what it asked for and used, and each of its attempts. An array, a DAG or any set of jobs is summed up by cause, with what to ask for next time. Exits 1 if the lake has no such job. Set NO_COLOR to turn colour off.

Examples:

    etl job 57400
    etl job 123_4 --timezone Europe/Berlin
    etl job 869997 --json
    etl job --user ada --from yesterday`
}

// Validate looks only at the command line, since ETL_FROM and ETL_TO may be set for other commands.
func (c *jobCommand) Validate(line *kong.Context) error {
	isFilter := func(typed *kong.Path) bool {
		return typed.Flag != nil && !typed.Resolved && typed.Flag.Group != nil && typed.Flag.Group.Key == "Filters" && typed.Flag.Name != "cluster"
	}
	if c.JobID != nil && slices.ContainsFunc(line.Path, isFilter) {
		return errors.New("give either an id or filters; for some jobs of an array, give --where parent_job_id=NUMBER in place of its id")
	}
	return c.zoneFlag.Validate()
}

// A set takes about 100 MiB, and 50 bytes a job. Those who ask often sit on a login node
// with little memory, so garbage may not fill more than this.
const setMemoryBytes = 208 << 20

func (c *jobCommand) Run(env *environment) error {
	if c.JobID != nil {
		return c.tellOfID(env, *c.JobID)
	}
	question, _, err := c.open(env)
	if err != nil {
		return err
	}
	defer limitMemory(setMemoryBytes)()
	answer, err := story.Choose(env.ctx, question, c.All || c.JSON)
	if err == nil {
		err = c.write(env, answer, story.Style{Zone: question.Period.Zone})
	}
	return cmp.Or(err, env.warnOfCaveats(question))
}

func (c *jobCommand) tellOfID(env *environment, typed string) error {
	id, err := story.ParseID(typed)
	if err != nil {
		return err
	}
	source, err := env.open(c.Lake, c.Cluster)
	if err != nil {
		return err
	}
	zone, err := c.zone(source, c.Site)
	if err != nil {
		return err
	}
	answer, err := story.Find(env.ctx, source, id, c.All || c.JSON)
	if err != nil {
		return err
	}
	return c.write(env, answer, story.Style{Zone: zone})
}

func (c *jobCommand) write(env *environment, answer *story.Answer, style story.Style) error {
	if c.JSON {
		return answer.WriteJSON(env.stdout)
	}
	style.All = c.All
	style.Colour = terminal.IsTerminal(env.stdout) && env.getenv("NO_COLOR") == "" && env.getenv("TERM") != "dumb"
	return answer.Write(env.stdout, style)
}
