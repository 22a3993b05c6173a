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
	for _, page := range append(pages, "../README.md") {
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
