package extract

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

func names(t *testing.T, root string, search Search) string {
	t.Helper()
	files, err := Walk(t.Context(), search)
	check(t, err)
	var found []string
	for _, file := range files {
		found = append(found, strings.TrimPrefix(file.Path, root+"/"))
	}
	return strings.Join(found, " ")
}

func TestWalk(t *testing.T) {
	root := t.TempDir()
	for _, name := range []string{"a.log", "b.out", "old/c.log", "old/deep/d.log", "old.log", "other/x", "lake/y"} {
		write(t, root, name, "")
	}
	write(t, root, "other/_etl/format.json", `{"tables":1,"fold":1}`)
	for want, search := range map[string]Search{
		"a.log b.out old.log old/c.log old/deep/d.log": {},
		"a.log old.log old/c.log old/deep/d.log":       {Include: []string{"*.log"}},
		"old/c.log old/deep/d.log":                     {Include: []string{"old/**"}},
		"a.log old.log":                                {Exclude: []string{"./old/", "*.out"}},
		"old/c.log":                                    {Include: []string{"{c,d}.log"}, Exclude: []string{"deep"}},
	} {
		search.Roots, search.Lake = []string{root, root + "/a.log", root + "/"}, root+"/lake"
		if got := names(t, root, search); got != want {
			t.Errorf("%+v found %q, want %q", search, got, want)
		}
	}
}

func TestWalkErrors(t *testing.T) {
	root := t.TempDir()
	if _, err := Walk(t.Context(), Search{Roots: []string{root + "/missing"}}); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing root gave %v", err)
	}
	if _, err := Walk(t.Context(), Search{Roots: []string{root}, Exclude: []string{"[a"}}); !errors.Is(err, ErrBadGlob) {
		t.Errorf("a bad glob gave %v", err)
	}
}

func TestWalkFollowsLinksOnce(t *testing.T) {
	root, outside := t.TempDir(), t.TempDir()
	write(t, root, "real/a", "")
	write(t, outside, "b", "")
	for link, target := range map[string]string{"alias": root + "/real", "real/loop": root, "x": outside, "y": outside, "z": root + "/real/a"} {
		check(t, os.Symlink(target, filepath.Join(root, link)))
	}
	if got := names(t, root, Search{Roots: []string{root}, Workers: 4}); got != "real/a x/b z" {
		t.Errorf("found %q", got)
	}
}

func TestOddFilesAreSkippedWithoutBlocking(t *testing.T) {
	root := t.TempDir()
	check(t, unix.Mkfifo(root+"/pipe", 0o666))
	check(t, os.Symlink(root+"/gone", root+"/dangling"))
	check(t, os.Symlink(root+"/self", root+"/self"))
	files, err := Walk(t.Context(), Search{Roots: []string{root}})
	if err != nil || len(files) != 3 {
		t.Fatal(files, err)
	}
	for _, file := range append(files, File{Path: root + "/pipe"}) {
		if readings, err := readAll(t, inTurn, file); err != nil || readings[0].skipReason == "" {
			t.Errorf("%s: %v, error %v", file.Path, readings, err)
		}
	}
}

func TestAPipeNamedAsARootIsRead(t *testing.T) {
	pipe := t.TempDir() + "/pipe"
	check(t, unix.Mkfifo(pipe, 0o666))
	files, err := Walk(t.Context(), Search{Roots: []string{pipe, "-"}})
	if want := []File{{Path: "-", Stream: true}, {Path: pipe, Stream: true}}; err != nil || !slices.Equal(files, want) {
		t.Fatal(files, err)
	}
	written := make(chan error)
	go func() { written <- os.WriteFile(pipe, []byte(logOf(2)), 0) }()
	files[1].CopyPath, err = CopyStream(t.Context(), pipe, nil, t.TempDir())
	check(t, errors.Join(err, <-written))
	readings, err := readAll(t, inTurn, files[1])
	if err != nil || len(readings[0].events) != 2 {
		t.Error(readings, err)
	}
}

func TestWorkersShareALargeFolder(t *testing.T) {
	const count = namesPerTask + 5
	root := t.TempDir()
	for i := range count {
		write(t, root, fmt.Sprintf("%05d", i), "abc")
	}
	for _, workers := range []int{1, 4} {
		files, err := Walk(t.Context(), Search{Roots: []string{root}, Workers: workers})
		if err != nil || len(files) != count {
			t.Fatal(len(files), err)
		}
		for i, file := range files {
			info, err := os.Stat(file.Path)
			check(t, err)
			if info.Name() != fmt.Sprintf("%05d", i) || file.Stamp.SizeBytes != 3 || file.Stamp.ModifiedNanos != info.ModTime().UnixNano() {
				t.Fatalf("file %d is %+v", i, file)
			}
		}
	}
}

func BenchmarkWalk(b *testing.B) {
	const count = 20_000
	root := b.TempDir()
	for i := range count {
		write(b, root, fmt.Sprintf("user-%d/job-%d.log", i%100, i), "")
	}
	b.ReportAllocs()
	for b.Loop() {
		_, err := Walk(b.Context(), Search{Roots: []string{root}})
		check(b, err)
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*count), "ns/file")
}

func TestAFolderIsLeftOutOnlyIfItIsALake(t *testing.T) {
	root := t.TempDir()
	for _, name := range []string{"a/_etl", "a/log", "b/_etl/format.json", "b/log"} {
		write(t, root, name, `{"indent":2}`)
	}
	if got, want := names(t, root, Search{Roots: []string{root}}), "a/_etl a/log b/_etl/format.json b/log"; got != want {
		t.Errorf("found %q, want %q", got, want)
	}
}
