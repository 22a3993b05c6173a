package main

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/internal/base/words"
	"github.com/joblake/joblake/internal/caveat"
	"github.com/joblake/joblake/internal/query"
	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/pipeline/status"
)

type statusCommand struct {
	lakeFlag
	Cluster    string `placeholder:"NAME" help:"Show only this cluster."`
	MaxAge     age    `placeholder:"AGE" help:"Exit 1 unless each cluster had a successful run within this time, such as 26h or 2d."`
	MaxSilence age    `placeholder:"AGE" help:"Exit 1 unless each cluster has an event, or is covered by a dump, within this time."`
	JSON       bool   `help:"Print JSON."`
	Prometheus bool   `help:"Print metrics for node_exporter's textfile collector. Overrides --json."`
}

func (*statusCommand) Help() string {
	return `--max-age notices that etl no longer runs, and --max-silence that it runs but gets no new logs.

Examples:

    etl status
    etl status --max-age 26h --max-silence 26h`
}

// age is a duration that may also be given in days.
type age time.Duration

func (a *age) UnmarshalText(text []byte) error {
	spelling, unit := strings.ToLower(string(text)), time.Duration(1)
	if days, ok := strings.CutSuffix(spelling, "d"); ok {
		spelling, unit = days+"h", 24
	}
	duration, err := time.ParseDuration(spelling)
	if err != nil || duration <= 0 {
		return fmt.Errorf("%q is not an age such as 90m, 26h or 2d", text)
	}
	*a = age(duration * unit)
	return nil
}

// clusterStatus adds what the dumps of etl collect cover.
type clusterStatus struct {
	status.Summary
	// CoveredUntil is nil if no dump states what it covers.
	CoveredUntil *time.Time  `json:"covered_until"`
	Gaps         []load.Span `json:"gaps"`
	// Timezone is empty until a run of this release, unless some log has needed one.
	Timezone string `json:"timezone"`
	// PrunedBefore is nil unless the lake is pruned.
	PrunedBefore *time.Time `json:"pruned_before"`
}

func (c *statusCommand) Run(env *environment) error {
	clusters, err := c.read(env)
	if err != nil {
		return err
	}
	switch {
	case c.Prometheus:
		err = printMetrics(env.stdout, clusters)
	case c.JSON:
		err = env.printJSON(map[string]any{"clusters": clusters})
	default:
		for i, cluster := range clusters {
			if i > 0 {
				env.printf("")
			}
			printStatus(env, cluster)
		}
	}
	return errors.Join(err,
		c.MaxAge.check(clusters, "no successful run", clusterStatus.lastSuccess),
		c.MaxSilence.check(clusters, "no event and no dump", clusterStatus.lastNews))
}

func (c *statusCommand) read(env *environment) (clusters []clusterStatus, _ error) {
	source, err := env.open(c.Lake, c.Cluster)
	if err != nil {
		return nil, err
	}
	for _, cluster := range source.Chosen() {
		counted, err := status.Of(env.ctx, cluster)
		if err != nil {
			return nil, err
		}
		covered := query.CoverageOf(cluster, time.Now())
		status := clusterStatus{Summary: counted, Gaps: covered.Gaps(), Timezone: source.ZoneName(cluster)}
		if len(covered) > 0 {
			status.CoveredUntil = new(covered.End())
		}
		if pruned := source.Policy.Pruned; pruned.Month != "" {
			status.PrunedBefore = &pruned.Before
		}
		if err := addCaveats(env.ctx, source, &status); err != nil {
			return nil, err
		}
		clusters = append(clusters, status)
	}
	return clusters, nil
}

func addCaveats(ctx context.Context, source query.Source, status *clusterStatus) error {
	source.Clusters = []string{status.Cluster}
	for i := range status.Months {
		month := &status.Months[i]
		parsed, _ := calendar.ParseMonth(month.Month) // It was written so.
		caveats, err := caveat.Of(ctx, query.Question{Source: source, Period: query.NewPeriod(parsed.Days(), time.UTC)}, time.Now())
		if err != nil {
			return err
		}
		for _, found := range caveats {
			month.Caveats = append(month.Caveats, found.Kind)
		}
	}
	return nil
}

// check names the clusters whose latest moment is older than a, if that is set.
func (a age) check(clusters []clusterStatus, complaint string, latest func(clusterStatus) time.Time) error {
	var stale []string
	for _, cluster := range clusters {
		if a > 0 && time.Since(latest(cluster)) > time.Duration(a) {
			stale = append(stale, cluster.Cluster)
		}
	}
	if len(stale) == 0 {
		return nil
	}
	return fmt.Errorf("%s within %s on cluster %s", complaint, words.Span(time.Duration(a)), strings.Join(stale, ", "))
}

// lastSuccess is the zero time if no run has succeeded.
func (s clusterStatus) lastSuccess() time.Time {
	if s.LastRun == nil {
		return time.Time{}
	}
	return s.LastRun.LastSuccess
}

// lastNews is the newest event or covered moment, or the zero time if there is neither.
func (s clusterStatus) lastNews() (latest time.Time) {
	for _, moment := range []*time.Time{s.NewestEvent, s.CoveredUntil} {
		if moment != nil && moment.After(latest) {
			latest = *moment
		}
	}
	return latest
}
