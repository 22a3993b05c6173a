package extract

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"math"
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
	// SizeBytes is the size as stored.
	SizeBytes int64
	Modified  time.Time
	// Format is one of [Formats]. If it is empty, SkipReason or Err says why.
	Format     string
	SkipReason string
	// Err says why the content cannot be read at all.
	Err error

	content *content
	format  *record.Format
	options record.Options

	// Scan sets these for content that is too large to hold.
	scanned      bool
	scannedBytes int64
	scannedHash  uint64
}

func (l *Log) identify() {
	held := l.content.held
	if isTar(held) || isZip(held) {
		l.SkipReason = "a bundle inside a bundle or compressed file; unpack the outer one to have it read"
		return
	}
	l.options.Head = feed.Text(held)
	l.format = feed.Detect(formats, l.options)
	switch {
	case l.format != nil:
		l.Format = l.format.Name
		l.content.hold(heldBytes)
	case l.content.failure() != nil:
		l.Err = l.content.failure()
	case len(held) == 0:
		l.SkipReason = "empty"
	case l.content.end == nil:
		l.SkipReason = "no record of a known format in its first 256 KiB"
	default:
		l.SkipReason = "no record of a known format"
	}
}

// BytesRead returns how many bytes of content have been looked at, each counted once.
func (l *Log) BytesRead() int64 {
	if l.content == nil {
		return 0
	}
	return max(int64(len(l.content.held)), l.scannedBytes)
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
	source := &measuredReader{source: l.content.once()}
	err := copyUntilDone(ctx, w, source)
	l.scanned, l.scannedBytes, l.scannedHash = true, source.count, source.hash.Sum64()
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
	stream, err := l.content.reopen()
	if err != nil {
		return explain(err)
	}
	defer stream.Close()
	limit := int64(math.MaxInt64)
	if l.scanned {
		limit = l.scannedBytes
	}
	source := &measuredReader{source: stream, limit: limit}
	if err := use(source); err != nil {
		return err
	}
	if l.scanned && (source.count != l.scannedBytes || source.hash.Sum64() != l.scannedHash) {
		return errChanged
	}
	return nil
}

// measuredReader counts and hashes what it reads, up to limit if there is one.
type measuredReader struct {
	source       io.Reader
	count, limit int64
	hash         xxh3.Hasher
}

func (m *measuredReader) Read(buffer []byte) (int, error) {
	if m.limit > 0 {
		buffer = buffer[:min(int64(len(buffer)), m.limit-m.count)]
	}
	read, err := m.source.Read(buffer)
	_, _ = m.hash.Write(buffer[:read]) // A hash takes any bytes.
	if m.count += int64(read); m.limit > 0 && m.count == m.limit {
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
	// now or on another goroutine.
	Piece func(parse func(Sink))
}

// Outcome says how a log's local times were read.
type Outcome struct {
	// Zone is nil if all times were exact.
	Zone *time.Location
	// ZoneStated says that the log names the zone, so nothing was assumed.
	ZoneStated bool
}

// Parse reads the log's records, and waits for its pieces. It may be called more
// than once. After an error, the records that it gave must be dropped.
func (l *Log) Parse(ctx context.Context, settings Settings) (Outcome, error) {
	if l.format == nil {
		return Outcome{}, cmp.Or(l.Err, errNotALog)
	}
	logClock := clock.New(cmp.Or(settings.Zone, time.UTC), settings.FirstYear)
	job := feed.Job{Parser: l.format.NewParser(l.options, logClock), Sink: settings.Sink, Piece: settings.Piece}
	if err := l.run(ctx, job); err != nil {
		return Outcome{}, err
	}
	if used := logClock.Used(); used != nil {
		return Outcome{Zone: used.Zone, ZoneStated: used.Stated}, nil
	}
	return Outcome{}, nil
}

func (l *Log) run(ctx context.Context, job feed.Job) error {
	switch held := l.content.held; {
	case l.content.end == nil:
		return l.reread(func(source io.Reader) error { return job.Run(ctx, source) })
	case len(held) <= feed.HeadBytes:
		return job.RunText(l.options.Head)
	default:
		return job.Run(ctx, bytes.NewReader(held))
	}
}
