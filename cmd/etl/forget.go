package main

import (
	"fmt"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"

	"github.com/joblake/joblake/internal/invoice"
	"github.com/joblake/joblake/internal/site"
	"github.com/joblake/joblake/internal/words"
	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/pipeline"
	"github.com/joblake/joblake/schemas"
)

type forgetCommand struct {
	User string `required:"" env:"-" placeholder:"NAME" help:"The login name, as in the column user_name."`
	eraseFlags
	Force bool `env:"-" help:"Also forget a name that has no jobs, and that other records only mention."`
}

func (*forgetCommand) Help() string {
	return `Gives the user's jobs a pseudonym and erases their names, paths, commands, reasons and attrs, in all clusters. Hours, accounts and states stay. Loading the same logs again brings nothing back. See docs/privacy.md.

Examples:

    etl forget --user ada
    etl forget --user ada --yes`
}

func (c *forgetCommand) Run(env *environment) error {
	c.User = strings.TrimSpace(c.User)
	siteDir, _, err := c.openSite()
	if err != nil {
		return err
	}
	options := pipeline.EraseOptions{Lake: c.Lake, DryRun: !c.Yes, Approve: func(next *load.Policy, rename func(*schemas.Attempt)) error {
		request, err := c.invoices()
		if err != nil {
			return err
		}
		return invoice.RecordShifts(env.ctx, request, next, c.User, rename)
	}}
	done, err := pipeline.Forget(env.ctx, pipeline.ForgetOptions{EraseOptions: options, User: c.User, Force: c.Force})
	for _, warning := range done.Warnings {
		env.warnf("warning: %s", warning)
	}
	if err != nil {
		return err
	}
	switch {
	case done.IsNew:
		c.printErased(env, done)
	case done.WasForgotten:
		env.printf("%s is already forgotten, as %s, and has no later jobs.", c.User, done.Pseudonym)
	case done.Events+done.Rejects > 0:
		env.printf("The lake has no jobs of %s, so nothing was changed. The name stands in %s and %s; --force takes it out of those.",
			c.User, words.Count(done.Events, "event"), words.Count(done.Rejects, "reject"))
		return nil
	default:
		env.printf("The lake has no jobs of %s, so nothing was changed.", c.User)
		return nil
	}
	for _, holder := range append(holdersOf(done), site.FilesMentioning(c.User, siteDir, invoice.Dir(siteDir))...) {
		env.printf("Still with the name: %s", holder)
	}
	env.printf("The logs in your archive, and backups and copies of the lake, still hold everything.")
	if done.IsNew {
		c.askForYes(env)
	}
	return nil
}

func (c *forgetCommand) printErased(env *environment, done pipeline.Forgetting) {
	pseudonym := "a pseudonym"
	if done.Pseudonym != "" {
		pseudonym = "the pseudonym " + done.Pseudonym
	}
	env.printf("%s %s of %s %s, and %s their names, paths, commands, reasons and attrs.",
		c.tense("Gave", "Would give"), words.Count(done.Jobs, "job"), c.User, pseudonym, c.tense("erased", "erase"))
	env.printf("The name %s %s, of which %d %s other users', and %s.", c.tense("is gone from", "would go from"),
		words.Count(done.Events, "event"), done.EventsOfOthers, english.PluralWord(int(done.EventsOfOthers), "is", "are"), words.Count(done.Rejects, "reject"))
	if !done.Until.IsZero() {
		env.printf("Hours, accounts and states stay. A job submitted after %s UTC will have the name again.", done.Until.Format(time.DateTime))
	}
}

func holdersOf(done pipeline.Forgetting) (holders []string) {
	if len(done.Columns) > 0 {
		holders = append(holders, fmt.Sprintf("values of %s, which stay as the logs give them", strings.Join(done.Columns, ", ")))
	}
	if len(done.Paths) > 0 {
		holders = append(holders, fmt.Sprintf("the paths of logs in sources.path and source_path, such as %s", done.Paths[0]))
	}
	return holders
}
