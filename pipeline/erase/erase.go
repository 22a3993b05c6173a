// Package erase forgets users and prunes old jobs. Each stores a new policy, and has every cluster keep to it.
package erase

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/joblake/joblake/internal/base/machine"
	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/pipeline"
	"github.com/joblake/joblake/pipeline/internal/parse"
	"github.com/joblake/joblake/pipeline/internal/plan"
	"github.com/joblake/joblake/pipeline/internal/policy"
	"github.com/joblake/joblake/schemas"
)

// Options is what [Forget] and [Prune] have in common.
type Options struct {
	// Of these, Lake and DryRun count. A dry run finds out what would go.
	pipeline.Options
	// Approve, if set, is shown the lake's next policy while no run can start and
	// before any row goes, also in a dry run. It may add to the policy, or refuse it.
	// rename gives an attempt the names that it will then have; any goroutine may call it.
	Approve func(next *load.Policy, rename func(*schemas.Attempt)) error
}

func (o Options) approve(current load.Policy, next *load.Policy) error {
	if o.Approve == nil {
		return nil
	}
	// Users who were forgotten before keep their name in later jobs.
	added := *next
	added.Forgotten = slices.DeleteFunc(slices.Clone(next.Forgotten), func(user load.ForgottenUser) bool { return slices.Contains(current.Forgotten, user) })
	rules := policy.RulesOf(added, "")
	eraser := rules.NewEraser()
	var erasing sync.Mutex
	return o.Approve(next, func(attempt *schemas.Attempt) {
		erasing.Lock()
		defer erasing.Unlock()
		eraser.Attempt(attempt)
	})
}

// survey looks at all clusters, and returns the policy that the lake is to have.
// It changes nothing that current refers to.
type survey func(ctx context.Context, clusters []*load.Cluster, current load.Policy) (next load.Policy, err error)

// erase stores the policy that a survey asks for, and then commits each cluster. If
// it is stopped in between, whatever locks a cluster next finishes the work.
func erase(ctx context.Context, options Options, look survey) (warnings []string, err error) {
	w, err := pipeline.Begin(options.Options)
	if err != nil {
		return nil, err
	}
	// Locking upgrades a lake, which must not happen if there is nothing to do.
	hasWork, err := preview(ctx, w.Lake, options, look)
	if err != nil || !hasWork || options.DryRun {
		return nil, err
	}
	err = eraseLocked(ctx, w, options, look)
	return w.Summary.Warnings, err
}

func preview(ctx context.Context, lake *load.Lake, options Options, look survey) (hasWork bool, err error) {
	var clusters []*load.Cluster
	var current load.Policy
	for _, name := range lake.Clusters() {
		c, err := lake.Inspect(name)
		if err != nil {
			return false, err
		}
		defer c.Close()
		stored, isPending, err := c.ReadPolicy()
		if err != nil {
			return false, err
		}
		if c.IsHalfCommitted() && options.DryRun {
			return false, fmt.Errorf("a commit to cluster %s was interrupted, so rows may be missing; etl run finishes it, and so does --yes", name)
		}
		clusters, current = append(clusters, c), stored
		hasWork = hasWork || isPending || c.IsCommitting()
	}
	next, err := look(ctx, clusters, current)
	if err != nil || reflect.DeepEqual(next, current) {
		return hasWork, err
	}
	if options.DryRun {
		err = options.approve(current, &next)
	}
	return true, err
}

func eraseLocked(ctx context.Context, w *pipeline.Work, options Options, look survey) error {
	lake := w.Lake
	unlock, err := lake.LockAll()
	if err != nil {
		return err
	}
	defer unlock()
	var locked []*pipeline.Cluster
	var opened []*load.Cluster
	for _, name := range lake.Clusters() {
		c, err := w.Open(ctx, name)
		if err != nil {
			return err
		}
		defer c.Close()
		locked, opened = append(locked, c), append(opened, c.Cluster.Cluster)
	}
	current, err := lake.Policy()
	if err != nil {
		return err
	}
	next, err := look(ctx, opened, current)
	if err != nil || reflect.DeepEqual(next, current) {
		return err
	}
	if err := options.approve(current, &next); err != nil {
		return err
	}
	if err := locked[0].WritePolicy(next); err != nil {
		return err
	}
	for _, c := range locked {
		if err := c.ReadRules(); err != nil {
			return err
		}
		if err := c.Store(ctx, new(parse.Output), plan.Request{}); err != nil {
			return fmt.Errorf("cluster %s is not done, and running the command again completes the work: %w", c.Name(), err)
		}
	}
	return nil
}

// scanAll visits the rows of a table in all clusters, one at a time. Only those
// that isWanted chooses are unpacked, and it is called from several goroutines.
func scanAll[T any](ctx context.Context, clusters []*load.Cluster, table *schemas.TableOf[T], query load.Query,
	isWanted func(schemas.Row) bool, visit func(cluster string, row *T),
) error {
	var visiting sync.Mutex
	scans, ctx := errgroup.WithContext(ctx)
	scans.SetLimit(machine.Workers())
	for _, c := range clusters {
		for _, file := range c.Files(table.Table) {
			scans.Go(func() error {
				var row T
				return load.ScanPacked(table.Table, file, query, func(packed schemas.Row) error {
					if isWanted == nil || isWanted(packed) {
						table.Unpack(packed, &row)
						visiting.Lock()
						defer visiting.Unlock()
						visit(c.Name(), &row)
					}
					return ctx.Err()
				})
			})
		}
	}
	return scans.Wait()
}
