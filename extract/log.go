package extract

import (
	"cmp"
	"context"
	"errors"
	"io"
	"time"

	"github.com/joblake/joblake/extract/internal/clock"
	"github.com/joblake/joblake/extract/internal/feed"
	"github.com/joblake/joblake/extract/internal/record"
)

// Log is a plain file or a member of a bundle, as it was when it was opened. It is valid
// only during the call of visit that it was passed to, and is not safe for concurrent use.
// Only a Log that has a Format can be hashed, asked for its year, and parsed.
type Log struct {
	// Path is "bundle.tar.gz!dir/job.log" for a member.
	Path string
	// Member is the position of a member among the files of its bundle, from 0.
	Member int
	// SizeBytes is the size as stored.
	SizeBytes int64
	Modified  time.Time
	// Format is one of [Formats], that of the first record. If it is empty,
	// SkipReason or Err says why.
	Format     string
	SkipReason string
	// Err says why the content cannot be read at all.
	Err error

	content *content
	text    *feed.Source
	format  *record.Format
	options record.Options
	// startsLate says that the head has no record, and searchedBytes how far from
	// the start the search for one went.
	startsLate    bool
	searchedBytes int64
	// sections is nil until the log has been surveyed, which the usual log never is.
	sections []feed.Section
}

// BytesRead returns how many bytes of content have been looked at, each counted once.
func (l *Log) BytesRead() int64 {
	if l.format == nil {
		return l.searchedBytes
	}
	return l.content.sizeBytes
}

// HashInto has the content, decompressed but not decoded, written to hash: its first 256 KiB
// at once, and the rest as it is read for [Log.Parse], or else by [Log.FinishHash].
func (l *Log) HashInto(hash io.Writer) { l.text.HashInto(hash) }

// FinishHash gives the hash what it still lacks. If the content ends early, the error wraps
// [ErrTruncated], and the hash and all passes have the part that there is.
func (l *Log) FinishHash(ctx context.Context) error {
	return cmp.Or(l.text.FinishHash(ctx), l.content.failure())
}

// Sink receives what [Log.Parse] finds in one piece of a log, in order:
//
//	// Event takes an event, which it may change and which is reused after the call. Its
//	// strings last only until Close. end is the offset in the text just past the record.
//	Event(event *schemas.Event, end int64)
//	// Capacity is Event for a row of that table, whose hosts are still one node list.
//	Capacity(row *schemas.Capacity, line, end int64)
//	// Reject takes a record that could not be read.
//	Reject(line int64, reason, text string)
//	// Close says that no more records will come.
//	Close()
type Sink = record.Sink

// Settings says how to parse a log and where its records go.
type Settings struct {
	// Zone is the zone of local times, unless the log states one.
	Zone *time.Location
	// FirstYear is the year of the first record, if that record gives none.
	FirstYear int
	// NewSink is called for each piece, in the order of the log and on the goroutine
	// that called Parse. The pieces of a large log are then parsed beside each other.
	NewSink func() Sink
	// SkipBytes is an offset in the log's text, such as a [Sink] is told. Pieces that
	// end at or before it are passed over, and add nothing to the [Outcome]. Some records
	// before it may still be given; those after it are as in a full parse.
	SkipBytes int64
}

// Outcome says how a log was read.
type Outcome struct {
	// Zone is nil if all times were exact.
	Zone *time.Location
	// ZoneStated says that the log names the zone, so nothing was assumed.
	ZoneStated bool
	// SeveralFormats says that records of other formats follow those of [Log.Format].
	SeveralFormats bool
	// CoversFrom and CoversTo are the span for which the log says that it has every
	// job, in UTC. They are zero if it states none.
	CoversFrom, CoversTo time.Time
	// IsCutShort says that the log lacks its last line, and so may lack jobs of that span.
	IsCutShort bool
	// Listing says what the log has all of for the table capacity.
	Listing record.Listing
}

// ErrParseAgain is the error of [Log.Parse] for a log that turns out to have several formats.
// [Log.Year] and Parse then know them, and must be called once more.
var ErrParseAgain = errors.New("the log has records of several formats")

// Parse reads the log's records, and waits for its pieces. After an error, the
// records that it gave must be dropped.
func (l *Log) Parse(ctx context.Context, settings Settings) (Outcome, error) {
	if err := l.surveyIfLate(ctx); err != nil {
		return Outcome{}, err
	}
	outcome, err := l.parse(ctx, settings)
	if damage := l.content.failure(); damage != nil && !errors.Is(damage, ErrTruncated) {
		return Outcome{}, damage
	}
	if err != nil && l.sections == nil {
		err = l.surveyAfter(ctx, err)
	}
	return outcome, err
}

func (l *Log) parse(ctx context.Context, settings Settings) (Outcome, error) {
	options := l.options
	options.Coverage, options.Listings = new(record.Coverage), new(record.Listings)
	options.Neighbours = &neighbours{read: func(sink Sink) error { return l.readDatedRecords(ctx, settings, sink) }}
	options.Preview = func(parser record.Parser) error { return l.preview(ctx, parser) }
	logClock := clock.New(settings.Zone, settings.FirstYear)
	err := feed.Guard(func() error {
		job := feed.Job{Parser: feed.NewParser(l.knownSections(), options, logClock), SkipBytes: settings.SkipBytes}
		job.Sink, job.NextSink = settings.NewSink(), settings.NewSink
		if l.sections == nil {
			job.Watch = l.newSurvey()
		}
		return job.Parse(ctx, l.text)
	})
	if err != nil {
		return Outcome{}, err
	}
	covered, isWhole := options.Coverage.Longest()
	outcome := Outcome{SeveralFormats: len(l.sections) > 1, CoversFrom: covered.From, CoversTo: covered.To}
	outcome.IsCutShort = !isWhole && !covered.To.IsZero()
	outcome.Listing = options.Listings.Whole()
	if used := logClock.Used(); used != nil {
		outcome.Zone, outcome.ZoneStated = used.Zone, used.Stated
	}
	return outcome, nil
}

// preview shows the whole log to a parser that gives no records, but learns something.
func (l *Log) preview(ctx context.Context, parser record.Parser) error {
	return feed.Job{Parser: parser, Sink: record.Discard{}}.Parse(ctx, l.text)
}
