package caveat

import (
	"strings"
	"testing"
	"time"

	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/internal/query"
	"github.com/joblake/joblake/internal/query/laketest"
	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/schemas"
)

var at = laketest.At

func span(from, to string) load.Span { return load.Span{From: at(from).Value(), To: at(to).Value()} }

// inMarch is a job of ada's that ran on 10 March.
func inMarch(change func(*laketest.Job)) *laketest.Job {
	start := at("2025-03-10T00:00")
	return laketest.Submitted("7", "ada", start).Ran(start, 2, 1, schemas.Completed).With(change)
}

func unchanged(*laketest.Job) {}

func inDoubt(j *laketest.Job) { j.Doubts = []string{schemas.DoubtRunaway} }

func ask(t *testing.T, lake string, month time.Month, change func(*query.Question)) []Caveat {
	t.Helper()
	source, err := query.Open(lake, "")
	if err != nil {
		t.Fatal(err)
	}
	defer source.Close()
	q := query.Question{Source: source, Period: query.NewPeriod(calendar.Date(2025, month, 1).Month().Days(), time.UTC)}
	if change != nil {
		change(&q)
	}
	caveats, err := Of(t.Context(), q, at("2026-01-01T00:00").Value())
	if err != nil {
		t.Fatal(err)
	}
	return caveats
}

func kindsOf(caveats []Caveat) string {
	var kinds []string
	for _, found := range caveats {
		kinds = append(kinds, found.Kind)
	}
	return strings.Join(kinds, " ")
}

func TestEachCaveatIsGivenToTheMonthsThatItConcerns(t *testing.T) {
	midMarch := []load.Omission{{Span: span("2025-03-12T00:00", "2025-03-14T00:00"), Count: 1}}
	spring := []load.Span{span("2025-02-01T00:00", "2025-05-01T00:00")}
	withHole := []load.Span{span("2025-02-01T00:00", "2025-03-30T00:00"), span("2025-04-02T00:00", "2025-05-01T00:00")}
	notInSacct := func(j *laketest.Job) { j.InSacct = schemas.BoolOf(false) }
	for _, c := range []struct {
		name      string
		inventory load.Inventory
		change    func(*laketest.Job)
		// want holds the caveats of February, March and April.
		want [3]string
	}{
		{"whole", load.Inventory{Covered: spring}, unchanged, [3]string{}},
		{"a hole between dumps", load.Inventory{Covered: withHole}, unchanged, [3]string{"", Gap, Gap}},
		{"a failed file", load.Inventory{FailedFiles: 1}, unchanged, [3]string{FailedFile, FailedFile, FailedFile}},
		{"records left out", load.Inventory{NotLoaded: midMarch}, unchanged, [3]string{"", NotLoaded, ""}},
		{"a job past a limit", load.Inventory{Refused: midMarch}, unchanged, [3]string{"", RefusedJob, ""}},
		{"a doubt", load.Inventory{}, inDoubt, [3]string{"", Doubt, ""}},
		{"a job that the dumps lack", load.Inventory{Covered: spring}, notInSacct, [3]string{"", Unconfirmed, ""}},
		{"no dump to lack it", load.Inventory{}, notInSacct, [3]string{}},
		{
			"an attempt without a run time", load.Inventory{},
			func(j *laketest.Job) { j.UntimedUntil = at("2025-04-03T00:00") },
			[3]string{"", AttemptsMissing, AttemptsMissing},
		},
		{
			"a running job whose end may be left out",
			load.Inventory{NotLoaded: []load.Omission{{Span: span("2025-04-05T00:00", "2025-04-06T00:00")}}},
			func(j *laketest.Job) { j.State, j.EndTime = schemas.Running, schemas.Time{} },
			[3]string{"", NotLoaded, NotLoaded},
		},
	} {
		lake := t.TempDir()
		laketest.Write(t, lake, "hpc", c.inventory, inMarch(c.change))
		var got [3]string
		for i := range got {
			got[i] = kindsOf(ask(t, lake, time.February+time.Month(i), nil))
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestADoubtConcernsOnlyThoseWhoAskAboutItsJob(t *testing.T) {
	lake := t.TempDir()
	laketest.Write(t, lake, "hpc", load.Inventory{}, inMarch(inDoubt))
	ofUser := func(name string) func(*query.Question) {
		return func(q *query.Question) { q.Where = []query.Condition{{Name: "user_name", Values: []string{name}}} }
	}
	const want = "doubt: the logs leave a doubt about 1 job (such as 7 in hpc: runaway); etl job says how to settle it"
	if got := ask(t, lake, time.March, ofUser("ada")); len(got) != 1 || got[0].String() != want {
		t.Errorf("ada got %v", got)
	}
	if got := ask(t, lake, time.March, ofUser("ben")); len(got) != 0 {
		t.Errorf("ben got %v", got)
	}
}

func TestLogsAreDoubledWhileBothClustersSaySo(t *testing.T) {
	alsoIn := func(cluster string) load.Inventory {
		return load.Inventory{Doubled: []load.Omission{{Span: span("2025-03-01T00:00", "2025-03-31T00:00"), Detail: cluster}}}
	}
	lake := t.TempDir()
	laketest.Write(t, lake, "default", alsoIn("hpc"), inMarch(unchanged))
	laketest.Write(t, lake, "hpc", alsoIn("default"), inMarch(unchanged))
	if got := kindsOf(ask(t, lake, time.March, nil)); got != Doubled {
		t.Errorf("got %q", got)
	}
	laketest.Write(t, lake, "default", load.Inventory{}, laketest.Submitted("8", "ben", at("2025-03-01T00:00")))
	if got := kindsOf(ask(t, lake, time.March, nil)); got != "" {
		t.Errorf("after unloading, got %q", got)
	}
}

func TestAPeriodWithoutABeginningBeginsAfterThePrunedMonths(t *testing.T) {
	lake := t.TempDir()
	laketest.Write(t, lake, "hpc", load.Inventory{}, inMarch(unchanged))
	pruned := func(q *query.Question) {
		q.Policy.Pruned = load.Pruning{Month: "2025-03", Before: at("2025-03-01T00:00").Value()}
	}
	atAnyTime := func(q *query.Question) {
		pruned(q)
		*q = q.AtAnyTime()
	}
	got := [...]string{
		kindsOf(ask(t, lake, time.February, pruned)),
		kindsOf(ask(t, lake, time.March, pruned)),
		kindsOf(ask(t, lake, time.February, atAnyTime)),
	}
	if want := [...]string{Pruned, "", ""}; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
