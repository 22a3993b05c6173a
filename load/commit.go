package load

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/joblake/joblake/schemas"
)

// Commit gathers changes to a cluster's tables and makes them together. It is
// for package pipeline, not for users.
type Commit struct {
	cluster *Cluster
	changes map[string]*tableChange
}

type tableChange struct {
	added    []StagedFile
	removed  map[string]bool
	rowsMove bool
}

// Begin starts a commit. A cluster has one at a time.
func (c *Cluster) Begin() *Commit {
	m := &Commit{cluster: c, changes: map[string]*tableChange{}}
	for _, table := range schemas.Tables() {
		m.changes[table.Name] = &tableChange{removed: map[string]bool{}}
	}
	return m
}

// Create starts the file of table with the given month and name.
// It is safe for concurrent use.
func (m *Commit) Create(table *schemas.Table, month, name string) (*Writer, error) {
	return m.cluster.Staging().Create(m.cluster.lake.disk, table, month, name)
}

// Replace is [Commit.ReplaceStaged] for closed writers.
func (m *Commit) Replace(table *schemas.Table, old []File, written []*Writer, rowsMove bool) {
	staged := make([]StagedFile, len(written))
	for i, writer := range written {
		staged[i] = writer.Staged()
	}
	m.ReplaceStaged(table, old, staged, rowsMove)
}

// ReplaceStaged takes old files out of table and puts new ones in, except those
// that hold no rows. rowsMove says that a row of one old file may turn up in the
// successor of another.
func (m *Commit) ReplaceStaged(table *schemas.Table, old []File, staged []StagedFile, rowsMove bool) {
	change := m.changes[table.Name]
	change.rowsMove = change.rowsMove || rowsMove
	for _, file := range old {
		change.removed[file.relative] = true
	}
	for _, file := range staged {
		if file.Facts.Rows > 0 {
			change.added = append(change.added, file)
		}
	}
}

// installed returns the file that a staged one becomes.
func (m *Commit) installed(table *schemas.Table, staged StagedFile) File {
	file := m.cluster.lake.file(table, m.cluster.name, staged.Month, staged.Name)
	file.facts = staged.Facts
	return file
}

// Finish makes the changes and stores state with them. After an error either
// nothing has changed, or the next [Lake.Lock] completes the commit.
func (m *Commit) Finish(state []byte) error {
	c := m.cluster
	if !c.writable {
		return nil
	}
	var plan journal
	next := manifest{Version: c.lake.version, StateChecksum: checksum(xxh3.Hash(state)), PolicyChecksum: c.policyChecksum, Files: map[string]fileFacts{}}
	files := map[string][]File{}
	for _, table := range schemas.Tables() {
		planned, err := m.planTable(&plan, table)
		if err != nil {
			return err
		}
		files[table.Name] = planned
		for _, file := range planned {
			next.Files[file.relative] = file.facts
		}
	}
	manifestText, err := json.Marshal(next)
	if err != nil {
		return err
	}
	if err := m.planState(&plan, stateFile, state); err != nil {
		return err
	}
	if err := m.planState(&plan, manifestFile, manifestText); err != nil {
		return err
	}
	if err := c.execute(&plan); err != nil {
		return err
	}
	c.manifest, c.files, c.flaws = next, files, nil
	return nil
}

func (m *Commit) planState(plan *journal, name string, content []byte) error {
	lake, staged := m.cluster.lake, m.cluster.Staging().newPath()
	plan.add(phaseFinish, step{Action: install, Staged: staged, Target: m.cluster.relative(name)})
	return writeSynced(lake.disk, lake.path(staged), content)
}

// planTable orders one table's changes so that no row shows twice and the table
// is never without a file. It returns the files that the table will have.
func (m *Commit) planTable(plan *journal, table *schemas.Table) ([]File, error) {
	change := m.changes[table.Name]
	// successors gives the staged path of each new file that has no step yet.
	successors := map[string]string{}
	var files []File
	for _, staged := range change.added {
		file := m.installed(table, staged)
		successors[file.relative], files = staged.Path, append(files, file)
	}
	added := slices.Clone(files)

	swaps, staying := 0, 0
	for _, old := range m.cluster.Files(table) {
		successor := successors[old.relative]
		switch {
		case successor == "" && !change.removed[old.relative]:
			files = append(files, old)
			staying++
		case successor == "":
			plan.add(phaseRemove, step{Action: remove, Target: old.relative})
		case change.rowsMove && swaps > 0:
			// Two files that trade rows cannot both be swapped in place.
			plan.add(phaseRemove, step{Action: makeWay, Staged: successor, Target: old.relative})
		default:
			plan.add(phaseSwap, step{Action: install, Staged: successor, Target: old.relative})
			delete(successors, old.relative)
			swaps++
		}
	}
	for _, file := range added {
		if staged := successors[file.relative]; staged != "" {
			plan.add(phaseAdd, step{Action: install, Staged: staged, Target: file.relative})
		}
	}
	slices.SortFunc(files, func(a, b File) int { return strings.Compare(a.relative, b.relative) })
	return m.planPlaceholder(plan, table, files, swaps+staying == 0)
}

// planPlaceholder keeps a file without rows in the table for as long as it has
// no other. needed says that this is so at some point of the commit.
func (m *Commit) planPlaceholder(plan *journal, table *schemas.Table, files []File, needed bool) ([]File, error) {
	c := m.cluster
	placeholder := c.lake.placeholder(table, c.name)
	at := slices.IndexFunc(c.files[table.Name], File.isPlaceholder)
	if at >= 0 {
		placeholder = c.files[table.Name][at]
	}
	if needed && (placeholder.facts.Checksum == "" || c.IsOutdated()) {
		writer, err := m.Create(table, placeholder.Month, placeholder.Name)
		if err != nil {
			return nil, err
		}
		if err := writer.Close(); err != nil {
			return nil, err
		}
		placeholder = m.installed(table, writer.Staged())
		plan.add(phasePrepare, step{Action: install, Staged: writer.Staged().Path, Target: placeholder.relative})
	}
	if len(files) == 0 {
		return []File{placeholder}, nil
	}
	if needed || at >= 0 {
		plan.add(phaseFinish, step{Action: remove, Target: placeholder.relative})
	}
	return files, nil
}
