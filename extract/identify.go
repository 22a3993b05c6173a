package extract

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"strings"

	"github.com/joblake/joblake/extract/internal/feed"
	"github.com/joblake/joblake/extract/internal/unread"
)

const (
	// searchBytes has room for a record that follows 16 MiB of a job's output.
	searchBytes = 16<<20 + feed.HeadBytes
	// tailBytes is how much of a file's end is searched for the records of an epilogue.
	tailBytes = 256 << 10
)

// identify sets the format, or says why there is none. It reads more than the
// head only if that has no record.
func (l *Log) identify(ctx context.Context) {
	held := l.content.held
	if isTar(held) || isZip(held) {
		l.SkipReason = "a bundle inside a bundle or compressed file; unpack the outer one to have it read"
		return
	}
	if method := otherMethodOf(held); method != "" {
		l.SkipReason = method.Error()
		return
	}
	l.options.Head = feed.Text(held)
	l.format, l.Err = feed.Detect(formats, l.options)
	if l.Err == nil && l.format == nil && l.content.end == nil {
		l.startsLate = true
		l.Err = l.searchPastHead(ctx)
	}
	switch {
	case l.format != nil:
		l.Format, l.Err = l.format.Name, nil
		l.content.hold(heldBytes)
	case l.Err != nil:
	case l.content.failure() != nil:
		l.Err = l.content.failure()
	default:
		l.SkipReason = cmp.Or(unread.Reason(l.options.Head), l.whyNoRecords())
	}
}

func (l *Log) whyNoRecords() string {
	switch {
	case len(l.content.held) == 0:
		return "empty"
	case !l.startsLate:
		return "no record of a known format"
	case isBinary(l.options.Head):
		return "no record of a known format; it starts with data that is not text"
	case l.searchedBytes < searchBytes:
		return "no record of a known format"
	case l.content.place != nil:
		return "no record of a known format in its first 16 MiB or its last 256 KiB"
	}
	return "no record of a known format in its first 16 MiB"
}

// isBinary spares results and programs the long search. Random bytes have a
// control character in every ten, and text has next to none.
func isBinary(head string) bool {
	const sampleBytes, textBytesPerControl = 4 << 10, 50
	sample, controls := head[:min(len(head), sampleBytes)], 0
	for i := range len(sample) {
		if isControl(rune(sample[i])) {
			controls++
		}
	}
	return controls > 1 && controls*textBytesPerControl > len(sample)
}

// searchPastHead looks for the first record in the rest of searchBytes, and then
// at the end of a plain file.
func (l *Log) searchPastHead(ctx context.Context) error {
	if !isBinary(l.options.Head) {
		l.content.hold(heldBytes)
		if err := l.searchIn(ctx, l.readStart); l.format != nil || err != nil {
			return err
		}
	}
	if l.content.place == nil || l.SizeBytes <= l.searchedBytes {
		return nil
	}
	tail, err := l.tail(l.SizeBytes)
	if err != nil {
		return err
	}
	return l.searchIn(ctx, func() io.Reader { return bytes.NewReader(tail) })
}

func (l *Log) searchIn(ctx context.Context, open func() io.Reader) error {
	survey, source := feed.Survey{Formats: formats, Options: l.options}, &untilError{source: open()}
	found, err := survey.HasOtherOpening(ctx, source)
	if found {
		var sections []feed.Section
		source = &untilError{source: open()}
		sections, err = survey.Sections(ctx, source)
		if len(sections) > 0 {
			l.format = sections[0].Format
		}
	}
	return cmp.Or(err, explain(source.err))
}

// readStart returns the first searchBytes of the content.
func (l *Log) readStart() io.Reader {
	return &countingReader{source: io.LimitReader(l.content.readFrom(0, l.spoolDir), searchBytes), furthestBytes: &l.searchedBytes}
}

// tail returns the end of content that has sizeBytes, in a form that decodes alike.
func (l *Log) tail(sizeBytes int64) ([]byte, error) {
	var tail bytes.Buffer
	tail.Grow(tailBytes + 2*bytes.MinRead)
	if mark := string(l.content.held[:2]); mark == "\xff\xfe" || mark == "\xfe\xff" {
		tail.WriteString(mark)
	}
	// A character of UTF-16 starts at an even offset.
	from := max(0, sizeBytes-tailBytes) &^ 1
	_, err := tail.ReadFrom(io.LimitReader(l.content.readFrom(from, l.spoolDir), sizeBytes-from))
	return tail.Bytes(), explain(err)
}

// findSections settles which format reads which part of the log.
func (l *Log) findSections(ctx context.Context) error {
	if l.sections != nil {
		return nil
	}
	survey := feed.Survey{Formats: formats, Options: l.options}
	if !l.startsLate {
		survey.First = l.format
	}
	needsSurvey, err := l.needsSurvey(ctx, survey)
	if err == nil && needsSurvey {
		err = l.readWhole(func(source io.Reader) (err error) {
			l.sections, err = survey.Sections(ctx, source)
			return err
		})
	}
	if err != nil {
		l.sections = nil
	} else if len(l.sections) == 0 {
		l.sections = []feed.Section{{Format: l.format, Head: l.options.Head}}
	}
	return err
}

// needsSurvey spares the usual log a pass. A large one is taken to be of one format
// if it starts and ends with records of that format alone.
func (l *Log) needsSurvey(ctx context.Context, survey feed.Survey) (bool, error) {
	if l.isAllInHead() {
		_, other, err := survey.Openings(l.options.Head)
		return other, err
	}
	sizeBytes, err := l.measure(ctx)
	if err != nil || l.startsLate {
		return true, err
	}
	tail, err := l.tail(sizeBytes)
	if err != nil && !errors.Is(err, ErrTruncated) {
		return false, err
	}
	// The first line of the tail may be only the end of one.
	_, lastLines, _ := strings.Cut(feed.Text(tail), "\n")
	own, other, err := survey.Openings(lastLines)
	if other || err != nil {
		return other, err
	}
	limitBytes := int64(searchBytes)
	if own {
		limitBytes = heldBytes
	}
	return survey.HasOtherOpening(ctx, &untilError{source: io.LimitReader(l.readStart(), limitBytes)})
}

// measure returns the size of the content, as all passes see it.
func (l *Log) measure(ctx context.Context) (int64, error) {
	if l.content.end != nil {
		return int64(len(l.content.held)), nil //nolint:nilerr // Whatever ended the content, the pass that reaches it reports it.
	}
	if !l.scanned {
		if err := l.Scan(ctx, io.Discard); err != nil && !errors.Is(err, ErrTruncated) {
			return 0, err
		}
	}
	return l.scannedBytes, nil
}

// countingReader notes how far any reader of the same bytes has come.
type countingReader struct {
	source        io.Reader
	countBytes    int64
	furthestBytes *int64
}

func (c *countingReader) Read(buffer []byte) (int, error) {
	read, err := c.source.Read(buffer)
	c.countBytes += int64(read)
	*c.furthestBytes = max(*c.furthestBytes, c.countBytes)
	return read, err
}

// untilError ends where its source fails, so that a search sees all that came before.
type untilError struct {
	source io.Reader
	err    error
}

func (u *untilError) Read(buffer []byte) (int, error) {
	read, err := u.source.Read(buffer)
	if err != nil && !errors.Is(err, io.EOF) {
		u.err, err = err, io.EOF
	}
	return read, err
}
