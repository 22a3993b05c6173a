package main

import (
	"cmp"
	"strings"
	"time"

	"github.com/joblake/joblake/internal/base/words"
	"github.com/joblake/joblake/internal/invoice"
	"github.com/joblake/joblake/internal/site"
	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/pipeline"
	"github.com/joblake/joblake/pipeline/erase"
	"github.com/joblake/joblake/schemas"
)

type forgetCommand struct {
	User string `required:"" env:"-" placeholder:"NAME" help:"The login name, as in the column user_name."`
	eraseFlags
	Force bool `env:"-" help:"Also forget a name that has no jobs, and that other records only mention. And accept the folder of closed invoices as it is."`
}

func (*forgetCommand) Help() string {
	return `Gives the user's jobs a pseudonym and erases their names, paths, commands, reasons and attrs, in all clusters. Hours, accounts and states stay. Loading the same logs again brings nothing back. See docs/privacy.md.

Examples:

    etl forget --user ada
    etl forget --user ada --yes`
}

func (c *forgetCommand) Run(env *environment) error {
	c.User = strings.TrimSpace(c.User)
	request, ledger, err := c.invoices(env, c.Force)
	if err != nil {
		return err
	}
	siteDir := request.Source.SiteDir(c.Site)
	options := erase.Options{Options: pipeline.Options{Lake: c.Lake, DryRun: !c.Yes}, Approve: func(next *load.Policy, rename func(*schemas.Attempt)) error {
		request, ledger, err := c.invoices(env, c.Force)
		if err != nil {
			return err
		}
		if err := invoice.RecordShifts(env.ctx, request, next, c.User, rename); err != nil {
			return err
		}
		_, err = ledger.RenameUser(env.ctx, c.User, next.Pseudonym(c.User), !c.Yes)
		return err
	}}
	done, err := erase.Forget(env.ctx, erase.ForgetOptions{Options: options, User: c.User, Force: c.Force})
	env.warnOf(done.Warnings)
	if err != nil {
		return err
	}
	// The pages of closed months outlast a prune, and may have been restored from a backup.
	months, err := ledger.RenameUser(env.ctx, c.User, cmp.Or(done.Pseudonym, "forgotten"), !c.Yes)
	switch {
	case err != nil:
		return err
	case done.IsNew:
		c.printErased(env, done)
	case months > 0:
		env.printf("%s %s out of the hours of %s.", c.tense("Took", "Would take"), c.User, words.Count(months, "closed month"))
	case done.WasForgotten:
		env.printf("%s is already forgotten, as %s, and has no later jobs.", c.User, done.Pseudonym)
	case done.Events+done.CapacityRows+done.Rejects > 0:
		env.printf("The lake has no jobs of %s, so nothing was changed. The name stands in %s; --force takes it out of those.",
			c.User, words.Count(done.Events, "event")+" and "+otherMentions(done))
		return nil
	default:
		env.printf("The lake has no jobs of %s, so nothing was changed.", c.User)
		return nil
	}
	if len(done.Columns) > 0 {
		env.printf("Still with the name: values of %s, which stay as the logs give them", strings.Join(done.Columns, ", "))
	}
	for _, path := range site.FilesMentioning(c.User, append([]string{siteDir}, invoice.Dirs(siteDir)...)...) {
		env.printf("Still with the name: %s", path)
	}
	env.printf("The logs in your archive, and backups and copies of the lake, still hold everything.")
	if done.IsNew || months > 0 {
		c.askForYes(env)
	}
	return nil
}

func (c *forgetCommand) printErased(env *environment, done erase.Forgetting) {
	pseudonym := "a pseudonym"
	if done.Pseudonym != "" {
		pseudonym = "the pseudonym " + done.Pseudonym
	}
	env.printf("%s %s of %s %s, and %s their names, paths, commands, reasons and attrs.",
		c.tense("Gave", "Would give"), words.Count(done.Jobs, "job"), c.User, pseudonym, c.tense("erased", "erase"))
	env.printf("The name %s %s, of which %d %s, and %s.", c.tense("is gone from", "would go from"),
		words.Count(done.Events, "event"), done.EventsOfOthers, words.Plural(done.EventsOfOthers, "is another user's", "are other users'"),
		otherMentions(done))
	if !done.Until.IsZero() {
		env.printf("Hours, accounts and states stay. A job submitted after %s UTC will have the name again.", done.Until.Format(time.DateTime))
	}
}

func otherMentions(done erase.Forgetting) string {
	text := words.Count(done.Rejects, "reject")
	if done.CapacityRows > 0 {
		text += ", and " + words.Count(done.CapacityRows, "row") + " of capacity"
	}
	return text
}
