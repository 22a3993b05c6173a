package load

import (
	"cmp"
	"path/filepath"
)

// Draft is a file that is written under a temporary name, so that it appears under
// its own only when it is whole and durable.
type Draft struct {
	disk      Disk
	temporary string
	// file is nil once it is closed, and closeErr says how that went.
	file        DiskFile
	closeErr    error
	isInstalled bool
}

// NewDraft starts a file at a temporary path, which no other process may be using and
// which lies on the file system of the final one. The caller must call [Draft.Discard].
func NewDraft(disk Disk, temporary string) (*Draft, error) {
	file, err := disk.Create(temporary)
	if err != nil {
		return nil, err
	}
	return &Draft{disk: disk, temporary: temporary, file: file}, nil
}

func (d *Draft) Write(data []byte) (int, error) { return d.file.Write(data) }

// Finish makes the content durable. Install does so too, but files that belong together
// should all be finished before the first is installed.
func (d *Draft) Finish() error {
	if d.file != nil {
		d.closeErr = cmp.Or(d.file.Sync(), d.file.Close())
		d.file = nil
	}
	return d.closeErr
}

// Install durably gives the file its name, in place of any other file.
func (d *Draft) Install(path string) error {
	if err := d.Finish(); err != nil {
		return err
	}
	if err := d.disk.Rename(d.temporary, path); err != nil {
		return err
	}
	d.isInstalled = true
	return d.disk.SyncDir(filepath.Dir(path))
}

// Discard removes the file, unless it is installed. One that cannot be removed is never read.
func (d *Draft) Discard() {
	if d.file != nil {
		d.file.Close()
	}
	if !d.isInstalled {
		_ = d.disk.Remove(d.temporary)
	}
}

// WriteAtomically leaves at path, durably, either the old content or the whole new one.
// Two processes must not write to one path at once.
func WriteAtomically(disk Disk, path string, content []byte) error {
	draft, err := NewDraft(disk, filepath.Join(filepath.Dir(path), "."+filepath.Base(path)+".unfinished"))
	if err != nil {
		return err
	}
	defer draft.Discard()
	if _, err := draft.Write(content); err != nil {
		return err
	}
	return draft.Install(path)
}
