package query

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"iter"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/joblake/joblake/internal/base/ranges"
	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/schemas"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// writeJobs gives a cluster one file of jobs, with a row group for each list of numbers.
func writeJobs(t *testing.T, dir, name string, commandBytes int, groups ...[]int64) {
	t.Helper()
	lake, err := load.Prepare(dir, 1, load.SystemDisk{})
	must(t, err)
	cluster, err := lake.Lock(name)
	must(t, err)
	defer cluster.Close()
	commit, encoder := cluster.Begin(), load.NewEncoder(schemas.Jobs.Table)
	writer, err := commit.Create(schemas.Jobs.Table, "2024-05", "01")
	must(t, err)
	for _, numbers := range groups {
		for _, number := range numbers {
			var command strings.Builder
			for command.Len() < commandBytes {
				command.WriteString(rand.Text()) // Random text shrinks by less than half.
			}
			job := schemas.Job{JobID: fmt.Sprint(number), JobNumber: schemas.IntOf(number), Command: command.String()}
			encoder.Append(schemas.Row(schemas.Jobs.Pack(nil, &job)))
		}
		encoded, err := encoder.Marshal()
		must(t, errors.Join(err, writer.Write(encoded)))
	}
	must(t, writer.Close())
	commit.Replace(cluster.Files(schemas.Jobs.Table), writer.Staged())
	must(t, commit.Finish(nil, load.Inventory{}))
}

// idScan returns a lake with a large file in cluster a and a small one in b, and
// a scan that collects a line for each part.
func idScan(t *testing.T, lines *[]string) (Source, Scan[schemas.Job, string]) {
	t.Helper()
	dir := t.TempDir()
	writeJobs(t, dir, "a", maxWholeFileBytes/2, []int64{1, 2}, []int64{3}, []int64{4, 5}, []int64{6})
	writeJobs(t, dir, "b", 0, []int64{3}, []int64{7})
	source, err := Open(dir, "")
	must(t, err)
	t.Cleanup(source.Close)
	files := source.Files(schemas.Jobs.Table)
	return source, Scan[schemas.Job, string]{
		Table: schemas.Jobs, Files: files, Query: load.Query{Columns: []string{"job_id", "job_number"}},
		Read: func(cluster string, jobs iter.Seq[*schemas.Job]) string {
			line := cluster
			for job := range jobs {
				line += job.JobID
			}
			return line
		},
		Collect: func(line string) { *lines = append(*lines, line) },
	}
}

func TestWhatAScanCollects(t *testing.T) {
	var got []string
	source, all := idScan(t, &got)
	byNumber := all
	byNumber.Query.JobRanges = ranges.SetOf(3, 5)
	want := strings.Fields("a12 a3 a45 a6 b37   a3 a5 b3")
	for _, workers := range []int{1, 2, 8} {
		got, source.Workers = nil, workers
		if err := errors.Join(all.Run(t.Context(), source), byNumber.Run(t.Context(), source)); err != nil || !slices.Equal(got, want) {
			t.Errorf("%d workers: got %q, %v; want %q", workers, got, err, want)
		}
	}
}

func TestACommitDuringAScanChangesNoRow(t *testing.T) {
	var got []string
	source, scan := idScan(t, &got)
	source.Workers = 1
	scan.Collect = func(line string) {
		got = append(got, line)
		writeJobs(t, source.Lake.Dir(), "a", 0, []int64{9})
	}
	if err := scan.Run(t.Context(), source); err != nil || !slices.Equal(got, strings.Fields("a12 a3 a45 a6 b37")) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestADamagedFileEndsTheScanInItsPlace(t *testing.T) {
	var got []string
	source, scan := idScan(t, &got)
	must(t, os.Truncate(scan.Files[1].Path, 100))
	err := scan.Run(t.Context(), source)
	if err == nil || !strings.Contains(err.Error(), scan.Files[1].Path) || len(got) != 4 {
		t.Errorf("collected %q, and got %v", got, err)
	}
}

// synctest fails these tests if a goroutine is stuck or left behind.
func TestAllWorkersWorkAtOnceAndResultsKeepTheirOrder(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		// Each task can finish only after the next one.
		finished := []chan struct{}{make(chan struct{}), make(chan struct{}), make(chan struct{}), make(chan struct{})}
		close(finished[3])
		var tasks []task[int]
		for i := range 3 {
			tasks = append(tasks, func() (int, error) {
				<-finished[i+1]
				close(finished[i])
				return i, nil
			})
		}
		var got []int
		err := runInOrder(t.Context(), 3, slices.Values(tasks), infallible(func(i int) { got = append(got, i) }))
		if err != nil || !slices.Equal(got, []int{0, 1, 2}) {
			t.Errorf("got %v, %v", got, err)
		}
	})
}

func TestAStoppedScanReadsLittleMore(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		tasks := slices.Repeat([]task[int]{func() (int, error) { return 1, nil }}, 100)
		collected := 0
		err := runInOrder(ctx, 2, slices.Values(tasks), infallible(func(count int) {
			collected += count
			cancel()
		}))
		if !errors.Is(err, context.Canceled) || collected > 4 {
			t.Errorf("collected %d parts, and got %v", collected, err)
		}
	})
}
