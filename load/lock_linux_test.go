package load_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/joblake/joblake/load"
)

// On GPFS another node sees only the fcntl lock, and an earlier release takes only flock's.
func TestALockExcludesBothKindsOfLock(t *testing.T) {
	kinds := map[string]func(*os.File) error{
		"flock": func(file *os.File) error { return unix.Flock(int(file.Fd()), unix.LOCK_EX|unix.LOCK_NB) },
		"fcntl": func(file *os.File) error {
			return unix.FcntlFlock(file.Fd(), unix.F_OFD_SETLK, &unix.Flock_t{Type: unix.F_WRLCK})
		},
	}
	for kind, take := range kinds {
		path := filepath.Join(t.TempDir(), "lock")
		ours, err := load.TryLock(path, load.Shared)
		if err != nil {
			t.Fatal(err)
		}
		theirs, err := os.OpenFile(path, os.O_RDWR, 0)
		if err != nil {
			t.Fatal(err)
		}
		if take(theirs) == nil {
			t.Errorf("%s was granted beside our lock", kind)
		}
		ours.Close()
		if err := take(theirs); err != nil {
			t.Fatalf("%s after Close: %v", kind, err)
		}
		if _, err := load.TryLock(path, load.Exclusive); !errors.Is(err, load.ErrLocked) {
			t.Errorf("beside %s: got %v, want ErrLocked", kind, err)
		}
		theirs.Close()
	}
}
