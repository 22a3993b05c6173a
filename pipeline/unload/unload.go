// Package unload takes logs, or a whole cluster, back out of a lake.
package unload

import (
	"context"
	"errors"
	"os"
	"slices"

	"github.com/joblake/joblake/extract"
	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/pipeline"
	"github.com/joblake/joblake/pipeline/internal/catalog"
	"github.com/joblake/joblake/pipeline/internal/policy"
	"github.com/joblake/joblake/pipeline/internal/repair"
	"github.com/joblake/joblake/schemas"
)

// Options says which logs to take out of a lake.
type Options struct {
	// Of these, Lake, Cluster and DryRun count. Cluster may be empty if only one has logs at Paths.
	pipeline.Options
	// Paths are those of logs, or of folders that held them. With none, all of Cluster goes.
	Paths []string
}

// Result says what [Run] did, or with DryRun what it would do.
type Result struct {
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

// Run takes logs back out of a lake, which is then the one that never saw them.
func Run(ctx context.Context, options Options) (Result, error) {
	if len(options.Paths) == 0 && options.Cluster == "" {
		return Result{}, pipeline.UsageErrorf("name the logs to take out, or a whole cluster with --cluster")
	}
	w, err := pipeline.Begin(options.Options)
	if err != nil {
		return Result{}, err
	}
	stored, err := w.Lake.Policy()
	if err != nil {
		return Result{}, err
	}
	rules := policy.RulesOf(stored, "")
	eraser := rules.NewEraser()
	chosen, err := newPathChoice(eraser, options.Paths)
	if err != nil {
		return Result{}, err
	}
	name, err := chosen.findCluster(ctx, w.Lake, options.Cluster)
	if err != nil {
		// The logs may be gone because this very command was stopped in its commit.
		return Result{}, errors.Join(err, finishInterrupted(ctx, w))
	}
	u := unloader{work: w.On(name), isDryRun: options.DryRun, eraser: eraser, chosen: chosen, result: Result{Cluster: name}}
	if err = u.work.FinishOthers(ctx); err == nil {
		err = u.unload(ctx)
	}
	u.result.Warnings = u.work.Summary.Warnings
	return u.result, err
}

func finishInterrupted(ctx context.Context, w *pipeline.Work) error {
	for _, name := range w.Lake.Clusters() {
		if _, isUnfinished := w.Lake.NeedsFinishing(name); isUnfinished {
			return w.On("").FinishOthers(ctx)
		}
	}
	return nil
}

// unloader is one call of Run.
type unloader struct {
	work     *pipeline.Work
	isDryRun bool
	eraser   *policy.Eraser
	chosen   pathChoice
	result   Result
}

func (u *unloader) unload(ctx context.Context) error {
	if len(u.chosen) == 0 {
		return u.unloadCluster(ctx)
	}
	c, err := u.work.Open(ctx, u.result.Cluster)
	if err != nil {
		return err
	}
	defer c.Close()
	if err := u.unloadLogs(ctx, c, u.noteWhatGoes(c.Catalog)); err != nil {
		return err
	}
	if len(c.Catalog.Logs) == 0 && (u.isDryRun || len(c.Files(schemas.Events.Table)) == 0) {
		return u.drop(ctx, c)
	}
	return nil
}

// unloadCluster repairs nothing first, so that a damaged cluster can go too.
func (u *unloader) unloadCluster(ctx context.Context) error {
	c, err := u.work.OpenAsIs(u.result.Cluster)
	if err != nil {
		return err
	}
	defer c.Close()
	if known, err := repair.CatalogOf(ctx, c.Cluster.Cluster); err == nil {
		u.noteWhatGoes(known)
	}
	for _, file := range c.Files(schemas.Events.Table) {
		u.result.Events += file.Rows()
	}
	return u.drop(ctx, c)
}

func (u *unloader) drop(ctx context.Context, c *pipeline.Cluster) error {
	u.result.IsWhole = true
	if err := c.Drop(); err != nil || u.isDryRun {
		return err
	}
	return c.Lake.ChangeSettings(ctx, func(settings *load.Settings) { delete(settings.Zones, c.Name()) })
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
		if _, err := os.Stat(u.eraser.Locate(file.Path)); err == nil && holdsAny(known, file, ids) {
			u.result.StillThere = append(u.result.StillThere, file.Path)
		}
	}
	return ids
}

func holdsAny(known *catalog.Catalog, file *catalog.File, ids map[string]bool) bool {
	return slices.ContainsFunc(file.Logs, func(position int) bool { return ids[known.Logs[position].ID] })
}

// unloadLogs withdraws the logs, and in the same commit reads again those that shared their records.
func (u *unloader) unloadLogs(ctx context.Context, c *pipeline.Cluster, ids map[string]bool) error {
	sharers, err := findSharers(ctx, c, ids)
	if err != nil {
		return err
	}
	for _, log := range c.Catalog.Logs {
		log.IsStale = log.IsStale || sharers[log.ID]
		log.OverruledBy = slices.DeleteFunc(log.OverruledBy, func(id string) bool { return ids[id] })
	}
	files, err := u.findFiles(ctx, c, sharers)
	if err != nil {
		return err
	}
	request, err := c.Request()
	if err != nil {
		return err
	}
	request.Window = calendar.Never // Only what those logs gave before is read again.
	parsed, err := c.Parse(ctx, files, request)
	if err != nil {
		return err
	}
	parsed.Unload(ids)
	c.Catalog.Remove(ids, u.chosen.holds)
	for _, log := range c.Catalog.Logs {
		if sharers[log.ID] && log.IsStale {
			u.result.Gone = append(u.result.Gone, log.Path)
		} else if sharers[log.ID] {
			u.result.ReadAgain = append(u.result.ReadAgain, log.Path)
		}
	}
	eventsBefore := u.work.Summary.EventsAdded
	err = c.Store(ctx, parsed, request)
	u.result.Events = max(eventsBefore-u.work.Summary.EventsAdded, 0)
	return err
}

// findFiles returns the files that last held some logs, as far as they still exist.
func (u *unloader) findFiles(ctx context.Context, c *pipeline.Cluster, ids map[string]bool) ([]extract.File, error) {
	known := c.Catalog
	var paths []string
	for _, file := range known.Files {
		path := u.eraser.Locate(file.Path)
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && holdsAny(known, file, ids) {
			paths = append(paths, path)
		}
	}
	return extract.Walk(ctx, extract.Search{Roots: paths, Workers: c.Runner.Workers})
}
