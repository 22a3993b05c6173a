package main

import (
	"os"
	"path/filepath"
	"testing"
)

func TestAPathNeedNotBeUTF8(t *testing.T) {
	path := filepath.Join(t.TempDir(), "caf\xe9.log")
	if err := os.WriteFile(path, []byte(submitEvent), 0o600); err != nil {
		t.Skip("the file system takes only UTF-8:", err)
	}
	etl(t, "run", path, "--lake", t.TempDir()).want(t, 0, "1 added as events", "")
}

func TestTheFirstColumnCanBePassedOver(t *testing.T) {
	dump := fileWith(t, "jobs.csv", "0,7,1709543000\n")
	etl(t, "run", dump, "--sacct-format", "-,jobid,end", "--lake", t.TempDir()).want(t, 0, "1 added as events", "")
}
