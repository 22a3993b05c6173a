package feed

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/joblake/joblake/extract/internal/clock"
	"github.com/joblake/joblake/extract/internal/record"
)

// maxLeadInBytes is how far above its opening line a section can start, so that
// it has the date line above a record, or the first attributes of an ad.
const maxLeadInBytes = 64 << 10

// Section is a part of a log that one format reads. It ends where the next starts.
type Section struct {
	// Offset is the start of a line in the log's text.
	Offset int64
	Format *record.Format
	// Head is the text from Offset on, in the first section of each format.
	Head string
}

// Survey finds where the formats of a log start, such as those that a job's
// prologue and epilogue have put around its output.
type Survey struct {
	Formats *Formats
	// Options has the head of the whole log.
	Options record.Options
	// First is the format that [Formats.Detect] found in that head, or nil.
	First *record.Format
}

// Sections returns the sections in the first limitBytes of a log, in order. There are
// none if it has no records.
func (s *Survey) Sections(ctx context.Context, source *Source, limitBytes int64) (sections []Section, err error) {
	w := &surveyor{
		Survey: s, cursor: source.newCursor(limitBytes), line: 1,
		probes: map[*record.Format]record.Parser{}, absentUntil: make([]int64, len(s.Formats.list)),
	}
	defer w.cursor.close()
	defer contain(&err)
	if s.First != nil {
		w.begin(s.First, place{line: 1}, s.Options.Head)
	}
	for err == nil && ctx.Err() == nil {
		if w.cursor.isDone() && w.at == w.end() {
			return w.sections, nil
		}
		err = w.step()
	}
	return nil, cmp.Or(err, ctx.Err())
}

// place is an offset in the text, and the number of its line.
type place struct{ offset, line int64 }

// surveyor is a survey under way.
type surveyor struct {
	*Survey
	cursor cursor
	// text is the log from textOffset on, as far as it has been decoded.
	text       string
	textOffset int64
	// at is the start of the next line to look at, and line its number.
	at, line int64

	sections []Section
	// openedUntil is the end of the line that opened the last section.
	openedUntil int64
	// probe follows the records of the last section, with a parser from probes.
	probe  *probe
	probes map[*record.Format]record.Parser
	// absentUntil has, for each format, how far the log is known not to have it.
	absentUntil []int64
}

func (w *surveyor) end() int64 { return w.textOffset + int64(len(w.text)) }

func (w *surveyor) from(offset int64) string { return w.text[offset-w.textOffset:] }

// step looks at the next line, or decodes more text if less than a head's worth follows it.
func (w *surveyor) step() error {
	rest := w.from(w.at)
	if len(rest) < HeadBytes && !w.cursor.isDone() {
		return w.refill()
	}
	// A longer line is looked at in parts, at places that do not depend on blocks.
	line, _, isWhole := strings.Cut(rest[:min(len(rest), HeadBytes)], "\n")
	next := place{w.at + int64(len(line)), w.line}
	if isWhole {
		next = place{next.offset + 1, w.line + 1}
	}
	w.examine(record.Trim(line), next.offset)
	w.at, w.line = next.offset, next.line
	return nil
}

func (w *surveyor) refill() (err error) {
	keptFrom := max(w.textOffset, w.at-maxLeadInBytes)
	if w.probe != nil {
		w.probe.readUpTo(w.text[:w.at-w.textOffset], w.textOffset, false)
		w.probe.forgetBefore(place{w.at, w.line})
		keptFrom = min(keptFrom, w.probe.at.offset)
	}
	w.text, err = w.cursor.extend(len(w.from(keptFrom)), record.MaxBytes)
	w.textOffset = keptFrom
	return err
}

// examine starts a section if line opens a record of another format. A line within
// a record opens nothing, or else a job's name could forge one.
func (w *surveyor) examine(line string, lineEnd int64) {
	for i, format := range w.Formats.list {
		isCurrent := len(w.sections) > 0 && w.sections[len(w.sections)-1].Format == format
		if line == "" || isCurrent || w.at < w.absentUntil[i] ||
			strings.IndexByte(format.OpeningBytes, line[0]) < 0 || !format.Opens(line, &w.Options) {
			continue
		}
		if w.isWithinRecord() {
			return
		}
		start, options := w.leadIn(), w.Options
		options.Head, options.IsMixed = w.from(start.offset), len(w.sections) > 0
		options.Head = options.Head[:min(len(options.Head), HeadBytes)]
		if detect([]*record.Format{format}, options) != nil {
			w.begin(format, start, options.Head)
			w.openedUntil = lineEnd
			return
		}
		w.absentUntil[i] = start.offset + HeadBytes/2
	}
}

// isWithinRecord lets the probe read on until it is past the start of the next line.
func (w *surveyor) isWithinRecord() bool {
	if w.probe == nil {
		return false
	}
	const firstStepBytes = 512
	limit := min(w.end(), w.at+HeadBytes)
	for stepBytes := int64(firstStepBytes); w.probe.at.offset <= w.at; stepBytes *= 2 {
		until := min(limit, w.at+stepBytes)
		w.probe.readUpTo(w.text[:until-w.textOffset], w.textOffset, w.cursor.isDone() && until == w.end())
		if until == limit {
			break
		}
	}
	return w.probe.covers(place{w.at, w.line})
}

// leadIn returns where a section that opens at the next line starts: after the last record,
// so that it has a date line above that line, but at most maxLeadInBytes above it.
func (w *surveyor) leadIn() place {
	floor := place{offset: max(w.openedUntil, w.at-maxLeadInBytes)}
	if w.probe != nil {
		floor = place{max(floor.offset, w.probe.past.end), w.probe.past.lastLine + 1}
	}
	// If the probe still waits to see where its last record ends, that is at a blank line.
	isWaiting := w.probe != nil && w.probe.at.offset < w.at
	start := place{w.at, w.line}
	for at, line := range record.LinesFromEnd(w.text[:w.at-w.textOffset]) {
		above := place{w.textOffset + int64(at), start.line - 1}
		mayBeCut := at == 0 && w.textOffset > 0
		endsSection := isWaiting && line == "" || strings.HasPrefix(line, record.CollectedClosing)
		if above.offset < floor.offset || above.line < floor.line || mayBeCut || endsSection {
			break
		}
		start = above
	}
	return start
}

func (w *surveyor) begin(format *record.Format, start place, head string) {
	section := Section{Offset: start.offset, Format: format}
	if w.probes[format] == nil {
		// Any year will do that has a 29 February.
		const leapYear = 2000
		options := w.Options
		options.Head, options.IsMixed = strings.Clone(head), true
		section.Head, w.probes[format] = options.Head, format.NewParser(options, clock.New(time.UTC, leapYear))
	}
	w.sections, w.probe = append(w.sections, section), &probe{parser: w.probes[format], at: start}
}
