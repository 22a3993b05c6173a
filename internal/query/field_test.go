package query

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/schemas"
)

func TestIDsAreOrderedAsNumbers(t *testing.T) {
	want := append(strings.Fields("100 18[10] 18[9] 9_10 9_9 9 7.10 7.9 7.0"), "")
	for _, order := range []func([]string){slices.Sort[[]string], slices.Reverse[[]string]} {
		got := slices.Clone(want)
		order(got)
		slices.SortFunc(got, Question{}.JobFields().Find("job_id").largestFirst)
		if !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}

func TestGroupsKeepTheTypeAndOrderOfTheirValues(t *testing.T) {
	n, x := schemas.IntOf, schemas.FloatOf
	jobs := []schemas.Job{
		{PostExitCode: n(10), WallSeconds: x(0.5), AllocCPUs: n(200), Hosts: []string{"b", "a", "b"}, InSacct: schemas.BoolOf(true)},
		{Hosts: []string{}},
		{PostExitCode: n(-9), WallSeconds: x(-2), RequestCPUs: n(9), Hosts: []string{"b"}, InSacct: schemas.BoolOf(false)},
		{PostExitCode: n(2), WallSeconds: x(30), AllocCPUs: n(8), StartTime: schemas.Unix(60)},
	}
	for names, want := range map[string]string{
		"post_exit_code": "-9 1, 2 1, 10 1, <nil> 1",
		"wall_seconds":   "-2 1, 0.5 1, 30 1, <nil> 1",
		"start_time":     "1970-01-01 00:01:00 +0000 UTC 1, <nil> 3",
		"size":           "2-8 1, 9-32 1, 129-1024 1, <nil> 1",
		"hosts in_sacct": "a true 1, b false 1, b true 1, <nil> <nil> 2",
	} {
		by, err := Question{}.JobFields().Named(strings.Fields(names)...)
		must(t, err)
		all := NewGroups[JobSum](by)
		for _, job := range jobs {
			part := NewGroups[JobSum](by)
			for _, sum := range part.Of(&Row{Job: &Job{Job: job}}) {
				sum.add(&job)
			}
			all.Merge(part, (*JobSum).merge)
		}
		answer, err := NewAnswer(by, JobFigures()[:1])
		must(t, err)
		var rows []string
		for _, group := range all.Finish() {
			var cells []string
			for _, field := range answer.Fields {
				cells = append(cells, fmt.Sprint(answer.Value(group, field)))
			}
			rows = append(rows, strings.Join(cells, " "))
		}
		if got := strings.Join(rows, ", "); got != want {
			t.Errorf("by %s: got %s, want %s", names, got, want)
		}
	}
}

func TestWeeksAreThoseOfISO8601(t *testing.T) {
	for day, want := range map[calendar.Day]string{
		calendar.Date(2024, 12, 30): "2025-W01", calendar.Date(2021, 1, 3): "2020-W53", calendar.Date(2025, 3, 3): "2025-W10",
	} {
		if got := formatWeek(day); got != want {
			t.Errorf("%s: got %s, want %s", day, got, want)
		}
	}
}

// A word that a vocabulary lacks is refused, so each must keep up with its column.
func TestVocabulariesHaveTheWordsThatTheirColumnsDocument(t *testing.T) {
	const prose = "any of or an interruption if it ended and the log does not say how why row may be wrong empty none null"
	for name, vocabulary := range vocabularies {
		table := schemas.Jobs.Table
		if table.Index(name) < 0 {
			table = schemas.Attempts.Table
		}
		documented := strings.FieldsFunc(strings.ToLower(table.Columns[table.Index(name)].Doc), func(r rune) bool {
			return strings.ContainsRune(" ,.:", r)
		})
		documented = slices.DeleteFunc(documented, func(word string) bool { return slices.Contains(strings.Fields(prose), word) })
		if !slices.Equal(documented, vocabulary) {
			t.Errorf("%s has %v, but documents %v", name, vocabulary, documented)
		}
	}
}
