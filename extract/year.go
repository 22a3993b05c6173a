package extract

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/joblake/joblake/extract/internal/clock"
	"github.com/joblake/joblake/extract/internal/feed"
	"github.com/joblake/joblake/extract/internal/record"
	"github.com/joblake/joblake/schemas"
)

// Year is the year of a log's first record, and where it came from.
type Year struct {
	// First is 0 for a format whose dates always have a year.
	First int
	// Source is [schemas.FromLog], [schemas.FromFlag] or [schemas.FromMtime].
	Source string
	// Yearless says that the first record has no year. FirstLine is then that
	// record's first line.
	Yearless  bool
	FirstLine string
}

// Year settles the year of the first record: from dated records in the log, else
// from flagYear if that is not 0, else from the time the file was modified.
func (l *Log) Year(ctx context.Context, flagYear int) (Year, error) {
	if err := l.surveyIfLate(ctx); err != nil {
		return Year{}, err
	}
	var year Year
	err := feed.Guard(func() (err error) {
		year, err = l.settleYear(ctx, flagYear)
		return err
	})
	return year, err
}

func (l *Log) settleYear(ctx context.Context, flagYear int) (Year, error) {
	format, first, line := l.firstStamp()
	if format == nil || first.Year != 0 {
		return Year{First: first.Year, Source: schemas.FromLog}, nil
	}
	year := Year{Yearless: true, FirstLine: strings.Clone(line)}
	dates := &yearCounter{stamp: format.Stamp}
	err := l.preview(ctx, dates)
	switch {
	case errors.Is(err, errDated):
		year.First, year.Source = dates.statedFirstYear, schemas.FromLog
	case err != nil:
		return Year{}, err
	case flagYear != 0:
		year.First, year.Source = flagYear, schemas.FromFlag
	default:
		year.First, year.Source = dates.guessFirstYear(l.Modified, time.Now()), schemas.FromMtime
	}
	return year, nil
}

// firstStamp finds the first record of a format whose dates may lack a year. The
// format is nil if there is none.
func (l *Log) firstStamp() (format *record.Format, stamp clock.Stamp, line string) {
	for _, section := range l.knownSections() {
		if section.Format.Stamp == nil {
			continue
		}
		for line := range strings.SplitSeq(section.Head, "\n") {
			line = record.Trim(line)
			if stamp, ok := section.Format.Stamp(line); ok {
				return section.Format, stamp, line
			}
		}
	}
	return nil, clock.Stamp{}, ""
}

// errDated ends the pass over a log at its first dated record.
var errDated = errors.New("the log has a dated record")

// yearCounter is a parser that only follows the dates. It counts years from that
// of the first record, which is 0.
type yearCounter struct {
	stamp func(line string) (clock.Stamp, bool)
	years clock.Years

	statedFirstYear int
	last            clock.Stamp
	hasLeapDay      bool
	leapDayYear     int
}

func (c *yearCounter) Parse(block *record.Block, _ *record.Output) error {
	for _, line := range block.Lines() {
		stamp, ok := c.stamp(record.Trim(line))
		if !ok || !isDate(stamp) {
			continue
		}
		stated := stamp.Year
		stamp.Year = 0
		stamp.Year = c.years.Next(stamp)
		if stated != 0 {
			c.statedFirstYear = stated - stamp.Year
			return errDated
		}
		c.last = stamp
		if stamp.Month == 2 && stamp.Day == 29 {
			c.hasLeapDay, c.leapDayYear = true, stamp.Year
		}
	}
	return nil
}

// isDate reports whether a leap year has the stamp's day.
func isDate(stamp clock.Stamp) bool {
	days := [...]int{31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31}
	return stamp.Month >= 1 && stamp.Month <= 12 && stamp.Day >= 1 && stamp.Day <= days[stamp.Month-1]
}

// guessFirstYear puts the last record as late as it can be, up to the day after the file was
// modified: in a file of 10 March 2026, 03/11 is in 2026 and 03/12 in 2025. It goes further back
// if a 29 February needs a leap year. A file may have been stamped by a wrong clock, so the
// record must also have happened by now.
func (c *yearCounter) guessFirstYear(modified, now time.Time) int {
	const (
		day = 24 * time.Hour
		// furthestAhead is the zone that is furthest east, and an hour for a clock that is fast.
		furthestAhead = 15 * time.Hour
	)
	latest := modified.UTC().Truncate(day).Add(2*day - time.Second)
	if limit := now.UTC().Add(furthestAhead); limit.Before(latest) {
		latest = limit
	}
	year, last := latest.Year(), c.last
	inThatYear := time.Date(year, time.Month(last.Month), last.Day, last.Hour, last.Minute, last.Second, 0, time.UTC)
	if inThatYear.After(latest) {
		year--
	}
	first := year - c.last.Year
	for c.hasLeapDay && time.Date(first+c.leapDayYear, time.February, 29, 0, 0, 0, 0, time.UTC).Day() != 29 {
		first--
	}
	return first
}
