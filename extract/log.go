package extract

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/joblake/joblake/extract/internal/clock"
	"github.com/joblake/joblake/extract/internal/feed"
	"github.com/joblake/joblake/extract/internal/record"
)

// scanBytes is small enough for each hash to find the bytes in the CPU's cache.
const scanBytes = 128 << 10

var (
	errChanged = errors.New("the file changed while it was read; the next run reads it again")
	errNotALog = errors.New("the file is not a log")
)

// Log is a plain file or a member of a bundle. It is valid only during the call
// of visit that it was passed to, and is not safe for concurrent use.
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

	content  *content
	format   *record.Format
	options  record.Options
	spoolDir string
	now      func() time.Time
	// isShared says that the visit is itself shared work, and so cuts no pieces.
	isShared bool

	// startsLate says that the head has no record, and searchedBytes how far from
	// the start the search for one went.
	startsLate    bool
	searchedBytes int64
	// sections is nil until a pass needs them.
	sections []feed.Section

	// Scan sets these for content that is too large to hold.
	scanned      bool
	scannedBytes int64
	scannedHash  uint64
}

// BytesRead returns how many bytes of content have been looked at, each counted once.
func (l *Log) BytesRead() int64 {
	if l.content == nil {
		return 0
	}
	return max(int64(len(l.content.held)), l.searchedBytes, l.scannedBytes)
}

// Scan copies the content, decompressed but not decoded, to w. Later passes read
// just those bytes, even if the file grows. If the content ends early, Scan
// copies what there is and returns an error that wraps [ErrTruncated]; the other
// passes then work on that part.
func (l *Log) Scan(ctx context.Context, w io.Writer) error {
	if l.content == nil {
		return cmp.Or(l.Err, errNotALog)
	}
	if l.content.end != nil {
		_, err := w.Write(l.content.held)
		return cmp.Or(err, l.content.failure())
	}
	if l.scanned {
		return l.reread(func(source io.Reader) error { return copyUntilDone(ctx, w, source) })
	}
	source := l.newPass()
	err := copyUntilDone(ctx, w, source)
	l.scanned, l.scannedBytes, l.scannedHash = true, source.countBytes, source.hash.Sum64()
	return err
}

// copyUntilDone is io.Copy that stops when ctx is done.
func copyUntilDone(ctx context.Context, w io.Writer, source io.Reader) error {
	buffer := buffers.Get().(*[heldBytes]byte)
	defer buffers.Put(buffer)
	for ctx.Err() == nil {
		read, readErr := source.Read(buffer[:scanBytes])
		if _, err := w.Write(buffer[:read]); err != nil || readErr == io.EOF {
			return err
		}
		if readErr != nil {
			return explain(readErr)
		}
	}
	return ctx.Err()
}

// reread gives use the content from its start, and fails if use read to the end
// and met other bytes than Scan did.
func (l *Log) reread(use func(io.Reader) error) error {
	source := l.newPass()
	if err := use(source); err != nil {
		return err
	}
	if l.scanned && (source.countBytes != l.scannedBytes || source.hash.Sum64() != l.scannedHash) {
		return errChanged
	}
	return nil
}

// passReader reads content that is too large to hold, from its start. It hashes
// only what others can change between passes: not the held bytes, nor a copy.
type passReader struct {
	held []byte
	rest io.Reader
	// limitBytes is 0 until Scan has measured the content.
	countBytes, limitBytes int64
	canChange              bool
	hash                   xxh3.Hasher
}

func (l *Log) newPass() *passReader {
	c := l.content
	return &passReader{held: c.held, rest: c.afterHeld(l.spoolDir), limitBytes: l.scannedBytes, canChange: c.place != nil}
}

func (p *passReader) Read(buffer []byte) (read int, err error) {
	if p.limitBytes > 0 {
		buffer = buffer[:min(int64(len(buffer)), p.limitBytes-p.countBytes)]
	}
	if len(p.held) > 0 {
		read = copy(buffer, p.held)
		p.held = p.held[read:]
	} else {
		read, err = p.rest.Read(buffer)
		if p.canChange {
			_, _ = p.hash.Write(buffer[:read]) // A hash takes any bytes.
		}
	}
	p.countBytes += int64(read)
	if p.limitBytes > 0 && p.countBytes == p.limitBytes {
		// Truncated content may deliver its error along with its last bytes.
		return read, io.EOF
	}
	return read, err
}

// Sink receives what [Log.Parse] finds, in the order of the log:
//
//	// Event takes an event, which it may change and which is reused after the
//	// call. end is the offset in the log's text just past the record.
//	Event(event *schemas.Event, end int64)
//	// Reject takes a record that could not be read.
//	Reject(line int64, reason, text string)
type Sink = record.Sink

// Settings says how to parse a log and where its records go.
type Settings struct {
	// Zone is the zone of local times, unless the log states one. Nil is UTC.
	Zone *time.Location
	// FirstYear is the year of the first record, if that record gives none.
	FirstYear int
	// Sink takes the records that are parsed on the calling goroutine.
	Sink Sink
	// Piece, if set, is given pieces of a large log that can be parsed on their
	// own. It must call parse exactly once, with a Sink for that piece alone,
	// now or on another goroutine. Piece is called in the order of the log, on
	// the goroutine that called Parse.
	Piece func(parse func(Sink))
	// SkipBytes is an offset in the log's text, such as [Sink] is told. Pieces that
	// end at or before it are passed over, without a call of Piece, and add nothing
	// to the [Outcome]. Some records before it may still be given; those after it
	// are as in a full parse.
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
}

// Parse reads the log's records, and waits for its pieces. It may be called more
// than once. After an error, the records that it gave must be dropped.
func (l *Log) Parse(ctx context.Context, settings Settings) (Outcome, error) {
	if l.format == nil {
		return Outcome{}, cmp.Or(l.Err, errNotALog)
	}
	if err := l.findSections(ctx); err != nil {
		return Outcome{}, err
	}
	newClock := func() *clock.Clock { return clock.New(cmp.Or(settings.Zone, time.UTC), settings.FirstYear) }
	logClock, options := newClock(), l.options
	options.Coverage, options.Neighbours = new(record.Coverage), l.newNeighbours(ctx, newClock)
	options.Preview = func(parser record.Parser) error { return l.feed(ctx, feed.Job{Parser: parser, Sink: record.Discard{}}) }
	job := feed.Job{Sink: settings.Sink, SkipBytes: settings.SkipBytes}
	if !l.isShared {
		job.Piece = settings.Piece
	}
	err := feed.Guard(func() error {
		job.Parser = feed.NewParser(l.sections, options, logClock)
		return l.feed(ctx, job)
	})
	if err != nil {
		return Outcome{}, err
	}
	covered, isWhole := options.Coverage.Longest()
	outcome := Outcome{SeveralFormats: len(l.sections) > 1, CoversFrom: covered.From, CoversTo: covered.To}
	outcome.IsCutShort = !isWhole && !covered.To.IsZero()
	if used := logClock.Used(); used != nil {
		outcome.Zone, outcome.ZoneStated = used.Zone, used.Stated
	}
	return outcome, nil
}

func (l *Log) isAllInHead() bool {
	return l.content.end != nil && len(l.content.held) <= feed.HeadBytes
}

func (l *Log) feed(ctx context.Context, job feed.Job) error {
	if l.isAllInHead() {
		return job.ParseText(l.options.Head)
	}
	return l.readWhole(func(source io.Reader) error { return job.Parse(ctx, source) })
}

func (l *Log) readWhole(use func(io.Reader) error) error {
	if l.content.end == nil {
		return l.reread(use)
	}
	return use(bytes.NewReader(l.content.held))
}
