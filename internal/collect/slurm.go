package collect

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
)

// Slurm adds one poll of the controller, and sacct's dumps of the time since the last.
func Slurm(ctx context.Context, options Options) (Result, error) {
	return collect(ctx, options, (*collector).checkSlurm, (*collector).pollController, (*collector).dumpAccounting)
}

// checkSlurm refuses where the dumps would claim time for which they do not have every job.
func (c *collector) checkSlurm(ctx context.Context) error {
	text, _, err := c.output(ctx, "scontrol", "show", "config")
	if err != nil {
		return nil //nolint:nilerr // The poll reports a controller that is down, and sacct works without one.
	}
	config := parseSettings(text)
	if err := c.checkSeesAllJobs(ctx, config); err != nil {
		return refusal{err}
	}
	if err := c.checkCluster(config["ClusterName"]); err != nil {
		return refusal{err}
	}
	return nil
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

// checkSeesAllJobs is needed since sacct hides other people's jobs without a word.
func (c *collector) checkSeesAllJobs(ctx context.Context, config map[string]string) error {
	if config["AccountingStorageType"] != "accounting_storage/slurmdbd" {
		return nil
	}
	// The database's settings come last, and they are the ones that sacct obeys.
	text, _, err := c.output(ctx, "sacctmgr", "show", "config")
	if err == nil {
		config = parseSettings(text)
	}
	if !slices.Contains(strings.Split(config["PrivateData"], ","), "jobs") {
		return nil
	}
	// Package os/user knows no user of LDAP in a static program.
	user, _, err := c.output(ctx, "id", "-un")
	if err != nil {
		return err
	}
	user = strings.TrimSpace(user)
	if user == "root" || strings.HasPrefix(config["SlurmUser"], user+"(") {
		return nil
	}
	level, _, err := c.output(ctx, "sacctmgr", "--noheader", "--parsable2", "show", "user", user, "format=AdminLevel")
	if err != nil || strings.Contains(level, "Operator") || strings.Contains(level, "Admin") {
		return err
	}
	return fmt.Errorf("PrivateData=jobs hides other users' jobs from %[1]s, so the dumps would look complete and not be; "+
		"collect as Slurm's own user, or have an administrator run: sacctmgr add user %[1]s Account=ACCOUNT AdminLevel=Operator", user)
}

// checkCluster keeps one cluster's dumps from being taken for where another's end.
func (c *collector) checkCluster(name string) error {
	path := c.archive.private("slurm-cluster")
	content, err := os.ReadFile(path)
	known := strings.TrimSpace(string(content))
	switch {
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return err
	case name == "" || name == known:
		return nil
	case known == "":
		return c.archive.explain(os.WriteFile(path, []byte(name+"\n"), 0o666))
	}
	return fmt.Errorf("%s is the archive of cluster %s, and this is %s; give each cluster its own, or delete %s if it was renamed",
		c.Dir, known, name, path)
}
