package load

import (
	"encoding/json"
	"errors"
	"maps"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/joblake/joblake/schemas"
)

// Commit gathers changes to a cluster's tables and makes them together.
type Commit struct {
	// Erases deletes the replaced files at once, even from under a reader.
	Erases bool

	cluster *Cluster
	added   []File
	removed map[string]bool
}

// Begin starts a commit. A cluster has one at a time.
func (c *Cluster) Begin() *Commit { return &Commit{cluster: c, removed: map[string]bool{}} }

// Create starts the file of table with the given month and name.
func (m *Commit) Create(table *schemas.Table, month, name string) (*Writer, error) {
	return m.cluster.Staging().Create(m.cluster.lake.disk, table, month, name)
}

// Replace takes old files out of their tables and puts staged ones in, except those that
// hold no rows.
func (m *Commit) Replace(old []File, staged ...StagedFile) {
	for _, file := range old {
		m.removed[file.Relative] = true
	}
	for _, file := range staged {
		if file.Facts.Rows > 0 {
			m.add(file)
		}
	}
}

func (m *Commit) add(staged StagedFile) {
	file := m.cluster.lake.fileAt(m.cluster.name, staged.Relative)
	file.facts = staged.Facts
	m.added = append(m.added, file)
}

// Partition is a month of a table, or all of a table that has no months.
type Partition struct{ Table, Month string }

// Partitions returns those whose files the commit changes so far, in order.
func (m *Commit) Partitions() (changed []Partition) {
	for _, table := range schemas.Tables() {
		isChanged := map[string]bool{}
		for _, file := range m.cluster.Files(table) {
			if m.removed[file.Relative] {
				isChanged[file.Month] = true
			}
		}
		for _, file := range m.added {
			if file.tableName() == table.Name {
				isChanged[file.Month] = true
			}
		}
		for _, month := range slices.Sorted(maps.Keys(isChanged)) {
			changed = append(changed, Partition{table.Name, month})
		}
	}
	return changed
}

// Finish makes the changes, and stores the state and the inventory with them. After an
// error either nothing has changed, or the next [Lake.Lock] completes the commit.
func (m *Commit) Finish(state []byte, inventory Inventory) error {
	if !m.cluster.writable {
		return nil
	}
	for _, table := range schemas.Tables() {
		if err := m.keepOneFileIn(table); err != nil {
			return err
		}
	}
	return m.execute(state, inventory)
}

// keepOneFileIn gives a table a placeholder if it would have no file, and takes it out otherwise.
func (m *Commit) keepOneFileIn(table *schemas.Table) error {
	files := m.filesAfter(table)
	if len(files) == 1 && files[0].isPlaceholder() && files[0].facts.Checksum != "" && !m.cluster.IsOutdated() {
		return nil
	}
	placeholders := slices.DeleteFunc(slices.Clone(files), func(file File) bool { return !file.isPlaceholder() })
	m.Replace(placeholders)
	if len(files) > len(placeholders) {
		return nil
	}
	month := placeholderMonth
	if table.MonthKey == "" {
		month = ""
	}
	writer, err := m.Create(table, month, placeholderName)
	if err != nil {
		return err
	}
	err = writer.Close()
	m.add(writer.Staged())
	return err
}

// filesAfter returns the files that a table will have, in order.
func (m *Commit) filesAfter(table *schemas.Table) []File {
	files := slices.DeleteFunc(slices.Concat(m.cluster.files[table.Name], m.added), func(file File) bool {
		return m.removed[file.Relative] || file.tableName() != table.Name
	})
	slices.SortFunc(files, compareFiles)
	return files
}

func (m *Commit) execute(state []byte, inventory Inventory) error {
	c := m.cluster
	next := manifest{
		Version: c.lake.version, PolicyChecksum: c.policyChecksum, Inventory: &inventory, Files: map[string]fileFacts{},
		State: c.relative(uniqueName("state", ".gob")), StateChecksum: checksum(xxh3.Hash(state)),
	}
	after := contents{files: map[string][]File{}}
	for _, table := range schemas.Tables() {
		for _, file := range m.filesAfter(table) {
			after.files[table.Name] = append(after.files[table.Name], file)
			next.Files[file.Relative] = file.facts
		}
	}
	manifestText, err := json.Marshal(next)
	if err != nil {
		return err
	}
	if err := errors.Join(c.stage(next.State, state), c.stage(c.relative(manifestFile), manifestText)); err != nil {
		return err
	}
	if err := c.execute(m.plan(next.State)); err != nil {
		return err
	}
	c.manifest, c.hasManifest, c.contents = next, true, after
	return nil
}

// plan puts new files in before it takes old ones out, so that every row is in a table
// folder even if the journal is lost halfway.
func (m *Commit) plan(state string) *journal {
	c := m.cluster
	plan := &journal{Erases: m.Erases, Markers: c.markers}
	plan.install(c.name, state)
	for _, file := range m.added {
		plan.install(c.name, file.Relative)
	}
	for _, table := range schemas.Tables() {
		for _, file := range c.files[table.Name] {
			if m.removed[file.Relative] {
				plan.retire(file.Relative)
			}
		}
	}
	for _, old := range c.stateFiles() {
		plan.retire(old)
	}
	return plan
}

// Drop takes a locked cluster out of the lake, with all its rows.
func (c *Cluster) Drop() error {
	if !c.writable {
		return nil
	}
	commit := c.Begin()
	for _, table := range schemas.Tables() {
		commit.Replace(c.AllFiles(table))
	}
	if err := commit.execute(nil, Inventory{}); err != nil {
		return err
	}
	return RemoveScratch(c.path(""))
}
