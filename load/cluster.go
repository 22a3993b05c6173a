package load

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/joblake/joblake/schemas"
)

// DefaultCluster is the name that a new lake gives to a cluster if nobody names it.
const DefaultCluster = "default"

// Cluster is one cluster's part of a lake, as one commit left it.
type Cluster struct {
	lake     *Lake
	name     string
	locks    []*Lock
	writable bool
	// scratch is the staging folder, or a temporary one if the cluster is only inspected.
	scratch string

	manifest    manifest
	hasManifest bool
	contents
	// policyChecksum is that of the policy which the next commit keeps to.
	policyChecksum string
}

// contents is what was found of a cluster's tables.
type contents struct {
	files   map[string][]File // by table, placeholders included
	missing []File
	damage  []string
	// markers holds the paths of the markers that were met in listing the folders.
	markers []string
}

func (l *Lake) newCluster(name string) *Cluster {
	return &Cluster{lake: l, name: name, contents: contents{files: map[string][]File{}}}
}

// Lock takes a cluster for writing, and finishes a commit that was
// interrupted. The lock ends with Close or with the process.
func (l *Lake) Lock(name string) (_ *Cluster, err error) {
	c := l.newCluster(name)
	defer func() {
		if err != nil {
			c.Close()
		}
	}()
	if err := c.takeLocks(); err != nil {
		return nil, err
	}
	if err := l.stamp(); err != nil {
		return nil, err
	}
	if err := c.finishInterruptedCommit(); err != nil {
		return nil, fmt.Errorf("finishing an interrupted commit: %w", err)
	}
	if err := l.removeRetired(false); err != nil {
		return nil, err
	}
	c.writable, c.scratch = true, c.path(stagingFolder)
	if err := cmp.Or(RemoveScratch(c.scratch), l.disk.MkdirAll(c.scratch), c.readCommit()); err != nil {
		return nil, err
	}
	if c.hasManifest {
		err = c.addUnlistedFiles()
	}
	return c, err
}

func (c *Cluster) takeLocks() error {
	if err := c.lake.makeFolders(); err != nil {
		return err
	}
	if c.lake.allClusters == nil {
		shared, err := c.lake.ExcludeErasing()
		if err != nil {
			return err
		}
		c.locks = append(c.locks, shared)
	}
	own, err := TryLock(c.lake.lockPath(c.name), Exclusive)
	if errors.Is(err, ErrLocked) {
		return fmt.Errorf("%w of cluster %s; try again when it has finished", err, c.name)
	}
	c.locks = append(c.locks, own)
	return err
}

// Inspect looks at a cluster's last commit, whatever runs do until Close. It changes
// nothing and holds up no run. What its own commits write is thrown away.
func (l *Lake) Inspect(name string) (*Cluster, error) {
	c := l.newCluster(name)
	c.locks = []*Lock{l.keepRetired()}
	if err := c.readCommit(); err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

func (c *Cluster) relative(name string) string { return filepath.Join(clustersFolder, c.name, name) }

func (c *Cluster) path(name string) string { return c.lake.path(c.relative(name)) }

// Close removes scratch files and releases the locks.
func (c *Cluster) Close() {
	// What a journal names in staging is the only copy of those rows.
	if c.scratch != "" && (!c.writable || !c.IsCommitting()) {
		_ = RemoveScratch(c.scratch) // The next Lock tries again.
	}
	for _, lock := range c.locks {
		lock.Close()
	}
	c.locks = nil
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

// IsCommitting reports whether a commit is under way, or waits for the next run to finish it.
func (c *Cluster) IsCommitting() bool {
	return c.lake.exists(c.relative(journalFile)) || c.IsHalfCommitted()
}

// IsInterrupted reports whether a commit is unfinished, and no run is at work on it.
func (c *Cluster) IsInterrupted() bool {
	// The run may end between the first two tests.
	return c.IsCommitting() && !isLocked(c.lake.lockPath(c.name)) && c.IsCommitting()
}

// IsHalfCommitted reports whether the files are no whole commit. That takes an earlier
// release that was killed, or the loss of the manifest in the midst of a commit.
func (c *Cluster) IsHalfCommitted() bool {
	return len(c.markers) > 0 || c.lake.exists(c.relative(releasedJournalFile))
}

// IsCurrent reports whether no commit has begun since the cluster was opened.
func (c *Cluster) IsCurrent() bool {
	// The journal goes last, so one that has come and gone has left its manifest.
	if c.IsCommitting() {
		return false
	}
	var now manifest
	readJSON(c.path(manifestFile), &now)
	return now.StateChecksum == c.manifest.StateChecksum && (now.State == "" || now.State == c.manifest.State)
}

// LacksManifest reports whether the manifest is lost, so that a lost file would not show.
func (c *Cluster) LacksManifest() bool { return !c.hasManifest && !c.IsNew() }

// Check returns an error if the cluster's rows cannot be trusted, and says how to mend that.
func (c *Cluster) Check() error {
	if c.IsHalfCommitted() {
		return fmt.Errorf("a commit to cluster %s was interrupted; run etl run again, which finishes it", c.name)
	}
	if len(c.damage) > 0 {
		return fmt.Errorf("%s, so the figures would be wrong; restore it from a backup, or run etl run on the archive, which rebuilds the cluster", c.damage[0])
	}
	_, isPending, err := c.ReadPolicy()
	if err == nil && isPending && c.hasManifest {
		return fmt.Errorf("cluster %s does not keep to %s yet, because a forget or prune is unfinished or that file has changed; "+
			"give that command again, or run etl run", c.name, c.lake.path(policyFile))
	}
	return err
}

// Flaws says why the cluster must be rebuilt from its events, if it must.
func (c *Cluster) Flaws() []string {
	switch {
	case c.LacksManifest():
		return []string{c.path(manifestFile) + " is missing or damaged"}
	case len(c.markers) > 0:
		return append(slices.Clip(c.damage), c.lake.path(c.markers[0])+" was left by a commit that was interrupted and cannot be finished")
	default:
		return c.damage
	}
}

// Files returns the files that hold rows of table, in order of time.
func (c *Cluster) Files(table *schemas.Table) []File {
	return slices.DeleteFunc(c.AllFiles(table), File.isPlaceholder)
}

// AllFiles is Files with the file that stands in an empty table.
func (c *Cluster) AllFiles(table *schemas.Table) []File { return slices.Clone(c.files[table.Name]) }

// MissingFiles returns the files of table that held rows after the last commit, and are gone.
func (c *Cluster) MissingFiles(table *schemas.Table) []File {
	return slices.DeleteFunc(slices.Clone(c.missing), func(file File) bool {
		return file.isPlaceholder() || file.tableName() != table.Name
	})
}

// Inventory returns what the last commit was given as such.
func (c *Cluster) Inventory() *Inventory { return cmp.Or(c.manifest.Inventory, new(Inventory)) }

// LacksInventory reports whether the manifest is lost, or is of an earlier release.
func (c *Cluster) LacksInventory() bool { return c.manifest.Inventory == nil }

// AssumeInventory gives an inspected cluster the inventory that was worked out for it.
func (c *Cluster) AssumeInventory(inventory Inventory) { c.manifest.Inventory = &inventory }

// State returns what the last commit was given as its state, or nil if that is
// lost or damaged.
func (c *Cluster) State() []byte {
	if !c.hasManifest {
		return nil
	}
	input, err := c.lake.fileAt(c.name, c.manifest.State).open()
	if err != nil {
		return nil
	}
	defer input.Close()
	info, err := input.Stat()
	if err != nil {
		return nil
	}
	state := make([]byte, info.Size())
	if _, err := io.ReadFull(input, state); err != nil || checksum(xxh3.Hash(state)) != c.manifest.StateChecksum {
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
	return WriteAtomically(c.lake.disk, c.path(lastRunFile), report)
}
