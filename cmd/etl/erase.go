package main

import (
	"time"

	"github.com/joblake/joblake/internal/invoice"
	"github.com/joblake/joblake/internal/query"
	"github.com/joblake/joblake/internal/site"
)

// eraseFlags is what forget and prune have in common. No variable can make either destroy data.
type eraseFlags struct {
	lakeFlag
	siteFlag
	Yes bool `env:"-" help:"Do it. Without this, say what would go and change nothing."`
}

// openSite returns the site's folder and its closed invoices. A mistyped --site must
// not pass for a site that has closed no month.
func (f *eraseFlags) openSite() (string, *invoice.Ledger, error) {
	dir := site.Dir(f.Lake, f.Site)
	if _, err := site.List(f.Lake, f.Site); err != nil {
		return dir, nil, err
	}
	ledger, err := invoice.OpenLedger(dir)
	return dir, ledger, err
}

func (f *eraseFlags) invoices() (invoice.Request, error) {
	source, err := query.Open(f.Lake, "")
	return invoice.Request{Source: source, SiteDir: f.Site, Now: time.Now()}, err
}

// tense chooses the words for what was done, or for what would be.
func (f *eraseFlags) tense(did, would string) string {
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
