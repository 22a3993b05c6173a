package write_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/joblake/joblake/pipeline/internal/stagetest"
	"github.com/joblake/joblake/pipeline/internal/write"
)

// staged describes each new file as its table, name and number of rows.
func staged(written *write.Output) (files []string) {
	for _, table := range written.Tables {
		for _, file := range table.New {
			name, _, _ := strings.Cut(filepath.Base(file.Relative), ".")
			files = append(files, fmt.Sprint(strings.Split(file.Relative, "/")[0], " ", name, " ", file.Facts.Rows))
		}
	}
	return files
}

func TestAJobThatFoldsAsBeforeKeepsItsFile(t *testing.T) {
	lake := stagetest.New(t)
	lake.Load(map[string]string{"a": stagetest.Header + stagetest.Row("1", "1", "2025-01-10") + stagetest.Row("2", "2", "2025-03-05")})
	// The id is reused, so January's job is folded again too.
	written := lake.Write(lake.Parse(map[string]string{"b": stagetest.Header + stagetest.Row("1", "1", "2025-03-10")}))
	if want := []string{"events 2025-03-01 2", "jobs 2025-03-01 2", "attempts 2025-03-01 2"}; !slices.Equal(staged(written), want) || written.JobsUpdated != 1 {
		t.Errorf("staged %q, with %d jobs updated", staged(written), written.JobsUpdated)
	}
}

func TestAMonthIsSplitBetweenDaysWhenItOutgrowsARowGroup(t *testing.T) {
	lake := stagetest.New(t)
	lake.Sizes.RowGroupBytes = 100
	written := lake.Write(lake.Parse(map[string]string{
		"a": stagetest.Header + stagetest.Row("1", "1", "2025-01-10") + stagetest.Row("2", "2", "2025-01-10") + stagetest.Row("3", "3", "2025-01-20"),
	}))
	if got := staged(written)[:2]; !slices.Equal(got, []string{"events 2025-01-01 2", "events 2025-01-20 1"}) {
		t.Errorf("staged %q", got)
	}
}
