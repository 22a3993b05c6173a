package invoice

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/internal/base/words"
	"github.com/joblake/joblake/internal/query"
	"github.com/joblake/joblake/internal/site"
)

// Request says which invoices are meant.
type Request struct {
	// Source has all of the lake's clusters.
	Source query.Source
	// SiteDir is what --site names, or "".
	SiteDir string
	// Zone is nil for the lake's.
	Zone *time.Location
	// Force accepts the closed invoices as they are, and closes a month in spite of warnings.
	Force bool
	Now   time.Time
	// Letterhead takes the place of the last closing's, as far as it is given. A closed month keeps its own.
	Letterhead
}

func (r Request) siteDir() string { return r.Source.SiteDir(r.SiteDir) }

// books is all that an open invoice follows from.
type books struct {
	source        query.Source
	site          *site.Site
	ledger        *Ledger
	zone          *time.Location
	isZoneSettled bool
	erasures      erasures
	letterhead    Letterhead
	now           time.Time

	// adjustable are the closed months that are not pruned. next is the month to close
	// next, or 0 if none is closed.
	adjustable []calendar.Month
	next       calendar.Month
}

// open returns the books, and the month's invoice if it is closed. A closed month can be
// printed whatever has become of the tables and the site's files.
func (r Request) open(month calendar.Month) (*Invoice, *books, error) {
	ledger, err := r.OpenLedger()
	if err != nil {
		return nil, nil, err
	}
	b := &books{source: r.Source, ledger: ledger, letterhead: r.Letterhead, now: r.Now}
	if b.zone, b.isZoneSettled, err = ledger.ZoneFor(r.Zone, r.Source); err != nil {
		return nil, nil, err
	}
	closed, err := ledger.closedInvoice(month)
	if err != nil {
		return nil, nil, err
	}
	if closed != nil {
		closed.Letterhead = closed.or(r.Letterhead)
		if r.or(closed.Letterhead) != closed.Letterhead {
			closed.notef("%s keeps the currency and the sender with which it was closed", month)
		}
		return closed, b, nil
	}
	if err := r.Source.Check(); err != nil {
		return nil, nil, err
	}
	if b.erasures, err = erasuresOf(r.Source.Policy); err != nil {
		return nil, nil, err
	}
	b.adjustable, b.next = ledger.adjustable()
	b.site, err = r.openSite()
	return nil, b, err
}

func (r Request) openSite() (*site.Site, error) {
	files, err := site.Open(r.siteDir())
	if err == nil && files.Rates == nil {
		err = fmt.Errorf("there is no %s in %s; "+
			"write one as docs/billing.md shows, or name another folder with --site", site.RatesFile, files.Dir)
	}
	return files, err
}

func (b *books) period(first, last calendar.Month) query.Period {
	return query.NewPeriod(calendar.Days{First: first.FirstDay(), Last: last.LastDay()}, b.zone)
}

// Show returns the invoice of a month: the stored one if it is closed, and else the one
// that closing it now would store. It has only the lines of one payer, unless that is nil.
func Show(ctx context.Context, r Request, month calendar.Month, payer *string) (*Invoice, error) {
	in, b, err := r.open(month)
	if in == nil && err == nil {
		in, _, err = b.draft(ctx, month)
	}
	if err != nil {
		return nil, err
	}
	in.keepOnly(payer)
	if in.Path == "" {
		in.noteAdjustments()
	}
	return in, nil
}

// keepOnly drops the lines of all other payers, unless payer is nil.
func (in *Invoice) keepOnly(payer *string) {
	if payer == nil {
		return
	}
	own := linesOf(in.Lines, *payer)
	if len(own) == 0 && len(in.Lines) > 0 {
		others := slices.Sorted(maps.Keys(payersOf(in.Lines)))
		others[0] = cmp.Or(others[0], `""`) // That of the lines without a payer.
		in.notef("%s has no line for the payer %q, only for %s", in.Month, *payer, words.Some(others))
	}
	in.Lines = own
}

// draft returns an open month's invoice, and what to remember once it is closed.
func (b *books) draft(ctx context.Context, month calendar.Month) (*Invoice, *memo, error) {
	if month < b.ledger.prunedBefore {
		return nil, nil, fmt.Errorf("the jobs that ended before %s were pruned, so %s cannot be billed", b.ledger.prunedBefore, month)
	}
	in := &Invoice{Month: month, Zone: b.zone, Letterhead: b.letterhead.or(b.ledger.lastLetterhead())}
	before := b.ledger.readMemo()
	var closed []calendar.Month
	if month == b.next {
		closed = b.adjustable
	}
	after, err := b.newMemo(append(slices.Clip(closed), month))
	if err != nil {
		return nil, nil, err
	}
	changed := before.changedMonths(after, closed)
	var priced *pricing
	if in.Lines, priced, err = b.due(ctx, append(slices.Clip(changed), month)); err != nil {
		return nil, nil, err
	}
	after.keepAccepted(before, priced, changed)
	in.details = &details{Date: b.now.Truncate(time.Second), Payers: priced.payerDetails(month)}
	in.warnOfJobs(priced, before)
	b.addNotes(in, priced)
	err = cmp.Or(b.addCaveats(ctx, in), b.addGuards(ctx, in, priced), b.guardClosedMonths(ctx, in, changed, priced, before))
	return in, after, cmp.Or(err, b.addCredits(in))
}

// due returns what some months, which are in order, cost now beyond what is billed for them.
func (b *books) due(ctx context.Context, months []calendar.Month) ([]Line, *pricing, error) {
	priced, err := b.price(ctx, months, nil)
	if err != nil {
		return nil, nil, err
	}
	due := priced.costs()
	closed := slices.DeleteFunc(slices.Clone(months), func(month calendar.Month) bool { return !slices.Contains(b.adjustable, month) })
	billed, err := b.billed(closed, due)
	if err != nil {
		return nil, nil, err
	}
	due.subtract(billed)
	return due.lines(), priced, nil
}
