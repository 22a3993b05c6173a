// Package report sums up a period of a lake as a self-contained web page, or as one for each
// group. [Build] reads the lake, and page.go puts the parts of a page in order.
package report

import (
	"context"
	"fmt"
	"html/template"
	"maps"
	"slices"
	"time"

	"github.com/joblake/joblake/internal/balance"
	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/internal/base/words"
	"github.com/joblake/joblake/internal/caveat"
	"github.com/joblake/joblake/internal/pages"
	"github.com/joblake/joblake/internal/query"
	"github.com/joblake/joblake/internal/site"
	"github.com/joblake/joblake/internal/usage"
)

// Request describes a report.
type Request struct {
	// The period may be open. See [Report.settlePeriod].
	query.Question
	Site *site.Site
	// By is the column or label by which the hours are broken down. Without one that is the
	// account, or the user on a page that has a single account.
	By string
	// Each, if set, is the column or label whose values get a page each.
	Each string
	// NoNames leaves out every user, job and host.
	NoNames  bool
	Currency string
	Now      time.Time
}

// Report is what has been read for a request, and what all its pages share.
type Report struct {
	Request
	// each is a field of usage, and eachOfJobs the same of whole jobs. They are nil if there is one
	// page, whose group is "".
	each, eachOfJobs *query.Field
	by               *query.Field
	// logged runs from the lake's first job or dump to its last event that is not in the future.
	logged calendar.Days
	// loggedUntil is that event, or the end of the last dump if that is later. Capacity counts
	// up to it, since time that is not yet loaded would pass for idle.
	loggedUntil time.Time
	// logs holds the same for each cluster, since those of one may begin later or lag behind.
	logs map[string]usage.Span

	current *reading
	// yearBefore is the same days a year earlier, and compared those that the figures are set
	// against. They may be the same, and each is nil if the lake lacks its time.
	yearBefore, compared *reading

	// coverage has an entry for each cluster, in order.
	coverage []*coverage
	caveats  []caveat.Caveat
	// awards holds those of each group.
	awards map[string][]balance.Line
	// logins holds those of the whole lake in lower case, with NoNames.
	logins map[string]bool

	layout *template.Template
}

// Build reads the lake.
func Build(ctx context.Context, request Request) (*Report, error) {
	r := &Report{Request: request}
	for _, step := range []func(context.Context) error{
		r.findFields, r.settlePeriod, r.readPeriod, r.readEarlierPeriods, r.readCoverage, r.readCaveats, r.readAwards, r.readLogins,
	} {
		if err := step(ctx); err != nil {
			return nil, err
		}
	}
	// Parsed here, so that other commands do not pay for it at start-up.
	var err error
	r.layout, err = template.New("page").Parse(pageTemplate)
	return r, err
}

func (r *Report) findFields(context.Context) (err error) {
	find := func(flag, name string) (*query.Field, error) {
		fields, err := r.UsageFields().Named(name)
		if err != nil {
			return nil, err
		}
		if r.NoNames && isName(fields[0]) {
			return nil, query.AskErrorf("%s %s would show names, which --no-names leaves out", flag, name)
		}
		return fields[0], nil
	}
	if r.By == "" {
		r.by = r.UsageFields().Find("account")
	} else if r.by, err = find("--by", r.By); err != nil {
		return err
	}
	if r.Each == "" {
		return nil
	}
	if r.each, err = find("--each", r.Each); err != nil {
		return err
	}
	if r.eachOfJobs = r.JobFields().Find(r.each.Name); r.eachOfJobs == nil {
		return query.AskErrorf("a job has no one %s, so --each cannot sort jobs by it; try account, user or a label of %s",
			r.each.Name, site.GroupsFile)
	}
	return nil
}

func (r *Report) readPeriod(ctx context.Context) (err error) {
	if r.current, err = r.read(ctx, r.Period.Days, time.Time{}); err != nil || r.current.hasJobs() {
		return err
	}
	missing := "the lake has no jobs in " + periodName(r.Period.Days)
	if len(r.Where) > 0 {
		missing += " that match the filters"
	}
	if r.logged.Count() <= 0 {
		return fmt.Errorf("%s; etl status lists its months", missing)
	}
	return fmt.Errorf("%s; its last month is %s, and etl status lists the others", missing, r.logged.Last.Month())
}

// Page returns the one page of a request without Each.
func (r *Report) Page() ([]byte, error) { return r.pageOf("") }

// Folder returns the pages of a request with Each, and their index.
func (r *Report) Folder(dir string) (_ pages.Folder, warnings []string, err error) {
	groups := r.groups()
	named := slices.DeleteFunc(slices.Clone(groups), r.isNamedAfterUser)
	if hidden := len(groups) - len(named); hidden > 0 {
		warnings = append(warnings, fmt.Sprintf("--no-names leaves out %s that would be named after a user", words.Count(hidden, "page")))
	}
	folder := pages.Folder{Dir: dir, Command: "report", Names: named, Page: r.pageOf}
	folder.Index, err = r.index(named)
	return folder, warnings, err
}

// groups also returns those without a job that the site files name. Otherwise a quiet month
// would take away a page to which its owner has a link.
func (r *Report) groups() []string {
	groups := slices.Collect(maps.Keys(r.current.groups))
	groups = slices.AppendSeq(groups, maps.Keys(r.awards))
	if len(r.conditions()) == 0 {
		groups = slices.AppendSeq(groups, maps.Keys(r.Site.Groups.Values(r.each.Name, r.Period.Days)))
	}
	slices.Sort(groups)
	return slices.Compact(groups)
}

// groupOf returns the group on whose page a row of usage counts.
func (r *Report) groupOf(row *query.Row) string {
	if r.each == nil {
		return ""
	}
	return r.each.Text(row)
}

func (r *Report) groupOfJob(job *query.Job) string {
	if r.each == nil {
		return ""
	}
	// By the day of its submission, it could be with a group that its user left before the period.
	if r.each.Kind == query.Label {
		for first := range job.Usage() {
			return r.groupOf(first)
		}
	}
	return r.eachOfJobs.Text(job.Row())
}
