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

// entering puts what the tasks have found into the catalog, and counts it.
type entering struct {
	in  Input
	out *Output
	// positions has the place in the catalog of each log that was parsed, by its
	// content's hash. wasParsed is true at those places.
	positions map[string]int
	wasParsed []bool
}

func enter(opened []openedFile, in Input, out *Output) {
	stored := in.Policy.NewEraser().Text
	hideForgottenNames(opened, stored)
	e := entering{in: in, out: out}
	e.enterLogs(opened)
	e.clearShorterCopies(opened)

	files := slices.Concat(in.Files.Elsewhere, in.Files.Unchanged)
	for _, file := range in.Files.Unchanged {
		out.Unchanged += len(file.Logs)
		out.countOthers(file)
	}
	for _, file := range in.Files.Unreadable {
		failure := newOther(stored(file.Path), schemas.SourceFailed, stored(file.Err.Error()), file.Stamp.SizeBytes)
		entry := &catalog.File{Path: stored(file.Path), Others: []catalog.Other{failure}}
		files = append(files, entry)
		out.countOthers(entry)
	}
	for _, file := range opened {
		if file.result.Exists {
			files = append(files, e.entryFor(file, stored(file.file.Path)))
		}
	}
	in.Catalog.SetFiles(files)
	slices.SortStableFunc(out.Failures, func(a, b Failure) int { return strings.Compare(a.Path, b.Path) })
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

// enterLogs accepts the first pass over each content, in the order of paths.
func (e *entering) enterLogs(opened []openedFile) {
	known, request := e.in.Catalog, e.in.Request
	ids := idMaker{known: e.out.Before, made: map[string]bool{}}
	e.positions, e.out.StaleRejects = map[string]int{}, map[string]int64{}
	for _, result := range parsedLogs(opened) {
		log := result.Log
		if _, isCopy := e.positions[log.Content.Hash]; isCopy {
			result.Pass, result.IsCopy = 0, true
			continue
		}
		change := catalog.Change{Log: log, Window: request.Window, WasRead: true}
		if result.Known == catalog.NoMatch {
			log.ID = ids.idFor(log.Content)
			result.Known = known.Add(log)
		} else {
			change.Before = known.Logs[result.Known]
			change.Window = request.WindowFor(change.Before)
			change.Replaces = request.Replace || change.Before.IsOutdated()
			log.ID = change.Before.ID
			known.Set(result.Known, log)
		}
		e.positions[log.Content.Hash] = result.Known
		*e.out.Sources.Of(result.Pass) = Source{ID: log.ID, Format: log.Format, Path: log.Path, CapacityUntil: result.CapacityUntil}
		e.out.Changes.Add(change)
		e.out.countParsed(result, change.Before)
	}
	e.wasParsed = make([]bool, len(known.Logs))
	for _, position := range e.positions {
		e.wasParsed[position] = true
	}
}

// clearShorterCopies is for a log that an earlier run met half copied, under another name than
// the whole. It takes out the reject or the provisional record that the cut left behind.
func (e *entering) clearShorterCopies(opened []openedFile) {
	cleared := map[int]bool{}
	for _, file := range opened {
		for _, result := range file.result.Logs {
			for _, position := range result.ShorterCopies {
				if result.Log.Failure == "" && !e.wasParsed[position] && !cleared[position] {
					e.clearLeftovers(position)
					cleared[position] = true
				}
			}
		}
	}
}

func (e *entering) clearLeftovers(position int) {
	before, window := e.in.Catalog.Logs[position], e.in.Request.Window
	log := new(*before)
	log.Rejected, log.LastRejectLine = 0, 0
	log.Failure, log.ResumePoint = "", nil
	log.Months = slices.Clone(before.Months)
	for i := range log.Months {
		if held := &log.Months[i]; window.Holds(held.Month) {
			held.ProvisionalDays, held.Pending = 0, false
		}
	}
	e.in.Catalog.Set(position, log)
	e.out.Changes.Add(catalog.Change{Before: before, Log: log, Window: window})
	e.out.StaleRejects[log.ID] = 0
}

// entryFor returns the catalog's entry for a file that was opened.
func (e *entering) entryFor(file openedFile, storedPath string) *catalog.File {
	failuresBefore := len(e.out.Failures)
	entry := &catalog.File{Path: storedPath, Others: file.result.Others}
	for i := range file.result.Logs {
		e.addToEntry(entry, &file.result.Logs[i])
	}
	e.out.countOthers(entry)
	e.out.BytesRead += file.result.BytesRead
	// Without a stamp, a file is opened again in the next run.
	if len(e.out.Failures) == failuresBefore && hasReliableStamp(file.file, e.in.FoundAt) {
		entry.Stamp = file.file.Stamp
	}
	return entry
}

func (e *entering) addToEntry(entry *catalog.File, result *logResult) {
	found, position := result.Log, result.Known
	if result.IsCopy {
		var hasOriginal bool
		if position, hasOriginal = e.positions[found.Content.Hash]; !hasOriginal {
			position = catalog.NoMatch
			found.Failure = "a copy of the file changed while it was read; the next run reads it again"
		}
	}
	if position == catalog.NoMatch {
		other := newOther(found.Path, schemas.SourceFailed, found.Failure, found.SizeBytes)
		other.Format = found.Format
		entry.Others = append(entry.Others, other)
		return
	}

	entry.Logs = append(entry.Logs, position)
	log := e.in.Catalog.Logs[position]
	differs := log.Path != found.Path || log.Failure != found.Failure || log.SizeBytes != found.SizeBytes
	if differs && !e.wasParsed[position] {
		moved := *log
		moved.Path, moved.SizeBytes = found.Path, found.SizeBytes
		moved.Failure = found.Failure
		e.in.Catalog.Set(position, &moved)
	}
	switch {
	case found.Failure != "":
		e.out.Failures = append(e.out.Failures, Failure{found.Path, found.Failure})
	case result.Pass != 0:
		e.out.Loaded++
	default:
		e.out.Unchanged++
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
