package classad

import (
	"strings"

	"github.com/joblake/joblake/extract/internal/record"
)

const bannerStart = "***"

// LongReader reads ads of one attribute to a line, each ended by a banner or a
// blank line.
type LongReader struct {
	// spaced says that blank lines also stand inside ads.
	spaced bool
	ad     Ad
}

// NewLongReader returns a reader for the log that starts with head.
func NewLongReader(head string) *LongReader {
	ids := 0
	blanks := 0
	started := false
	for line := range strings.SplitSeq(head, "\n") {
		line = record.Trim(line)
		attribute, ok := ParseLine(line)
		switch {
		case ok && strings.EqualFold(attribute.Name, "ClusterId"):
			ids++
		case line == "" && started:
			blanks++
		case strings.HasPrefix(line, bannerStart) && ids > 0:
			return &LongReader{spaced: ids == 1 && blanks > 0}
		}
		started = started || ok
	}
	return &LongReader{}
}

// Next implements [Reader].
func (r *LongReader) Next(block *record.Block, _ *record.Output) (Record, bool) {
	found := Record{Ad: r.ad[:0], Start: block.Position}
	for _, line := range block.Lines() {
		line = record.Trim(line)
		attribute, isAttribute := ParseLine(line)
		switch {
		case isAttribute && block.Unterminated() && isPartOfID(attribute.Name):
			// The number may have more digits to come, and would name another job.
		case isAttribute:
			found.Ad = append(found.Ad, attribute)
			r.ad = found.Ad
		case len(found.Ad) == 0:
			found.Start = block.Position
		case strings.HasPrefix(line, bannerStart):
			// The "CurrentTime" or the kind of a banner may be still to come.
			found.Banner, found.Provisional = line, block.Unterminated()
			return found, true
		case line == "" && !r.spaced && !block.Unterminated():
			return found, true
		}
	}
	if !block.Closed {
		block.Position = found.Start
		return Record{}, false
	}
	found.Provisional = true
	return found, len(found.Ad) > 0
}

func isPartOfID(name string) bool {
	return strings.EqualFold(name, "ClusterId") || strings.EqualFold(name, "ProcId")
}
