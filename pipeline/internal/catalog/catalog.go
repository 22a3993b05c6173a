// Package catalog remembers the logs that a cluster has read, and how much of
// each the lake holds. It only ever saves work: reading a record again changes
// nothing, so a lost catalog costs time and no rows.
package catalog

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/joblake/joblake/extract"
	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/schemas"
)

// Catalog is the state that is committed with the tables. Its exported fields,
// and those of the types in it, are the lake's format: add, but never rename.
type Catalog struct {
	// Logs holds each log once, however many files have shown it.
	Logs []*Log
	// Files holds what was last found at each path, sorted by path.
	Files []*File
	// SlurmCluster is the name that the loaded Slurm records give, if any.
	SlurmCluster string
	// Detection describes the formats and options by which files were skipped.
	Detection string
	// Refusals lists the jobs that were too large to load.
	Refusals []Refusal
	// Doubled tells of the logs that other clusters hold too.
	Doubled []load.Omission
	// SacctColumns is what the last run was given for dumps without a header.
	SacctColumns []string

	changed, sourcesChanged bool
}

// File is what was found at a path.
type File struct {
	Path string
	// Stamp is zero if it cannot be trusted to change with the content.
	Stamp extract.Stamp
	// Logs gives the positions in Catalog.Logs of the logs in the file.
	Logs []int
	// Others describes the file, or those of its members, that gave no log.
	Others []Other
}

// Other is a file or member that was skipped, or failed before any of it loaded.
type Other struct {
	Path, Format, Status, Reason string
	SizeBytes                    int64
	// ReaderVersion is 0 if the first release found it.
	ReaderVersion int
}

// Refusal is a job with more records than one job may have.
type Refusal struct {
	Scheduler, JobID string
	// RecordsLeftOut says that events lacks some of its records. Otherwise events
	// has them all, and the job is missing from jobs and attempts.
	RecordsLeftOut bool
	// LogID is the log that has those records, unless an earlier release refused them.
	// Each such log has a refusal of its own.
	LogID  string
	Reason string
	// The records begin and end in these seconds, unless an earlier release refused them.
	FirstUnix, LastUnix int64
}

// Day returns the day of the records that were left out.
func (r Refusal) Day() calendar.Day { return calendar.DayOf(schemas.Unix(r.LastUnix)) }

// Changed reports whether anything has changed since the catalog was decoded.
func (c *Catalog) Changed() bool { return c.changed || c.sourcesChanged }

// SourcesChanged reports whether any of that shows in the sources table.
func (c *Catalog) SourcesChanged() bool { return c.sourcesChanged }

// SetDetection records how formats are told now. If that has changed, files
// that were skipped are opened again, and grown logs are parsed whole.
func (c *Catalog) SetDetection(sacctColumns []string) {
	detection := fmt.Sprint(extract.Formats(), extract.ReaderVersion(""), sacctColumns)
	c.SacctColumns = sacctColumns
	if c.Detection == detection {
		return
	}
	for _, file := range c.Files {
		if len(file.Others) > 0 {
			file.Stamp = extract.Stamp{}
		}
	}
	for _, log := range c.Logs {
		log.ResumePoint = nil
	}
	c.Detection = detection
	c.changed = true
}

// Forget makes the next run read every log in full. Logs keep their identity,
// zone and year, and the months that are not loaded, since no run may meet them again.
func (c *Catalog) Forget() {
	for _, file := range c.Files {
		file.Stamp = extract.Stamp{}
	}
	for _, log := range c.Logs {
		var pending []Holding
		for _, month := range log.Months {
			if month.Pending {
				pending = append(pending, Holding{Month: month.Month, FirstUnix: month.FirstUnix, LastUnix: month.LastUnix, Pending: true})
			}
		}
		log.Months, log.ResumePoint, log.Unread = pending, nil, true
	}
	c.changed = true
}

// Add adds a log and returns its position.
func (c *Catalog) Add(log *Log) int {
	c.Logs, c.sourcesChanged = append(c.Logs, log), true
	return len(c.Logs) - 1
}

// Set puts log in place of the one at a position.
func (c *Catalog) Set(position int, log *Log) { c.Logs[position], c.sourcesChanged = log, true }

// Overrule notes, for each log's id, the logs to which it has lost. Whatever a log
// had beaten loses to those too.
func (c *Catalog) Overrule(winners map[string][]string) {
	for position, log := range c.Logs {
		added := winners[log.ID]
		for _, id := range log.OverruledBy {
			added = append(slices.Clip(added), winners[id]...)
		}
		added = slices.DeleteFunc(slices.Clone(added), func(id string) bool { return id == log.ID })
		if len(added) > 0 {
			log.OverruledBy = slices.Compact(slices.Sorted(slices.Values(append(added, log.OverruledBy...))))
			c.Set(position, log)
		}
	}
}

// EditTexts edits the paths in the catalog, and what it says of why files failed or were skipped.
func (c *Catalog) EditTexts(edit func(string) string) {
	for _, log := range c.Logs {
		log.Path, log.Failure = edit(log.Path), edit(log.Failure)
	}
	for _, file := range c.Files {
		file.Path = edit(file.Path)
		for i, other := range file.Others {
			file.Others[i].Path, file.Others[i].Reason = edit(other.Path), edit(other.Reason)
		}
	}
	slices.SortFunc(c.Files, compareFiles)
}

func compareFiles(a, b *File) int { return strings.Compare(a.Path, b.Path) }

// Match returns, for each of the sorted files, what is known of its path or nil; and
// what is known of other paths. stored spells a path as the catalog has it.
func (c *Catalog) Match(files []extract.File, stored func(path string) string) (known, others []*File) {
	known = make([]*File, len(files))
	isMatched := make([]bool, len(c.Files))
	next := 0 // Nearly always, the next file is the next entry.
	for i := range files {
		path := stored(files[i].Path)
		at, isFound := next, next < len(c.Files) && c.Files[next].Path == path
		if !isFound {
			at, isFound = slices.BinarySearchFunc(c.Files, &File{Path: path}, compareFiles)
		}
		if isFound && !isMatched[at] {
			known[i], isMatched[at] = c.Files[at], true
			next = at + 1
		}
	}
	for at, file := range c.Files {
		if !isMatched[at] {
			others = append(others, file)
		}
	}
	return known, others
}

// Remove forgets the logs that have these ids, and the other files and members whose
// paths are chosen. Files that held any of them are opened again when they are next met.
func (c *Catalog) Remove(ids map[string]bool, isChosen func(path string) bool) {
	positions := make([]int, len(c.Logs))
	var kept []*Log
	for old, log := range c.Logs {
		positions[old] = NoMatch
		if !ids[log.ID] {
			positions[old], kept = len(kept), append(kept, log)
		}
	}
	for _, file := range c.Files {
		count := len(file.Logs) + len(file.Others)
		for i, old := range file.Logs {
			file.Logs[i] = positions[old]
		}
		file.Logs = slices.DeleteFunc(file.Logs, func(position int) bool { return position == NoMatch })
		file.Others = slices.DeleteFunc(file.Others, func(other Other) bool { return isChosen(other.Path) })
		if len(file.Logs)+len(file.Others) < count {
			file.Stamp = extract.Stamp{}
		}
	}
	c.Files = slices.DeleteFunc(c.Files, func(file *File) bool { return len(file.Logs)+len(file.Others) == 0 })
	c.Logs, c.sourcesChanged = kept, true
	if !slices.ContainsFunc(kept, func(log *Log) bool { return slices.Contains(strings.Split(log.SlurmClusters, ","), c.SlurmCluster) }) {
		c.SlurmCluster = ""
	}
}

// SetFiles replaces what is known of paths.
func (c *Catalog) SetFiles(files []*File) {
	slices.SortFunc(files, compareFiles)
	isSame := slices.EqualFunc(c.Files, files, func(a, b *File) bool {
		return a == b || a.Path == b.Path && a.Stamp == b.Stamp && slices.Equal(a.Logs, b.Logs) && slices.Equal(a.Others, b.Others)
	})
	if !isSame {
		c.changed, c.sourcesChanged = true, c.sourcesChanged || !slices.Equal(othersOf(c.Files), othersOf(files))
	}
	c.Files = files
}

func othersOf(files []*File) (others []Other) {
	for _, file := range files {
		others = append(others, file.Others...)
	}
	return others
}

// UsualZone returns the zone that was assumed for most logs, or "".
func (c *Catalog) UsualZone() (usual string) {
	counts := map[string]int{}
	for _, log := range c.Logs {
		if log.AssumesZone() && len(log.OverruledBy) == 0 {
			counts[log.Zone]++
		}
	}
	for zone, count := range counts {
		if cmp.Or(count-counts[usual], strings.Compare(usual, zone)) > 0 {
			usual = zone
		}
	}
	return usual
}

// Sources yields the rows of the sources table.
func (c *Catalog) Sources() iter.Seq[*schemas.Source] {
	return func(yield func(*schemas.Source) bool) {
		var source schemas.Source
		for _, log := range c.Logs {
			source = log.source(c.Refusals)
			if !yield(&source) {
				return
			}
		}
		for _, file := range c.Files {
			for _, other := range file.Others {
				source = schemas.Source{
					Path: other.Path, Format: other.Format, Status: other.Status, Reason: other.Reason,
					SizeBytes: schemas.IntOf(other.SizeBytes), ReaderVersion: schemas.IntOf(int64(max(other.ReaderVersion, 1))),
				}
				if !yield(&source) {
					return
				}
			}
		}
	}
}
