package foldtest

import (
	"maps"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform"
)

// CheckErasable checks that forgetting the users of events changes no figure and no state.
func CheckErasable(t *testing.T, events []*schemas.Event) {
	t.Helper()
	erased := make([]*schemas.Event, len(events))
	for i, e := range events {
		erased[i] = new(*e)
		transform.Erase(erased[i], e.UserName)
		again := *erased[i]
		transform.Erase(&again, e.UserName)
		if diff := cmp.Diff(schemas.Events.Values(erased[i]), schemas.Events.Values(&again)); diff != "" {
			t.Errorf("erasing an event twice changes it:\n%s", diff)
		}
	}
	if diff := cmp.Diff(lastingRows(Fold(events)), lastingRows(Fold(erased))); diff != "" {
		t.Errorf("the fold reads text that etl forget erases; "+
			"give the scheduler a GistOf, or list the column in schemas/privacy.go:\n%s", diff)
	}
}

// lastingRows returns the columns that forgetting must leave as they are.
func lastingRows(results []transform.Result) (rows []map[string]any) {
	add := func(table *schemas.Table, values map[string]any) {
		maps.DeleteFunc(values, func(name string, _ any) bool {
			return table.Columns[table.Index(name)].Privacy() < schemas.SharedName
		})
		rows = append(rows, values)
	}
	for _, result := range results {
		add(schemas.Jobs.Table, schemas.Jobs.Values(&result.Job))
		for _, attempt := range result.Attempts {
			add(schemas.Attempts.Table, schemas.Attempts.Values(&attempt))
		}
	}
	return rows
}
