package pipeline_test

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform"
)

// folderRows holds the rows of each table folder, as sorted text.
type folderRows map[string]string

// readFolders reads files as a query does. It leaves out the folders that have a marker,
// and returns them, since a query that lists one of those fails.
func readFolders(t *testing.T, files []load.File) (rows folderRows, marked map[string]bool) {
	t.Helper()
	texts, marked := map[string][]string{}, map[string]bool{}
	for _, file := range files {
		folder := filepath.Dir(file.Relative)
		if filepath.Base(file.Path) == load.MarkerFile {
			marked[folder] = true
			continue
		}
		table := schemas.Tables()[slices.IndexFunc(schemas.Tables(), func(table *schemas.Table) bool { return strings.HasPrefix(folder, table.Name+"/") })]
		var query load.Query
		if table == schemas.Commits.Table {
			query.Columns = []string{"table_name", "month"} // The others differ from run to run.
		}
		must(t, load.ScanPacked(table, file, query, func(row schemas.Row) error {
			texts[folder] = append(texts[folder], string(row))
			return nil
		}))
	}
	rows = folderRows{}
	for folder, inFolder := range texts {
		slices.Sort(inFolder)
		rows[folder] = strings.Join(inFolder, "\n")
	}
	return rows, marked
}

// listFolders returns whatever the table folders hold.
func listFolders(t *testing.T, lake string) (files []load.File) {
	t.Helper()
	for path := range filesUnder(t, lake) {
		if isInTable(lake, path) {
			files = append(files, load.File{Path: filepath.Join(lake, path), Relative: path})
		}
	}
	return files
}

// commitRecorder notes what a lake holds at first, and after each commit.
type commitRecorder struct {
	quickDisk
	t       *testing.T
	lake    string
	commits []folderRows
}

func (r *commitRecorder) record() {
	rows, _ := readFolders(r.t, listFolders(r.t, r.lake))
	r.commits = append(r.commits, rows)
}

func (r *commitRecorder) Remove(path string) error {
	if filepath.Base(path) == "commit.json" {
		r.record()
	}
	return os.Remove(path)
}

// wantWholeCommit checks what queries find between a fault and the next run. Whichever
// folders a reader lists, it gets one of the commits or meets a marker. etl's own
// commands always get one of the commits.
func wantWholeCommit(t *testing.T, dir string, commits []folderRows, failAt int) {
	t.Helper()
	isCommit := func(rows folderRows, marked map[string]bool) bool {
		isMarked := func(folder, _ string) bool { return marked[folder] }
		maps.DeleteFunc(rows, isMarked)
		return slices.ContainsFunc(commits, func(commit folderRows) bool {
			commit = maps.Clone(commit)
			maps.DeleteFunc(commit, isMarked)
			return maps.Equal(rows, commit)
		})
	}
	if !isCommit(readFolders(t, listFolders(t, dir))) {
		t.Fatalf("call %d: the folders without a marker are no whole commit", failAt)
	}
	lake, err := load.Prepare(dir, transform.FoldVersion, nil)
	must(t, err)
	var files []load.File
	for _, name := range lake.Clusters() {
		cluster, err := lake.Inspect(name)
		must(t, err)
		defer cluster.Close()
		if flaws := cluster.Flaws(); len(flaws) > 0 {
			t.Fatalf("call %d: %v", failAt, flaws)
		}
		for _, table := range schemas.Tables() {
			files = append(files, cluster.Files(table)...)
		}
	}
	if !isCommit(readFolders(t, files)) {
		t.Fatalf("call %d: the manifests name no whole commit", failAt)
	}
}

func TestAReaderKeepsItsCommitWhileRunsGoOn(t *testing.T) {
	dir := newLake(t, map[string]string{"1": dumpOf(hourJob{job: 1})}, Options{})
	lake, err := load.Open(dir)
	must(t, err)
	reader, err := lake.Inspect("default")
	must(t, err)
	before, _ := readFolders(t, reader.Files(schemas.Jobs.Table))
	for job := 2; job < 5; job++ {
		mustRun(t, dir, archiveOf(t, dumpOf(hourJob{job: job})), Options{})
	}
	if after, _ := readFolders(t, reader.Files(schemas.Jobs.Table)); !maps.Equal(after, before) || reader.State() == nil {
		t.Error("the reader's commit has changed")
	}
	reader.Close()
	mustRun(t, dir, archiveOf(t, dumpOf(hourJob{job: 1})), Options{})
	if left := filesUnder(t, filepath.Join(dir, "_etl/retired")); len(left) > 0 {
		t.Errorf("%d replaced files outlast their reader", len(left))
	}
}

func TestNoNameOfAFileIsUsedTwice(t *testing.T) {
	lake, contents := t.TempDir(), map[string]string{}
	for job := 1; job < 5; job++ {
		if job == 3 {
			must(t, os.RemoveAll(filepath.Join(lake, "_etl")))
		}
		mustRun(t, lake, archiveOf(t, dumpOf(hourJob{job: job})), Options{})
		for _, file := range listFolders(t, lake) {
			content, err := os.ReadFile(file.Path)
			must(t, err)
			if before, isKnown := contents[file.Path]; isKnown && before != string(content) {
				t.Errorf("%s has changed", file.Path)
			}
			contents[file.Path] = string(content)
		}
	}
}
