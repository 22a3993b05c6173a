package main

import (
	"cmp"
	"fmt"
	"strings"
	"time"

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
	From    string   `group:"Filters" placeholder:"YYYY-MM" help:"The first month."`
	To      string   `group:"Filters" placeholder:"YYYY-MM" help:"The last month, included."`
	Where   []string `group:"Filters" env:"-" sep:"none" placeholder:"NAME=VALUE,…" help:"Only where a column, or a label of groups.csv, has one of these values. Repeat it for more."`
}

// open returns what the flags ask about, and the site's files. A month that is not
// given leaves that end of the period open.
func (f *filterFlags) open(env *environment) (query.Question, *site.Site, error) {
	from, to, periodErr := f.months()
	where, whereErr := f.conditions()
	if err := cmp.Or(periodErr, whereErr); err != nil {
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
	return query.Question{Source: source, Period: query.NewPeriod(from, to, zone), Where: where, Labels: files.Labels()}, files, nil
}

func (f *filterFlags) months() (from, to time.Time, _ error) {
	from, fromErr := optionalMonth("--from", f.From)
	to, toErr := optionalMonth("--to", f.To)
	if err := cmp.Or(fromErr, toErr); err != nil {
		return from, to, err
	}
	if f.To != "" && to.Before(from) {
		return from, to, usageError{fmt.Errorf("--from %s is after --to %s", f.From, f.To)}
	}
	return from, to, nil
}

func (f *filterFlags) conditions() (conditions []query.Condition, _ error) {
	for _, named := range []query.Condition{{Name: "user_name", Values: f.User}, {Name: "account", Values: f.Account}, {Name: "queue", Values: f.Queue}} {
		// kong gives an empty list for --user "". Asking for NULL then shows nobody else's jobs.
		if named.Values != nil && len(named.Values) == 0 {
			named.Values = []string{""}
		}
		if named.Values != nil {
			conditions = append(conditions, named)
		}
	}
	for _, text := range f.Where {
		name, values, hasValue := strings.Cut(text, "=")
		if !hasValue {
			return nil, usageError{fmt.Errorf("--where %q has no value; write it as state=failed,timeout", text)}
		}
		conditions = append(conditions, query.Condition{Name: query.PlainName(name), Values: strings.Split(values, ",")})
	}
	return conditions, nil
}

func optionalMonth(flag, text string) (time.Time, error) {
	if text == "" {
		return time.Time{}, nil
	}
	month, err := time.Parse(query.MonthLayout, text)
	if err != nil || month.Unix() < 0 {
		return month, usageError{fmt.Errorf("%s %q is not a month; write it as 2025-03", flag, text)}
	}
	return month, nil
}
