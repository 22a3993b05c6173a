package collect

import (
	"regexp"
	"slices"
	"time"
)

const (
	day = 24 * time.Hour
	// overlap catches the records that reached the database late.
	overlap = time.Hour
	// firstReach is how far back an empty archive begins.
	firstReach = 2 * day
	// clockSlack is how far the clocks of two machines that share an archive may differ.
	clockSlack = 5 * time.Minute
)

type span struct{ from, to time.Time }

// dump is a file of sacct's rows.
type dump struct {
	span
	path string
}

var dumpName = regexp.MustCompile(`^sacct-(\d{8}T\d{6}Z)-(\d{8}T\d{6}Z)$`)

func (s span) fileName() string {
	return "sacct-" + formatNameTime(s.from) + "-" + formatNameTime(s.to)
}

// wantedSpans returns what to ask sacct for. What is new comes first, so that a
// failure in the past never holds up the present. Each part is in order of time, so that
// the next call goes on where this one fails.
func (c *collector) wantedSpans(now time.Time) []span {
	covered := c.coveredSpans(now)
	if len(covered) == 0 {
		from := now.Add(-firstReach)
		if !c.From.IsZero() && c.From.Before(from) {
			from = c.From
		}
		return splitAtMidnights(span{from, now})
	}
	resume := covered[0].to.Add(-overlap)
	wanted := splitAtMidnights(span{resume, now})
	if !c.From.IsZero() {
		for _, hole := range holes(span{c.From, resume}, covered) {
			wanted = append(wanted, splitAtMidnights(hole)...)
		}
	}
	return wanted
}

// coveredSpans returns the spans of the whole dumps that bear on this call, the one
// that ends last first.
func (c *collector) coveredSpans(now time.Time) []span {
	var dumps []dump
	for _, file := range c.archive.named(dumpName) {
		from, fromErr := time.Parse(nameTime, file.parts[0])
		to, toErr := time.Parse(nameTime, file.parts[1])
		if fromErr == nil && toErr == nil {
			dumps = append(dumps, dump{span{from, to}, file.path})
		}
	}
	slices.SortFunc(dumps, func(a, b dump) int { return b.to.Compare(a.to) })

	var covered []span
	for _, dump := range dumps {
		if len(covered) > 0 && (c.From.IsZero() || dump.to.Before(c.From)) {
			break
		}
		if dump.to.After(now.Add(clockSlack)) {
			c.warnf("%s ends in the future, so a clock was or is wrong; if the dump is wrong, delete it, since it claims time that it does not cover", dump.path)
		} else if err := checkWhole(dump.path); err != nil {
			c.warnf("%s cannot be read (%v), so its time counts as missing; if it is still there after this call, delete it", dump.path, err)
		} else {
			covered = append(covered, dump.span)
		}
	}
	return covered
}

// holes returns the parts of whole that no span covers.
func holes(whole span, covered []span) []span {
	var found []span
	next := whole.from
	for _, part := range slices.SortedFunc(slices.Values(covered), func(a, b span) int { return a.from.Compare(b.from) }) {
		if !part.from.Before(whole.to) {
			break
		}
		if part.from.After(next) {
			found = append(found, span{next, part.from})
		}
		if part.to.After(next) {
			next = part.to
		}
	}
	if next.Before(whole.to) {
		found = append(found, span{next, whole.to})
	}
	return found
}

// splitAtMidnights cuts a span at each midnight of UTC, since slurmdbd holds a whole
// answer in memory.
func splitAtMidnights(whole span) []span {
	var parts []span
	for from := whole.from; from.Before(whole.to); {
		to := from.Truncate(day).Add(day)
		if to.After(whole.to) {
			to = whole.to
		}
		parts = append(parts, span{from, to})
		from = to
	}
	return parts
}
