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
	// CapacityUntil is that of its [Source].
	CapacityUntil schemas.Time
	// OnlySlurmCluster is the hint under which it was parsed. CutSlurmCluster is
	// the name in its provisional record, which may be only the start of one.
	OnlySlurmCluster, CutSlurmCluster string
	// ResendFromUnix, unless it is 0, asks for a hint of that name.
	ResendFromUnix int64
	// ShorterCopies holds the positions of other known logs that it starts with,
	// and that have leftovers.
	ShorterCopies []int
	// IsCopy says that the same content was parsed under an earlier path.
	IsCopy bool
	// YearIsOwnGuess says that no known log gave its year.
	YearIsOwnGuess bool
	// Resumed says that it was parsed from the known log's resume point on.
	Resumed bool
}

// logReading is a task at work on one log.
type logReading struct {
	task        *taskState
	log         *extract.Log
	at          logPosition
	progress    *progress
	fingerprint *catalog.Fingerprint
	// continued is the known log that it starts with, or nil.
	continued *catalog.Log
	result    logResult
}

var fingerprints = sync.Pool{New: func() any { return new(catalog.Fingerprint) }}

// readLog finds out which log this is, and parses it if it has anything new.
func (t *taskState) readLog(ctx context.Context, log *extract.Log, at logPosition, progress *progress) logResult {
	r := logReading{task: t, log: log, at: at, progress: progress}
	r.result.Log = &catalog.Log{Path: schemas.CleanText(log.Path), Format: log.Format, SizeBytes: log.SizeBytes}
	r.result.Known = catalog.NoMatch
	r.fingerprint = fingerprints.Get().(*catalog.Fingerprint)
	defer fingerprints.Put(r.fingerprint)
	r.fingerprint.Reset(t.Known)
	log.HashInto(r.fingerprint)

	var err error
	if r.fingerprint.MayBeKnown() || t.copies.meetHead(r.fingerprint.HeadHash()) {
		err = r.hashAndThenParse(ctx)
	} else {
		err = r.hashWhileParsing(ctx)
	}
	if err != nil {
		r.result.Pass, r.result.Log.Failure = 0, t.reasonFor(err)
	}
	// A copy may have an earlier modification time, and so a better guess.
	if r.result.Pass != 0 && !r.result.YearIsOwnGuess {
		t.copies.noteParsed(r.result.Log.Content, at)
	}
	return r.result
}

// hashWhileParsing is for a log that starts like no other, so that all of it is new.
func (r *logReading) hashWhileParsing(ctx context.Context) error {
	if err := r.parse(ctx); err != nil {
		return err
	}
	return r.identify(ctx)
}

func (r *logReading) hashAndThenParse(ctx context.Context) error {
	if err := r.identify(ctx); err != nil {
		return err
	}
	if hasNews, err := r.hasNews(); !hasNews {
		return err
	}
	t, result := r.task, &r.result
	if t.Hints.NewLogs[result.Log.Content.Hash] {
		result.Known = catalog.NoMatch
	}
	result.IsCopy = t.copies.wasParsedBefore(result.Log.Content, r.at)
	if result.IsCopy {
		return nil
	}
	return r.parse(ctx)
}

// identify finishes the hash, and looks for the known log that the content starts with.
func (r *logReading) identify(ctx context.Context) error {
	known, result := r.task.Known, &r.result
	if err := r.log.FinishHash(ctx); errors.Is(err, extract.ErrTruncated) {
		result.Log.Failure = r.task.reasonFor(err) // The records before the cut are loaded.
	} else if err != nil {
		return err
	}
	content, matches := r.fingerprint.Finish()
	result.Log.Content = content
	if len(matches) == 0 {
		return nil
	}
	shorter, longest := matches[:len(matches)-1], matches[len(matches)-1]
	// A log without records, such as a header alone, is the start of every dump. So
	// it is continued only at its own path.
	if log := known.Logs[longest]; !log.IsEmpty() || log.Path == result.Log.Path || log.Content == content {
		result.Known, r.continued = longest, log
	}
	for _, position := range shorter {
		if known.Logs[position].HasLeftovers() {
			result.ShorterCopies = append(result.ShorterCopies, position)
		}
	}
	return nil
}

// hasNews reports whether the log has anything that the lake lacks. It fails if the
// run asks for another year or zone than the log was loaded with.
func (r *logReading) hasNews() (bool, error) {
	t, known := r.task, r.continued
	switch {
	case known == nil:
		return true, nil
	case known.Content != r.result.Log.Content:
		conflict := t.Conflict(known)
		return conflict == nil, conflict
	}
	if conflict := t.ConflictIfUnchanged(known); conflict != nil {
		return false, conflict
	}
	return t.Replace || known.IsOutdated() || !known.IsHeld(t.Window), nil
}

// chooseYear sets the year of a log's first record, if that has none.
func (r *logReading) chooseYear(ctx context.Context) error {
	t, result := r.task, &r.result
	year, err := r.log.Year(ctx, t.Year)
	if err != nil || !year.Yearless {
		return err
	}
	log := result.Log
	log.Year, log.YearSource = year.First, year.Source
	log.FirstLineHash = xxh3.HashString(year.FirstLine)

	// Logs that start with the same record have the same year.
	earlier := r.continued
	if earlier == nil || earlier.YearSource == "" {
		earlier = t.Known.StartingWith(log.FirstLineHash)
	}
	isGuess := year.Source == schemas.FromMtime
	mendsYear := t.Replace && t.Window == calendar.Always && !isGuess
	asksAnew := year.Source == schemas.FromFlag && result.Known == catalog.NoMatch
	switch {
	case earlier == nil && isGuess:
		result.YearIsOwnGuess = true
		if earliest, ok := t.Hints.Years[log.FirstLineHash]; ok {
			log.Year = min(log.Year, earliest)
		}
	case earlier == nil || mendsYear:
	case asksAnew && earlier.AssumesYear() && earlier.Year != year.First:
		return t.Conflict(earlier)
	default:
		log.Year, log.YearSource = earlier.Year, earlier.YearSource
	}
	return nil
}
