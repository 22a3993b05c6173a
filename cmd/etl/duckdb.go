package main

import (
	"fmt"
	"time"

	"github.com/joblake/joblake/internal/query"
	"github.com/joblake/joblake/internal/views"
)

type duckdbCommand struct {
	lakeFlag
	Copy     bool   `help:"Store the rows in the database, so that it needs no lake."`
	Timezone string `default:"UTC" placeholder:"ZONE" help:"Where days and months begin, such as Europe/Berlin (default: UTC)."`
}

func (*duckdbCommand) Help() string {
	return `The SQL defines the five tables, the views job_events, usage_detail, usage_daily, usage_monthly, wait_times, lost_work, host_failures and dag_nodes, and the macro waste_by_user(). It can be run on the same database every night.

Examples:

    etl duckdb | duckdb hpc.duckdb
    etl duckdb --copy --timezone Europe/Berlin | duckdb hpc.duckdb`
}

func (c *duckdbCommand) Run(env *environment) error {
	zone, err := namedZone(c.Timezone)
	if err != nil {
		return err
	}
	source, err := query.Open(c.Lake, "")
	if err != nil {
		return err
	}
	return views.Write(env.stdout, views.Options{LakeDir: source.Lake.Dir(), Zone: zone, Copy: c.Copy, Outdated: source.IsOutdated()})
}

// namedZone takes only names that mean the same to DuckDB and on other machines.
func namedZone(name string) (*time.Location, error) {
	zone, err := time.LoadLocation(name)
	if err != nil || zone == time.Local {
		return nil, usageError{fmt.Errorf("--timezone %q is not the name of a zone; give one such as UTC or Europe/Berlin", name)}
	}
	return zone, nil
}
