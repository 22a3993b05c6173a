package report

import (
	"cmp"
	"context"
	"strings"

	"github.com/joblake/joblake/internal/caveat"
	"github.com/joblake/joblake/internal/query"
	"github.com/joblake/joblake/internal/usage"
	"github.com/joblake/joblake/schemas"
)

// figures is all that a report says of one period.
type figures struct {
	caveats []caveat.Caveat
	// logins holds those of the whole lake in lower case, with NoNames.
	logins map[string]bool
	Request
	jobFigures

	summary *usage.Summary
	total   usage.Row
	// The values of these are a day; the request's By; a GPU type; a cluster and a user; a month and a user.
	byDay, byName, byGPUType, byUser, byMonthAndUser []usage.Row

	energyJoules query.Total
	// coverage has an entry for each cluster, in order.
	coverage []*coverage
}

// readFigures streams the lake's rows into the figures of a period.
func readFigures(ctx context.Context, r Request) (_ *figures, err error) {
	f := &figures{Request: r, jobFigures: newJobFigures()}
	f.summary, err = usage.Summarize(ctx, r.Question, r.Site, nil, r.Now,
		[]string{"day"}, []string{r.By}, []string{"gpu_type"}, []string{"cluster", "user_name"}, []string{"month", "user_name"})
	if err != nil {
		return nil, err
	}
	if len(f.summary.Rows) > 0 {
		f.total = f.summary.Rows[0]
	}
	rows := f.summary.Breakdowns
	f.byDay, f.byName, f.byGPUType, f.byUser, f.byMonthAndUser = rows[0], rows[1], rows[2], rows[3], rows[4]

	// The jobs go first, since they say whose attempts must be added up.
	if err := f.readJobs(ctx); err != nil || f.jobCount == 0 {
		return f, err
	}
	if err := f.readAttempts(ctx); err != nil {
		return nil, err
	}
	return f, f.readCoverage(ctx)
}

// valueOf returns one of a row's names, or "" for NULL.
func valueOf(row usage.Row, position int) string {
	name, _ := row.Values[position].(string)
	return name
}

// named is a host or a queue. Names mean nothing across clusters.
type named struct{ cluster, name string }

func (n named) compare(other named) int {
	return cmp.Or(cmp.Compare(n.cluster, other.cluster), cmp.Compare(n.name, other.name))
}

// entry returns the value under key, adding it if need be. The name is copied,
// since it would otherwise keep its whole row group in memory.
func entry[V any](values map[named]*V, key named) *V {
	value := values[key]
	if value == nil {
		value = new(V)
		values[named{key.cluster, strings.Clone(key.name)}] = value
	}
	return value
}

// ratio is unknown if the part is, or if there is no whole.
func ratio(part, whole schemas.Float) schemas.Float { return query.Scaled(part, 1/whole.Value()) }

func share(part, whole int64) schemas.Float { return schemas.FloatOf(float64(part) / float64(whole)) }
