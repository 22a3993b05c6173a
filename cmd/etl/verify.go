package main

import (
	"errors"

	"github.com/joblake/joblake/internal/base/words"
	"github.com/joblake/joblake/pipeline/verify"
)

type verifyCommand struct {
	lakeFlag
	Cluster string `placeholder:"NAME" help:"Check only this cluster."`
	Quiet   bool   `short:"q" help:"Print only trouble."`
	JSON    bool   `help:"Print JSON."`
}

func (*verifyCommand) Help() string {
	return "Changes nothing. Exits 1 if something is damaged or a table folder holds a stray file."
}

func (c *verifyCommand) Run(env *environment) error {
	verdicts, err := verify.Run(env.ctx, c.Lake, c.Cluster)
	if err != nil {
		return err
	}
	for _, verdict := range verdicts {
		if len(verdict.Problems) > 0 {
			err = errors.New("the lake needs mending")
		}
		if !c.JSON {
			c.print(env, verdict)
		}
	}
	if c.JSON {
		return errors.Join(err, env.printJSON(map[string]any{"clusters": verdicts}))
	}
	return err
}

func (c *verifyCommand) print(env *environment, verdict verify.Verdict) {
	matching := files(verdict.Files) + words.Plural(verdict.Files, " matches its checksum", " match their checksums")
	switch {
	case len(verdict.Problems) > 0 || c.Quiet:
	case len(verdict.NotChecked) > 0:
		env.printf("Cluster %s: %s.", verdict.Cluster, matching)
		for _, what := range verdict.NotChecked {
			env.printf("  Not checked: %s.", what)
		}
	default:
		env.printf("Cluster %s is sound: %s, and attempts and jobs follow from the events.",
			verdict.Cluster, matching)
	}
	for _, problem := range verdict.Problems {
		env.printf("Cluster %s: %s.", verdict.Cluster, problem.Fault)
		env.printf("  %s", problem.Remedy)
	}
}
