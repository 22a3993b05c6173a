package invoice

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/joblake/joblake/internal/query"
	"github.com/joblake/joblake/load"
)

// The lake remembers its closed months, so that a lost, changed or overlooked invoice
// never leads to billing its month again, or not at all.

func checksumOf(file stored) string { return fmt.Sprintf("%016x", xxh3.Hash(file.content)) }

// check returns an error unless the ledger has every month that was closed, as it was.
func (l *Ledger) check(remembered load.ClosedInvoices, usualDir string) error {
	checksums := remembered.Checksums
	if len(checksums) == 0 {
		return l.checkUnremembered()
	}
	for _, month := range slices.Sorted(maps.Keys(checksums)) {
		at := slices.IndexFunc(l.closed, func(file stored) bool { return file.month.String() == month })
		switch {
		case at < 0 && !isSameDir(l.dir, usualDir):
			return fmt.Errorf("%s was closed in %s, and %s lacks it; "+
				"leave out --site, or accept that folder as it is with --force", month, usualDir, l.dir)
		case at < 0:
			return lostError(filepath.Join(l.dir, month+invoiceSuffix))
		case checksumOf(l.closed[at]) != checksums[month]:
			return fmt.Errorf("%s has changed since it was closed; "+
				"restore it from a backup, or accept it as it is with --force", l.closed[at].path)
		}
	}
	return nil
}

// checkUnremembered goes by the memo, for months that an earlier release closed.
func (l *Ledger) checkUnremembered() error {
	months := slices.Collect(maps.Keys(l.readMemo().Months))
	for i := 1; i < len(l.closed); i++ {
		if next := l.closed[i-1].month + 1; next >= l.prunedBefore {
			months = append(months, next)
		}
	}
	slices.Sort(months)
	for _, month := range months {
		if !slices.ContainsFunc(l.closed, func(file stored) bool { return file.month == month }) {
			return lostError(l.path(month))
		}
	}
	return nil
}

func lostError(path string) error {
	return fmt.Errorf("%s is missing, so what it billed could be billed again or never; "+
		"restore it from a backup, name its folder with --site, or accept the loss with --force", path)
}

func isSameDir(a, b string) bool {
	a, _ = filepath.Abs(a) // Without a working folder, they count as different.
	return a == filepath.Clean(b)
}

// remember has the lake remember the ledger as it is.
func (l *Ledger) remember(ctx context.Context, lake *load.Lake) error {
	siteDir, err := filepath.Abs(filepath.Dir(l.dir))
	if err != nil {
		return err
	}
	if relative, err := filepath.Rel(lake.Dir(), siteDir); err == nil && filepath.IsLocal(relative) {
		siteDir = relative
	}
	closed := load.ClosedInvoices{Site: siteDir, Zone: l.Zone.String(), Checksums: map[string]string{}}
	for _, file := range l.closed {
		closed.Checksums[file.month.String()] = checksumOf(file)
	}
	return lake.ChangeSettings(ctx, func(settings *load.Settings) { settings.Invoices = closed })
}

// Adopt has a lake remember the months that an earlier release closed in its own site
// folder. Whatever is wrong with them is left for the next invoice to say.
func Adopt(ctx context.Context, lakeDir string) {
	lake, err := load.Open(lakeDir)
	if err != nil {
		return
	}
	source := query.Source{Lake: lake}
	if source.Settings, err = lake.Settings(); err != nil || len(source.Settings.Invoices.Checksums) > 0 {
		return
	}
	if source.Policy, err = lake.Policy(); err != nil {
		return
	}
	if ledger, err := (Request{Source: source}).OpenLedger(); err == nil && len(ledger.closed) > 0 {
		_ = ledger.remember(ctx, lake)
	}
}

// Zone returns the lake's zone: that of its closed invoices, else the one that its
// clusters share, else UTC.
func Zone(source query.Source, namedSite string) (*time.Location, error) {
	if name := source.Settings.Invoices.Zone; name != "" {
		return time.LoadLocation(name)
	}
	if ledger, err := readLedger(source.SiteDir(namedSite)); err == nil && ledger.Zone != nil {
		return ledger.Zone, nil
	}
	zone, _, err := source.ClustersZone()
	return zone, err
}
