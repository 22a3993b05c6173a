package gather

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"slices"

	"github.com/joblake/joblake/extract"
	"github.com/joblake/joblake/pipeline/internal/catalog"
	"github.com/joblake/joblake/pipeline/internal/update"
	"github.com/joblake/joblake/schemas"
)

// Result is what a run has read. The task's catalog knows the logs by now, but
// holds their new months as pending until [Result.Advance].
type Result struct {
	Intake *update.Intake
	Counts

	// Each member of a bundle counts as a file.
	Loaded, Unchanged, Skipped int
	Failures                   []Failure
	BytesRead                  int64
	// YearsGuessed counts the loaded logs whose year came from a modification time.
	YearsGuessed int
	// Zones counts the loaded logs that have local times, by zone.
	Zones map[string]int
	// RejectPaths names the logs that have new rejects.
	RejectPaths []string

	catalog *catalog.Catalog
	replace bool
	updates []logUpdate
}

// Failure is a file that could not be loaded, or not all of it.
type Failure struct{ Path, Reason string }

// Close frees the intake.
func (r *Result) Close() { r.Intake.Close() }

// conclude enters what was found in the catalog. absent is what it knows of
// the paths that this run was not given.
func (g *gathering) conclude(looks []look, absent []*catalog.File) *Result {
	r := &Result{Intake: g.intake, catalog: g.Catalog, replace: g.Replace, Zones: map[string]int{}}
	wasRead := map[int]bool{}
	for _, found := range looks {
		for _, s := range found.sightings {
			if s.reading != nil {
				r.enterReading(s)
				wasRead[s.position] = true
			}
		}
	}
	files := slices.DeleteFunc(absent, hasVanished)
	for _, found := range looks {
		if found.file != nil {
			files = append(files, found.file)
			r.enterLook(found, wasRead)
		}
	}
	g.Catalog.SetFiles(files)
	for name := range maps.Keys(g.slurmClusters) {
		g.Catalog.SlurmCluster = name
	}
	return r
}

// hasVanished reports whether a path is gone, so that the catalog does not grow
// with every file that an archive has ever held. Its logs are remembered still.
func hasVanished(file *catalog.File) bool {
	_, err := os.Lstat(file.Path)
	return errors.Is(err, fs.ErrNotExist)
}

func (r *Result) enterReading(s *sighting) {
	next := s.reading.log
	if s.err != nil {
		next.Failure = s.err.Error()
	}
	change := logUpdate{before: s.known, log: next, months: next.Months}
	next.Months = pendingMonths(s.reading.held, change.months)
	if r.updates = append(r.updates, change); s.known == nil {
		s.position = r.catalog.Add(next)
	} else {
		r.catalog.Set(s.position, next)
	}

	r.add(s.reading.tally.Counts)
	if s.reading.tally.Rejected > 0 {
		r.RejectPaths = append(r.RejectPaths, s.path)
	}
	if next.YearSource == schemas.FromMtime {
		r.YearsGuessed++
	}
	if next.Zone != "" {
		r.Zones[next.Zone]++
	}
}

func (r *Result) enterLook(found look, wasRead map[int]bool) {
	file, failuresBefore := found.file, len(r.Failures)
	r.BytesRead += found.bytesRead
	if found.unchanged {
		r.Unchanged += len(file.Logs)
	}
	for _, s := range found.sightings {
		r.enterSighting(file, s, wasRead)
	}
	for _, other := range file.Others {
		if other.Status == schemas.SourceFailed {
			r.Failures = append(r.Failures, Failure{other.Path, other.Reason})
		} else {
			r.Skipped++
		}
	}
	if len(r.Failures) > failuresBefore {
		file.Stamp = extract.Stamp{} // A failed file is tried again in every run.
	}
}

func (r *Result) enterSighting(file *catalog.File, s *sighting, wasRead map[int]bool) {
	if s.twin != nil {
		if s.position = s.twin.position; s.twin.reading == nil {
			s.err = s.twin.err
		}
	}
	failure := ""
	if s.err != nil {
		failure = s.err.Error()
	}
	if s.position == catalog.NoMatch {
		file.Others = append(file.Others, catalog.Other{
			Path: s.path, Format: s.format, Status: schemas.SourceFailed, Reason: failure, SizeBytes: s.sizeBytes,
		})
		return
	}

	file.Logs = append(file.Logs, s.position)
	if log := *r.catalog.Logs[s.position]; !wasRead[s.position] && (log.Path != s.path || log.Failure != failure || log.SizeBytes != s.sizeBytes) {
		log.Path, log.Failure, log.SizeBytes = s.path, failure, s.sizeBytes
		r.catalog.Set(s.position, &log)
	}
	switch {
	case failure != "":
		r.Failures = append(r.Failures, Failure{s.path, failure})
	case s.reading != nil:
		r.Loaded++
	default:
		r.Unchanged++
	}
}
