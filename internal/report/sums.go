package report

import (
	"cmp"
	"maps"
	"slices"

	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/internal/query"
	"github.com/joblake/joblake/internal/usage"
	"github.com/joblake/joblake/schemas"
)

// hourFigures is the usage of a page, as etl usage adds it up.
type hourFigures struct {
	total usage.Sum
	// days also has those that had only capacity.
	days map[calendar.Day]*usage.Sum
	// byName goes by the request's By. Only byUser tells clusters apart.
	byName, byUser, byGPUType []use
}

// use is what one name used in the step of time that begins on day.
type use struct {
	named
	day calendar.Day
	query.Usage
	charge schemas.Float
}

func (u *use) add(other use) {
	u.Add(other.Usage)
	u.charge = u.charge.Add(other.charge)
}

// The ways in which the usage is added up. Each is within the groups of the pages.
const (
	ofGroup = iota
	ofDay
	ofNames
	groupingCount
)

type groupings [groupingCount][]string

func (r *Report) groupings(unit timeUnit) groupings {
	all := groupings{ofDay: {"day"}, ofNames: {unit.name, r.by.Name, "cluster", "user_name", "gpu_type"}}
	for i := range all {
		if r.each != nil {
			all[i] = append(all[i], r.each.Name)
		}
		// A name may be wanted twice, as with --each user.
		slices.Sort(all[i])
		all[i] = slices.Compact(all[i])
	}
	return all
}

// addHours shares out the sums of a summary to the groups.
func (found *reading) addHours(r *Report, names groupings, summary *usage.Summary) {
	found.summary, found.usedDays = summary, map[calendar.Day]bool{}
	for grouping, rows := range summary.Groupings {
		for _, row := range rows {
			text := func(name string) string {
				if position := slices.Index(names[grouping], name); position >= 0 {
					return row.Text(position)
				}
				return ""
			}
			group := ""
			if r.each != nil {
				group = text(r.each.Name)
			}
			f := entry(found.groups, group)
			used := use{day: found.unit.firstDay(text(found.unit.name)), Usage: row.Sum.Usage(), charge: row.Sum.Charge()}
			switch grouping {
			case ofGroup:
				f.total = *row.Sum
				found.all.Add(used.Usage)
			case ofDay:
				found.addDay(f, daily.firstDay(text("day")), row.Sum)
			default:
				used.name = text(r.by.Name)
				f.byName = append(f.byName, used)
				used.name = text("gpu_type")
				f.byGPUType = append(f.byGPUType, used)
				used.named = named{text("cluster"), text("user_name")}
				f.byUser = append(f.byUser, used)
			}
		}
	}
	summary.Groupings = nil
}

func (found *reading) addDay(f *figures, day calendar.Day, sum *usage.Sum) {
	if f.days == nil {
		f.days = map[calendar.Day]*usage.Sum{}
	}
	f.days[day] = sum
	if sum.Jobs() > 0 {
		found.usedDays[day] = true
	}
}

// measure is one kind of hours.
type measure struct {
	name    string
	shades  shades
	seconds func(query.Usage) schemas.Float
}

var (
	coreHours = measure{"core hours", cpuShades, func(u query.Usage) schemas.Float { return u.CoreSeconds }}
	gpuHours  = measure{"GPU hours", gpuShades, func(u query.Usage) schemas.Float { return u.GPUSeconds }}
	wallHours = measure{"hours of run time", cpuShades, func(u query.Usage) schemas.Float { return u.WallSeconds }}
)

// mainMeasure is core hours, unless the logs do not say how many CPUs the jobs had.
func mainMeasure(used query.Usage) measure {
	if used.WallSeconds.Valid() && !used.CoreSeconds.Valid() {
		return wallHours
	}
	return coreHours
}

// largestFirst adds up the steps of time of each name.
func (m measure) largestFirst(uses []use) (sums []use) {
	byName := map[named]*use{}
	for _, used := range uses {
		entry(byName, used.named).add(used)
	}
	for _, name := range slices.SortedFunc(maps.Keys(byName), named.compare) {
		byName[name].named = name
		sums = append(sums, *byName[name])
	}
	slices.SortStableFunc(sums, func(a, b use) int {
		byRunTime := cmp.Compare(b.WallSeconds.Value(), a.WallSeconds.Value())
		return cmp.Or(cmp.Compare(m.seconds(b.Usage).Value(), m.seconds(a.Usage).Value()), byRunTime)
	})
	return sums
}

// activeUsers counts a login on two clusters as one user.
func activeUsers(byUser []use) cell {
	logins := map[string]bool{}
	for _, used := range byUser {
		if used.name != "" {
			logins[used.name] = true
		}
	}
	if len(logins) == 0 {
		return text("")
	}
	return count(int64(len(logins)))
}
