package extract

import (
	"cmp"
	"context"

	"github.com/joblake/joblake/extract/internal/feed"
	"github.com/joblake/joblake/extract/internal/unread"
)

// searchBytes has room for a record that follows 16 MiB of a job's output.
const searchBytes = 16<<20 + feed.HeadBytes

// identify sets the format, or says why there is none. It reads more than the
// head only if that has no record.
func (l *Log) identify(ctx context.Context) {
	head := l.content.head
	l.searchedBytes = int64(len(head))
	if isTar(head) || isZip(head) {
		l.SkipReason = "a bundle inside a bundle or compressed file; unpack the outer one to have it read"
		return
	}
	if method := otherMethodOf(head); method != "" {
		l.SkipReason = method.Error()
		return
	}
	l.format, l.Err = detector.Detect(l.options)
	if l.Err == nil && l.format == nil && !l.text.IsAllInHead() {
		l.startsLate = true
		l.Err = l.searchPastHead(ctx)
	}
	if l.format != nil {
		l.Format = l.format.Name
		return
	}
	l.Err = cmp.Or(l.Err, l.content.failure())
	if l.Err == nil {
		l.SkipReason = cmp.Or(unread.Reason(l.options.Head), l.whyNoRecords())
	}
}

func (l *Log) whyNoRecords() string {
	switch {
	case len(l.content.head) == 0:
		return "empty"
	case l.startsLate && isBinary(l.options.Head):
		return "no record of a known format; it starts with data that is not text"
	case l.searchedBytes < searchBytes:
		return "no record of a known format"
	case l.content.inPlace != nil:
		return "no record of a known format in its first 16 MiB or its last 256 KiB"
	}
	return "no record of a known format in its first 16 MiB"
}

// isBinary spares results and programs the search through their first 16 MiB. Random
// bytes have a control character in every ten, and text has next to none.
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
// at the end of a plain file, where an epilogue writes.
func (l *Log) searchPastHead(ctx context.Context) error {
	if !isBinary(l.options.Head) {
		if err := l.searchIn(ctx, l.text); l.format != nil || err != nil {
			return err
		}
		l.searchedBytes = min(l.content.sizeBytes, searchBytes)
	}
	if l.content.inPlace == nil || l.content.sizeBytes <= l.searchedBytes {
		return nil
	}
	tail, err := l.text.Tail(l.content.sizeBytes)
	if err != nil {
		return err
	}
	// The newline keeps the tail's first bytes from passing for a byte order mark.
	return l.searchIn(ctx, feed.SourceOf("\n"+tail))
}

// searchIn sets the format to that of the first record in text, if there is one.
func (l *Log) searchIn(ctx context.Context, text *feed.Source) error {
	survey := l.newSurvey()
	if found, err := survey.HasOtherOpening(ctx, text, searchBytes); !found {
		return err
	}
	sections, err := survey.Sections(ctx, text, searchBytes)
	if len(sections) > 0 {
		l.format = sections[0].Format
	}
	return err
}
