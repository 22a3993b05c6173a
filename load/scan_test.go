package load_test

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/joblake/joblake/internal/base/ranges"
	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/schemas"
)

// eventLake is a lake whose cluster "a" has one file of events.
type eventLake struct {
	*testing.T
	dir string
}

func newEventLake(t *testing.T, groups ...[]int64) eventLake {
	t.Helper()
	lake := eventLake{t, t.TempDir()}
	lake.commit(groups...)
	return lake
}

func (l eventLake) must(err error) {
	l.Helper()
	if err != nil {
		l.Fatal(err)
	}
}

// commit replaces the file. Each group lists the job numbers of one row group,
// and each raw job number is 1000 higher.
func (l eventLake) commit(groups ...[]int64) {
	l.Helper()
	table := schemas.Events.Table
	lake, err := load.Prepare(l.dir, 1, load.SystemDisk{})
	l.must(err)
	cluster, err := lake.Lock("a")
	l.must(err)
	defer cluster.Close()
	commit, encoder := cluster.Begin(), load.NewEncoder(table)
	writer, err := commit.Create(table, "2024-05", "01")
	l.must(err)
	for _, numbers := range groups {
		for _, number := range numbers {
			event := schemas.Event{
				JobID: fmt.Sprint(number), JobNumber: schemas.IntOf(number),
				RawJobID: fmt.Sprint(1000 + number), RawJobNumber: schemas.IntOf(1000 + number),
			}
			encoder.Append(schemas.Row(schemas.Events.Pack(nil, &event)))
		}
		encoded, err := encoder.Marshal()
		l.must(errors.Join(err, writer.Write(encoded)))
	}
	l.must(writer.Close())
	commit.Replace(cluster.Files(table), writer.Staged())
	l.must(commit.Finish([]byte("state"), load.Inventory{}))
}

func (l eventLake) file() load.File {
	l.Helper()
	lake, err := load.Open(l.dir)
	l.must(err)
	cluster, err := lake.Inspect("a")
	l.must(err)
	defer cluster.Close()
	return cluster.Files(schemas.Events.Table)[0]
}

func (l eventLake) statePath(name string) string {
	return filepath.Join(l.dir, "_etl", "clusters", "a", name)
}

func scanNumbers(file load.File, query load.Query) (numbers []int64, _ error) {
	err := load.Scan(schemas.Events, file, query, func(event *schemas.Event) error {
		numbers = append(numbers, event.JobNumber.Value())
		return nil
	})
	return numbers, err
}

func TestWhatAQueryKeeps(t *testing.T) {
	lake := newEventLake(t, []int64{1, 2, 3}, []int64{10, 14, 12}, []int64{20})
	listed := lake.file()
	ids := &load.TextMatch{Columns: []string{"user_name", "job_id", "raw_job_id"}, Texts: []string{"", "1014", "2", "20"}}
	for name, c := range map[string]struct {
		query  load.Query
		rows   []int64
		groups []int
	}{
		"everything":             {load.Query{}, []int64{1, 2, 3, 10, 14, 12, 20}, []int{0, 1, 2}},
		"numbers":                {load.Query{JobRanges: ranges.SetOf(2, 11, 1020)}, []int64{2, 20}, []int{0, 1, 2}},
		"both ends of a range":   {load.Query{JobRanges: [][2]int64{{3, 12}}}, []int64{3, 10, 12}, []int{0, 1}},
		"a range of raw numbers": {load.Query{JobRanges: [][2]int64{{1, 1}, {1015, 2000}}}, []int64{1, 20}, []int{0, 2}},
		"between groups":         {load.Query{JobRanges: [][2]int64{{4, 9}}}, nil, nil},
		"row groups":             {load.Query{RowGroups: []int{2, 0}}, []int64{1, 2, 3, 20}, []int{0, 2}},
		"row groups and ranges":  {load.Query{RowGroups: []int{1, 2}, JobRanges: [][2]int64{{0, 11}}}, []int64{10}, []int{1}},
		"texts":                  {load.Query{Match: ids}, []int64{2, 14, 20}, []int{0, 1, 2}},
		"texts and ranges":       {load.Query{Match: ids, JobRanges: [][2]int64{{3, 14}}}, []int64{14}, []int{0, 1}},
		"texts in no column":     {load.Query{Match: &load.TextMatch{Texts: ids.Texts}}, nil, []int{0, 1, 2}},
		"no numbers":             {load.Query{JobRanges: ranges.SetOf[int64]()}, nil, nil},
		"no ranges":              {load.Query{JobRanges: [][2]int64{}}, nil, nil},
		"no row groups":          {load.Query{RowGroups: []int{}}, nil, nil},
	} {
		for _, file := range []load.File{listed, {Path: listed.Path}} {
			if got, err := scanNumbers(file, c.query); err != nil || !slices.Equal(got, c.rows) {
				t.Errorf("%s: rows %v, %v; want %v", name, got, err, c.rows)
			}
			if got, err := file.RowGroups(schemas.Events.Table, c.query); err != nil || got == nil || !slices.Equal(got, c.groups) {
				t.Errorf("%s: row groups %#v, %v; want %v", name, got, err, c.groups)
			}
		}
	}
}

func TestARowGroupThatIsNotThereIsAnError(t *testing.T) {
	file := newEventLake(t, []int64{1}).file()
	if _, err := scanNumbers(file, load.Query{RowGroups: []int{0, 1}}); err == nil || !strings.Contains(err.Error(), file.Path) {
		t.Errorf("got %v", err)
	}
}

func TestAFileThatTheManifestRulesOutIsNotOpened(t *testing.T) {
	lake := newEventLake(t, []int64{5, 7})
	file := lake.file()
	lake.must(os.Remove(file.Path))
	outside := load.Query{JobRanges: [][2]int64{{8, 1004}}}
	if groups, err := file.RowGroups(schemas.Events.Table, outside); err != nil || len(groups) > 0 {
		t.Errorf("got %v, %v", groups, err)
	}
	if _, err := scanNumbers(file, outside); err != nil {
		t.Error(err)
	}
	if _, err := scanNumbers(file, load.Query{JobRanges: ranges.SetOf(6)}); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a number within the bounds gave %v", err)
	}
}

func TestADamagedManifestHidesNoRow(t *testing.T) {
	lake := newEventLake(t, []int64{6})
	lake.must(os.Truncate(lake.statePath("manifest.json"), 40))
	if got, err := scanNumbers(lake.file(), load.Query{JobRanges: ranges.SetOf(6)}); err != nil || len(got) != 1 {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestNothingBoundsTheNumbersOfAFileMadeByHand(t *testing.T) {
	file := newEventLake(t, []int64{5, 7}).file()
	if got := load.HighestJobNumber([]load.File{file}); got != 1007 {
		t.Errorf("by the manifest: %d", got)
	}
	if got := load.HighestJobNumber([]load.File{{Path: file.Path}}); got < 1007 {
		t.Errorf("by hand: %d", got)
	}
}
