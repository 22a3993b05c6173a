package unload

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/joblake/joblake/internal/base/words"
	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/pipeline"
	"github.com/joblake/joblake/pipeline/internal/catalog"
	"github.com/joblake/joblake/pipeline/internal/policy"
	"github.com/joblake/joblake/pipeline/internal/repair"
	"github.com/joblake/joblake/schemas"
)

// pathChoice is paths of logs or of their folders, as the lake stores paths. An empty
// one chooses everything.
type pathChoice map[string]bool

func newPathChoice(eraser *policy.Eraser, paths []string) (_ pathChoice, err error) {
	chosen := pathChoice{}
	for _, path := range paths {
		if path == "" {
			return nil, pipeline.UsageErrorf("the name of a log is empty")
		}
		if path != "-" {
			if path, err = filepath.Abs(path); err != nil {
				return nil, err
			}
		}
		chosen[eraser.Text(schemas.CleanText(path))] = true
	}
	return chosen, nil
}

// above returns those of the chosen paths that are a path, or a folder or bundle in which it lies.
func (p pathChoice) above(path string) (chosen []string) {
	for end := 1; end <= len(path); end++ {
		if (end == len(path) || path[end] == '/' || path[end] == '!' || path[:end] == "/") && p[path[:end]] {
			chosen = append(chosen, path[:end])
		}
	}
	return chosen
}

func (p pathChoice) holds(path string) bool { return len(p) == 0 || len(p.above(path)) > 0 }

// logsIn returns the ids of the logs that are, or last were, at a chosen path.
func (p pathChoice) logsIn(known *catalog.Catalog) map[string]bool {
	ids := map[string]bool{}
	for _, log := range known.Logs {
		if p.holds(log.Path) {
			ids[log.ID] = true
		}
	}
	for _, file := range known.Files {
		for i := 0; i < len(file.Logs) && p.holds(file.Path); i++ {
			ids[known.Logs[file.Logs[i]].ID] = true
		}
	}
	return ids
}

// foundIn returns the chosen paths that choose something of a cluster.
func (p pathChoice) foundIn(known *catalog.Catalog) (found []string) {
	for _, log := range known.Logs {
		found = append(found, p.above(log.Path)...)
	}
	for _, file := range known.Files {
		if len(file.Logs) > 0 {
			found = append(found, p.above(file.Path)...)
		}
		for _, other := range file.Others {
			found = append(found, p.above(other.Path)...)
		}
	}
	return found
}

// findCluster returns the one cluster that has the chosen logs, which is the named one if
// that is not empty. A path that chooses nothing may be mistyped, and so is an error.
func (p pathChoice) findCluster(ctx context.Context, lake *load.Lake, named string) (string, error) {
	names := lake.Clusters()
	if named != "" && !slices.Contains(names, named) {
		return "", fmt.Errorf("the lake has no cluster %q; it has %s", named, strings.Join(names, ", "))
	}
	if len(p) == 0 {
		return named, nil
	}
	if named != "" {
		names = []string{named}
	}
	var holders []string
	unknown := maps.Clone(p)
	for _, name := range names {
		known, err := repair.InspectCatalog(ctx, lake, name)
		if err != nil {
			return "", err
		}
		found := p.foundIn(known)
		if len(found) > 0 {
			holders = append(holders, name)
		}
		for _, path := range found {
			delete(unknown, path)
		}
	}
	if len(unknown) > 0 {
		return "", fmt.Errorf("no log was loaded from %s into %s; the column sources.path says where each was last seen",
			words.Some(slices.Sorted(maps.Keys(unknown))), strings.Join(names, " or "))
	}
	if len(holders) > 1 {
		return "", pipeline.UsageErrorf("the clusters %s each hold some of those logs; choose one with --cluster", strings.Join(holders, " and "))
	}
	return holders[0], nil
}
