package interop

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var sqlBlock = regexp.MustCompile("(?ms)^```sql\n(.*?)^```")

func TestEveryQueryInTheDocsRuns(t *testing.T) {
	pages, _ := filepath.Glob("../docs/*.md")
	for _, page := range pages {
		text, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		name, blocks := filepath.Base(page), sqlBlock.FindAllStringSubmatch(string(text), -1)
		isCookbook := name == "cookbook.md"
		if isCookbook && len(blocks) < 13 {
			t.Errorf("found only %d queries in the cookbook", len(blocks))
		}
		for i, block := range blocks {
			t.Run(fmt.Sprint(name, "/", i+1), func(t *testing.T) {
				t.Chdir(workDir)
				rows := open(t, "lake").rows(block[1])
				if isCookbook && len(rows) == 0 && !strings.HasPrefix(block[1], "BEGIN") {
					t.Errorf("no rows from:\n%s", block[1])
				}
				t.Log(rows)
			})
		}
	}
}

// The README has one query, and below it a table with its rows.
func TestTheQueryOfTheReadmeGivesItsRows(t *testing.T) {
	readme, err := os.ReadFile("../README.md")
	if err != nil {
		t.Fatal(err)
	}
	found := regexp.MustCompile("(?s)```sql\n(.*?);\n```\n\n(.*?)\n\n").FindStringSubmatch(string(readme))
	if found == nil {
		t.Fatal("the README has no query")
	}
	query := found[1]
	var shown []string
	for line := range strings.Lines(found[2]) {
		if strings.HasPrefix(line, "| ") {
			shown = append(shown, strings.ReplaceAll(strings.Trim(line, "| \n"), " | ", "|"))
		}
	}
	folder := t.TempDir()
	etl(t, "run", "../testdata/archive", "--lake", filepath.Join(folder, "sample-lake"))
	t.Chdir(folder)
	db := open(t, "sample-lake")
	db.want("SELECT column_name FROM (DESCRIBE "+query+")", strings.Split(shown[0], "|")...)
	db.want(query, shown[1:]...)
}
