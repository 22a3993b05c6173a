package pipeline_test

import (
	"errors"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"syscall"
	"testing"

	"github.com/joblake/joblake/load"
)

// faultyDisk fails its Nth call. In a crash it also keeps a copy of the lake
// as a power cut would leave it, and fails every later call.
type faultyDisk struct {
	t      *testing.T
	lake   string
	failAt int
	crash  bool

	mutex sync.Mutex
	calls int
	// unsynced holds the files whose content may be lost, and pending the
	// changes to folders that may be. Paths are relative to the lake.
	unsynced map[string]bool
	pending  []folderChange
	// wreck is the lake after the crash.
	wreck string
}

type folderChange struct {
	folder string
	undo   func(root string)
}

func (d *faultyDisk) do(path string, operation func(relative string) error) error {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	d.calls++
	if d.calls == d.failAt && d.crash {
		d.cutPower()
	}
	if d.calls == d.failAt || d.wreck != "" {
		return &fs.PathError{Op: "injected", Path: path, Err: syscall.ENOSPC}
	}
	relative, _ := filepath.Rel(d.lake, path)
	return operation(relative)
}

// cutPower loses all unsynced content, and a seeded choice of folder changes.
func (d *faultyDisk) cutPower() {
	d.wreck = d.t.TempDir()
	if err := os.CopyFS(d.wreck, os.DirFS(d.lake)); err != nil {
		d.t.Error(err)
	}
	for path := range d.unsynced {
		_ = os.Truncate(filepath.Join(d.wreck, path), 0)
	}
	random := rand.New(rand.NewPCG(uint64(d.failAt), 1))
	for _, change := range slices.Backward(d.pending) {
		if random.IntN(2) == 0 {
			change.undo(d.wreck)
		}
	}
}

func (d *faultyDisk) note(relative string, undo func(root string)) {
	d.pending = append(d.pending, folderChange{filepath.Dir(relative), undo})
}

// restorer returns a function that puts a file back as it is now.
func (d *faultyDisk) restorer(relative string) func(root string) {
	content, err := os.ReadFile(filepath.Join(d.lake, relative))
	return func(root string) {
		if errors.Is(err, fs.ErrNotExist) {
			os.Remove(filepath.Join(root, relative))
		} else if err == nil {
			_ = os.MkdirAll(filepath.Dir(filepath.Join(root, relative)), 0o700)
			_ = os.WriteFile(filepath.Join(root, relative), content, 0o600)
		}
	}
}

func (d *faultyDisk) Create(path string) (file load.DiskFile, err error) {
	err = d.do(path, func(relative string) error {
		d.note(relative, d.restorer(relative))
		d.unsynced[relative] = true
		created, err := os.Create(path)
		file = &faultyFile{d, created}
		return err
	})
	return file, err
}

func (d *faultyDisk) Rename(from, to string) error {
	return d.do(to, func(relative string) error {
		source, _ := filepath.Rel(d.lake, from)
		restore := d.restorer(relative)
		d.note(relative, func(root string) {
			_ = os.Rename(filepath.Join(root, relative), filepath.Join(root, source))
			restore(root)
		})
		if d.unsynced[source] {
			d.unsynced[relative] = true
		}
		return os.Rename(from, to)
	})
}

func (d *faultyDisk) Remove(path string) error {
	return d.do(path, func(relative string) error {
		d.note(relative, d.restorer(relative))
		return os.Remove(path)
	})
}

func (d *faultyDisk) MkdirAll(path string) error {
	return d.do(path, func(relative string) error {
		for folder := relative; folder != "."; folder = filepath.Dir(folder) {
			if _, err := os.Stat(filepath.Join(d.lake, folder)); err != nil {
				d.note(folder, func(root string) { os.RemoveAll(filepath.Join(root, folder)) })
			}
		}
		return os.MkdirAll(path, 0o700)
	})
}

func (d *faultyDisk) SyncDir(path string) error {
	return d.do(path, func(relative string) error {
		d.pending = slices.DeleteFunc(d.pending, func(change folderChange) bool { return change.folder == relative })
		return nil
	})
}

type faultyFile struct {
	disk *faultyDisk
	*os.File
}

func (f *faultyFile) Write(content []byte) (written int, err error) {
	err = f.disk.do(f.Name(), func(string) (err error) {
		written, err = f.File.Write(content)
		return err
	})
	return written, err
}

func (f *faultyFile) Sync() error {
	return f.disk.do(f.Name(), func(relative string) error {
		delete(f.disk.unsynced, relative)
		return nil
	})
}
