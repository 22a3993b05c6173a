package main

import (
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/joblake/joblake/internal/caveat"
	"github.com/joblake/joblake/internal/invoice"
	"github.com/joblake/joblake/internal/query"
	"github.com/joblake/joblake/internal/site"
	"github.com/joblake/joblake/pipeline/status"
)

type siteFlag struct {
	Site string `placeholder:"DIR" help:"The folder of groups.csv, rates.csv and the other site files (default: that of the closed invoices, else site in the lake)."`
}

// zoneFlag is for the commands that answer in local days.
type zoneFlag struct {
	Timezone string `placeholder:"ZONE" help:"Where days and months begin, such as Europe/Berlin (default: the lake's zone)."`
}

// openAsItIs opens one commit of a lake, damaged or not, until the command ends.
func (env *environment) openAsItIs(dir, cluster string) (query.Source, error) {
	source, err := query.Open(dir, cluster)
	if err != nil {
		return source, err
	}
	env.opened = append(env.opened, source)
	return source, status.FillInventories(env.ctx, source.All)
}

// open is openAsItIs for a command that gives figures or names. A damaged lake gives none.
func (env *environment) open(dir, cluster string) (query.Source, error) {
	source, err := env.openAsItIs(dir, cluster)
	if err != nil {
		return source, err
	}
	return source, source.Check()
}

func (env *environment) closeLakes() {
	for _, source := range env.opened {
		source.Close()
	}
	env.opened = nil
}

// warnOfCaveats says what is wrong with the figures of a question.
func (env *environment) warnOfCaveats(question query.Question) error {
	caveats, err := caveat.Of(env.ctx, question, time.Now())
	for _, found := range caveats {
		env.warnf("warning: %s", found)
	}
	return err
}

// checkSite keeps a mistyped --site from passing for a site without files.
func (f siteFlag) checkSite() error {
	if f.Site == "" {
		return nil
	}
	if _, err := os.ReadDir(f.Site); err != nil {
		return fmt.Errorf("cannot read the folder of site files: %w", err)
	}
	return nil
}

func (f siteFlag) openSite(env *environment, source query.Source) (*site.Site, error) {
	if err := f.checkSite(); err != nil {
		return nil, err
	}
	dir := source.SiteDir(f.Site)
	// Those who only ask, or have a copy of the lake, may be unable to reach that folder.
	if _, err := os.ReadDir(dir); err != nil && f.Site == "" && filepath.IsAbs(source.Settings.Invoices.Site) {
		env.warnf("warning: there are no labels or charges, because the site files cannot be read (%v); "+
			"name another folder with --site", err)
		return &site.Site{Dir: dir}, nil
	}
	return site.Open(dir)
}

// asked returns the zone that the flag names, or nil. It takes only names that mean the
// same to DuckDB and on other machines.
func (f zoneFlag) asked() (zone *time.Location, err error) {
	if f.Timezone == "" {
		return zone, nil
	}
	zone, err = time.LoadLocation(f.Timezone)
	if err != nil || zone == time.Local {
		return nil, usageError{fmt.Errorf("--timezone %q is not the name of a zone; give one such as UTC or Europe/Berlin", f.Timezone)}
	}
	return zone, nil
}

// zone returns the zone that the flag names, else the lake's.
func (f zoneFlag) zone(source query.Source, namedSite string) (*time.Location, error) {
	if zone, err := f.asked(); zone != nil || err != nil {
		return zone, err
	}
	return invoice.Zone(source, namedSite)
}

// Validate has kong refuse a bad zone before the lake is opened.
func (f zoneFlag) Validate() error {
	_, err := f.asked()
	return err
}
