package parse

import (
	"encoding/hex"
	"slices"
	"strings"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/joblake/joblake/extract"
	"github.com/joblake/joblake/pipeline/internal/catalog"
	"github.com/joblake/joblake/schemas"
)

// A file that changed within this time of the search may change again without
// its stamp showing it, on a file system whose clock ticks in seconds.
const clockTick = 2 * time.Second

// enter puts the logs and files into the catalog, and counts them.
func (o *Output) enter(opened []openedFile, in Input) {
	stored := in.Policy.NewEraser().Text
	hideForgottenNames(opened, stored)
	positions := o.enterLogs(opened, in)
	wasParsed := make([]bool, len(in.Catalog.Logs))
	for _, position := range positions {
		wasParsed[position] = true
	}
	o.clearShorterCopies(opened, in, wasParsed)
	files := slices.Concat(in.Files.Elsewhere, in.Files.Unchanged)
	for _, file := range in.Files.Unchanged {
		o.Unchanged += len(file.Logs)
		o.countOthers(file)
	}
	for _, file := range in.Files.Unreadable {
		failure := newOther(stored(file.Path), schemas.SourceFailed, stored(file.Err.Error()), file.Stamp.SizeBytes)
		entry := &catalog.File{Path: stored(file.Path), Others: []catalog.Other{failure}}
		files = append(files, entry)
		o.countOthers(entry)
	}
	for _, file := range opened {
		if !file.result.Exists {
			continue
		}
		failuresBefore := len(o.Failures)
		entry := &catalog.File{Path: stored(file.file.Path), Others: file.result.Others}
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

func hideForgottenNames(opened []openedFile, stored func(string) string) {
	for _, file := range opened {
		for _, result := range file.result.Logs {
			result.Log.Path, result.Log.Failure = stored(result.Log.Path), stored(result.Log.Failure)
		}
		for i := range file.result.Others {
			other := &file.result.Others[i]
			other.Path, other.Reason = stored(other.Path), stored(other.Reason)
		}
	}
}

func hasReliableStamp(file *extract.File, foundAt time.Time) bool {
	return !file.Stream && time.Unix(0, file.Stamp.ChangedNanos).Add(clockTick).Before(foundAt)
}

// enterLogs accepts the first pass over each content, in the order of paths. It
// returns the positions of those logs in the catalog, by the content's hash.
func (o *Output) enterLogs(opened []openedFile, in Input) map[string]int {
	positions, ids := map[string]int{}, idMaker{known: o.Before, made: map[string]bool{}}
	o.StaleRejects = map[string]int64{}
	for _, result := range parsedLogs(opened) {
		log := result.Log
		if _, isCopy := positions[log.Content.Hash]; isCopy {
			result.Pass, result.IsCopy = 0, true
			continue
		}
		change := catalog.Change{Log: log, Window: in.Request.Window}
		if result.Known == catalog.NoMatch {
			log.ID, result.Known = ids.idFor(log.Content), in.Catalog.Add(log)
		} else {
			change.Before = in.Catalog.Logs[result.Known]
			change.Window, change.Replaces = in.Request.WindowFor(change.Before), in.Request.Replace || change.Before.IsOutdated()
			log.ID = change.Before.ID
			in.Catalog.Set(result.Known, log)
		}
		positions[log.Content.Hash] = result.Known
		*o.Sources.Of(result.Pass) = Source{ID: log.ID, Format: log.Format, Path: log.Path}
		o.Changes.Add(change)
		o.countParsed(result, change.Before)
	}
	return positions
}

// clearShorterCopies takes out what a known log left behind by being cut short,
// now that a file has shown more of it.
func (o *Output) clearShorterCopies(opened []openedFile, in Input, wasParsed []bool) {
	cleared := map[int]bool{}
	for _, file := range opened {
		for _, result := range file.result.Logs {
			for _, position := range result.ShorterCopies {
				if result.Log.Failure != "" || wasParsed[position] || cleared[position] {
					continue
				}
				before := in.Catalog.Logs[position]
				log := new(*before)
				log.Rejected, log.LastRejectLine, log.Failure, log.ResumePoint, log.Months = 0, 0, "", nil, slices.Clone(before.Months)
				for i, month := range log.Months {
					if in.Request.Window.Holds(month.Month) {
						log.Months[i].ProvisionalDays, log.Months[i].Pending = 0, false
					}
				}
				in.Catalog.Set(position, log)
				o.Changes.Add(catalog.Change{Before: before, Log: log, Window: in.Request.Window})
				o.StaleRejects[log.ID], cleared[position] = 0, true
			}
		}
	}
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
	if before != nil && before.IsOutdated() {
		o.ReadAgain++
		if log.Rejected <= before.Rejected {
			result.Counts.Rejected, result.Counts.FirstRejectLine = 0, 0 // They have been warned of.
		}
	}
	o.add(result.Counts)
	if result.Counts.Rejected > 0 {
		o.RejectPaths = append(o.RejectPaths, log.Path)
	}
	if log.Rejected > 0 || before != nil && before.Rejected > 0 {
		o.StaleRejects[log.ID] = 0
		if result.Resumed {
			o.StaleRejects[log.ID] = before.ResumePoint.LastRejectLine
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
		other := newOther(found.Path, schemas.SourceFailed, found.Failure, found.SizeBytes)
		other.Format = found.Format
		file.Others = append(file.Others, other)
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
			// The longest reason names what the file is, and what to give instead.
			if len(other.Reason) > len(o.SkippedExample.Reason) {
				o.SkippedExample = Failure{other.Path, other.Reason}
			}
		}
	}
}
