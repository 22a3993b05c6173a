package report

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/joblake/joblake/internal/balance"
	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/internal/base/words"
	"github.com/joblake/joblake/internal/query"
	"github.com/joblake/joblake/schemas"
)

// awardDay is the day at whose end the balances are drawn.
func (r *Report) awardDay() calendar.Day { return r.loggedPart(r.Period.Days).Last }

// outside is the group of usage that the filters leave out. No name in a lake has this byte.
const outside = "\xff"

// readAwards gives a group the awards on which nobody else has drawn, since an award's name may
// tell of its holder. For the same reason there are none with NoNames.
func (r *Report) readAwards(ctx context.Context) error {
	if r.NoNames {
		return nil
	}
	ofUsage, ofJobs, err := r.UsageFilters()
	if err != nil {
		return err
	}
	holders := balance.Holders{Fields: slices.Concat(ofUsage.Fields, ofJobs.Fields), Of: func(row *query.Row) string {
		if !slices.Contains(r.Clusters, row.Job.Cluster) || !ofUsage.Keeps(row) || !ofJobs.Keeps(row) {
			return outside
		}
		return r.groupOf(row)
	}}
	if r.each != nil {
		holders.Fields = append(holders.Fields, r.each)
	}
	source := r.Source
	source.Clusters = source.AllNames()
	lines, _, err := balance.On(ctx, source, r.Site, r.awardDay(), r.Period.Zone, r.Now, holders)
	r.awards = map[string][]balance.Line{}
	for _, line := range lines {
		if len(line.Holders) == 0 {
			line.Holders = []string{r.holderByCells(line)}
		}
		if group := line.Holders[0]; len(line.Holders) == 1 && group != outside {
			r.awards[group] = append(r.awards[group], line)
		}
	}
	return err
}

// holderByCells returns the group that an unused award names in its row of allocations.csv.
func (r *Report) holderByCells(line balance.Line) string {
	for _, condition := range r.conditions() {
		name := line.Names[r.JobFields().Find(condition.Name).Name]
		if name == "" || condition.Operator != "" || !slices.Contains(condition.Values, name) {
			return outside
		}
	}
	if r.each == nil {
		return ""
	}
	return cmp.Or(line.Names[r.each.Name], outside)
}

// unitOf returns words such as "core hours" or "EUR".
func (r *Report) unitOf(line balance.Line) string {
	if line.Resource == "charge" {
		return cmp.Or(r.Currency, "in charges")
	}
	return strings.NewReplacer("_", " ", "gpu", "GPU").Replace(line.Resource)
}

func awardAmount(line balance.Line, value schemas.Float) cell {
	if line.Resource == "charge" {
		return money(value)
	}
	return hours(query.Scaled(value, secondsPerHour))
}

func awardCaveats(line balance.Line) string {
	return strings.ReplaceAll(strings.Join(line.Caveats, ", "), "_", " ")
}

// awardTable puts first the awards that run out first.
func (p *page) awardTable() *table {
	lines := slices.SortedStableFunc(slices.Values(p.awards[p.group]), func(a, b balance.Line) int {
		return cmp.Compare(*cmp.Or(a.RunsOut, &calendar.AllDays.Last), *cmp.Or(b.RunsOut, &calendar.AllDays.Last))
	})
	t := &table{
		ID: "awards", Title: "Balance on " + p.awardDay().Format(dayLayout), names: 2,
		Note:     "An award runs out when nothing is left at the pace of the last 30 days.",
		headings: []string{"Award", "Unit", "Awarded", "Used", "Share used", "Left", "Ends", "Runs out", "May be wrong"},
	}
	if len(lines) > maxBreakdownRows {
		t.Note += fmt.Sprintf(" These are the first %d of %s; etl balance lists all.", maxBreakdownRows, words.Comma(len(lines)))
	}
	for _, line := range lines[:min(len(lines), maxBreakdownRows)] {
		used, ends, runsOut := shareBar(ratio(line.Used, line.Awarded)), cell{}, cell{}
		used.IsBad = line.RunsOut != nil
		if line.Last != calendar.AllDays.Last {
			ends = text(line.Last.Format(shortDayLayout))
		}
		switch {
		case line.RunsOut == nil:
		case line.Left.Value() <= 0:
			runsOut = cell{Text: "used up", IsBad: true}
		default:
			runsOut = cell{Text: line.RunsOut.Format(shortDayLayout), IsBad: true}
		}
		t.rows = append(t.rows, []cell{
			text(line.Name), text(p.unitOf(line)), awardAmount(line, line.Awarded), awardAmount(line, line.Used), used,
			awardAmount(line, line.Left), ends, runsOut, {Text: awardCaveats(line)},
		})
	}
	return t
}

// shortfall is what an award lacks to last to its end, or for 30 more days if it has no end.
func shortfall(line balance.Line, day calendar.Day) float64 {
	daysLeft := line.Last - day
	if line.Last == calendar.AllDays.Last {
		daysLeft = 30
	}
	return line.PerDay.Value()*float64(daysLeft) - line.Left.Value()
}

func (p *page) awardFinding() *finding {
	var short []finding
	for _, line := range p.awards[p.group] {
		lacking := shortfall(line, p.awardDay())
		if line.RunsOut == nil || lacking <= 0 {
			continue
		}
		name, unit := text(line.Name).Text, text(p.unitOf(line)).Text
		f := finding{Figure: awardAmount(line, schemas.FloatOf(lacking)).Text, Unit: unit + " short", Colour: bad}
		if line.Resource != "charge" {
			f.seconds = lacking * secondsPerHour
		}
		f.Says = fmt.Sprintf("The award %s runs out on %s.", name, line.RunsOut.Format(dayLayout))
		if line.Left.Value() <= 0 {
			f.Says = fmt.Sprintf("The award %s is used up.", name)
		}
		until := "for 30 more days"
		if line.Last != calendar.AllDays.Last {
			until = "to its end on " + line.Last.Format(dayLayout)
		}
		f.Detail = fmt.Sprintf("It needs that much more to keep the present pace %s.", until)
		// The caveats above the findings are those of the period, and an award may have begun before it.
		if len(line.Caveats) > 0 {
			f.Detail += fmt.Sprintf(" Its balance may be wrong (%s).", awardCaveats(line))
		}
		short = append(short, f)
	}
	if len(short) == 0 {
		return nil
	}
	f := slices.MaxFunc(short, func(a, b finding) int { return cmp.Compare(a.seconds, b.seconds) })
	if others := len(short) - 1; others > 0 {
		f.Detail += fmt.Sprintf(" %s %s short too.", words.Count(others, "other award"), words.Plural(others, "falls", "fall"))
	}
	return &f
}
