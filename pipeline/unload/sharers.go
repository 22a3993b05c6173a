package unload

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/pipeline"
	"github.com/joblake/joblake/schemas"
)

// findSharers returns the ids of the other logs whose rows depend on those with the
// given ids: they hold copies of the same records, lost to them, were cut short, or had
// records refused beside theirs.
func findSharers(ctx context.Context, c *pipeline.Cluster, ids map[string]bool) (map[string]bool, error) {
	files, err := c.Layout(schemas.Events.Table)
	if err != nil {
		return nil, err
	}
	sharers, isUnloaded := map[string]bool{}, func(id string) bool { return ids[id] }
	for _, log := range c.Catalog.Logs {
		if ids[log.ID] && log.Records > 0 {
			first, last := log.Days()
			files.SelectExisting(first, last)
			for _, refusal := range c.Catalog.Refusals {
				if day := refusal.Day(); refusal.LogID != "" && first <= day && day <= last {
					sharers[refusal.LogID] = true
				}
			}
		}
		if slices.ContainsFunc(log.OverruledBy, isUnloaded) {
			sharers[log.ID] = true
		}
	}
	sourceColumns := load.Query{Columns: []string{"source_id", "source_copies"}}
	note := func(sourceID string, copies []string) error {
		if len(copies) > 0 && (ids[sourceID] || slices.ContainsFunc(copies, isUnloaded)) {
			for _, id := range append([]string{sourceID}, copies...) {
				sharers[strings.Clone(id)] = true
			}
		}
		return ctx.Err()
	}
	for _, file := range c.Files(schemas.Capacities.Table) {
		err := load.Scan(schemas.Capacities, file, sourceColumns, func(row *schemas.Capacity) error {
			return note(row.SourceID, row.SourceCopies)
		})
		if err != nil {
			return nil, err
		}
	}
	selected, _ := files.Split()
	for _, days := range selected {
		for _, log := range c.Catalog.Logs {
			if log.HasProvisionalIn(days.First, days.Last) {
				sharers[log.ID] = true
			}
		}
		err := load.Scan(schemas.Events, days.Old[0], sourceColumns, func(event *schemas.Event) error {
			return note(event.SourceID, event.SourceCopies)
		})
		if err != nil {
			return nil, err
		}
	}
	maps.DeleteFunc(sharers, func(id string, _ bool) bool { return ids[id] })
	return sharers, nil
}
