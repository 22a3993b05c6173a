package main

import (
	"github.com/joblake/joblake/internal/base/words"
	"github.com/joblake/joblake/pipeline"
	"github.com/joblake/joblake/pipeline/unload"
)

type unloadCommand struct {
	Logs []string `arg:"" optional:"" name:"log" sep:"none" help:"The path of a log, or of a folder of logs. It need not exist any more."`
	lakeFlag
	Cluster string `env:"-" placeholder:"NAME" help:"The cluster to take them out of. With no log, the whole cluster goes."`
	yesFlag
}

func (*unloadCommand) Help() string {
	return `Takes logs back out of the lake, which is then the one that never saw them. It remembers nothing, so a log that stays in the archive is loaded again by the next run.

Examples:

    etl unload /archive/slurm/test-dump.txt
    etl unload --cluster default --yes`
}

func (c *unloadCommand) Run(env *environment) error {
	done, err := unload.Run(env.ctx, unload.Options{Options: pipeline.Options{Lake: c.Lake, Cluster: c.Cluster, DryRun: !c.Yes}, Paths: c.Logs})
	env.warnOf(done.Warnings)
	if err != nil {
		return err
	}
	env.printf("%s %s and %s out of cluster %s%s.", c.tense("Took", "Would take"),
		files(len(done.Paths)), words.Count(done.Events, "event"), done.Cluster, suchAs(done.Paths))
	if done.IsWhole {
		env.printf("Nothing of the cluster %s left.", c.tense("is", "would be"))
	}
	if len(done.ReadAgain) > 0 {
		env.printf("%s %s that shared their records%s.", c.tense("Read again", "Would read again"), files(len(done.ReadAgain)), suchAs(done.ReadAgain))
	}
	if len(done.Gone) > 0 {
		env.printf("Cannot read again %s that shared their records%s. Merged records keep their values, and replaced ones stay lost, until a run meets those logs.",
			files(len(done.Gone)), suchAs(done.Gone))
	}
	if len(done.StillThere) > 0 {
		env.printf("The archive still has %s of them%s. A run that is given them loads them again.", files(len(done.StillThere)), suchAs(done.StillThere))
	}
	if !c.Yes {
		env.printf("Nothing was changed. Add --yes to do it.")
	}
	return nil
}

// suchAs names the first of some paths, in brackets.
func suchAs(paths []string) string {
	switch len(paths) {
	case 0:
		return ""
	case 1:
		return " (" + paths[0] + ")"
	default:
		return " (such as " + paths[0] + ")"
	}
}
