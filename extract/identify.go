package extract

import (
	"cmp"
	"context"
	"strings"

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
	survey := feed.Survey{Formats: detector, Options: l.options}
	if found, err := survey.HasOtherOpening(ctx, text, searchBytes); !found {
		return err
	}
	sections, err := survey.Sections(ctx, text, searchBytes)
	if len(sections) > 0 {
		l.format = sections[0].Format
	}
	return err
}

// findSections settles which format reads which part of the log.
func (l *Log) findSections(ctx context.Context) error {
	if l.sections != nil {
		return nil
	}
	survey := &feed.Survey{Formats: detector, Options: l.options}
	if !l.startsLate {
		survey.First = l.format
	}
	needsSurvey, err := l.needsSurvey(ctx, survey)
	if err == nil && needsSurvey {
		l.sections, err = survey.Sections(ctx, l.text, feed.WholeLog)
	}
	if err == nil && len(l.sections) == 0 {
		l.sections = []feed.Section{{Format: l.format, Head: l.options.Head}}
	}
	return err
}

// needsSurvey spares the usual log a pass. A large one is taken to be of one format
// if it starts and ends with records of that format alone.
func (l *Log) needsSurvey(ctx context.Context, survey *feed.Survey) (bool, error) {
	sizeBytes, err := l.measure(ctx)
	if err != nil || l.startsLate {
		return true, err
	}
	if sizeBytes <= feed.KeptBytes {
		return survey.HasOtherOpening(ctx, l.text, feed.WholeLog)
	}
	tail, err := l.text.Tail(sizeBytes)
	if err != nil {
		return false, err
	}
	// The first line of the tail may be only the end of one.
	_, lastLines, _ := strings.Cut(tail, "\n")
	endsInOwn, endsInOther, err := survey.Openings(lastLines)
	switch {
	case endsInOther || err != nil:
		return endsInOther, err
	case endsInOwn:
		return survey.HasOtherOpening(ctx, l.text, feed.KeptBytes)
	}
	return survey.HasOtherOpening(ctx, l.text, searchBytes)
}
