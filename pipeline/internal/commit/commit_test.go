package commit_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"testing"

	"github.com/joblake/joblake/pipeline/internal/catalog"
	"github.com/joblake/joblake/pipeline/internal/steptest"
	"github.com/joblake/joblake/schemas"
)

func TestSourcesRejectsAndTheCatalogGoInTogether(t *testing.T) {
	lake := steptest.New(t)
	bad := steptest.Row("x", "x", "2025-01-10")
	a, b := steptest.Header+steptest.Row("1", "1", "2025-01-10")+bad, steptest.Header+bad+steptest.Row("2", "2", "2025-01-10")
	lake.Load(map[string]string{"a": a, "b": b, "copy of b": b})
	lake.Load(map[string]string{"a": a + bad})

	var rejects []string
	for _, reject := range steptest.Stored(lake, schemas.Rejects) {
		rejects = append(rejects, fmt.Sprint(filepath.Base(reject.SourcePath), ":", reject.SourceLine.Value()))
	}
	if !slices.Equal(rejects, []string{"b:2", "a:3", "a:4"}) {
		t.Errorf("rejects: %q", rejects)
	}
	stored, err := catalog.Decode(lake.State())
	if sources := steptest.Stored(lake, schemas.Sources); err != nil || len(sources) != 2 || len(stored.Logs) != 2 || sources[0].Rejected.Value() != 2 {
		t.Errorf("sources %+v, error %v", sources, err)
	}
}
