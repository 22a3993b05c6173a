package load

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/gofrs/flock"
	"github.com/zeebo/xxh3"

	"github.com/joblake/joblake/schemas"
)

// Cluster is one cluster's part of a lake, as the last commit left it. It is
// for package pipeline, not for users, who read a lake through [Lake.Files].
type Cluster struct {
	lake     *Lake
	name     string
	lock     *flock.Flock
	writable bool
	scratch  string

	manifest manifest
	files    map[string][]File // by table, placeholders included
	flaws    []string
	// policyChecksum is that of the policy which the next commit keeps to.
	policyChecksum string
}

// Lock takes a cluster for writing, and finishes a commit that was
// interrupted. The lock ends with Close or with the process.
func (l *Lake) Lock(name string) (_ *Cluster, err error) {
	c := &Cluster{lake: l, name: name, writable: true}
	c.scratch = c.path(stagingFolder)
	if err := l.disk.MkdirAll(l.path(locksFolder)); err != nil {
		return nil, err
	}
	// NFS grants an exclusive lock only on a file that is open for writing.
	c.lock = flock.New(c.lockPath(), flock.SetFlag(os.O_CREATE|os.O_RDWR), flock.SetPermissions(0o666))
	if err := c.acquired(c.lock.TryLock()); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			c.lock.Close()
		}
	}()
	if err := l.stamp(); err != nil {
		return nil, err
	}
	if err := c.recover(); err != nil {
		return nil, fmt.Errorf("finishing an interrupted commit: %w", err)
	}
	if err := os.RemoveAll(c.scratch); err != nil {
		return nil, err
	}
	if err := l.disk.MkdirAll(c.scratch); err != nil {
		return nil, err
	}
	return c, c.survey()
}

// Inspect looks at a cluster without changing the lake: what its commits write
// is thrown away. With hold, no run can start until Close.
func (l *Lake) Inspect(name string, hold bool) (*Cluster, error) {
	c := &Cluster{lake: l, name: name}
	if _, err := os.Stat(c.lockPath()); err == nil && hold {
		c.lock = flock.New(c.lockPath(), flock.SetFlag(os.O_RDONLY))
		if err := c.acquired(c.lock.TryRLock()); err != nil {
			return nil, err
		}
	}
	if err := c.survey(); err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

func (c *Cluster) acquired(locked bool, err error) error {
	switch {
	case err != nil:
		return fmt.Errorf("cannot lock %s (on Lustre, mount with the flock option): %w", c.lockPath(), err)
	case !locked:
		return fmt.Errorf("%w of cluster %s; try again when it has finished", ErrLocked, c.name)
	default:
		return nil
	}
}

func (c *Cluster) lockPath() string { return c.lake.path(filepath.Join(locksFolder, c.name)) }

func (c *Cluster) relative(name string) string { return filepath.Join(clustersFolder, c.name, name) }

func (c *Cluster) path(name string) string { return c.lake.path(c.relative(name)) }

// Close removes scratch files and releases the lock.
func (c *Cluster) Close() {
	// What a journal names in staging is the only copy of those rows.
	if c.scratch != "" && (!c.writable || !c.Interrupted()) {
		_ = os.RemoveAll(c.scratch) // The next Lock tries again.
	}
	if c.lock != nil {
		c.lock.Close()
	}
}

// Name returns the cluster's name.
func (c *Cluster) Name() string { return c.name }

// ScratchDir returns a folder for temporary files that lasts until Close.
func (c *Cluster) ScratchDir() (_ string, err error) {
	if c.scratch == "" {
		c.scratch, err = os.MkdirTemp("", "etl-")
	}
	return c.scratch, err
}

// LastingScratchDir returns the path for a folder of temporary files that neither
// Close nor the next Lock removes, or "" if the cluster is only inspected.
func (c *Cluster) LastingScratchDir() string {
	if !c.writable {
		return ""
	}
	return c.path(scratchFolder)
}

// IsNew reports whether nothing of the cluster is in the lake.
func (c *Cluster) IsNew() bool { return len(c.files) == 0 && len(c.manifest.Files) == 0 }

// IsOutdated reports whether an earlier release wrote the cluster's files.
func (c *Cluster) IsOutdated() bool { return !c.IsNew() && c.manifest.Version != c.lake.version }

// Interrupted reports whether a commit has begun and is not finished.
func (c *Cluster) Interrupted() bool {
	_, err := os.Lstat(c.path(journalFile))
	return !errors.Is(err, fs.ErrNotExist)
}

// Flaws says how the table folders differ from what the last commit left.
func (c *Cluster) Flaws() []string { return c.flaws }

// Files returns the files that hold rows of table, in order of time.
func (c *Cluster) Files(table *schemas.Table) []File {
	return slices.DeleteFunc(c.AllFiles(table), File.isPlaceholder)
}

// AllFiles is Files with the file that stands in an empty table.
func (c *Cluster) AllFiles(table *schemas.Table) []File { return slices.Clone(c.files[table.Name]) }

// State returns what the last commit was given as its state, or nil if that is
// lost or damaged.
func (c *Cluster) State() []byte {
	state, err := os.ReadFile(c.path(stateFile))
	if err != nil || checksum(xxh3.Hash(state)) != c.manifest.StateChecksum {
		return nil
	}
	return state
}

// LastRun returns what SetLastRun was last given, or nil.
func (c *Cluster) LastRun() []byte {
	report, _ := os.ReadFile(c.path(lastRunFile))
	return report
}

// SetLastRun stores a report of the run, outside any commit.
func (c *Cluster) SetLastRun(report []byte) error {
	if !c.writable {
		return nil
	}
	return writeAtomically(c.lake.disk, filepath.Join(c.scratch, lastRunFile), c.path(lastRunFile), report)
}

// Abandon takes a locked cluster that holds no rows out of the lake.
func (c *Cluster) Abandon() error {
	hasRows := func(table *schemas.Table) bool { return len(c.Files(table)) > 0 }
	if !c.writable || slices.ContainsFunc(schemas.Tables(), hasRows) {
		return nil
	}
	failures := []error{removeTree(c.lake.disk, c.path(""))}
	for _, table := range schemas.Tables() {
		failures = append(failures, removeTree(c.lake.disk, c.lake.path(tableFolder(table, c.name, ""))))
	}
	return errors.Join(failures...)
}
