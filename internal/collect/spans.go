package collect

import (
	"cmp"
	"regexp"
	"slices"
	"time"
)

// A record may reach slurmdbd hours after its time, so one dump of a moment is not enough.
// A moment is settled by a dump that is made settlingTime after it. Until it is that old,
// it is dumped by the first two calls, so that frequent calls add little. With a call each
// hour, 09:30 is dumped at 10:00, at 11:00, and for the last time at 06:00 the next day.
const (
	day           = 24 * time.Hour
	settlingTime  = 20 * time.Hour
	dumpsWhileNew = 2
	// firstReach is how far back an empty archive begins.
	firstReach = 2 * day
	// usualReach is how far before the last dump's end a call looks for what is not settled.
	// Further back, Slurm may have purged the jobs, and an empty dump would hide a gap.
	usualReach = 7 * day
	// clockSlack is how far the clocks of two machines that share an archive may differ.
	clockSlack = 5 * time.Minute
)

type span struct{ from, to time.Time }

// dump is a file of the rows that sacct or sacctmgr has for a span.
type dump struct {
	span
	made time.Time
	path string
}

const jobsPrefix = "sacct"

// A dump is named PREFIX-FROM-TO-at-MADE, since modification times would not survive a copy.
// Without MADE it counts as made at TO. An earlier release always left MADE out.
var dumpName = regexp.MustCompile(`^([a-z-]+)-(\d{8}T\d{6}Z)-(\d{8}T\d{6}Z)(?:-at-(\d{8}T\d{6}Z))?$`)

func (d dump) fileName(prefix string) string {
	name := prefix + "-" + formatNameTime(d.from) + "-" + formatNameTime(d.to)
	if d.made.After(d.to) {
		name += "-at-" + formatNameTime(d.made)
	}
	return name
}

// settledUntil returns how far a dump that is made now settles. It moves by whole hours, so
// that frequent calls do not each add a dump of a few old minutes.
func settledUntil(now time.Time) time.Time { return now.Add(-settlingTime).Truncate(time.Hour) }

// wantedSpans returns what to ask sacct for. The holes that From reaches come last, so that
// they never hold up the present. Each part is in order of time, so that the next call goes
// on where this one stops.
func (c *collector) wantedSpans(now time.Time) []span {
	dumps := c.wholeDumps(jobsPrefix, now)
	start := c.usualStart(dumps, now)
	wanted := unsettled(start, now, dumps)
	if !c.From.IsZero() {
		wanted = append(wanted, holes(span{c.From, start}, spansOf(dumps), 1)...)
	}
	return splitAt(nextMidnight, wanted)
}

// unsettled returns the time since start that is to be dumped now, in order.
func unsettled(start, now time.Time, dumps []dump) []span {
	var settled []span
	for _, dump := range dumps {
		settled = append(settled, span{dump.from, earlier(dump.to, settledUntil(dump.made))})
	}
	newFrom := settledUntil(now)
	return append(holes(span{start, newFrom}, settled, 1), holes(span{newFrom, now}, spansOf(dumps), dumpsWhileNew)...)
}

func spansOf(dumps []dump) (spans []span) {
	for _, dump := range dumps {
		spans = append(spans, dump.span)
	}
	return spans
}

// usualStart returns the moment from which a call settles the archive. It is not before the
// first dump, so that old dumps which were deleted are not made again.
func (c *collector) usualStart(dumps []dump, now time.Time) time.Time {
	start := now.Add(-firstReach)
	if len(dumps) == 0 {
		return earlier(start, cmp.Or(c.From, start))
	}
	for _, dump := range dumps {
		start = earlier(start, dump.from)
	}
	return later(start, dumps[0].to.Add(-usualReach))
}

// namedDumps returns the dumps that the archive had when it was opened, the one that ends last first.
func (c *collector) namedDumps(prefix string, now time.Time) (dumps []dump) {
	for _, file := range named(c.archive.found, dumpName) {
		from, fromErr := time.Parse(nameTime, file.parts[1])
		to, toErr := time.Parse(nameTime, file.parts[2])
		made, err := time.Parse(nameTime, file.parts[3])
		if err != nil || made.After(now.Add(clockSlack)) {
			made = to
		}
		if file.parts[0] == prefix && fromErr == nil && toErr == nil {
			dumps = append(dumps, dump{span{from, to}, made, file.path})
		}
	}
	slices.SortFunc(dumps, func(a, b dump) int { return b.to.Compare(a.to) })
	return dumps
}

// wholeDumps is namedDumps without those that cannot be trusted. It reads the first, and
// those since From, to see that they are whole.
func (c *collector) wholeDumps(prefix string, now time.Time) (whole []dump) {
	for _, dump := range c.namedDumps(prefix, now) {
		if dump.to.After(now.Add(clockSlack)) {
			c.warnf("%s ends in the future, so a clock was or is wrong; "+
				"if the dump is wrong, delete it, since it claims time that it does not cover", dump.path)
			continue
		}
		if len(whole) == 0 || !c.From.IsZero() && !dump.to.Before(c.From) {
			if err := checkWhole(dump.path); err != nil {
				c.warnf("%s cannot be read (%v), so its time counts as missing; "+
					"if it is still there after this call, delete it", dump.path, err)
				continue
			}
		}
		whole = append(whole, dump)
	}
	return whole
}

// holes returns the parts of whole that fewer than need of the spans cover. If the spans are
// 1-5 and 3-8, then the holes in 0-9 are 0-1 and 8-9 for a need of 1, and all but 3-5 for 2.
func holes(whole span, spans []span, need int) []span {
	type edge struct {
		at     time.Time
		change int
	}
	edges := []edge{{at: whole.to}}
	for _, part := range spans {
		if from, to := later(part.from, whole.from), earlier(part.to, whole.to); from.Before(to) {
			edges = append(edges, edge{from, +1}, edge{to, -1})
		}
	}
	slices.SortFunc(edges, func(a, b edge) int { return a.at.Compare(b.at) })
	var found []span
	from, covering := whole.from, 0
	for _, next := range edges {
		if covering < need && from.Before(next.at) {
			found = append(found, span{from, next.at})
		}
		from = next.at
		covering += next.change
	}
	return found
}

// joined makes one of each run of spans that meet.
func joined(spans []span) (runs []span) {
	for _, next := range spans {
		if last := len(runs) - 1; last >= 0 && runs[last].to.Equal(next.from) {
			runs[last].to = next.to
		} else {
			runs = append(runs, next)
		}
	}
	return runs
}

// splitAt joins the spans that meet, and cuts them wherever next says, since slurmdbd holds
// a whole answer in memory.
func splitAt(next func(time.Time) time.Time, spans []span) (parts []span) {
	for _, whole := range joined(spans) {
		for from := whole.from; from.Before(whole.to); {
			to := earlier(next(from), whole.to)
			parts = append(parts, span{from, to})
			from = to
		}
	}
	return parts
}

func nextMidnight(moment time.Time) time.Time { return moment.Truncate(day).Add(day) }

func nextMonth(moment time.Time) time.Time {
	year, month, _ := moment.UTC().Date()
	return time.Date(year, month+1, 1, 0, 0, 0, 0, time.UTC)
}

func earlier(a, b time.Time) time.Time {
	if b.Before(a) {
		return b
	}
	return a
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
