package report

import (
	"cmp"
	"strings"

	"github.com/joblake/joblake/internal/query"
	"github.com/joblake/joblake/schemas"
)

// figures is all that a report says.
type figures struct {
	counts
	period query.Period

	total  query.Usage
	byDay  map[query.Day]*query.Usage
	byUser map[named]*query.Usage

	coreSecondsUsed, coreSecondsMeasured float64

	// coverage has an entry for each cluster, in order.
	coverage []*coverage
	// outdated says that the lake lacks the newer columns.
	outdated bool
}

// named is a user, host or queue. Names mean nothing across clusters.
type named struct{ cluster, name string }

func (n named) compare(other named) int {
	return cmp.Or(cmp.Compare(n.cluster, other.cluster), cmp.Compare(n.name, other.name))
}

func newFigures(period query.Period) *figures {
	return &figures{counts: newCounts(), period: period, byDay: map[query.Day]*query.Usage{}, byUser: map[named]*query.Usage{}}
}

func (f *figures) addUsage(day query.Day, user named, used query.Usage) {
	ofDay := f.byDay[day]
	if ofDay == nil {
		ofDay = new(query.Usage)
		f.byDay[day] = ofDay
	}
	ofDay.Add(used)
	entry(f.byUser, user).Add(used)
	f.total.Add(used)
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
