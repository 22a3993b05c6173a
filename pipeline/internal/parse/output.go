package parse

import (
	"encoding/hex"
	"slices"
	"strings"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/joblake/joblake/extract"
	"github.com/joblake/joblake/pipeline/internal/catalog"
	"github.com/joblake/joblake/pipeline/internal/spill"
	"github.com/joblake/joblake/schemas"
)

// A file that changed within this time of the search may change again without
// its stamp showing it, on a file system whose clock ticks in seconds.
const clockTick = 2 * time.Second

// Output is what a run has parsed.
type Output struct {
	// Events are keyed by keys.OfEvent, and tagged with their [Pass], as are
	// Rejects. The columns that name their log are left to Sources.
	Events, Rejects []spill.Name
	Sources         Sources
	Changes         catalog.Changes
	// StaleRejects gives, by log, the line after which its old rejects are replaced.
	StaleRejects map[string]int64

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
}

// Failure is a file that could not be loaded, or not all of it.
type Failure struct{ Path, Reason string }

// enter puts the logs and files into the catalog, and counts them.
func (o *Output) enter(opened []openedFile, in Input) {
	positions := o.enterLogs(opened, in)
	wasParsed := make([]bool, len(in.Catalog.Logs))
	for _, position := range positions {
		wasParsed[position] = true
	}
	files := slices.Concat(in.Files.Elsewhere, in.Files.Unchanged)
	for _, file := range in.Files.Unchanged {
		o.Unchanged += len(file.Logs)
		o.countOthers(file)
	}
	for _, file := range in.Files.Unreadable {
		entry := &catalog.File{Path: file.Path, Others: []catalog.Other{failedFile(file, file.Err.Error())}}
		files = append(files, entry)
		o.countOthers(entry)
	}
	for _, file := range opened {
		if !file.result.Exists {
			continue
		}
		failuresBefore := len(o.Failures)
		entry := &catalog.File{Path: file.file.Path, Others: file.result.Others}
		for i := range file.result.Logs {
			o.enterInFile(entry, &file.result.Logs[i], in.Catalog, positions, wasParsed)
		}
		o.countOthers(entry)
		// Without a stamp, a file is opened again in the next run.
		if len(o.Failures) == failuresBefore && hasReliableStamp(file.file, in.FoundAt) {
			entry.Stamp = file.file.Stamp
		}
		files, o.BytesRead = append(files, entry), o.BytesRead+file.result.BytesRead
	}
	in.Catalog.SetFiles(files)
	slices.SortStableFunc(o.Failures, func(a, b Failure) int { return strings.Compare(a.Path, b.Path) })
}

func hasReliableStamp(file *extract.File, foundAt time.Time) bool {
	return !file.Stream && time.Unix(0, file.Stamp.ChangedNanos).Add(clockTick).Before(foundAt)
}

// enterLogs accepts the first pass over each content, in the order of paths. It
// returns the positions of those logs in the catalog, by the content's hash.
func (o *Output) enterLogs(opened []openedFile, in Input) map[string]int {
	positions, ids := map[string]int{}, idMaker{known: in.Catalog.Index(), made: map[string]bool{}}
	o.StaleRejects = map[string]int64{}
	for _, result := range parsedLogs(opened) {
		log := result.Log
		if _, isCopy := positions[log.Content.Hash]; isCopy {
			result.Pass, result.IsCopy = 0, true
			continue
		}
		var before *catalog.Log
		var held []catalog.Month
		if result.Known == catalog.NoMatch {
			log.ID, result.Known = ids.idFor(log.Content), in.Catalog.Add(log)
		} else {
			before = in.Catalog.Logs[result.Known]
			log.ID = before.ID
			in.Catalog.Set(result.Known, log)
		}
		if before != nil && !in.Request.Replace {
			held = before.Months
		}
		for _, name := range result.SlurmClusters {
			in.Catalog.SlurmCluster = name
		}
		positions[log.Content.Hash] = result.Known
		*o.Sources.Of(result.Pass) = Source{ID: log.ID, Format: log.Format, Path: log.Path}
		o.Changes = append(o.Changes, catalog.NewChange(before, log, held))
		o.countParsed(result, before)
	}
	return positions
}

// idMaker names new logs by their content at first sight.
type idMaker struct {
	known *catalog.Index
	made  map[string]bool
}

func (m idMaker) idFor(content catalog.Content) string {
	const idBytes = 8
	id := hex.EncodeToString([]byte(content.Hash[:idBytes]))
	// An old copy of a log that has since grown would repeat its id.
	for m.made[id] || m.known.WithID(id) != nil {
		sum := xxh3.HashString128(id).Bytes()
		id = hex.EncodeToString(sum[:idBytes])
	}
	m.made[id] = true
	return id
}

func (o *Output) countParsed(result *logResult, before *catalog.Log) {
	log := result.Log
	o.Add(result.Counts)
	if result.Counts.Rejected > 0 {
		o.RejectPaths = append(o.RejectPaths, log.Path)
	}
	if log.Rejected > 0 || before != nil && before.Rejected > 0 {
		o.StaleRejects[log.ID] = 0
		if result.Resumed {
			o.StaleRejects[log.ID] = before.Checkpoint.LastRejectLine
		}
	}
	if log.YearSource == schemas.FromMtime {
		o.YearsGuessed++
	}
	if log.Zone != "" {
		o.Zones[log.Zone]++
	}
}

func (o *Output) enterInFile(file *catalog.File, result *logResult, known *catalog.Catalog, positions map[string]int, wasParsed []bool) {
	found, position := result.Log, result.Known
	if result.IsCopy {
		original, ok := positions[found.Content.Hash]
		if !ok {
			original, found.Failure = catalog.NoMatch, "a copy of the file changed while it was read; the next run reads it again"
		}
		position = original
	}
	if position == catalog.NoMatch {
		file.Others = append(file.Others, catalog.Other{
			Path: found.Path, Format: found.Format, Status: schemas.SourceFailed, Reason: found.Failure, SizeBytes: found.SizeBytes,
		})
		return
	}

	file.Logs = append(file.Logs, position)
	if log := known.Logs[position]; !wasParsed[position] && (log.Path != found.Path || log.Failure != found.Failure || log.SizeBytes != found.SizeBytes) {
		moved := *log
		moved.Path, moved.Failure, moved.SizeBytes = found.Path, found.Failure, found.SizeBytes
		known.Set(position, &moved)
	}
	switch {
	case found.Failure != "":
		o.Failures = append(o.Failures, Failure{found.Path, found.Failure})
	case result.Pass != 0:
		o.Loaded++
	default:
		o.Unchanged++
	}
}

func (o *Output) countOthers(file *catalog.File) {
	for _, other := range file.Others {
		if other.Status == schemas.SourceFailed {
			o.Failures = append(o.Failures, Failure{other.Path, other.Reason})
		} else {
			o.Skipped++
		}
	}
}
