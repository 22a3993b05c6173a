package collect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"time"
)

// Slurm adds one poll of the controller, sacct's dumps of the time that is not settled,
// its rows of the jobs that have gone from both without an end, and sacctmgr's node
// events and reservations.
func Slurm(ctx context.Context, options Options) (Result, error) {
	return collect(ctx, options, func(c *collector) []step {
		call := &slurmCall{collector: c, began: c.now().Truncate(time.Second)}
		return []step{call.check, call.poll, call.account, call.capacity}
	})
}

// slurmCall is what the steps of one call learn of the cluster.
type slurmCall struct {
	*collector
	began      time.Time
	visibility visibility
	// cluster is its name, and database has the settings of slurmdbd. Either may be unknown.
	cluster  string
	database map[string]string
	// usualMessage is what sacctmgr says whatever it is asked.
	usualMessage string
	// isPolled says that the controller has answered. pollPath is "" if that gave no file.
	isPolled bool
	pollPath string
}

// check refuses where the dumps would claim time for which they do not have every job.
func (c *slurmCall) check(ctx context.Context) error {
	// The poll reports a controller that is down, and sacct works without one.
	text, _, _ := c.output(ctx, "scontrol", "--local", "show", "config")
	config := parseSettings(text)
	var unchecked error
	c.visibility, unchecked = c.checkVisibility(ctx, config)
	if errors.As(unchecked, new(refusal)) {
		return unchecked
	}
	if err := c.checkCluster(config["ClusterName"]); err != nil {
		return refusal{err}
	}
	return unchecked
}

func (c *slurmCall) poll(ctx context.Context) error {
	before := len(c.archive.added)
	err := c.pollController(ctx)
	c.isPolled = err == nil
	if len(c.archive.added) > before {
		c.pollPath = c.archive.added[before]
	}
	return err
}

// account adds what sacct has.
func (c *slurmCall) account(ctx context.Context) error {
	switch {
	case c.visibility == visibilityUnchecked:
		return nil // The check has said why.
	case c.visibility == likelyVisible && !c.isPolled:
		return fmt.Errorf("%w: in this release of Slurm only a poll can tell", errUnchecked)
	}
	witness, err := c.findWitness(ctx, c.pollPath)
	if err != nil {
		return err
	}
	command, err := c.examineSacct(ctx)
	if err != nil {
		return err
	}
	d := &dumper{collector: c.collector, sacct: command, witness: witness, moment: c.now().Truncate(time.Second)}
	if err := d.dumpWanted(ctx); err != nil {
		return errors.Join(d.missed(), err)
	}
	return errors.Join(d.missed(), d.askForVanishedJobs(ctx, c.began))
}

// parseSettings reads lines of "Name = value". Of two with one name, it keeps the last.
func parseSettings(text string) map[string]string {
	settings := map[string]string{}
	for line := range strings.Lines(text) {
		if name, value, ok := strings.Cut(line, "="); ok {
			settings[strings.TrimSpace(name)] = strings.TrimSpace(value)
		}
	}
	return settings
}

// checkCluster refuses the archive of another cluster, whose dumps would count as this one's.
// name is "" while the controller is down.
func (c *slurmCall) checkCluster(name string) error {
	path := c.archive.private("slurm-cluster")
	content, err := os.ReadFile(path)
	known := strings.TrimSpace(string(content))
	c.cluster = strings.ToLower(cmp.Or(name, known))
	switch {
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return err
	case name == "" || name == known:
		return nil
	case known == "":
		return c.archive.keepNote("slurm-cluster", name+"\n")
	}
	return fmt.Errorf("%s is the archive of cluster %s, and this is %s; "+
		"give each cluster its own, or delete %s if it was renamed",
		c.Dir, known, name, path)
}
