package load

import (
	"path/filepath"
	"syscall"
	"testing"
)

// A process that another goroutine is just starting has a copy of each descriptor, until its exec.
func TestCloseReleasesALockOfWhichAChildHasACopy(t *testing.T) {
	path := filepath.Join(t.TempDir(), "lock")
	first, err := TryLock(path, Exclusive)
	if err != nil {
		t.Fatal(err)
	}
	copied, err := syscall.Dup(int(first.file.Fd()))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = syscall.Close(copied) })
	first.Close()
	second, err := TryLock(path, Exclusive)
	if err != nil {
		t.Fatalf("after Close: %v", err)
	}
	second.Close()
}
