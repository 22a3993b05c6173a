package parse

import (
	"context"
	"errors"
	"sync"

	"github.com/zeebo/xxh3"

	"github.com/joblake/joblake/extract"
	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/pipeline/internal/catalog"
	"github.com/joblake/joblake/schemas"
)

// logResult is one log in one file.
type logResult struct {
	// Log has the path, format, size, content and any failure. If it was parsed,
	// it is the log as it will be once the run is committed, but for its id.
	Log *catalog.Log
	// Known is the position in the catalog of the log that it equals or
	// continues, or catalog.NoMatch.
	Known int
	// Pass is 0 if it was not parsed, or if parsing failed. A log that is cut
	// short has both a pass and a failure.
	Pass   Pass
	Counts Counts
	// OnlySlurmCluster is the hint under which it was parsed. CutSlurmCluster is
	// the name in its provisional record, which may be only the start of one.
	OnlySlurmCluster, CutSlurmCluster string
	// ShorterCopies holds the positions of other known logs that it starts with,
	// and that have leftovers.
	ShorterCopies []int
	// IsCopy says that the task did not parse it, having parsed the same content
	// under an earlier path.
	IsCopy bool
	// YearIsOwnGuess says that no known log gave its year.
	YearIsOwnGuess bool
	// Resumed says that it was parsed from the known log's checkpoint on.
	Resumed bool
}

var fingerprints = sync.Pool{New: func() any { return new(catalog.Fingerprint) }}

// readLog finds out which log this is, and parses it if it has anything new.
func (t *taskState) readLog(ctx context.Context, log *extract.Log, at logPosition, progress *progress) logResult {
	result := logResult{
		Log:   &catalog.Log{Path: schemas.CleanText(log.Path), Format: log.Format, SizeBytes: log.SizeBytes},
		Known: catalog.NoMatch,
	}
	err := t.identify(ctx, log, &result)
	if err != nil {
		result.Log.Failure = t.reasonFor(err)
	}
	if err != nil && !errors.Is(err, extract.ErrTruncated) {
		return result
	}

	var continued *catalog.Log
	if result.Known != catalog.NoMatch {
		continued = t.Known.Logs[result.Known]
	}
	if continued != nil {
		isUnchanged, conflict := continued.Content == result.Log.Content, t.Conflict(continued)
		if isUnchanged {
			conflict = t.ConflictIfUnchanged(continued)
		}
		if conflict != nil {
			result.Log.Failure = conflict.Error()
			return result
		}
		if isUnchanged && !t.Replace && !continued.IsOutdated() && continued.IsHeld(t.Window) {
			return result
		}
	}
	if t.Hints.NewLogs[result.Log.Content.Hash] {
		result.Known = catalog.NoMatch
	}
	result.IsCopy = t.wasParsedBefore(result.Log, at)
	if result.IsCopy {
		return result
	}
	if err := t.parseLog(ctx, log, continued, &result, progress); err != nil {
		result.Log.Failure = t.reasonFor(err)
		return result
	}
	t.noteParsed(&result, at)
	return result
}

// identify hashes the content, and looks for the known log that it starts with.
func (t *taskState) identify(ctx context.Context, log *extract.Log, result *logResult) error {
	fingerprint := fingerprints.Get().(*catalog.Fingerprint)
	defer fingerprints.Put(fingerprint)
	fingerprint.Reset(t.Known)
	err := log.Scan(ctx, fingerprint)
	if err != nil && !errors.Is(err, extract.ErrTruncated) {
		return err
	}
	content, matches := fingerprint.Finish()
	result.Log.Content = content
	if len(matches) == 0 {
		return err
	}
	longest := matches[len(matches)-1]
	// A header alone is the start of every dump, and of none in particular.
	if known := t.Known.Logs[longest]; known.Records+known.Rejected > 0 || known.Path == result.Log.Path || known.Content == content {
		result.Known = longest
	}
	for _, position := range matches[:len(matches)-1] {
		if t.Known.Logs[position].HasLeftovers() {
			result.ShorterCopies = append(result.ShorterCopies, position)
		}
	}
	return err
}

func (t *taskState) wasParsedBefore(log *catalog.Log, at logPosition) bool {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	first, ok := t.parsed[log.Content.Hash]
	return ok && (first.file < at.file || first.member < at.member)
}

func (t *taskState) noteParsed(result *logResult, at logPosition) {
	// A copy may have an earlier modification time, and so a better guess.
	if !result.YearIsOwnGuess {
		t.mutex.Lock()
		defer t.mutex.Unlock()
		t.parsed[result.Log.Content.Hash] = at
	}
}

// chooseYear sets the year of a log's first record, if that has none.
func (t *taskState) chooseYear(ctx context.Context, log *extract.Log, continued *catalog.Log, result *logResult) error {
	year, err := log.Year(ctx, t.Year)
	if err != nil || !year.Yearless {
		return err
	}
	next := result.Log
	next.Year, next.YearSource, next.FirstLineHash = year.First, year.Source, xxh3.HashString(year.FirstLine)
	if continued == nil || continued.YearSource == "" {
		continued = t.Known.StartingWith(next.FirstLineHash)
	}
	isGuess := year.Source == schemas.FromMtime
	switch {
	case continued == nil && isGuess:
		result.YearIsOwnGuess = true
		if earliest, ok := t.Hints.Years[next.FirstLineHash]; ok {
			next.Year = min(next.Year, earliest)
		}
	case continued == nil || t.Replace && t.Window == calendar.Always && !isGuess:
	case year.Source == schemas.FromFlag && result.Known == catalog.NoMatch && continued.AssumesYear() && continued.Year != year.First:
		return t.Conflict(continued)
	default:
		next.Year, next.YearSource = continued.Year, continued.YearSource
	}
	return nil
}
