package layout

import (
	"fmt"
	"slices"
	"testing"

	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/pipeline/internal/spill"
)

func day(t *testing.T, text string) calendar.Day {
	t.Helper()
	parsed, err := calendar.ParseDay(text)
	if err != nil {
		t.Fatal(err)
	}
	return parsed
}

func TestAFileReachesToTheNextOrToTheEndOfItsMonth(t *testing.T) {
	files, err := Of([]load.File{{Name: "2025-01-05", Month: "2025-01"}, {Name: "2025-01-20", Month: "2025-01"}})
	if err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string]string{
		"2025-01-19": "2025-01-05 2025-01-19 1", "2025-01-20": "2025-01-20 2025-01-31 1",
		"2025-01-02": "2025-01-01 2025-01-04 0", "2025-02-10": "2025-02-01 2025-02-28 0",
	} {
		days := files.RangeOf(day(t, text))
		if got := fmt.Sprint(days.First, days.Last, len(days.Old)); got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
	if _, err := Of([]load.File{{Name: "2025-02-01", Month: "2025-01"}}); err == nil {
		t.Error("a file in another month's folder is accepted")
	}
}

func TestOneChangedRowGroupRewritesItsWholeRangeAndNoOther(t *testing.T) {
	changed, same := &FileRange{Old: []load.File{{Name: "a"}}}, &FileRange{Old: []load.File{{Name: "b"}}}
	groups := []NewRowGroup{{days: changed, fileDay: 1}, {days: changed, fileDay: 1}, {days: changed, fileDay: 2}, {days: same, fileDay: 9}}
	got := RewriteOf(spill.NewStore(t.TempDir(), 0, 1), groups, []Encoded{{"x", false}, {"y", false}, {"", true}, {"z", false}})
	if len(got.Old) != 1 || got.Old[0].Name != "a" || len(got.New) != 1 || !slices.Equal(got.Spilled(), []spill.Name{"x", "y"}) {
		t.Errorf("got %+v", got)
	}
}
