package main

import (
	"slices"

	"github.com/joblake/joblake/internal/views"
	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/schemas"
)

type duckdbCommand struct {
	lakeFlag
	Copy bool `help:"Store the rows in the database, so that it needs no lake."`
	zoneFlag
}

func (*duckdbCommand) Help() string {
	return `The SQL defines the lake's tables, the views job_events, steps, usage_detail, usage_daily, usage_monthly, timeline, host_usage, wait_times, lost_work, host_failures and dag_nodes, and the macro waste_by_user(). It can be run on the same database every night.

Examples:

    etl duckdb | duckdb hpc.duckdb
    etl duckdb --copy | duckdb hpc.duckdb`
}

func (c *duckdbCommand) Run(env *environment) error {
	source, err := env.open(c.Lake, "")
	if err != nil {
		return err
	}
	zone, err := c.zone(source, "")
	if err != nil {
		return err
	}
	options := views.Options{LakeDir: source.Lake.Dir(), Zone: zone, Copy: c.Copy, Outdated: source.IsOutdated(), Absent: map[string]bool{}}
	for _, table := range schemas.Tables() {
		options.Absent[table.Name] = !slices.ContainsFunc(source.All, func(cluster *load.Cluster) bool { return len(cluster.AllFiles(table)) > 0 })
	}
	return views.Write(env.stdout, options)
}
