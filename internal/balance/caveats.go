package balance

import (
	"context"
	"fmt"
	"slices"
	"sort"
	"time"

	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/internal/base/words"
	"github.com/joblake/joblake/internal/caveat"
	"github.com/joblake/joblake/internal/query"
	"github.com/joblake/joblake/internal/site"
	"github.com/joblake/joblake/schemas"
)

// The caveats that only an award can have.
const (
	noHours    = "no_hours"
	noRate     = "no_rate"
	beforeLogs = "before_logs"
	mistyped   = "mistyped"
)

// troubles is a set of the caveats that an award's own jobs give it.
type troubles uint8

const (
	lacksHours troubles = 1 << iota
	lacksRate
	lacksAttempts
	isInDoubt
)

func (t troubles) words() (found []string) {
	for bit, word := range []string{noHours, noRate, caveat.AttemptsMissing, caveat.Doubt} {
		if t&(1<<bit) != 0 {
			found = append(found, word)
		}
	}
	return found
}

// troubleColumns are those that [troublesOf] reads.
var troubleColumns = []string{"untimed_until", "doubts"}

func troublesOf(job *query.Job) (t troubles) {
	if job.UntimedUntil.Valid() {
		t |= lacksAttempts
	}
	if len(job.Doubts) > 0 {
		t |= isInDoubt
	}
	return t
}

// lack is a caveat that could concern anyone's jobs, and so holds for every award that began
// before some day.
type lack struct {
	kind   string
	before calendar.Day
}

type lacks []lack

func (all lacks) since(start calendar.Day) (kinds []string) {
	for _, l := range all {
		if start < l.before {
			kinds = append(kinds, l.kind)
		}
	}
	return kinds
}

// kindsOfJobs are the caveats that say nothing of other people's jobs.
var kindsOfJobs = []string{caveat.AttemptsMissing, caveat.Doubt, caveat.Unconfirmed}

// findLacks takes the days on which awards began, in order. The question begins on the first.
func findLacks(ctx context.Context, q query.Question, starts []calendar.Day, now time.Time) (found lacks, warnings []string, err error) {
	day, asked := q.Period.Days.Last, map[int][]caveat.Caveat{}
	caveatsSince := func(start int) []caveat.Caveat {
		if _, isAsked := asked[start]; !isAsked && err == nil {
			q.Period = query.NewPeriod(calendar.Days{First: starts[start], Last: day}, q.Period.Zone)
			asked[start], err = caveat.Of(ctx, q, now)
		}
		return asked[start]
	}
	for _, c := range caveatsSince(0) {
		warnings = append(warnings, c.String())
		if slices.Contains(kindsOfJobs, c.Kind) {
			continue
		}
		// A shorter period has no caveat that a longer one lacks.
		firstWithout := sort.Search(len(starts), func(start int) bool {
			return !slices.ContainsFunc(caveatsSince(start), func(other caveat.Caveat) bool { return other.Kind == c.Kind })
		})
		found = append(found, lack{c.Kind, starts[firstWithout-1] + 1})
	}
	if logged := loggedDays(q, now); logged.Count() > 0 {
		// A few quiet days may come before the first job, and tonight's logs are not loaded yet.
		if firstDay := logged.First.Month().FirstDay(); q.Policy.Pruned.Month == "" {
			found = append(found, lack{beforeLogs, firstDay})
		}
		if logged.Last < day-1 {
			warnings = append(warnings, fmt.Sprintf("the lake's logs end on %s, so later usage is not counted; load them with etl run", logged.Last))
		}
	}
	return found, warnings, err
}

// loggedDays returns the days from the lake's first job or dump to its last.
func loggedDays(q query.Question, now time.Time) calendar.Days {
	days := calendar.NoDays
	include := func(first, last schemas.Time) {
		days = days.Including(calendar.Days{First: q.Period.DayOf(first), Last: q.Period.DayOf(last)})
	}
	for _, file := range q.Files(schemas.Jobs.Table) {
		if first, last, isKnown := file.Times(); isKnown {
			include(first, last)
		}
	}
	for _, cluster := range q.Chosen() {
		for _, span := range query.CoverageOf(cluster, now) {
			include(schemas.TimeOf(span.From), schemas.TimeOf(span.To))
		}
	}
	return days
}

// lineWarnings explains the caveats that package caveat does not know.
func lineWarnings(lines []Line) (warnings []string) {
	for _, c := range []struct{ kind, says string }{
		{noHours, "the logs do not state all hours that count against %s; load logs that state them"},
		{noRate, "some usage that counts against %s has no price; give it a row in " + site.RatesFile + ", with empty prices if it is free"},
		{beforeLogs, "the lake's logs begin in a later month than %s, so more may be used; load the earlier logs"},
	} {
		var names []string
		for _, line := range lines {
			if slices.Contains(line.Caveats, c.kind) {
				names = append(names, line.Name)
			}
		}
		if len(names) > 0 {
			warnings = append(warnings, c.kind+": "+fmt.Sprintf(c.says, words.Some(slices.Compact(names))))
		}
	}
	return warnings
}
