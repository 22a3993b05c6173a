package unload

import (
	"context"
	"fmt"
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
type pathChoice []string

func newPathChoice(lake *load.Lake, paths []string) (chosen pathChoice, _ error) {
	stored, err := lake.Policy()
	if err != nil {
		return nil, err
	}
	rules := policy.RulesOf(stored, "")
	for _, path := range paths {
		if path == "" {
			return nil, pipeline.UsageErrorf("the name of a log is empty")
		}
		if path != "-" {
			if path, err = filepath.Abs(path); err != nil {
				return nil, err
			}
		}
		chosen = append(chosen, rules.NewEraser().Text(schemas.CleanText(path)))
	}
	return chosen, nil
}

// holds reports whether a path is chosen, or lies in a chosen folder or bundle.
func (p pathChoice) holds(path string) bool {
	return len(p) == 0 || slices.ContainsFunc(p, func(chosen string) bool {
		rest, isWithin := strings.CutPrefix(path, strings.TrimSuffix(chosen, "/"))
		return isWithin && (rest == "" || rest[0] == '/' || rest[0] == '!')
	})
}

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

func (p pathChoice) isIn(known *catalog.Catalog) bool {
	isChosen := func(file *catalog.File) bool {
		return slices.ContainsFunc(file.Others, func(other catalog.Other) bool { return p.holds(other.Path) })
	}
	return len(p.logsIn(known)) > 0 || slices.ContainsFunc(known.Files, isChosen)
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
	unknown := slices.Clone(p)
	for _, name := range names {
		known, err := repair.InspectCatalog(ctx, lake, name)
		if err != nil {
			return "", err
		}
		if p.isIn(known) {
			holders = append(holders, name)
		}
		unknown = slices.DeleteFunc(unknown, func(path string) bool { return pathChoice{path}.isIn(known) })
	}
	if len(unknown) > 0 {
		return "", fmt.Errorf("no log was loaded from %s into %s; the column sources.path says where each was last seen",
			words.Some(unknown), strings.Join(names, " or "))
	}
	if len(holders) > 1 {
		return "", pipeline.UsageErrorf("the clusters %s each hold some of those logs; choose one with --cluster", strings.Join(holders, " and "))
	}
	return holders[0], nil
}
