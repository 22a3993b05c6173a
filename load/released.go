package load

import (
	"encoding/json"
	"path/filepath"
	"strings"
)

// This file reads what formats 1 and 2 stored.

const (
	releasedJournalFile = "journal.json"
	releasedStateFile   = "state.gob"
)

// upgrade fills in what a manifest of an earlier format leaves out.
func (m *manifest) upgrade(cluster string) {
	if m.Inventory != nil {
		return
	}
	m.State = filepath.Join(clustersFolder, cluster, releasedStateFile)
	for relative, facts := range m.Files {
		facts.Marks = markColumns // Nothing is known of them.
		m.Files[relative] = facts
	}
}

// decodeReleasedJournal reads the steps of an earlier release's commit. That renamed
// files over their predecessors, so a step that only made way for one can be left out.
func decodeReleasedJournal(text []byte) (*journal, error) {
	var released struct {
		Phases [][]struct{ Action, Staged, Target string }
	}
	err := json.Unmarshal(text, &released)
	plan := new(journal)
	for _, steps := range released.Phases {
		for _, step := range steps {
			switch step.Action {
			case "install":
				plan.Moves = append(plan.Moves, move{From: step.Staged, To: step.Target})
				plan.mark(step.Target)
			case "remove":
				plan.retire(step.Target)
			}
		}
	}
	return plan, err
}

// stateFiles returns the paths of the cluster's catalogs. It has several only if its
// manifest was lost, and the one of an earlier release has no unique name.
func (c *Cluster) stateFiles() (paths []string) {
	for _, name := range namesIn(c.path("")) {
		if strings.HasPrefix(name, "state.") {
			paths = append(paths, c.relative(name))
		}
	}
	return paths
}
