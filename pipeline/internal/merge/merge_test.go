package merge_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/pipeline/internal/merge"
	"github.com/joblake/joblake/pipeline/internal/stagetest"
	"github.com/joblake/joblake/schemas"
)

var january, march = stagetest.Row("1", "1", "2025-01-10"), stagetest.Row("3", "3", "2025-03-10")

func TestOnlyTheFilesOfNewDaysAreMerged(t *testing.T) {
	lake := stagetest.New(t)
	lake.Load(map[string]string{"a": stagetest.Header + january + march})
	merged := lake.Merge(lake.Parse(map[string]string{"b": stagetest.Header + march + stagetest.Row("7_2", "9", "2025-03-11")}))
	if len(merged.Rewrite.Old) != 1 || merged.Rewrite.Old[0].Month != "2025-03" || len(merged.Unmerged) != 1 || merged.EventsAdded != 1 {
		t.Errorf("got %+v", merged)
	}
	// A second copy of job 3 is nothing that the fold can see.
	if touched, linked := merged.Touched.JobRanges(), merged.Linked.JobRanges(); !slices.Equal(touched, [][2]int64{{7, 7}}) ||
		!slices.Equal(linked, [][2]int64{{7, 7}, {9, 9}}) {
		t.Errorf("touched %v, linked %v", touched, linked)
	}
}

func TestAJobWithTooManyRecordsInADayKeepsItsOldOnes(t *testing.T) {
	lake := stagetest.New(t)
	const event = "006 (5.000.000) 2025-01-10 08:00:00 Image size of job updated: 1\n...\n"
	lake.Load(map[string]string{"a": event})
	merged := lake.Merge(lake.Parse(map[string]string{"a": strings.Repeat(event, 101), "b": stagetest.Header + january}))
	var ids []string
	for _, event := range stagetest.Spilled(lake, schemas.Events, merged.ForFold) {
		ids = append(ids, event.JobID)
	}
	if len(merged.Refusals) != 1 || merged.Refusals[0].JobID != "5.0" || !slices.Equal(ids, []string{"5.0", "1"}) {
		t.Errorf("refusals %+v, events of %v", merged.Refusals, ids)
	}
}

func TestLogsOverlapWhereTheyShareAJobAndNotJustItsID(t *testing.T) {
	lake := stagetest.New(t)
	const start = "[2025-01-10T10:00:00.000] sched: Allocate JobId=9 NodeList=cn1 #CPUs=1 Partition=batch\n"
	lake.Load(map[string]string{
		"a": stagetest.Header + stagetest.Row("7_2", "9", "2025-01-10"), "b": start, "c": stagetest.Header + stagetest.Row("9", "9", "2025-06-10"),
	})
	logs := lake.Catalog.Logs
	lake.Request.Replace = true
	parsed := lake.Parse(nil)
	parsed.Changes, parsed.Events = parsed.Changes[:1], parsed.Events[:1]
	comparison := merge.Comparison{
		Files: lake.Cluster.Files(schemas.Events.Table), Parsed: parsed, Logs: lake.Catalog.Index(), Request: lake.Request,
		Withdrawal: merge.NewWithdrawal(lake.Catalog, parsed.Changes, calendar.Always), Sizes: lake.Sizes,
	}
	overruling, err := merge.Compare(t.Context(), lake.Runner, comparison)
	if err != nil {
		t.Fatal(err)
	}
	got, err := merge.OverlappingLogs(t.Context(), lake.Runner, comparison, overruling, lake.Cluster.Files(schemas.Jobs.Table))
	if err != nil || fmt.Sprint(got) != fmt.Sprint([]string{logs[1].ID}) {
		t.Errorf("got %v, %v; want only b", got, err)
	}
}
