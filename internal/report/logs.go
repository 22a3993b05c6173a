package report

import (
	"context"
	"fmt"

	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/internal/query"
	"github.com/joblake/joblake/internal/usage"
	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/schemas"
)

// findLoggedDays also returns the number of the lake's jobs.
func (r *Report) findLoggedDays(ctx context.Context) (jobs int64, _ error) {
	r.logged, r.logs = calendar.NoDays, map[string]usage.Span{}
	today := calendar.LocalDay(r.Now.In(r.Period.Zone))
	tomorrow := r.dayPeriod(today).Until()
	var latest schemas.Time
	for _, cluster := range r.Chosen() {
		first := calendar.NoDays.First
		for _, file := range cluster.Files(schemas.Jobs.Table) {
			first = min(first, r.firstDayOf(file))
			jobs += file.Rows()
		}
		until, err := r.NewestEvent(ctx, cluster, tomorrow, tomorrow)
		if err != nil {
			return 0, err
		}
		if until.Valid() {
			r.logged.Last = max(r.logged.Last, r.Period.DayOf(until))
		}
		for _, dumped := range query.CoverageOf(cluster, r.Now) {
			first = min(first, r.Period.DayOf(schemas.TimeOf(dumped.From)))
			until = until.Max(schemas.TimeOf(dumped.To))
		}
		if until.Valid() && first <= today {
			r.logs[cluster.Name()] = usage.Span{From: r.dayPeriod(first).From(), Until: until}
		}
		r.logged.First, latest = min(r.logged.First, first), latest.Max(until)
	}
	r.loggedUntil = latest.Min(schemas.TimeOf(r.Now)).Value()
	return jobs, nil
}

func (r *Report) firstDayOf(file load.File) calendar.Day {
	first, _, isKnown := file.Times()
	if !isKnown {
		day, _ := calendar.ParseDay(file.Name) // Package load named it.
		first = day.Start()
	}
	return r.Period.DayOf(first)
}

func (r *Report) dayPeriod(day calendar.Day) query.Period {
	return query.NewPeriod(calendar.Days{First: day, Last: day}, r.Period.Zone)
}

// loggedDays also has those that only a dump covers. One that ends at midnight holds nothing of the next day.
func (r *Report) loggedDays() calendar.Days {
	last := r.Period.DayOf(schemas.TimeOf(r.loggedUntil).AddSeconds(-1))
	return calendar.Days{First: r.logged.First, Last: max(r.logged.Last, last)}
}

// loggedPart leaves out the days before the logs and after them, unless nothing would be left.
func (r *Report) loggedPart(days calendar.Days) calendar.Days {
	if logged := days.Overlap(r.loggedDays()); logged.Count() > 0 {
		return logged
	}
	return days
}

// logEdges says whose logs, of some clusters, cover only a part of the period and of some
// earlier days, while another's go on. A day's difference may be no more than a quiet night.
func (r *Report) logEdges(clusters []string, earlier calendar.Days) (clauses []string) {
	days := calendar.Days{First: earlier.First, Last: r.Period.Days.Last}.Overlap(r.loggedDays())
	for _, cluster := range clusters {
		span, hasLogs := r.logs[cluster]
		logged := calendar.Days{First: r.Period.DayOf(span.From), Last: r.Period.DayOf(span.Until)}
		if !hasLogs || logged.Overlap(earlier).Count()+logged.Overlap(r.Period.Days).Count() == 0 {
			continue
		}
		say := func(verb string, day calendar.Day) {
			name := text(r.withoutUserNames(cluster)).Text
			clauses = append(clauses, fmt.Sprintf("the logs of cluster %s %s on %s", name, verb, day.Format(dayLayout)))
		}
		if logged.First > days.First+1 {
			say("begin", logged.First)
		}
		if logged.Last < days.Last-1 {
			say("end", logged.Last)
		}
	}
	return clauses
}
