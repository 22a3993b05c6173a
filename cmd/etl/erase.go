package main

import (
	"cmp"
	"time"

	"github.com/joblake/joblake/internal/invoice"
)

// yesFlag is for the commands that destroy data. No variable can make them do so.
type yesFlag struct {
	Yes bool `env:"-" help:"Do it. Without this, say what would go and change nothing."`
}

// eraseFlags is what forget and prune have in common.
type eraseFlags struct {
	lakeFlag
	siteFlag
	yesFlag
}

// invoices opens the lake as it is now, and checks its closed invoices.
func (f *eraseFlags) invoices(env *environment, force bool) (invoice.Request, *invoice.Ledger, error) {
	env.closeLakes()
	source, err := env.openAsItIs(f.Lake, "")
	if err := cmp.Or(err, f.checkSite()); err != nil {
		return invoice.Request{}, nil, err
	}
	request := invoice.Request{Source: source, SiteDir: f.Site, Force: force, Now: time.Now()}
	ledger, err := request.OpenLedger()
	return request, ledger, err
}

// tense chooses the words for what was done, or for what would be.
func (f yesFlag) tense(did, would string) string {
	if f.Yes {
		return did
	}
	return would
}

func (f *eraseFlags) askForYes(env *environment) {
	if !f.Yes {
		env.printf("Nothing was changed. Add --yes to do it; it cannot be undone.")
	}
}
