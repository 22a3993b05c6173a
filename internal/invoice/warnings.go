package invoice

import (
	"context"
	"fmt"
	"iter"
	"maps"
	"slices"
	"time"

	"github.com/joblake/joblake/internal/query"
	"github.com/joblake/joblake/internal/site"
	"github.com/joblake/joblake/internal/usage"
	"github.com/joblake/joblake/internal/words"
	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/schemas"
)

func (in *Invoice) warnf(format string, args ...any) {
	in.Warnings = append(in.Warnings, fmt.Sprintf(format, args...))
}

func (in *Invoice) notef(format string, args ...any) {
	in.Notes = append(in.Notes, fmt.Sprintf(format, args...))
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
		if found.inDoubt.Value() > accepted.InDoubt {
			in.warnf("in %s, the logs leave a doubt about %s; etl job says how to settle it", month, &found.inDoubt)
		}
	}
}

// warnOfLogs tells of whatever may have kept jobs of the month out of the lake.
func (b *books) warnOfLogs(ctx context.Context, in *Invoice) error {
	flaws, err := b.source.Flaws()
	if err != nil {
		return err
	}
	in.Warnings = append(in.Warnings, flaws...)
	coverage, err := b.source.Coverage(ctx, b.now)
	if err != nil {
		return err
	}
	period := b.period(in.Month, in.Month)
	local := func(t time.Time) string { return t.In(b.zone).Format("2006-01-02 15:04") }
	for _, cluster := range b.source.Clusters {
		if gaps := coverage[cluster].GapsIn(period); len(gaps) > 0 {
			in.warnf("the dumps of %s have %s, such as from %s to %s; etl status says how to fill them",
				cluster, words.Count(int64(len(gaps)), "gap"), local(gaps[0].From), local(gaps[0].To))
		}
		if end := coverage[cluster].End(); period.Holds(schemas.TimeOf(end)) {
			in.notef("the dumps of %s end at %s, so later usage is not billed yet", cluster, local(end))
		}
	}
	return b.warnOfFiles(ctx, in, period)
}

// warnOfFiles counts every failed file, since its unread part could be from any time.
func (b *books) warnOfFiles(ctx context.Context, in *Invoice, period query.Period) error {
	files, err := b.source.Files(schemas.Sources.Table)
	if err != nil {
		return err
	}
	type unread struct{ files, records int64 }
	var all unread
	err = b.source.Execute(ctx, query.Scan[schemas.Source, unread]{
		Table: schemas.Sources, Files: files, Query: load.Query{Columns: []string{"status", "rejected", "first_event_time", "last_event_time"}},
		Read: func(_ string, logs iter.Seq[*schemas.Source]) (part unread) {
			for log := range logs {
				if log.Status == schemas.SourceFailed {
					part.files++
				}
				if period.Overlaps(log.FirstEventTime, log.LastEventTime) {
					part.records += log.Rejected.Value()
				}
			}
			return part
		},
		Collect: func(part unread) { all = unread{all.files + part.files, all.records + part.records} },
	})
	if all.files > 0 {
		in.warnf("%s failed to load, so jobs may be missing; etl status says which and why", words.Count(all.files, "file"))
	}
	if all.records > 0 {
		in.notef("this month's logs have %s that could not be read; see the table rejects", words.Count(all.records, "record"))
	}
	return err
}

func (b *books) addNotes(in *Invoice, before, after *memo) {
	if b.source.IsOutdated() {
		in.notef("the release that wrote this lake did not look for doubts or gaps; the next etl run upgrades it")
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
	adjustments := slices.DeleteFunc(slices.Clone(in.Lines), func(line Line) bool { return line.UsageMonth == in.Month })
	if len(adjustments) == 0 {
		return
	}
	in.notef("adjustments to closed months add up to %s, in %s", Total(adjustments).StringFixed(amountPlaces), words.Count(int64(len(adjustments)), "line"))
	// Late logs add hours. A site file moves them, or changes a month whose files have not changed.
	if before.Site != after.Site && slices.ContainsFunc(adjustments, func(line Line) bool {
		return line.Hours.IsNegative() || before.Months[line.UsageMonth].Files == after.Months[line.UsageMonth].Files
	}) {
		in.notef(`a change to %s or %s seems to have caused some; to let closed months stand, keep the old row and put the new one above it, with "from" %s`,
			site.RatesFile, site.GroupsFile, in.Month.Date().Format(time.DateOnly))
	}
}

func (b *books) isOver(month Month) bool { return month < MonthOf(b.now.In(b.zone)) }
