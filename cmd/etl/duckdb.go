package main

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/joblake/joblake/cmd/etl/internal/views"
	"github.com/joblake/joblake/load"
)

type duckdbCommand struct {
	lakeFlag
	Copy     bool   `help:"Store the rows in the database, so that it needs no lake."`
	Timezone string `default:"UTC" placeholder:"ZONE" help:"Where days and months begin, such as Europe/Berlin (default: UTC)."`
}

func (*duckdbCommand) Help() string {
	return `The SQL defines the five tables, the views job_events, usage_daily, usage_monthly, wait_times, lost_work and host_failures, and the macro waste_by_user(). It can be run on the same database every night.

Examples:

    etl duckdb | duckdb hpc.duckdb
    etl duckdb --copy --timezone Europe/Berlin | duckdb hpc.duckdb`
}

func (c *duckdbCommand) Run(env *environment) error {
	zone, err := namedZone(c.Timezone)
	if err != nil {
		return err
	}
	lake, _, err := openClusters(c.Lake, "")
	if err != nil {
		return err
	}
	return views.Write(env.stdout, views.Options{LakeDir: lake.Dir(), Zone: zone, Copy: c.Copy})
}

// namedZone takes only names that mean the same to DuckDB and on other machines.
func namedZone(name string) (*time.Location, error) {
	zone, err := time.LoadLocation(name)
	if err != nil || zone == time.Local {
		return nil, usageError{fmt.Errorf("--timezone %q is not the name of a zone; give one such as UTC or Europe/Berlin", name)}
	}
	return zone, nil
}

// openClusters opens a lake and returns its clusters, or the only one wanted.
func openClusters(dir, only string) (*load.Lake, []string, error) {
	lake, err := load.Open(dir)
	if err != nil {
		return nil, nil, err
	}
	switch clusters := lake.Clusters(); {
	case len(clusters) == 0:
		return nil, nil, fmt.Errorf("the lake at %s is empty; load some logs with etl run", dir)
	case only == "":
		return lake, clusters, nil
	case slices.Contains(clusters, only):
		return lake, []string{only}, nil
	default:
		return nil, nil, fmt.Errorf("the lake has no cluster %q; it has %s", only, strings.Join(clusters, ", "))
	}
}
