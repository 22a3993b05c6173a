package pages

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func folderOf(dir string, names ...string) Folder {
	page := func(name string) ([]byte, error) { return []byte("<p>" + name + "</p>\n"), nil }
	return Folder{Dir: dir, Command: "invoice", Names: names, Page: page, Index: fmt.Appendln(nil, names)}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t *testing.T, f Folder) (warnings []string) {
	t.Helper()
	warnings, err := f.Write()
	must(t, err)
	return warnings
}

func wantFiles(t *testing.T, dir string, want ...string) {
	t.Helper()
	entries, err := os.ReadDir(dir)
	must(t, err)
	var got []string
	for _, entry := range entries {
		got = append(got, entry.Name())
	}
	if slices.Sort(want); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

// Links to a page must keep working. The hashes are what sha256sum gives.
func TestAFileKeepsItsName(t *testing.T) {
	for name, want := range map[string]string{"": "page-e3b0c44298fc.html", "Café & Co": "cafe-co-7c87f88c5280.html"} {
		if got := FileName(name); got != want {
			t.Errorf("%q: got %s, want %s", name, got, want)
		}
	}
}

func TestNoNameDecidesWhereItsPageGoes(t *testing.T) {
	long := strings.Repeat("é", 300)
	names := []string{"", "index", "index.html", "../x", "/x", ".", "-", "con", "ada", "Ada", "adá", "ada\u0301", "a\x00\xff", "物理", long, long + "2"}
	parent := t.TempDir()
	dir := filepath.Join(parent, "pages")
	write(t, folderOf(dir, names...))
	wantFiles(t, parent, "pages")
	for _, name := range names {
		content, err := os.ReadFile(filepath.Join(dir, FileName(name)))
		if !strings.HasPrefix(string(content), "<p>"+name+"</p>") || !pageFile.MatchString(FileName(name)) {
			t.Errorf("%q: %s has %q, %v", name, FileName(name), content, err)
		}
	}
	if info, err := os.Stat(dir); err != nil || info.Mode().Perm() != 0o700 {
		t.Errorf("got %v, %v; want a private folder", info, err)
	}
	write(t, folderOf(dir))
	wantFiles(t, dir, indexFile)
}

func TestOnlyOwnPagesAreReplacedOrRemoved(t *testing.T) {
	dir := t.TempDir()
	path := func(name string) string { return filepath.Join(dir, FileName(name)) }
	write(t, folderOf(dir, "stays", "gone", "edited"))
	content, err := os.ReadFile(path("gone"))
	must(t, err)
	for _, file := range []string{"sent.html", "copy-" + FileName("gone"), FileName("edited"), draftPrefix + "OFAKILLEDRUN"} {
		must(t, os.WriteFile(filepath.Join(dir, file), content, 0o600))
	}
	if warnings := write(t, folderOf(dir, "stays", "new")); len(warnings) != 2 || !strings.Contains(warnings[1], path("edited")) {
		t.Errorf("got %q", warnings)
	}
	files := []string{indexFile, FileName("stays"), FileName("new"), FileName("edited"), "sent.html", "copy-" + FileName("gone")}
	wantFiles(t, dir, files...)

	must(t, os.Symlink("sent.html", path("link")))
	report := folderOf(dir, "other")
	report.Command = "report"
	for _, f := range []Folder{folderOf(dir, "other", "edited"), folderOf(dir, "link"), report} {
		if _, err := f.Write(); !strings.Contains(fmt.Sprint(err), "is not overwritten") {
			t.Errorf("%s of %q: got %v", f.Command, f.Names, err)
		}
	}
	wantFiles(t, dir, append(files, FileName("link"))...)
}

func TestPagesWithoutAnIndexLeaveTheOthers(t *testing.T) {
	dir := t.TempDir()
	write(t, folderOf(dir, "old"))
	f := folderOf(dir, "new")
	f.Index = nil
	write(t, f)
	wantFiles(t, dir, indexFile, FileName("old"), FileName("new"))
}

func TestAFailureLeavesTheFolderAsItWas(t *testing.T) {
	dir, failure := t.TempDir(), errors.New("no page")
	write(t, folderOf(dir, "old"))
	f := folderOf(dir, "first", "second")
	f.Page = func(name string) ([]byte, error) { return nil, map[string]error{"second": failure}[name] }
	if _, err := f.Write(); !errors.Is(err, failure) {
		t.Errorf("got %v", err)
	}
	wantFiles(t, dir, indexFile, FileName("old"))
}
