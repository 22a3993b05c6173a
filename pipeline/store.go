package pipeline

import (
	"context"
	"fmt"
	"strings"

	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/pipeline/internal/calendar"
	"github.com/joblake/joblake/pipeline/internal/catalog"
	"github.com/joblake/joblake/pipeline/internal/shuffle"
	"github.com/joblake/joblake/pipeline/internal/update"
	"github.com/joblake/joblake/schemas"
)

// store is a cluster that is open for work, with its catalog.
type store struct {
	update.Engine
	catalog *catalog.Catalog
	scratch string
	// wasNew says that this run put the cluster into the lake.
	wasNew bool
}

func newStore(cluster *load.Cluster, workers int, sizes sizes) (*store, error) {
	scratch, err := cluster.ScratchDir()
	return &store{
		Engine: update.Engine{
			Cluster: cluster, Workers: workers, UnitBytes: sizes.unitBytes,
			Space: shuffle.NewSpace(scratch, sizes.residentBytes, sizes.runBytes),
		},
		scratch: scratch, wasNew: cluster.IsNew(),
	}, err
}

// take opens a cluster and brings it into a state that a run can build on.
func (r *run) take(ctx context.Context, lake *load.Lake, name string) (_ *store, err error) {
	var cluster *load.Cluster
	if r.DryRun {
		cluster, err = lake.Inspect(name, true)
	} else {
		cluster, err = lake.Lock(name)
	}
	if err != nil {
		return nil, err
	}
	s, err := newStore(cluster, r.Workers, r.sizes)
	if err == nil {
		err = r.ready(ctx, s)
	}
	if err != nil {
		cluster.Close()
		return nil, err
	}
	return s, nil
}

func (r *run) ready(ctx context.Context, s *store) (err error) {
	if s.Cluster.Interrupted() {
		return fmt.Errorf("a commit to cluster %s was interrupted; a run without --dry-run will finish it", s.Cluster.Name())
	}
	if s.wasNew {
		// Empty tables come first, so that the lake opens however the run ends.
		s.catalog = new(catalog.Catalog)
		return s.finish(s.Cluster.Begin())
	}
	flaws := s.Cluster.Flaws()
	if s.catalog, err = catalog.Decode(s.Cluster.State()); err != nil {
		flaws = append(flaws, "its record of the logs that it has read is lost")
		if s.catalog, err = recoverLogs(s.Cluster); err != nil {
			return err
		}
	}
	if len(flaws) > 0 {
		r.summary.warnf("cluster %s is rebuilt from its events, and its logs are read again, because %s", s.Cluster.Name(), listSome(flaws))
		if err := s.recoverFromEvents(ctx); err != nil {
			return err
		}
	} else if !s.Cluster.IsOutdated() {
		return nil
	}
	return s.rewrite(ctx)
}

// upgradeOthers rewrites the other clusters that an earlier release wrote, so
// that all files of a table have one schema.
func (r *run) upgradeOthers(ctx context.Context, lake *load.Lake) error {
	for _, name := range lake.Clusters() {
		if name == r.Cluster || r.DryRun || !lake.IsOutdated(name) {
			continue
		}
		other, err := r.take(ctx, lake, name)
		if err != nil {
			return fmt.Errorf("upgrading cluster %s: %w", name, err)
		}
		other.Cluster.Close()
	}
	return nil
}

// recoverLogs reads each log's identity, zone and year from the sources table.
func recoverLogs(cluster *load.Cluster) (*catalog.Catalog, error) {
	logs := new(catalog.Catalog)
	for _, file := range cluster.Files(schemas.Sources.Table) {
		err := load.Scan(schemas.Sources, file, load.Query{}, func(source *schemas.Source) error {
			if source.SourceID != "" {
				logs.Add(catalog.LogOf(source))
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return logs, nil
}

// recoverFromEvents forgets how far each log was read, and finds in the events
// what reading the logs again would not tell.
func (s *store) recoverFromEvents(ctx context.Context) error {
	s.catalog.Forget()
	byID := map[string]*catalog.Log{}
	for _, log := range s.catalog.Logs {
		byID[log.ID] = log
	}
	query := load.Query{Columns: []string{"event_time", "slurm_cluster", "source_id", "source_provisional", "source_copies"}}
	for _, file := range s.Cluster.Files(schemas.Events.Table) {
		err := load.Scan(schemas.Events, file, query, func(event *schemas.Event) error {
			if event.SlurmCluster != "" {
				s.catalog.SlurmCluster = strings.ToLower(event.SlurmCluster)
			}
			if event.SourceProvisional.Value() {
				day := calendar.DayOf(event.EventTime)
				for _, id := range append(event.SourceCopies, event.SourceID) {
					if log := byID[id]; log != nil {
						log.MonthOf(day.Month()).MarkProvisional(day)
					}
				}
			}
			return ctx.Err()
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// rewrite writes every file of the cluster again and folds every job again, in
// one commit.
func (s *store) rewrite(ctx context.Context) error {
	commit, nothing := s.Cluster.Begin(), update.NewIntake(s.Space)
	if _, err := s.Apply(ctx, commit, update.Change{Intake: nothing, Refold: true, Rewrite: true}); err != nil {
		return err
	}
	if err := s.WriteRejects(ctx, commit, nothing, nil); err != nil {
		return err
	}
	if err := s.WriteSources(commit, s.catalog.Sources()); err != nil {
		return err
	}
	return s.finish(commit)
}

// finish makes a commit, with the catalog as its state.
func (s *store) finish(commit *load.Commit) error {
	state, err := s.catalog.Encode()
	if err != nil {
		return err
	}
	return commit.Finish(state)
}
