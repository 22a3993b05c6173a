package invoice

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/internal/base/words"
	"github.com/joblake/joblake/internal/caveat"
	"github.com/joblake/joblake/internal/query"
	"github.com/joblake/joblake/internal/site"
	"github.com/joblake/joblake/internal/usage"
)

func (in *Invoice) warnf(format string, args ...any) {
	in.Warnings = append(in.Warnings, fmt.Sprintf(format, args...))
}

func (in *Invoice) notef(format string, args ...any) {
	in.Notes = append(in.Notes, fmt.Sprintf(format, args...))
}

// caution adds a clause, as a sentence, to every payer's page.
func (in *Invoice) caution(clause string) {
	in.details.Cautions = append(in.details.Cautions, strings.ToUpper(clause[:1])+clause[1:]+".")
}

// warnOfJobs passes over a closed month's trouble unless it has grown since the last closing.
func (in *Invoice) warnOfJobs(priced *pricing, before *memo) {
	for _, month := range slices.Sorted(maps.Keys(priced.troubles)) {
		found := priced.troubles[month]
		var accepted troubleSize
		if month != in.Month {
			accepted = before.Months[month].Accepted
		}
		var grown usage.Unpriced
		if found.NoRate.Value() > accepted.NoRate {
			grown.NoRate = found.NoRate
		}
		if found.NoHours.Value() > accepted.NoHours {
			grown.NoHours = found.NoHours
		}
		for _, warning := range grown.Warnings(true) {
			in.warnf("in %s, %s", month, warning)
		}
		if month != in.Month && found.inDoubt.Value() > accepted.InDoubt {
			in.warnf("in %s, the logs leave a doubt about %s; etl job says how to settle it", month, &found.inDoubt)
		}
	}
}

// addCaveats gives the invoice those of its month, and those of a closed month that may be
// the cause of an adjustment.
func (b *books) addCaveats(ctx context.Context, in *Invoice) error {
	months := []calendar.Month{in.Month}
	for _, line := range in.Lines {
		if !slices.Contains(months, line.UsageMonth) {
			months = append(months, line.UsageMonth)
		}
	}
	for _, month := range months {
		caveats, err := caveat.Of(ctx, query.Question{Source: b.source, Period: b.period(month, month)}, b.now)
		if err != nil {
			return err
		}
		for _, found := range caveats {
			if slices.Contains(in.Warnings, found.String()) || month != in.Month && !in.mayAdjustFor(found, month) {
				continue
			}
			if month != in.Month {
				found.Says = fmt.Sprintf("%s is adjusted, but %s", month, found.Says)
			}
			in.Warnings = append(in.Warnings, found.String())
			if found.Kind != caveat.Doubt { // That goes only to the payers of those jobs.
				in.caution(found.Says)
			}
		}
	}
	return nil
}

// mayAdjustFor reports whether a closed month has a line that a caveat would explain: a refund
// where records are missing, or more hours where jobs may be false. Any other caveat was
// accepted when the month closed, or changes nothing.
func (in *Invoice) mayAdjustFor(found caveat.Caveat, closed calendar.Month) bool {
	hasHours := func(sign int) bool {
		return slices.ContainsFunc(in.Lines, func(line Line) bool { return line.UsageMonth == closed && line.Hours.Sign() == sign })
	}
	switch found.Kind {
	case caveat.Doubled:
		return true
	case caveat.Unconfirmed:
		return hasHours(+1)
	case caveat.NotLoaded, caveat.Gap, caveat.RefusedJob, caveat.AttemptsMissing:
		return hasHours(-1)
	default:
		return false
	}
}

const minuteLayout = "2006-01-02 15:04"

func (b *books) noteRejects(in *Invoice) {
	period := b.period(in.Month, in.Month)
	var rejected int64
	for _, cluster := range b.source.Chosen() {
		for _, omission := range period.Within(cluster.Inventory().Rejected) {
			rejected += omission.Count
		}
	}
	if rejected > 0 {
		in.notef("this month's logs have %s that could not be read; see the table rejects", words.Count(rejected, "record"))
	}
}

func (b *books) addNotes(in *Invoice, priced *pricing) {
	b.noteRejects(in)
	if !b.isZoneSettled {
		in.notef("the clusters differ in zone, so months begin in UTC; closing the first month takes --timezone")
	}
	if !b.isOver(in.Month) {
		in.notef("%s is not over yet", in.Month)
	}
	if b.next != 0 && in.Month != b.next {
		in.notef("the next month to close is %s, and only its invoice has the adjustments", b.next)
	}
	if slices.ContainsFunc(in.Lines, func(line Line) bool { return line.Payer == "" }) {
		in.notef("some lines have no payer, as their jobs name no account or user; give them one in %s", site.GroupsFile)
	}
	if names := priced.withoutPayer(); len(names) > 0 {
		in.notef("%s gives no payer to %s, so each is billed under its own name; "+
			"etl usage --month %s --where payer= --by account,user lists them",
			site.GroupsFile, words.Some(names), in.Month)
	}
}

// withoutPayer returns the accounts that ran with no label payer, and the users of such jobs that have no account.
func (p *pricing) withoutPayer() []string {
	names := map[string]bool{}
	for key, sum := range p.used {
		if name := cmp.Or(key.account, key.user); key.lacksPayer && sum.hasRun && name != "" {
			names[name] = true
		}
	}
	return slices.Sorted(maps.Keys(names))
}

// noteAdjustments sums up the lines of other months than the invoice's own.
func (in *Invoice) noteAdjustments() {
	adjustments := slices.DeleteFunc(slices.Clone(in.Lines), func(line Line) bool { return line.UsageMonth == in.Month })
	if len(adjustments) > 0 {
		in.notef("adjustments to closed months add up to %s, in %s",
			Total(adjustments).StringFixed(amountPlaces), words.Count(int64(len(adjustments)), "line"))
	}
}

func (b *books) isOver(month calendar.Month) bool {
	return month < calendar.LocalMonth(b.now.In(b.zone))
}
