package pipeline_test

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"

	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/pipeline"
	"github.com/joblake/joblake/pipeline/internal/task"
	"github.com/joblake/joblake/pipeline/internal/work"
	"github.com/joblake/joblake/pipeline/status"
	"github.com/joblake/joblake/pipeline/verify"
	"github.com/joblake/joblake/schemas"
)

// tinySizes makes a few kilobytes spill, split into files and row groups, and
// take several commits.
var tinySizes = task.Sizes{
	BatchBytes: 1, SegmentBytes: 4 << 10, ResidentBytes: 8 << 10, CommitBytes: 24 << 10, RowGroupBytes: 12 << 10, Job: task.DefaultSizes.Job,
}

type (
	Options = pipeline.Options
	Hooks   = work.Hooks
)

// rounds returns how many seeds a test tries. The race detector needs few.
func rounds(count int) int {
	if testing.Short() {
		return min(count, 2)
	}
	return count
}

// quickDisk does not sync, which only a test of crashes would notice.
type quickDisk = load.ScratchDisk

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func writeFiles(t testing.TB, dir string, files map[string]string) string {
	t.Helper()
	for name, text := range files {
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	return dir
}

func newArchive(t testing.TB, files map[string]string) string {
	t.Helper()
	return writeFiles(t, t.TempDir(), files)
}

// archiveOf returns an archive that holds one log.
func archiveOf(t testing.TB, text string) string {
	t.Helper()
	return newArchive(t, map[string]string{"log": text})
}

func gzipped(text string) string {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	_, _ = writer.Write([]byte(text))
	writer.Close()
	return packed.String()
}

func tryRun(t testing.TB, lake, archive string, options Options) (pipeline.Summary, error) {
	options.Lake, options.Archives = lake, []string{archive}
	options.Timezone, options.Hooks.Disk = cmp.Or(options.Timezone, "UTC"), cmp.Or[load.Disk](options.Hooks.Disk, quickDisk{})
	return pipeline.Run(t.Context(), options)
}

func mustRun(t testing.TB, lake, archive string, options Options) pipeline.Summary {
	t.Helper()
	summary, err := tryRun(t, lake, archive, options)
	if err != nil || summary.FilesFailed > 0 {
		t.Fatalf("run: %v, failures %v", err, summary.Failures)
	}
	return summary
}

// wantRefusal runs, and wants an error that has all the words, and unchanged tables.
func wantRefusal(t testing.TB, lake, archive string, options Options, words ...string) error {
	t.Helper()
	before := filesUnder(t, lake)
	_, err := tryRun(t, lake, archive, options)
	for _, word := range words {
		if err == nil || !strings.Contains(err.Error(), word) {
			t.Fatalf("got %v, want a refusal with %q", err, word)
		}
	}
	if changed := slices.DeleteFunc(rewritten(t, lake, before), func(path string) bool { return !isInTable(lake, path) }); len(changed) > 0 {
		t.Fatalf("the refused run wrote %v", changed)
	}
	return err
}

// newLake loads files into a new lake in one run.
func newLake(t testing.TB, files map[string]string, options Options) string {
	t.Helper()
	lake := t.TempDir()
	mustRun(t, lake, newArchive(t, files), options)
	return lake
}

func copyLake(t testing.TB, lake string) string {
	t.Helper()
	copied := t.TempDir()
	must(t, os.CopyFS(copied, os.DirFS(lake)))
	return copied
}

var folderKeys = regexp.MustCompile(`\w+=`)

// rowsOf reads a table as its readers do: whatever the folders hold.
func rowsOf[T any](t testing.TB, dir string, table *schemas.TableOf[T]) (rows []T, partitions []string) {
	t.Helper()
	for _, pattern := range []string{"*/*.parquet", "*/*/*.parquet"} {
		paths, err := fs.Glob(os.DirFS(filepath.Join(dir, table.Name)), pattern)
		must(t, err)
		for _, path := range paths {
			must(t, load.Scan(table, load.File{Path: filepath.Join(dir, table.Name, path)}, load.Query{}, func(row *T) error {
				rows, partitions = append(rows, *row), append(partitions, folderKeys.ReplaceAllString(filepath.Dir(path), ""))
				return nil
			}))
		}
	}
	return rows, partitions
}

func rows[T any](t testing.TB, dir string, table *schemas.TableOf[T]) []T {
	t.Helper()
	found, _ := rowsOf(t, dir, table)
	return found
}

// textOf returns a table's rows as sorted text, without the source columns.
func textOf[T any](t testing.TB, dir string, table *schemas.TableOf[T]) []string {
	t.Helper()
	found, partitions := rowsOf(t, dir, table)
	texts := make([]string, len(found))
	for i := range found {
		values := table.Values(&found[i])
		maps.DeleteFunc(values, func(name string, value any) bool { return value == nil || strings.HasPrefix(name, "source_") })
		texts[i] = fmt.Sprint(table.Name, " ", partitions[i], values)
	}
	slices.Sort(texts)
	return texts
}

func contentOf(t testing.TB, dir string) []string {
	t.Helper()
	return slices.Concat(textOf(t, dir, schemas.Events), textOf(t, dir, schemas.Attempts), textOf(t, dir, schemas.Jobs), textOf(t, dir, schemas.Rejects))
}

func wantContent(t testing.TB, dir string, want []string) {
	t.Helper()
	if got := contentOf(t, dir); !slices.Equal(got, want) {
		t.Fatalf("the lake differs from a clean run (-want +got):\n%.4000s", gocmp.Diff(want, got))
	}
}

func wantSound(t testing.TB, dir string) {
	t.Helper()
	verdicts, err := verify.Run(t.Context(), dir, "")
	must(t, err)
	for _, verdict := range verdicts {
		if len(verdict.Problems) > 0 {
			t.Fatalf("verify: %v", verdict.Problems)
		}
	}
}

// filesUnder returns the files below dir by relative path.
func filesUnder(t testing.TB, dir string) map[string]fs.FileInfo {
	t.Helper()
	files := map[string]fs.FileInfo{}
	must(t, fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[path], err = entry.Info()
		}
		return err
	}))
	return files
}

// rewritten lists the files below dir that are not those of before.
func rewritten(t testing.TB, dir string, before map[string]fs.FileInfo) (paths []string) {
	t.Helper()
	for path, info := range filesUnder(t, dir) {
		if old := before[path]; old == nil || !os.SameFile(old, info) || !old.ModTime().Equal(info.ModTime()) {
			paths = append(paths, path)
		}
	}
	slices.Sort(paths)
	return paths
}

func statusOf(t testing.TB, dir string) status.Summary {
	t.Helper()
	lake, err := load.Open(dir)
	must(t, err)
	cluster, err := lake.Inspect("default")
	must(t, err)
	defer cluster.Close()
	summary, err := status.Of(t.Context(), cluster)
	must(t, err)
	return summary
}

// removeFile deletes the one file of a lake that a pattern matches.
func removeFile(t testing.TB, lake, pattern string) {
	t.Helper()
	paths, err := fs.Glob(os.DirFS(lake), pattern)
	if err != nil || len(paths) != 1 {
		t.Fatalf("%s matches %v, %v", pattern, paths, err)
	}
	must(t, os.Remove(filepath.Join(lake, paths[0])))
}
