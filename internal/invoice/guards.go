package invoice

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/internal/query"
	"github.com/joblake/joblake/internal/site"
	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/schemas"
)

// Guards are signs that a month is not ready to be closed, though its lines may be right.

func (in *Invoice) guardf(format string, args ...any) {
	in.Guards = append(in.Guards, fmt.Sprintf(format, args...))
}

func (b *books) addGuards(ctx context.Context, in *Invoice, priced *pricing) error {
	if b.source.IsOutdated() {
		in.guardf("an earlier release wrote this lake, and looked for fewer faults; upgrade it with etl run")
	}
	seen := priced.troublesIn(in.Month).seen
	if seen.IsEmpty() {
		in.guardf("the lake has no usage in %s; etl status lists its months", in.Month)
	}
	in.Guards = append(in.Guards, b.site.Mismatches(seen, b.source.AllNames(), in.Month.Days())...)
	for _, cluster := range b.source.Chosen() {
		if err := b.checkEndOfLogs(ctx, in, cluster); err != nil {
			return err
		}
	}
	return nil
}

// checkEndOfLogs guards a month that is over if the logs end early. It only notes that the
// dumps do, if the month still runs or another log goes on.
func (b *books) checkEndOfLogs(ctx context.Context, in *Invoice, cluster *load.Cluster) error {
	twoMonths, dumpsEnd := b.period(in.Month-1, in.Month), query.CoverageOf(cluster, b.now).End()
	if b.isOver(in.Month) && dumpsEnd.Before(twoMonths.Until().Value()) {
		newest, err := b.source.NewestEvent(ctx, cluster, schemas.TimeOf(b.now), twoMonths.Until())
		if err != nil {
			return err
		}
		if twoMonths.Holds(newest) {
			end := newest.Max(schemas.TimeOf(dumpsEnd)).Value().In(b.zone).Format(minuteLayout)
			says := fmt.Sprintf("the logs of cluster %s end at %s, before the month does", cluster.Name(), end)
			in.guardf("%s; load the later ones first", says)
			in.caution(says)
			return nil
		}
	}
	if b.period(in.Month, in.Month).Holds(schemas.TimeOf(dumpsEnd)) {
		in.notef("the dumps of %s end at %s, so later usage is not billed yet", cluster.Name(), dumpsEnd.In(b.zone).Format(minuteLayout))
	}
	return nil
}

// guardClosedMonths tells of an edit of the site files that changes what closed months cost.
// priced has those months at today's prices.
func (b *books) guardClosedMonths(ctx context.Context, in *Invoice, closed []calendar.Month, priced *pricing, before *memo) error {
	if len(closed) == 0 || before.Site == b.site.PricingHash() {
		return nil
	}
	// Late usage only adds hours. That must do where the files of the last close are not kept.
	repriced := slices.DeleteFunc(slices.Clone(in.Lines), func(line Line) bool { return !line.Hours.IsNegative() })
	if kept, err := site.Open(filepath.Join(b.ledger.dir, keptSiteFolder)); err == nil && kept.Rates != nil {
		asBefore := *b
		asBefore.site = kept
		pricedAsBefore, err := asBefore.price(ctx, closed, nil)
		if err != nil {
			return err
		}
		change := priced.costs()
		maps.DeleteFunc(change, func(item Item, _ Cost) bool { return item.UsageMonth == in.Month })
		change.subtract(pricedAsBefore.costs())
		repriced = change.lines()
	}
	if len(repriced) > 0 {
		in.guardf(`an edit of %s or %s changes what the closed month %s costs; to let closed months stand, `+
			`keep the old row and put the new one above it, with "from" %s`,
			site.RatesFile, site.GroupsFile, repriced[0].UsageMonth, in.Month.FirstDay())
	}
	return nil
}

// keepSite stores the files by which a month was closed, to tell a later edit from late usage.
func (l *Ledger) keepSite(disk load.Disk, files *site.Site) error {
	dir := filepath.Join(l.dir, keptSiteFolder)
	if err := errors.Join(os.RemoveAll(dir), disk.MkdirAll(dir)); err != nil {
		return err
	}
	for name, text := range files.PricingFiles() {
		if err := load.WriteAtomically(disk, filepath.Join(dir, name), text); err != nil {
			return err
		}
	}
	return nil
}
