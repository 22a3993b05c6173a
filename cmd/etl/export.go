package main

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/joblake/joblake/internal/base/words"
	"github.com/joblake/joblake/internal/export"
	"github.com/joblake/joblake/schemas"
)

// With what lies outside the heap, this keeps an export within 256 MiB.
const exportMemoryBytes = 208 << 20

type exportCommand struct {
	Dir string `arg:"" help:"The folder to write into. It is made if need be."`
	filterFlags
	Format       string `enum:"parquet,csv,swf" default:"parquet" env:"-" placeholder:"FORMAT" help:"parquet, csv, or swf for the Standard Workload Format (default: parquet)."`
	Pseudonymize bool   `and:"key" env:"-" help:"Replace names by keyed hashes, and leave out paths, commands and reasons."`
	KeyFile      string `and:"key" env:"-" placeholder:"FILE" help:"The secret key for --pseudonymize. It is made if there is no such file."`
}

func (*exportCommand) Help() string {
	return `Writes the jobs that etl jobs would list, and all their attempts, as DIR/jobs.parquet and DIR/attempts.parquet. It overwrites only what an earlier export wrote. docs/sharing.md says what pseudonyms do not hide.

Examples:

    etl export ada --user ada --format csv
    etl export trace --from 2025-01 --to 2025-12 --pseudonymize --key-file ~/trace.key
    etl export trace --cluster hpc --format swf`
}

func (c *exportCommand) Run(env *environment) error {
	if err := c.checkPlaces(); err != nil {
		return usageError{err}
	}
	question, files, err := c.open(env)
	if err != nil {
		return err
	}
	defer limitMemory(exportMemoryBytes)()
	request := export.Request{Question: question, Dir: c.Dir, Format: c.Format, Capacity: files.Capacity}
	if c.Pseudonymize {
		request.Key, err = c.openKey(env)
		if err != nil {
			return err
		}
	}
	result, err := export.Write(env.ctx, request)
	if err != nil {
		return err
	}
	counts := words.Count(result.Jobs, "job")
	if c.Format != export.SWF {
		counts += " and " + words.Count(result.Attempts, "attempt")
	}
	env.printf("Wrote %s to %s in %s.", counts, strings.Join(result.Files, " and "), c.Dir)
	c.warn(env, result, question.IsOutdated())
	return env.warnOfCaveats(question)
}

func (c *exportCommand) checkPlaces() error {
	if strings.Contains(c.Dir, "://") {
		return fmt.Errorf("%s is a URL; export to a folder, and copy that", c.Dir)
	}
	for _, table := range schemas.Tables() {
		if isWithin(c.Dir, filepath.Join(c.Lake, table.Name)) {
			return fmt.Errorf("%s is inside the lake's table %s, where queries would count its jobs twice; "+
				"name another folder", c.Dir, table.Name)
		}
	}
	if c.Pseudonymize && isWithin(c.KeyFile, c.Dir) && !isWithin(".", c.Dir) {
		return fmt.Errorf("the key %s would be handed over with the export; keep it outside %s", c.KeyFile, c.Dir)
	}
	return nil
}

// isWithin reports whether path is dir or lies below it.
func isWithin(path, dir string) bool {
	path, pathErr := filepath.Abs(path)
	dir, dirErr := filepath.Abs(dir)
	relative, err := filepath.Rel(dir, path)
	return pathErr == nil && dirErr == nil && err == nil && filepath.IsLocal(relative)
}

func (c *exportCommand) openKey(env *environment) (export.Key, error) {
	key, isNew, err := export.OpenKey(c.KeyFile)
	switch {
	case err != nil:
	case isNew:
		env.warnf("made the key %s; keep it secret, and give it again to get the same pseudonyms", c.KeyFile)
	case key.IsShort():
		env.warnf("warning: the key in %s is short enough to be guessed, and then so are the names", c.KeyFile)
	}
	return key, err
}

func (c *exportCommand) warn(env *environment, result export.Result, isOutdated bool) {
	if result.Jobs == 0 {
		env.warnf("no job matches; etl status lists the lake's clusters and months")
	}
	if isOutdated {
		env.warnf("warning: an earlier release wrote this lake, so the newer columns are empty until etl run upgrades it")
	}
	if len(result.Removed) > 0 {
		env.printf("Removed %s, which an earlier export wrote with names.", strings.Join(result.Removed, " and "))
	}
	if others := result.OtherFiles; c.Pseudonymize && len(others) > 0 {
		env.warnf("warning: %s also holds %s, such as %s, which may show names",
			c.Dir, words.Count(int64(len(others)), "other file"), others[0])
	}
}
