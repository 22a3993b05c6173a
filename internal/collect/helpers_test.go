package collect

import (
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/klauspost/compress/gzip"
)

// site is an archive, a clock, and a PATH whose only commands of a scheduler are shell scripts.
type site struct {
	t *testing.T
	// bin is the scripts' folder and their working directory.
	bin     string
	options Options
	now     time.Time
}

var usualPath = os.Getenv("PATH")

func newSite(t *testing.T) *site {
	s := &site{t: t, bin: t.TempDir(), now: march(10, 6)}
	s.options = Options{Dir: filepath.Join(t.TempDir(), "archive"), now: func() time.Time { return s.now }}
	s.write("path", usualPath+"\n")
	t.Setenv("PATH", s.bin)
	return s
}

func march(day, hour int) time.Time { return time.Date(2025, time.March, day, hour, 0, 0, 0, time.UTC) }

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal(t *testing.T, what string, got, want any) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func mustMention(t *testing.T, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Errorf("error %v, want one with %q", err, words)
	}
}

func (s *site) path(name string) string { return filepath.Join(s.bin, name) }

func (s *site) write(name, content string) {
	s.t.Helper()
	check(s.t, os.WriteFile(s.path(name), []byte(content), 0o755))
}

// command makes a script, which has the usual tools.
func (s *site) command(name, script string) {
	s.t.Helper()
	s.write(name, "#!/bin/sh\ncd \"${0%/*}\"; read -r PATH < path\n"+script+"\n")
}

// takeLines returns the lines that scripts have added to a file, and empties it.
func (s *site) takeLines(name string) []string {
	content, _ := os.ReadFile(s.path(name))
	s.write(name, "")
	return strings.FieldsFunc(string(content), func(r rune) bool { return r == '\n' })
}

// texts returns the content of each file whose name has the prefix. It fails unless the
// archive has only whole files.
func (s *site) texts(prefix string) (texts []string) {
	s.t.Helper()
	check(s.t, filepath.WalkDir(s.options.Dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || slices.Contains([]string{"lock", "slurm-cluster", openJobsFile}, entry.Name()) {
			return err
		}
		text := unzip(s.t, path)
		if strings.HasPrefix(entry.Name(), prefix) {
			texts = append(texts, text)
		}
		return nil
	}))
	return texts
}

func unzip(t *testing.T, path string) string {
	t.Helper()
	file, err := os.Open(path)
	check(t, err)
	defer file.Close()
	content, err := gzip.NewReader(file)
	check(t, err)
	text, err := io.ReadAll(content)
	check(t, err)
	return string(text)
}
