// Package steptest lets the test of a step run the steps before it. Every
// task is sent through bytes.
package steptest

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/joblake/joblake/extract"
	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/pipeline/internal/commit"
	"github.com/joblake/joblake/pipeline/internal/merge"
	"github.com/joblake/joblake/pipeline/internal/parse"
	"github.com/joblake/joblake/pipeline/internal/plan"
	"github.com/joblake/joblake/pipeline/internal/resolve"
	"github.com/joblake/joblake/pipeline/internal/rewrite"
	"github.com/joblake/joblake/pipeline/internal/spill"
	"github.com/joblake/joblake/pipeline/internal/task"
	"github.com/joblake/joblake/pipeline/internal/work"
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
	*work.Cluster
	Request plan.Request

	t       *testing.T
	archive string
}

// New returns an empty lake.
func New(t *testing.T) *Lake {
	l := &Lake{t: t, archive: t.TempDir(), Request: plan.Request{Window: calendar.Always, Zone: "UTC"}}
	lake, err := load.Prepare(t.TempDir(), transform.FoldVersion, load.SystemDisk{})
	l.must(err)
	locked, err := lake.Lock("lab")
	l.must(err)
	sizes := task.Sizes{BatchBytes: 1, SegmentBytes: 64 << 10, RowGroupBytes: 1 << 20, Job: spill.Limit{Rows: 100, SizeBytes: 1 << 20}}
	l.Cluster, err = work.Open(lake, locked, work.Settings{Workers: 2, Hooks: work.Hooks{Disk: load.SystemDisk{}, Sizes: sizes, Isolate: true}})
	l.must(err)
	t.Cleanup(l.Close)
	l.must(commit.Create(l.Cluster, time.Now()))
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
	planned := plan.SortFiles(found, l.Catalog, l.Request, &l.Rules, task.Runner{Workers: len(found)})
	parsed, err := parse.Run(l.t.Context(), l.Runner, parse.Input{Files: planned, Request: l.Request, Catalog: l.Catalog, Cluster: l.Name()})
	l.must(err)
	return parsed
}

// Merge merges what was parsed.
func (l *Lake) Merge(parsed *parse.Output) *merge.Output {
	merged, err := merge.Run(l.t.Context(), l.Cluster, merge.Input{Parsed: parsed, Months: l.Request.Window, Policy: l.Rules.FirstRound(false)})
	l.must(err)
	return merged
}

// Resolve folds what was merged.
func (l *Lake) Resolve(merged *merge.Output) *resolve.Output {
	resolved, err := resolve.Run(l.t.Context(), l.Cluster, merged, l.Rules.FirstRound(false))
	l.must(err)
	return resolved
}

// Rewrite merges, folds and stages what was parsed.
func (l *Lake) Rewrite(parsed *parse.Output) *rewrite.Output {
	merged := l.Merge(parsed)
	staged, err := rewrite.Run(l.t.Context(), l.Cluster, merged.Rewrite, l.Resolve(merged))
	l.must(err)
	return staged
}

// Load takes files through all steps that a lake without a policy needs.
func (l *Lake) Load(files map[string]string) {
	parsed := l.Parse(files)
	months := plan.Commit{Window: l.Request.Window, IsFirst: true, IsLast: true}
	l.must(commit.Run(l.t.Context(), l.Cluster, commit.Input{Request: l.Request, Parsed: parsed, Months: months, Staged: l.Rewrite(parsed)}))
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
	for _, file := range l.Files(table.Table) {
		l.must(load.Scan(table, file, load.Query{}, func(row *T) error {
			rows = append(rows, *row)
			return nil
		}))
	}
	return rows
}
