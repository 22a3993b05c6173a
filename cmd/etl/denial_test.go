package main

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func TestADenialNamesTheFolderInTheWay(t *testing.T) {
	lake := filepath.Join(t.TempDir(), "lake")
	if err := os.Mkdir(lake, 0o700); err != nil {
		t.Fatal(err)
	}
	explain := func(cause error) string {
		return explainDenial(fmt.Errorf("cannot commit: %w", &fs.PathError{Op: "open", Path: filepath.Join(lake, "jobs", "new"), Err: cause}))
	}
	if got := explain(syscall.EACCES); !strings.HasPrefix(got, "; "+lake+" belongs to ") || !strings.Contains(got, "mode 0700") {
		t.Errorf("got %q", got)
	}
	if got := explain(syscall.ENOSPC); got != "" {
		t.Errorf("a full disk got %q", got)
	}
}
