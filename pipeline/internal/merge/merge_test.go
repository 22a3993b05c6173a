package merge_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/joblake/joblake/pipeline/internal/steptest"
	"github.com/joblake/joblake/schemas"
)

var january, march = steptest.Row("1", "1", "2025-01-10"), steptest.Row("3", "3", "2025-03-10")

func TestOnlyTheFilesOfNewDaysAreMerged(t *testing.T) {
	lake := steptest.New(t)
	lake.Load(map[string]string{"a": steptest.Header + january + march})
	merged := lake.Merge(lake.Parse(map[string]string{"b": steptest.Header + march + steptest.Row("7_2", "9", "2025-03-11")}))
	if len(merged.Rewrite.Old) != 1 || merged.Rewrite.Old[0].Month != "2025-03" || len(merged.Unmerged) != 1 || merged.Added != 1 {
		t.Errorf("got %+v", merged)
	}
	// A second copy of job 3 is nothing that the fold can see.
	if touched, linked := merged.Touched.JobRanges(), merged.Linked.JobRanges(); !slices.Equal(touched, [][2]int64{{7, 7}}) ||
		!slices.Equal(linked, [][2]int64{{7, 7}, {9, 9}}) {
		t.Errorf("touched %v, linked %v", touched, linked)
	}
}

func TestAJobWithTooManyRecordsInADayKeepsItsOldOnes(t *testing.T) {
	lake := steptest.New(t)
	const event = "006 (5.000.000) 2025-01-10 08:00:00 Image size of job updated: 1\n...\n"
	lake.Load(map[string]string{"a": event})
	merged := lake.Merge(lake.Parse(map[string]string{"a": strings.Repeat(event, 101), "b": steptest.Header + january}))
	var ids []string
	for _, event := range steptest.Spilled(lake, schemas.Events, merged.ForFold) {
		ids = append(ids, event.JobID)
	}
	if len(merged.Refusals) != 1 || merged.Refusals[0].JobID != "5.0" || !slices.Equal(ids, []string{"5.0", "1"}) {
		t.Errorf("refusals %+v, events of %v", merged.Refusals, ids)
	}
}
