package load

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// Disk is every operation by which a lake durably changes. Tests stand in for
// it to fail each call in turn and to lose what was not synced.
type Disk interface {
	Create(path string) (DiskFile, error)
	Rename(from, to string) error
	// Remove removes a file or an empty folder.
	Remove(path string) error
	MkdirAll(path string) error
	// SyncDir makes the creations, renames and removals in a folder durable.
	SyncDir(path string) error
}

// DiskFile is a file being written.
type DiskFile interface {
	io.WriteCloser
	Sync() error
}

// SystemDisk is the operating system's Disk. Files get the modes that the
// umask allows.
type SystemDisk struct{}

// Create creates or empties a file.
func (SystemDisk) Create(path string) (DiskFile, error) { return os.Create(path) }

// Rename replaces to with from in one step.
func (SystemDisk) Rename(from, to string) error { return os.Rename(from, to) }

// Remove removes a file or an empty folder.
func (SystemDisk) Remove(path string) error { return os.Remove(path) }

// MkdirAll makes a folder and those above it.
func (SystemDisk) MkdirAll(path string) error { return os.MkdirAll(path, 0o777) }

// SyncDir syncs a folder, where the file system can.
func (SystemDisk) SyncDir(path string) error {
	dir, err := os.Open(path)
	if errors.Is(err, os.ErrPermission) {
		return nil // The folder above a lake may be closed to listing.
	}
	if err != nil {
		return err
	}
	defer dir.Close()
	if err := dir.Sync(); !errors.Is(err, syscall.EINVAL) && !errors.Is(err, errors.ErrUnsupported) {
		return err
	}
	return nil
}

// ScratchDisk is a [SystemDisk] that syncs nothing, for files that need not outlast a crash.
type ScratchDisk struct{ SystemDisk }

// Create makes a file whose Sync does nothing.
func (ScratchDisk) Create(path string) (DiskFile, error) {
	file, err := os.Create(path)
	return unsyncedFile{file}, err
}

// SyncDir does nothing.
func (ScratchDisk) SyncDir(string) error { return nil }

type unsyncedFile struct{ *os.File }

func (unsyncedFile) Sync() error { return nil }

func writeSynced(disk Disk, path string, content []byte) error {
	file, err := disk.Create(path)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	if err == nil {
		err = file.Sync()
	}
	return errors.Join(err, file.Close())
}

// namesIn lists a folder. One that cannot be read is empty.
func namesIn(dir string) (names []string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

func isEmptyDir(dir string) bool {
	entries, err := os.ReadDir(dir)
	return err == nil && len(entries) == 0
}

func unlessAbsent(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// MakePrivateDir makes a folder that is closed to other users, unless it exists. What
// lies within follows the umask, so that sharing it all is one chmod.
func MakePrivateDir(path string) error {
	path = filepath.Clean(path)
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return os.MkdirAll(path, 0o700)
}
