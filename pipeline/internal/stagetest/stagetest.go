// Package stagetest lets the test of a stage run the stages before it. Every
// task is sent through bytes.
package stagetest

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/joblake/joblake/extract"
	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/pipeline/internal/catalog"
	"github.com/joblake/joblake/pipeline/internal/commit"
	"github.com/joblake/joblake/pipeline/internal/fold"
	"github.com/joblake/joblake/pipeline/internal/merge"
	"github.com/joblake/joblake/pipeline/internal/parse"
	"github.com/joblake/joblake/pipeline/internal/plan"
	"github.com/joblake/joblake/pipeline/internal/policy"
	"github.com/joblake/joblake/pipeline/internal/spill"
	"github.com/joblake/joblake/pipeline/internal/task"
	"github.com/joblake/joblake/pipeline/internal/write"
	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform"
)

// Header starts a sacct dump of [Row].
const Header = "JobID|JobIDRaw|State|Submit|Start|End|NCPUS\n"

// Row is a job that ran on one CPU from 10:00 to 11:00 on a day like 2025-01-10.
func Row(id, rawID, day string) string {
	return fmt.Sprintf("%s|%s|COMPLETED|%[3]sT09:00:00|%[3]sT10:00:00|%[3]sT11:00:00|1\n", id, rawID, day)
}

// Lake is a locked cluster with its archive.
type Lake struct {
	Cluster *load.Cluster
	Catalog *catalog.Catalog
	Runner  task.Runner
	Request plan.Request
	Sizes   task.Sizes

	t       *testing.T
	archive string
}

// New returns an empty lake.
func New(t *testing.T) *Lake {
	l := &Lake{
		t: t, archive: t.TempDir(), Catalog: new(catalog.Catalog), Request: plan.Request{Window: calendar.Always, Zone: "UTC"},
		Runner: task.Runner{Spills: spill.NewStore(t.TempDir(), 0, 64<<10), Disk: load.SystemDisk{}, Workers: 2, Isolate: true},
		Sizes:  task.Sizes{RowGroupBytes: 1 << 20, Job: spill.Limit{Rows: 100, SizeBytes: 1 << 20}},
	}
	lake, err := load.Prepare(t.TempDir(), transform.FoldVersion, l.Runner.Disk)
	l.must(err)
	l.Cluster, err = lake.Lock("lab")
	l.must(err)
	t.Cleanup(l.Cluster.Close)
	return l
}

func (l *Lake) must(err error) {
	l.t.Helper()
	if err != nil {
		l.t.Fatal(err)
	}
}

// Parse writes files into the archive, and parses all that it holds, one file to a task.
func (l *Lake) Parse(files map[string]string) *parse.Output {
	for name, text := range files {
		l.must(os.WriteFile(filepath.Join(l.archive, name), []byte(text), 0o600))
	}
	found, err := extract.Walk(l.t.Context(), extract.Search{Roots: []string{l.archive}})
	l.must(err)
	parsed, err := parse.Run(l.t.Context(), l.Runner, parse.Input{
		Files: plan.SortFiles(found, l.Catalog, l.Request, new(policy.Rules), task.Runner{Workers: len(found)}, 1), Request: l.Request, Catalog: l.Catalog, Cluster: "lab",
	})
	l.must(err)
	return parsed
}

// Merge merges what was parsed.
func (l *Lake) Merge(parsed *parse.Output) *merge.Output {
	merged, err := merge.Run(l.t.Context(), l.Runner, merge.Input{
		Files: l.Cluster.Files(schemas.Events.Table), Events: parsed.Events, Groups: parsed.Groups, Sources: parsed.Sources, Months: l.Request.Window,
		Withdrawal: merge.NewWithdrawal(l.Catalog, parsed.Changes, l.Request.Window), Cluster: "lab", Sizes: l.Sizes,
	})
	l.must(err)
	return merged
}

// Fold folds what was merged.
func (l *Lake) Fold(merged *merge.Output) *fold.Output {
	folded, err := fold.Run(l.t.Context(), l.Runner, fold.Input{Merged: merged, Cluster: "lab", Sizes: l.Sizes})
	l.must(err)
	return folded
}

// Write merges, folds and stages what was parsed.
func (l *Lake) Write(parsed *parse.Output) *write.Output {
	merged := l.Merge(parsed)
	written, err := write.Run(l.t.Context(), l.Runner, write.Input{Cluster: l.Cluster, Events: merged.Rewrite, Folded: l.Fold(merged), Sizes: l.Sizes})
	l.must(err)
	return written
}

// Load takes files through all stages.
func (l *Lake) Load(files map[string]string) {
	parsed := l.Parse(files)
	written := l.Write(parsed)
	parsed.Changes.MarkHeld(l.Request.Window)
	l.must(commit.Run(l.t.Context(), commit.Input{
		Cluster: l.Cluster, Catalog: l.Catalog, Staged: written.Tables, WriteSources: true, Rejects: parsed,
		Spills: l.Runner.Spills, RowGroupBytes: l.Sizes.RowGroupBytes,
	}))
}

// Spilled returns the rows in spill files, in the order of their keys.
func Spilled[T any](l *Lake, table *schemas.TableOf[T], names []spill.Name) (rows []T) {
	set, err := l.Runner.Spills.Open(names...)
	l.must(err)
	groups, err := new(spill.Loader).Load(set, spill.Selection{Keys: spill.Everything})
	l.must(err)
	for entries := range groups {
		for _, entry := range entries {
			var row T
			table.Unpack(entry.Row, &row)
			rows = append(rows, row)
		}
	}
	return rows
}

// Stored returns the rows that the lake holds.
func Stored[T any](l *Lake, table *schemas.TableOf[T]) (rows []T) {
	for _, file := range l.Cluster.Files(table.Table) {
		l.must(load.Scan(table, file, load.Query{}, func(row *T) error {
			rows = append(rows, *row)
			return nil
		}))
	}
	return rows
}
