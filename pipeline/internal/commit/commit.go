// Package commit is the last stage. It writes the sources and rejects tables,
// and puts them into the lake together with the staged files and the catalog.
// Only the holder of the cluster's lock can do that, so it has no tasks.
package commit

import (
	"context"
	"time"

	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/pipeline/internal/catalog"
	"github.com/joblake/joblake/pipeline/internal/parse"
	"github.com/joblake/joblake/pipeline/internal/policy"
	"github.com/joblake/joblake/pipeline/internal/spill"
	"github.com/joblake/joblake/pipeline/internal/write"
)

// Input is all that one commit changes.
type Input struct {
	Cluster *load.Cluster
	Catalog *catalog.Catalog
	Staged  []write.Replacement
	// WriteSources writes the sources table from the catalog.
	WriteSources bool
	// Rejects, if set, writes the rejects table with these new rejects.
	Rejects *parse.Output
	Policy  policy.Rules
	// Erases says that rows go which the policy forgets or prunes.
	Erases        bool
	Now           time.Time
	Spills        *spill.Store
	RowGroupBytes int64
}

// Run makes the commit. After an error either nothing has changed, or the next
// run completes it.
func Run(ctx context.Context, in Input) error {
	commit := in.Cluster.Begin()
	commit.Erases = in.Erases
	if in.Erases {
		in.Catalog.EditTexts(in.Policy.NewEraser().Text)
	}
	for _, staged := range in.Staged {
		commit.Replace(staged.Old, staged.New...)
	}
	if in.Rejects != nil {
		if err := writeRejects(ctx, commit, in); err != nil {
			return err
		}
	}
	if in.WriteSources {
		if err := writeSources(commit, in); err != nil {
			return err
		}
	}
	state, err := in.Catalog.Encode()
	if err != nil {
		return err
	}
	return commit.Finish(state, in.Catalog.Inventory(in.Now))
}
