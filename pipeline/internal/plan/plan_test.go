package plan

import (
	"io/fs"
	"slices"
	"testing"

	"github.com/joblake/joblake/extract"
	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/pipeline/internal/catalog"
	"github.com/joblake/joblake/pipeline/internal/policy"
	"github.com/joblake/joblake/pipeline/internal/task"
)

func TestOnlyFilesThatMayHaveSomethingToAddAreOpened(t *testing.T) {
	stamp, known := extract.Stamp{SizeBytes: 10, Inode: 1}, new(catalog.Catalog)
	var found []extract.File
	add := func(path string, now extract.Stamp, log *catalog.Log) {
		log.ReaderVersion = extract.ReaderVersion("")
		found = append(found, extract.File{Path: path, Stamp: now})
		known.Files = append(known.Files, &catalog.File{Path: path, Stamp: stamp, Logs: []int{known.Add(log)}})
	}
	add("failed", stamp, &catalog.Log{Failure: "cut short"})
	add("grown", extract.Stamp{SizeBytes: 11, Inode: 1}, &catalog.Log{})
	add("other zone", stamp, &catalog.Log{Zone: "Asia/Tokyo"})
	add("pending", stamp, &catalog.Log{Months: []catalog.Holding{{Month: 5, Pending: true}}})
	add("pending outside", stamp, &catalog.Log{Months: []catalog.Holding{{Month: 4, Pending: true}}})
	add("same zone", stamp, &catalog.Log{Zone: "Etc/UTC"})
	known.Files = append(known.Files, &catalog.File{Path: "vanished"})
	found = append(found, extract.File{Path: "unknown"}, extract.File{Path: "unreadable", Err: fs.ErrPermission})

	files := SortFiles(found, known, Request{Window: calendar.Window{From: 5, To: 6}, Zone: "UTC", ZoneIsAsked: true}, new(policy.Rules), task.Runner{Workers: 1, Sizes: task.Sizes{BatchBytes: 2 * task.OpeningCostBytes}})
	var opened [][]string
	for _, batch := range files.Batches {
		opened = append(opened, nil)
		for _, file := range batch {
			opened[len(opened)-1] = append(opened[len(opened)-1], file.Path)
		}
	}
	if want := [][]string{{"failed", "grown"}, {"other zone", "pending"}, {"unknown"}}; !slices.EqualFunc(opened, want, slices.Equal) {
		t.Errorf("batches: %q", opened)
	}
	if len(files.Unchanged) != 2 || files.UnchangedBytes != 20 || len(files.Unreadable) != 1 || len(files.Elsewhere) != 0 {
		t.Errorf("got %+v", files)
	}
}

func TestCommitsCoverAllTimeAndFillUp(t *testing.T) {
	got := Commits([]calendar.Month{3, 4, 8, 9}, map[calendar.Month]int64{3: 6, 4: 6, 8: 20, 9: 1}, 10)
	want := []Commit{
		{Window: calendar.Window{From: 0, To: 7}, Months: 2, IsFirst: true},
		{Window: calendar.Window{From: 8, To: 8}, Months: 1},
		{Window: calendar.Window{From: 9, To: calendar.Always.To}, Months: 1, IsLast: true},
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestALogOfAnOlderReaderIsReadAgainInAllMonthsThatTheLakeHas(t *testing.T) {
	request := Request{Window: calendar.Window{From: 5, To: 5}}
	held, pending := catalog.Holding{Month: 3, HeldBytes: 10}, catalog.Holding{Month: 8, Pending: true}
	for _, c := range []struct {
		log  catalog.Log
		want calendar.Window
	}{
		{catalog.Log{Format: "sacct", ReaderVersion: extract.ReaderVersion("sacct"), Months: []catalog.Holding{held}}, request.Window},
		{catalog.Log{Format: "sacct", Months: []catalog.Holding{held}}, calendar.Always},
		{catalog.Log{Format: "sacct", Months: []catalog.Holding{held, pending}}, calendar.Window{From: 3, To: 5}},
	} {
		if got := request.WindowFor(&c.log); got != c.want {
			t.Errorf("%+v: got %v, want %v", c.log, got, c.want)
		}
	}
}
