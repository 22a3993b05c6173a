package pipeline

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/joblake/joblake/extract"
	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/pipeline/internal/catalog"
	"github.com/joblake/joblake/pipeline/internal/layout"
	"github.com/joblake/joblake/pipeline/internal/parse"
	"github.com/joblake/joblake/pipeline/internal/plan"
	"github.com/joblake/joblake/schemas"
)

// UnloadOptions says which logs to take out of a lake.
type UnloadOptions struct {
	// Lake defaults to "lake".
	Lake string
	// Paths are those of logs, or of folders that held them. With none, all of Cluster goes.
	Paths []string
	// Cluster may be empty if only one cluster has logs at those paths.
	Cluster string
	// DryRun finds out what would go, and changes nothing.
	DryRun bool

	// Tests set what they set for a run.
	run Options
}

// Unloading says what [Unload] did, or with DryRun what it would do.
type Unloading struct {
	Cluster string
	// IsWhole says that nothing of the cluster is left.
	IsWhole bool
	// Paths has that of each log and other file that goes.
	Paths  []string
	Events int64
	// ReadAgain and Gone are the paths of the logs that shared records with those. The
	// merged records of the logs that are gone stay as they are.
	ReadAgain, Gone []string
	// StillThere holds the paths at which a run would find the unloaded logs again.
	StillThere []string
	Warnings   []string
}

// Unload takes logs back out of a lake, which is then the one that never saw them.
func Unload(ctx context.Context, options UnloadOptions) (Unloading, error) {
	if len(options.Paths) == 0 && options.Cluster == "" {
		return Unloading{}, usageErrorf("name the logs to take out, or a whole cluster with --cluster")
	}
	options.run.Lake, options.run.DryRun = options.Lake, options.DryRun
	r := &run{settings: settings{Options: options.run.withDefaults(), window: calendar.Never}}
	r.started = r.now()
	lake, err := openForChange(r.Options)
	if err != nil {
		return Unloading{}, err
	}
	chosen, err := newPathChoice(lake, options.Paths)
	if err != nil {
		return Unloading{}, err
	}
	name, err := chosen.findCluster(ctx, lake, options.Cluster)
	if err != nil {
		// The logs may be gone because this very command was stopped in its commit.
		return Unloading{}, errors.Join(err, r.finishInterrupted(ctx, lake))
	}
	u := unloader{clusterRun: r.forCluster(lake, name, parse.SlurmChoice{}), chosen: chosen, result: Unloading{Cluster: name}}
	if err = u.finishOthers(ctx, lake); err == nil {
		err = u.unload(ctx, lake)
	}
	u.result.Warnings = u.summary.Warnings
	return u.result, err
}

func (r *run) finishInterrupted(ctx context.Context, lake *load.Lake) error {
	for _, name := range lake.Clusters() {
		if _, isUnfinished := lake.NeedsFinishing(name); isUnfinished {
			return r.forCluster(lake, "", parse.SlurmChoice{}).finishOthers(ctx, lake)
		}
	}
	return nil
}

// unloader is one call of Unload.
type unloader struct {
	*clusterRun
	chosen pathChoice
	result Unloading
}

func (u *unloader) unload(ctx context.Context, lake *load.Lake) error {
	if len(u.chosen) == 0 {
		return u.unloadCluster(ctx, lake)
	}
	c, err := u.lock(ctx, lake, u.Cluster)
	if err != nil {
		return err
	}
	defer c.Close()
	ids := u.noteWhatGoes(c.catalog)
	if err := u.unloadLogs(ctx, c, ids); err != nil {
		return err
	}
	u.result.IsWhole = len(c.catalog.Logs) == 0 && (u.DryRun || len(c.Files(schemas.Events.Table)) == 0)
	if u.result.IsWhole {
		return u.drop(ctx, lake, c.Cluster)
	}
	return nil
}

// unloadCluster repairs nothing first, so that a damaged cluster can go too.
func (u *unloader) unloadCluster(ctx context.Context, lake *load.Lake) error {
	opened, err := u.openCluster(lake, u.Cluster)
	if err != nil {
		return err
	}
	c := &cluster{Cluster: opened}
	defer c.Close()
	if known, err := catalogOf(ctx, opened); err == nil {
		u.noteWhatGoes(known)
	}
	for _, file := range opened.Files(schemas.Events.Table) {
		u.result.Events += file.Rows()
	}
	u.result.IsWhole = true
	return cmp.Or(c.removeScratch(), u.drop(ctx, lake, opened))
}

func (u *unloader) drop(ctx context.Context, lake *load.Lake, opened *load.Cluster) error {
	if err := opened.Drop(); err != nil || u.DryRun {
		return err
	}
	return lake.ChangeSettings(ctx, func(settings *load.Settings) { delete(settings.Zones, opened.Name()) })
}

// noteWhatGoes returns the ids of the chosen logs.
func (u *unloader) noteWhatGoes(known *catalog.Catalog) map[string]bool {
	ids := u.chosen.logsIn(known)
	for _, log := range known.Logs {
		if ids[log.ID] {
			u.result.Paths = append(u.result.Paths, log.Path)
		}
	}
	for _, file := range known.Files {
		for _, other := range file.Others {
			if u.chosen.holds(other.Path) {
				u.result.Paths = append(u.result.Paths, other.Path)
			}
		}
		if _, err := os.Stat(file.Path); err == nil && holdsAny(known, file, ids) {
			u.result.StillThere = append(u.result.StillThere, file.Path)
		}
	}
	return ids
}

func holdsAny(known *catalog.Catalog, file *catalog.File, ids map[string]bool) bool {
	return slices.ContainsFunc(file.Logs, func(position int) bool { return ids[known.Logs[position].ID] })
}

// unloadLogs withdraws the logs, and in the same commit reads again those that shared their records.
func (u *unloader) unloadLogs(ctx context.Context, c *cluster, ids map[string]bool) error {
	sharers, err := c.findSharers(ctx, ids)
	if err != nil {
		return err
	}
	for _, log := range c.catalog.Logs {
		log.IsStale = log.IsStale || sharers[log.ID]
		log.OverruledBy = slices.DeleteFunc(log.OverruledBy, func(id string) bool { return ids[id] })
	}
	files, err := u.findFiles(ctx, c.catalog, sharers)
	if err != nil {
		return err
	}
	zone, err := u.chooseZone(c)
	if err != nil {
		return err
	}
	u.SacctColumns = c.catalog.SacctColumns
	request := plan.Request{Window: calendar.Never, Zone: zone}
	parsed, err := u.parse(ctx, c, files, request)
	if err != nil {
		return err
	}
	parsed.Unload(ids)
	c.catalog.Remove(ids, u.chosen.holds)
	for _, log := range c.catalog.Logs {
		if sharers[log.ID] && log.IsStale {
			u.result.Gone = append(u.result.Gone, log.Path)
		} else if sharers[log.ID] {
			u.result.ReadAgain = append(u.result.ReadAgain, log.Path)
		}
	}
	removals, err := c.compare(ctx, parsed, request, false)
	if err != nil {
		return err
	}
	done, err := c.apply(ctx, update{parsed: parsed, removals: removals, months: calendar.Always, isFirst: true, isLast: true})
	u.result.Events = max(-done.eventsAdded, 0)
	return err
}

// findFiles returns the files that last held some logs, as far as they still exist.
func (u *unloader) findFiles(ctx context.Context, known *catalog.Catalog, ids map[string]bool) ([]extract.File, error) {
	var paths []string
	for _, file := range known.Files {
		if info, err := os.Stat(file.Path); err == nil && info.Mode().IsRegular() && holdsAny(known, file, ids) {
			paths = append(paths, file.Path)
		}
	}
	return extract.Walk(ctx, extract.Search{Roots: paths, Workers: u.Workers})
}

// findSharers returns the ids of the other logs whose events depend on those with the
// given ids: they hold copies of the same records, lost to them, or were cut short.
func (c *cluster) findSharers(ctx context.Context, ids map[string]bool) (map[string]bool, error) {
	files, err := layout.Of(c.Files(schemas.Events.Table))
	if err != nil {
		return nil, err
	}
	sharers, isUnloaded := map[string]bool{}, func(id string) bool { return ids[id] }
	for _, log := range c.catalog.Logs {
		if ids[log.ID] && log.Records > 0 {
			files.SelectExisting(log.Days())
		}
		if slices.ContainsFunc(log.OverruledBy, isUnloaded) {
			sharers[log.ID] = true
		}
	}
	selected, _ := files.Split()
	for _, days := range selected {
		for _, log := range c.catalog.Logs {
			if log.HasProvisionalIn(days.First, days.Last) {
				sharers[log.ID] = true
			}
		}
		err := load.Scan(schemas.Events, days.Old[0], load.Query{Columns: []string{"source_id", "source_copies"}}, func(event *schemas.Event) error {
			sources := slices.Concat(event.SourceCopies, []string{event.SourceID})
			if len(sources) > 1 && slices.ContainsFunc(sources, isUnloaded) {
				for _, id := range sources {
					sharers[strings.Clone(id)] = true
				}
			}
			return ctx.Err()
		})
		if err != nil {
			return nil, err
		}
	}
	maps.DeleteFunc(sharers, func(id string, _ bool) bool { return ids[id] })
	return sharers, nil
}
