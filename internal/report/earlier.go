package report

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/schemas"
)

// readEarlierPeriods compares with the year before where it can, since the work of a cluster
// has seasons, and else with the period before. A time of which the lake lacks the first month
// would only show how the logs have grown.
func (r *Report) readEarlierPeriods(ctx context.Context) (err error) {
	first := r.logged.WholeMonths().First
	if month, err := calendar.ParseMonth(r.Policy.Pruned.Month); err == nil {
		first = max(first, month.FirstDay())
	}
	soFar := calendar.Days{First: r.Period.Days.First, Last: r.loggedPart(r.Period.Days).Last}
	yearBefore, previous := yearEarlier(soFar), r.Period.Days.Previous()
	// The first three days of this month are set against three days, not thirty.
	var previousCut time.Time
	if last := previous.First + calendar.Day(soFar.Count()-1); last <= previous.Last {
		if previousCut = r.cutOn(last, soFar); soFar != r.Period.Days || !previousCut.IsZero() {
			previous.Last = last
		}
	}
	// A period of over a year holds its own year before.
	if first <= yearBefore.Last && yearBefore.Last < r.Period.Days.First {
		r.yearBefore, err = r.read(ctx, yearBefore, r.cutOn(yearBefore.Last, soFar))
	}
	switch {
	case err != nil:
	case first <= yearBefore.First && r.yearBefore != nil:
		r.compared = r.yearBefore
	case first <= previous.First:
		r.compared, err = r.read(ctx, previous, previousCut)
	}
	return err
}

// cutOn returns the time of day at which the logs end, on an earlier day. Logs collected at
// 02:00 on the 3rd hold 50 hours of the month, which against 72 would pass for a fall of 31%.
// It returns zero if the logs lack next to nothing of the days so far.
func (r *Report) cutOn(day calendar.Day, soFar calendar.Days) time.Time {
	lackingDays := r.dayPeriod(soFar.Last).Until().Value().Sub(r.loggedUntil).Hours() / hoursPerDay
	end := r.loggedUntil.In(r.Period.Zone)
	if calendar.LocalDay(end) != soFar.Last || lackingDays < minTroubleShare*float64(soFar.Count()) {
		return time.Time{}
	}
	return end.AddDate(0, 0, int(day-soFar.Last))
}

const hoursPerDay = 24

// name returns words such as "March 2024" or "1 to 3 March 2024 up to 02:00".
func (r *reading) name() string {
	if r.cutAt.IsZero() {
		return periodName(r.days)
	}
	return periodName(r.days) + " up to " + r.cutAt.Format("15:04")
}

// lengthInDays counts only the part of the last day that was read.
func (r *reading) lengthInDays(days calendar.Days) float64 {
	if r.cutAt.IsZero() || days.Last != r.days.Last {
		return float64(days.Count())
	}
	year, month, day := r.cutAt.Date()
	read := r.cutAt.Sub(time.Date(year, month, day, 0, 0, 0, 0, r.cutAt.Location()))
	return float64(days.Count()-1) + read.Hours()/hoursPerDay
}

// yearEarlier keeps whole months whole, and else takes 28 February for the 29th.
func yearEarlier(days calendar.Days) calendar.Days {
	shift := func(day calendar.Day) calendar.Day {
		month := day.Month() - 12
		return min(month.FirstDay()+day-day.Month().FirstDay(), month.LastDay())
	}
	earlier := calendar.Days{First: shift(days.First), Last: shift(days.Last)}
	if days == days.WholeMonths() {
		return earlier.WholeMonths()
	}
	return earlier
}

func (p *page) changeFinding() *finding {
	if p.compared == nil {
		return nil
	}
	// If the logs begin late in the earlier period, the change is theirs.
	loggedShare := float64(p.loggedPart(p.compared.days).Count()) / float64(p.compared.days.Count())
	if loggedShare < 1-minLargeShare/2 {
		return nil
	}
	before := p.compared.of(p.group)
	beforeSeconds := p.measure.seconds(before.total.Usage())
	change := p.seconds.Value() - beforeSeconds.Value()
	if beforeSeconds.Value() <= 0 || p.seconds.Value() <= 0 || math.Abs(change) < minLargeShare*beforeSeconds.Value() {
		return nil
	}
	direction, higher, verb, more := 1.0, "higher", "grew", "more"
	if change < 0 {
		direction, higher, verb, more = -1, "lower", "fell", "fewer"
	}
	f := newFinding(schemas.FloatOf(math.Abs(change)), p.measure, plain)
	f.Unit = more + " " + f.Unit
	f.Says = fmt.Sprintf("Usage was %s %s than in %s.",
		percent(ratio(schemas.FloatOf(f.seconds), beforeSeconds)).Text, higher, p.compared.name())
	f.Detail = p.whoChangedMost(before, direction, verb)
	for _, edge := range p.logEdges(p.clustersOf(p.group), p.compared.days) {
		f.Detail = strings.TrimSpace(f.Detail + " " + sentence(edge) + ".")
	}
	return f
}

// whoChangedMost takes a direction of 1 for growth, and -1 for a fall.
func (p *page) whoChangedMost(before *figures, direction float64, verb string) string {
	changes := map[named]float64{}
	for _, used := range p.breakdown.uses(p.figures) {
		changes[used.named] += direction * p.measure.seconds(used.Usage).Value()
	}
	for _, used := range p.breakdown.uses(before) {
		changes[used.named] -= direction * p.measure.seconds(used.Usage).Value()
	}
	most := slices.MaxFunc(slices.Collect(maps.Keys(changes)), func(a, b named) int {
		return cmp.Or(cmp.Compare(changes[a], changes[b]), b.compare(a))
	})
	if len(changes) < 2 || most.name == "" || p.breakdown.isByTime {
		return ""
	}
	return fmt.Sprintf("%s %s %s most, by %s %s.", sentence(p.breakdown.noun), p.nameOf(use{named: most}).Text, verb,
		hours(schemas.FloatOf(changes[most])).Text, p.measure.name)
}
