package collect

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"
)

// shortestHalved is the length up to which a span that fails is not halved again.
const shortestHalved = time.Hour

// These are Slurm's words for failures that a shorter span may cure. With tooMuchWords slurmdbd
// has answered, so it is known to be up.
var (
	tooMuchWords = []string{"too wide", "too large", "exceeds size limit"}
	tooSlowWords = []string{"timed out", "insane message length"}
)

// dumper adds sacct's dumps in one call.
type dumper struct {
	*collector
	sacct   sacct
	witness witness
	// moment is the end of the last span, and the time in the names of the files.
	moment   time.Time
	failures []failedSpan
}

type failedSpan struct {
	span
	err error
}

// dumpWanted returns an error if it has to stop. Spans that fail alone are in d.failures.
func (d *dumper) dumpWanted(ctx context.Context) error {
	// A span that ends before the witness began cannot reveal hidden jobs. So the present is
	// tried first, or older dumps would be added before any trouble showed.
	if d.witness.belongsIn(span{to: d.moment}) {
		if err := d.probe(ctx); err != nil {
			return err
		}
	}
	for _, wanted := range d.wantedSpans(d.moment) {
		if err := d.dumpInParts(ctx, wanted); err != nil {
			return err
		}
	}
	return nil
}

// probe asks for the last second only, to see that sacct works and hides nothing.
func (d *dumper) probe(ctx context.Context) error {
	return d.writeSpan(ctx, io.Discard, span{d.moment.Add(-time.Second), d.moment}, "--allocations")
}

// dumpInParts adds the dump of a span, or of its halves if it is too much for sacct.
func (d *dumper) dumpInParts(ctx context.Context, wanted span) error {
	var sacctErr error
	err := d.archive.add(func(w io.Writer) (newFile, error) {
		sacctErr = d.writeSpan(ctx, w, wanted)
		return newFile{name: dump{span: wanted, made: d.moment}.fileName(jobsPrefix), filedAt: wanted.from}, sacctErr
	})
	if err == nil || !errors.Is(err, sacctErr) || ctx.Err() != nil {
		return err
	}
	isTooMuch := mentions(err, tooMuchWords)
	if !isTooMuch && d.probe(ctx) != nil {
		return err // No other span would fare better.
	}
	length := wanted.to.Sub(wanted.from)
	isTooSlow := errors.Is(err, errTimeout) || mentions(err, tooSlowWords)
	if length <= shortestHalved || !isTooMuch && !isTooSlow {
		d.failures = append(d.failures, failedSpan{wanted, err})
		return nil
	}
	middle := wanted.from.Add(length / 2).Truncate(time.Second)
	if err := d.dumpInParts(ctx, span{wanted.from, middle}); err != nil {
		return err
	}
	return d.dumpInParts(ctx, span{middle, wanted.to})
}

func mentions(err error, words []string) bool {
	text := strings.ToLower(err.Error())
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) })
}

func (d *dumper) writeSpan(ctx context.Context, w io.Writer, asked span, args ...string) error {
	args = append(args, fmt.Sprintf("--starttime=uts%d", asked.from.Unix()))
	args = append(args, fmt.Sprintf("--endtime=uts%d", asked.to.Unix()))
	opening := fmt.Sprintf(spanOpening, formatTime(asked.from), formatTime(asked.to))
	written, err := d.run(ctx, w, opening, args...)
	if err != nil {
		return err
	}
	return d.witness.check(asked, written.users)
}

// missed returns an error for the spans that have failed, or nil.
func (d *dumper) missed() error {
	if len(d.failures) == 0 {
		return nil
	}
	first := slices.MinFunc(d.failures, func(a, b failedSpan) int { return a.from.Compare(b.from) })
	what := fmt.Sprintf("the span from %s to %s", formatTime(first.from), formatTime(first.to))
	if others := len(d.failures) - 1; others > 0 {
		what += fmt.Sprintf(" and %d more", others)
	}
	return fmt.Errorf("no dump of %s (each call asks again for the last week, and --from %s for all of it): %w",
		what, first.from.UTC().Format(time.DateOnly), first.err)
}
