package balance

import (
	"context"
	"iter"
	"slices"
	"strings"

	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/internal/query"
	"github.com/joblake/joblake/internal/site"
	"github.com/joblake/joblake/schemas"
)

// use is how much of an award is used: in seconds, or in money times 3,600.
type use struct {
	// recent is that of the last [paceDays].
	all, recent query.Total
	troubles    troubles
}

// uses holds one for each of [site.AwardColumns].
type uses [len(site.AwardColumns)]use

// charge is the position of money in [uses].
const charge = len(site.Resources)

// add takes a row of usage at a rate, which may be nil.
func (u *uses) add(row *query.Row, rate *site.Rate) {
	hasRun, ofJob := row.WallSeconds != schemas.FloatOf(0), troublesOf(row.Job)
	for i, seconds := range site.ResourceSeconds(row.Usage) {
		u[i].all.Add(seconds)
		u[i].troubles |= ofJob
		if hasRun && !seconds.Valid() {
			u[i].troubles |= lacksHours
		}
	}
	u[charge].troubles |= ofJob
	if rate != nil {
		u[charge].all.Add(rate.ChargeTimes3600(row.Usage))
		if _, lacks := rate.Lacks(row.Usage); lacks {
			u[charge].troubles |= lacksHours
		}
	} else if hasRun {
		u[charge].troubles |= lacksRate
	}
}

func (u *uses) merge(other *uses) {
	for i := range u {
		u[i].all.Merge(other[i].all)
		u[i].recent.Merge(other[i].recent)
		u[i].troubles |= other[i].troubles
	}
}

// drawn is some usage, and up to two of those whose it is.
type drawn struct {
	uses
	holders []string
}

func (d *drawn) addHolder(name string) {
	if len(d.holders) < 2 && !slices.Contains(d.holders, name) {
		d.holders = append(d.holders, strings.Clone(name))
	}
}

func (d *drawn) merge(other *drawn) {
	d.uses.merge(&other.uses)
	for _, name := range other.holders {
		d.addHolder(name)
	}
}

// alike is usage of one day that matches the same allocations. It is matched once, so the
// work for each job does not grow with the number of awards that it counts against.
type alike struct {
	drawn
	day calendar.Day
	// rows are positions in allocations.csv.
	rows    []int
	isBegun bool
}

// tally is the use of each allocation, by its position.
type tally struct {
	uses map[int]*drawn
	seen *site.Seen
}

func newTally() tally { return tally{map[int]*drawn{}, site.NewSeen()} }

func (t tally) of(row int) *drawn { return query.Entry(t.uses, row) }

func (t tally) merge(part tally) {
	for row, used := range part.uses {
		t.of(row).merge(used)
	}
	t.seen.Merge(part.seen)
}

// readUse adds up the usage of the question's period.
func readUse(ctx context.Context, q query.Question, files *site.Site, holders Holders) (tally, error) {
	all := newTally()
	by, err := q.UsageFields().Named(append([]string{"day"}, files.Allocations.Names()...)...)
	if err != nil {
		return all, err
	}
	rates := files.Rates
	if !slices.ContainsFunc(files.Allocations.Rows, func(a site.Allocation) bool { return a.Awards[charge].Valid }) {
		rates = nil
	}
	scan := query.JobScan[tally]{Detail: query.WithUsage, Fields: slices.Concat(by, holders.Fields), Columns: troubleColumns, Collect: all.merge}
	if rates != nil {
		scan.AttemptColumns = rates.Columns()
	}
	scan.Read = func(jobs iter.Seq[*query.Job]) tally {
		part, groups := newTally(), query.NewGroups[alike](by)
		var begun []*alike
		for job := range jobs {
			for row := range job.UsageToBill() {
				for _, group := range groups.Of(row) {
					if !group.isBegun {
						*group = alike{day: row.Day, rows: files.Allocations.Of(row.Traits(), row.Day), isBegun: true}
						begun = append(begun, group)
						part.seen.AddNames(row.Traits())
					}
					group.add(row, rateOf(row, rates))
					if holders.Of != nil {
						group.addHolder(holders.Of(row))
					}
				}
			}
		}
		for _, group := range begun {
			part.count(group, q.Period.Days.Last)
		}
		return part
	}
	return all, scan.Run(ctx, q)
}

func rateOf(row *query.Row, rates *site.Rates) *site.Rate {
	if rates == nil {
		return nil
	}
	return rates.Of(row.Traits(), row.Day)
}

// count adds a group to each allocation that it matches.
func (t tally) count(group *alike, lastDay calendar.Day) {
	if lastDay-group.day < paceDays {
		for i := range group.uses {
			group.uses[i].recent = group.uses[i].all
		}
	}
	for _, row := range group.rows {
		t.of(row).merge(&group.drawn)
	}
}
