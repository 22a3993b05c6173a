// Package repair works out again what a cluster's lost or damaged state said, from its tables.
package repair

import (
	"cmp"
	"context"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/pipeline/internal/catalog"
	"github.com/joblake/joblake/pipeline/internal/policy"
	"github.com/joblake/joblake/pipeline/internal/work"
	"github.com/joblake/joblake/schemas"
)

// ReadCatalog gives a cluster its catalog, and has a damaged or outdated one rewritten by
// its next commit. It returns what is wrong with it, and the files of events that are lost.
func ReadCatalog(ctx context.Context, c *work.Cluster) (flaws []string, lost LostFiles, err error) {
	flaws = c.Flaws()
	if c.Catalog, err = catalog.Decode(c.State()); err != nil {
		flaws = append(flaws, "its record of the logs that it has read is lost")
		if c.Catalog, err = recoverLogs(c.Cluster); err != nil {
			return nil, nil, err
		}
	}
	c.NeedsRewrite = len(flaws) > 0 || c.IsOutdated()
	if len(flaws) == 0 {
		return nil, nil, nil
	}
	eventsByDay, err := recoverFromEvents(ctx, c.Cluster, c.Catalog)
	if err != nil {
		return nil, nil, err
	}
	if err := recoverFromCapacity(c.Cluster, c.Catalog); err != nil {
		return nil, nil, err
	}
	lost, err = findLostFiles(ctx, c, eventsByDay)
	return flaws, lost, err
}

// InspectCatalog returns the catalog of a cluster that is not locked.
func InspectCatalog(ctx context.Context, lake *load.Lake, name string) (*catalog.Catalog, error) {
	opened, err := lake.Inspect(name)
	if err != nil {
		return nil, err
	}
	defer opened.Close()
	return CatalogOf(ctx, opened)
}

// CatalogOf returns a cluster's catalog or, if that is lost, what its tables tell of it.
func CatalogOf(ctx context.Context, c *load.Cluster) (*catalog.Catalog, error) {
	known, err := catalog.Decode(c.State())
	if err == nil {
		return known, nil
	}
	if known, err = recoverLogs(c); err == nil {
		_, err = recoverFromEvents(ctx, c, known)
	}
	if err == nil {
		err = recoverFromCapacity(c, known)
	}
	return known, err
}

// recoverLogs reads from the sources table each log's identity, zone, year and place, and what the lake lacks.
func recoverLogs(c *load.Cluster) (*catalog.Catalog, error) {
	known := new(catalog.Catalog)
	positions, others, refusals := map[string]int{}, map[string]catalog.Other{}, map[string][]catalog.Refusal{}
	for _, file := range c.Files(schemas.Sources.Table) {
		err := load.Scan(schemas.Sources, file, load.Query{}, func(source *schemas.Source) error {
			log := catalog.LogOf(source)
			// Where files of several commits have come together, the longer log is the later.
			switch at, isKnown := positions[log.ID]; {
			case log.ID == "":
				others[source.Path] = catalog.OtherOf(source)
			case !isKnown:
				positions[log.ID], refusals[log.ID] = known.Add(log), catalog.RefusalsOf(source)
			case log.Content.Bytes > known.Logs[at].Content.Bytes:
				known.Set(at, log)
				refusals[log.ID] = catalog.RefusalsOf(source)
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	stored, _, _ := c.ReadPolicy() // Whoever needs it to be whole asks for it too.
	rules := policy.RulesOf(stored, c.Name())
	files, eraser := map[string]*catalog.File{}, rules.NewEraser()
	fileOf := func(path string) *catalog.File {
		path = outermostFile(path, eraser)
		if files[path] == nil {
			files[path] = &catalog.File{Path: path}
		}
		return files[path]
	}
	for position, log := range known.Logs {
		file := fileOf(log.Path)
		file.Logs = append(file.Logs, position)
		known.Refusals = append(known.Refusals, refusals[log.ID]...)
	}
	for _, path := range slices.Sorted(maps.Keys(others)) {
		file := fileOf(path)
		file.Others = append(file.Others, others[path])
	}
	known.SetFiles(slices.Collect(maps.Values(files)))
	return known, nil
}

// outermostFile returns the path of the bundle in which a path lies, or else that path. Only
// the disk tells them apart, since any name may hold the sign that ends a bundle's.
func outermostFile(path string, eraser *policy.Eraser) string {
	for at := range path {
		if path[at] != '!' {
			continue
		}
		if info, err := os.Stat(eraser.Locate(path[:at])); err == nil && !info.IsDir() {
			return path[:at]
		}
	}
	return path
}

// recoverFromEvents forgets how far each log was read, and finds in the events
// what reading the logs again would not tell. It counts the events of each day.
func recoverFromEvents(ctx context.Context, c *load.Cluster, known *catalog.Catalog) (map[calendar.Day]int64, error) {
	eventsByDay := map[calendar.Day]int64{}
	known.Forget()
	logs := known.Index()
	note := func(sourceID string, event *schemas.Event, day calendar.Day) {
		switch log := logs.WithID(sourceID); {
		case log == nil:
		case event.SourceProvisional.Value():
			log.HoldingOf(day.Month()).MarkProvisional(day)
		default:
			if len(log.Months) > 0 {
				log.MarkPartlyHeld(day.Month())
			}
			if log.SlurmClusters == "" {
				log.SlurmClusters = strings.Clone(strings.ToLower(event.SlurmCluster))
			}
		}
	}
	query := load.Query{Columns: []string{"event_time", "slurm_cluster", "source_id", "source_provisional", "source_copies"}}
	for _, file := range c.Files(schemas.Events.Table) {
		err := load.Scan(schemas.Events, file, query, func(event *schemas.Event) error {
			day, isProvisional := calendar.DayOf(event.EventTime), event.SourceProvisional.Value()
			eventsByDay[day]++
			if event.SlurmCluster != "" && !isProvisional && !strings.EqualFold(known.SlurmCluster, c.Name()) {
				known.SlurmCluster = strings.ToLower(event.SlurmCluster)
			}
			note(event.SourceID, event, day)
			for _, id := range event.SourceCopies {
				note(id, event, day)
			}
			return ctx.Err()
		})
		if err != nil {
			return nil, err
		}
	}
	return eventsByDay, nil
}

// recoverFromCapacity finds the Slurm cluster of a lake that has no events yet. If the table is
// lost, no log lists anything until it is read again, or else its downtime would pass for none.
func recoverFromCapacity(c *load.Cluster, known *catalog.Catalog) error {
	if len(c.AllFiles(schemas.Capacities.Table)) == 0 {
		for _, log := range known.Logs {
			log.Capacity = catalog.Capacity{}
		}
	}
	for _, file := range c.Files(schemas.Capacities.Table) {
		err := load.Scan(schemas.Capacities, file, load.Query{Columns: []string{"slurm_cluster"}}, func(row *schemas.Capacity) error {
			known.SlurmCluster = cmp.Or(known.SlurmCluster, row.SlurmCluster)
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}
