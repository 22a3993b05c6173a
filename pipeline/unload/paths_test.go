package unload

import (
	"fmt"
	"testing"
	"time"

	"github.com/joblake/joblake/pipeline/internal/catalog"
	"github.com/joblake/joblake/pipeline/internal/policy"
)

// A shell turns archive/* into as many paths as the archive has files.
func TestManyPathsAreNotEachComparedWithEveryLog(t *testing.T) {
	const logs = 50_000
	var known catalog.Catalog
	var paths []string
	for i := range logs {
		paths = append(paths, fmt.Sprintf("/archive/slurm/dump-%06d.txt", i))
		known.Add(&catalog.Log{ID: fmt.Sprint(i), Path: paths[i]})
	}
	began := time.Now()
	chosen, err := newPathChoice(new(policy.Rules).NewEraser(), paths[1:])
	if err != nil {
		t.Fatal(err)
	}
	if count, took := len(chosen.logsIn(&known)), time.Since(began); count != logs-1 || took > 5*time.Second {
		t.Errorf("chose %d of %d logs in %v, want all but one at once", count, logs, took)
	}
}
