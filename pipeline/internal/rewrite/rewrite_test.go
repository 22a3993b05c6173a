package rewrite_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/joblake/joblake/pipeline/internal/rewrite"
	"github.com/joblake/joblake/pipeline/internal/steptest"
)

// staged describes each new file as its table, name and number of rows.
func staged(written *rewrite.Output) (files []string) {
	for _, file := range written.New {
		name, _, _ := strings.Cut(filepath.Base(file.Relative), ".")
		files = append(files, fmt.Sprint(strings.Split(file.Relative, "/")[0], " ", name, " ", file.Facts.Rows))
	}
	return files
}

func TestAJobThatFoldsAsBeforeKeepsItsFile(t *testing.T) {
	lake := steptest.New(t)
	lake.Load(map[string]string{"a": steptest.Header + steptest.Row("1", "1", "2025-01-10") + steptest.Row("2", "2", "2025-03-05")})
	// The id is reused, so January's job is folded again too.
	written := lake.Rewrite(lake.Parse(map[string]string{"b": steptest.Header + steptest.Row("1", "1", "2025-03-10")}))
	if want := []string{"events 2025-03-01 2", "jobs 2025-03-01 2", "attempts 2025-03-01 2"}; !slices.Equal(staged(written), want) || written.JobsUpdated != 1 {
		t.Errorf("staged %q, with %d jobs updated", staged(written), written.JobsUpdated)
	}
}

func TestAMonthIsSplitBetweenDaysWhenItOutgrowsARowGroup(t *testing.T) {
	lake := steptest.New(t)
	lake.Runner.Sizes.RowGroupBytes = 100
	written := lake.Rewrite(lake.Parse(map[string]string{
		"a": steptest.Header + steptest.Row("1", "1", "2025-01-10") + steptest.Row("2", "2", "2025-01-10") + steptest.Row("3", "3", "2025-01-20"),
	}))
	if got := staged(written)[:2]; !slices.Equal(got, []string{"events 2025-01-01 2", "events 2025-01-20 1"}) {
		t.Errorf("staged %q", got)
	}
}

func TestAJobThatMovesToAnotherMonthLeavesItsFile(t *testing.T) {
	lake := steptest.New(t)
	lake.Load(map[string]string{"a": "001 (5.000.000) 2025-02-01 08:00:00 Job executing on host: <192.0.2.1:9618>\n...\n"})
	written := lake.Rewrite(lake.Parse(map[string]string{"b": "000 (5.000.000) 2025-01-31 08:00:00 Job submitted from host: <192.0.2.2:9618>\n...\n"}))
	want := []string{"events 2025-01-01 1", "jobs 2025-01-01 1", "attempts 2025-01-01 1"}
	if !slices.Equal(staged(written), want) || len(written.Old) != 2 {
		t.Errorf("staged %q in place of %v", staged(written), written.Old)
	}
}

func TestAFileOfManyJobsIsWrittenOnlyIfOneOfItsRowsChanges(t *testing.T) {
	january := steptest.Header
	for id := range 100 {
		january += steptest.Row(fmt.Sprint(id+1), fmt.Sprint(id+1), "2025-01-10")
	}
	for row, want := range map[string]string{
		steptest.Row("7", "7", "2025-03-10"):     "jobs 2025-03-01 1",
		steptest.Row("7", "7", "2025-01-20"):     "jobs 2025-01-01 101",
		steptest.Row("900", "900", "2025-01-10"): "jobs 2025-01-01 101",
	} {
		lake := steptest.New(t)
		lake.Load(map[string]string{"a": january})
		got := staged(lake.Rewrite(lake.Parse(map[string]string{"b": steptest.Header + row})))
		if len(got) != 3 || got[1] != want {
			t.Errorf("%s staged %q, want %s", row, got, want)
		}
	}
}
