package main

import (
	"github.com/joblake/joblake/internal/base/terminal"
	"github.com/joblake/joblake/internal/story"
)

type jobCommand struct {
	JobID string `arg:"" help:"A job's id or job_key, or the number of an array, HTCondor cluster or DAG."`
	lakeFlag
	Cluster string `placeholder:"NAME" help:"Look only in this cluster (default: in all)."`
	zoneFlag
	All  bool `help:"Tell of every job, attempt and failed node, however many there are."`
	JSON bool `help:"Print an array of the jobs, each with its attempts and advice."`
}

func (*jobCommand) Help() string {
	return `Shows what went wrong with a job and what to try, what it asked for and used, and each of its attempts. An array, HTCondor cluster or DAG is summed up by cause, with what to ask for next time. Exits 1 if the lake has no such job. Set NO_COLOR to turn colour off.

Examples:

    etl job 57400
    etl job 123_4 --timezone Europe/Berlin
    etl job 869997 --json`
}

func (c *jobCommand) Run(env *environment) error {
	id, err := story.ParseID(c.JobID)
	if err != nil {
		return err
	}
	source, err := env.open(c.Lake, c.Cluster)
	if err != nil {
		return err
	}
	zone, err := c.zone(source, "")
	if err != nil {
		return err
	}
	answer, err := story.Find(env.ctx, source, id, c.All || c.JSON)
	if err != nil {
		return err
	}
	if c.JSON {
		return answer.WriteJSON(env.stdout)
	}
	colour := terminal.IsTerminal(env.stdout) && env.getenv("NO_COLOR") == "" && env.getenv("TERM") != "dumb"
	return answer.Write(env.stdout, story.Style{Zone: zone, Colour: colour, All: c.All})
}
