package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

var consoleBlock = regexp.MustCompile("(?ms)^```console\n(.*?)^```")

func readPage(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("../..", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// enterSamples goes to a new folder that has the samples where a clone has them.
func enterSamples(t *testing.T) {
	t.Helper()
	folder := t.TempDir()
	for _, name := range []string{"testdata/archive", "testdata/site"} {
		if err := os.CopyFS(filepath.Join(folder, name), os.DirFS(filepath.Join("../..", name))); err != nil {
			t.Fatal(err)
		}
	}
	t.Chdir(folder)
}

// mustType runs a command line of the docs that has no quotes or pipes.
func mustType(t *testing.T, line string) result {
	t.Helper()
	line, _, _ = strings.Cut(line, " #")
	ran := etl(t, strings.Fields(line)[1:]...)
	if ran.exit != 0 {
		t.Fatalf("%s exits %d: %s", line, ran.exit, ran.stderr)
	}
	return ran
}

// checkConsoles runs the commands in a page's console blocks, and compares what they print.
// "$ cat FILE" shows a file that later commands use.
func checkConsoles(t *testing.T, page string) {
	t.Helper()
	blocks := consoleBlock.FindAllStringSubmatch(page, -1)
	if len(blocks) == 0 {
		t.Error("the page shows no output")
	}
	for _, block := range blocks {
		for _, exchange := range regexp.MustCompile(`(?m)^\$ `).Split(block[1], -1)[1:] {
			command, shown, _ := strings.Cut(exchange, "\n")
			if name, isFile := strings.CutPrefix(command, "cat "); isFile {
				if err := os.WriteFile(name, []byte(shown), 0o600); err != nil {
					t.Fatal(err)
				}
				continue
			}
			checkOutput(t, command, shown)
		}
	}
}

// checkOutput allows a page to leave out the notes on standard error, and to put "…" for any lines.
func checkOutput(t *testing.T, command, shown string) {
	t.Helper()
	ran := mustType(t, command)
	pattern := ""
	for line := range strings.Lines(shown) {
		switch {
		case strings.HasPrefix(line, "etl: ") && strings.Contains(ran.stderr, line):
		case line == "…\n":
			pattern += `(.*\n)+`
		default:
			pattern += regexp.QuoteMeta(line)
		}
	}
	if !regexp.MustCompile("^" + pattern + "$").MatchString(ran.stdout) {
		t.Errorf("%s prints\n%s%s\nand the page shows\n%s", command, ran.stdout, ran.stderr, shown)
	}
}

func TestTheReadmeCanBeFollowed(t *testing.T) {
	readme := readPage(t, "README.md")
	typed := func(start string) string {
		t.Helper()
		line := regexp.MustCompile(regexp.QuoteMeta(start) + "[^`\n]*").FindString(readme)
		if line == "" {
			t.Fatalf("the README has no %q", start)
		}
		return line
	}
	enterSamples(t)
	for _, start := range []string{"./etl run ", "./etl report "} {
		if ran := mustType(t, typed(start)); strings.Contains(ran.stderr, "warning") {
			t.Errorf("%s warns: %s", start, ran.stderr)
		}
	}
	checkConsoles(t, readme)

	// One job for each way of going wrong, and one that did not.
	dump := "JobID|State|Submit|Start|End\n"
	for i, state := range []string{"FAILED", "TIMEOUT", "OUT_OF_MEMORY", "NODE_FAIL", "COMPLETED"} {
		dump += strconv.Itoa(i+1) + "|" + state + "|1740988800|1740988800|1740989400\n"
	}
	mustType(t, "etl run "+fileWith(t, "dump.txt", dump))
	if again := mustType(t, typed("etl jobs --where")).stdout; again != "1\n2\n3\n4\n" {
		t.Errorf("the jobs to submit again are %q", again)
	}
}

func TestThePagesShowWhatTheSamplesGive(t *testing.T) {
	// Billing comes last, since it changes the lake.
	pages := []string{readPage(t, "docs/monitoring.md"), readPage(t, "docs/jobs.md"), readPage(t, "docs/billing.md")}
	enterSamples(t)
	t.Setenv("ETL_LAKE", "sample-lake")
	mustType(t, "etl run testdata/archive --timezone UTC")
	if err := os.CopyFS("sample-lake/site", os.DirFS("testdata/site")); err != nil {
		t.Fatal(err)
	}
	for _, page := range pages {
		checkConsoles(t, page)
	}
}
