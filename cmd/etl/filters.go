package main

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/internal/query"
	"github.com/joblake/joblake/internal/site"
)

// filterFlags are shared by the commands that ask about a part of the lake. Those that
// choose by names have no variable, since ETL_USER is often set for other programs.
type filterFlags struct {
	lakeFlag
	siteFlag
	zoneFlag
	Cluster string   `group:"Filters" placeholder:"NAME" help:"Only this cluster."`
	User    []string `group:"Filters" env:"-" placeholder:"NAME" help:"Only these users."`
	Account []string `group:"Filters" env:"-" placeholder:"NAME" help:"Only these accounts."`
	Queue   []string `group:"Filters" env:"-" placeholder:"NAME" help:"Only these queues or partitions."`
	From    string   `group:"Filters" placeholder:"WHEN" help:"The first day or month: 2025-03-05, 2025-03, today, yesterday, this-month or last-month."`
	To      string   `group:"Filters" placeholder:"WHEN" help:"The last day or month, included."`
	Month   *string  `group:"Filters" env:"-" placeholder:"WHEN" help:"Both --from and --to."`
	Where   []string `group:"Filters" env:"-" sep:"none" placeholder:"CONDITION" help:"Only where this holds for a column or a label of groups.csv: state=failed,timeout, 'account!=test' or 'wall_seconds>2h'. Repeat it for more."`
}

// open returns what the flags ask about, and the site's files.
func (f *filterFlags) open(env *environment) (query.Question, *site.Site, error) {
	where, err := f.conditions()
	if err != nil {
		return query.Question{}, nil, err
	}
	source, err := env.open(f.Lake, f.Cluster)
	if err != nil {
		return query.Question{}, nil, err
	}
	files, siteErr := f.openSite(env, source)
	zone, zoneErr := f.zone(source, f.Site)
	if err := cmp.Or(siteErr, zoneErr); err != nil {
		return query.Question{}, nil, err
	}
	today := calendar.LocalDay(time.Now().In(zone))
	days, err := f.days(today)
	period := query.NewPeriod(days, zone)
	return query.Question{Source: source, Period: period, Where: where, Labels: files.Labels(), Today: today}, files, err
}

// days leaves an end open if it is not given.
func (f *filterFlags) days(today calendar.Day) (calendar.Days, error) {
	if f.Month != nil && f.From+f.To != "" {
		return calendar.NoDays, usageError{errors.New("--month sets both ends of the period, so it takes no --from or --to")}
	}
	if f.Month != nil {
		return parseDays("--month", *f.Month, today)
	}
	from, to := calendar.AllDays, calendar.AllDays
	var fromErr, toErr error
	if f.From != "" {
		from, fromErr = parseDays("--from", f.From, today)
	}
	if f.To != "" {
		to, toErr = parseDays("--to", f.To, today)
	}
	if err := cmp.Or(fromErr, toErr); err != nil {
		return calendar.NoDays, err
	}
	if to.Last < from.First {
		return calendar.NoDays, usageError{fmt.Errorf("--from %s is after --to %s", f.From, f.To)}
	}
	return calendar.Days{First: from.First, Last: to.Last}, nil
}

func parseDays(flag, text string, today calendar.Day) (calendar.Days, error) {
	days, err := calendar.ParseDays(text, today)
	if err != nil {
		return days, usageError{fmt.Errorf("%s %w", flag, err)}
	}
	return days, nil
}

func (f *filterFlags) conditions() (conditions []query.Condition, _ error) {
	for _, named := range []query.Condition{
		{Name: "user_name", Values: f.User}, {Name: "account", Values: f.Account}, {Name: "queue", Values: f.Queue},
	} {
		// kong gives an empty list for --user "". Asking for NULL then shows nobody else's jobs.
		if named.Values != nil && len(named.Values) == 0 {
			named.Values = []string{""}
		}
		if named.Values != nil {
			conditions = append(conditions, named)
		}
	}
	for _, text := range f.Where {
		condition, err := query.ParseCondition(text)
		if err != nil {
			return nil, err
		}
		conditions = append(conditions, condition)
	}
	return conditions, nil
}
