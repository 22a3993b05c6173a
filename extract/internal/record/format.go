// Package record is the contract between extract and the format packages: what
// a format is, the text that its parser is given, and where its events go.
package record

import (
	"github.com/joblake/joblake/extract/internal/clock"
	"github.com/joblake/joblake/schemas"
)

// Scheduler is what the formats of one scheduler have in common.
type Scheduler struct {
	// Name is the value of the column scheduler.
	Name string
	// A record is rejected unless its job id starts with a number in this range.
	MinJobNumber, MaxJobNumber int64
}

func (s *Scheduler) canGive(number schemas.Int) bool {
	return !number.Valid() || number.Value() >= s.MinJobNumber && number.Value() <= s.MaxJobNumber
}

// Digits is for [Format.OpeningBytes].
const Digits = "0123456789"

// Format is one kind of log.
type Format struct {
	// Name is the value of source_format.
	Name string

	// Version rises whenever the same text would give other events or rejects,
	// so that lakes read their logs again.
	Version int

	// Detect reports whether a log of this format starts at line, which has
	// no blanks around it. It is called for each line of a file's head until
	// some format says yes. rest is the head from the start of that line.
	Detect func(line, rest string, options Options) bool

	// Opens reports whether line may be the first sure sign of a record that stands
	// amid other text or other formats; Detect then has the last word. It is asked
	// about each line of other logs that starts with one of OpeningBytes, so it must
	// be quick to say no.
	Opens        func(line string, options *Options) bool
	OpeningBytes string

	// NewParser returns a parser for a whole log.
	NewParser func(options Options, clock *clock.Clock) Parser

	// Stamp returns the time of the record that starts at line. Only formats
	// whose dates may lack a year set it, so that the year can be settled first.
	Stamp func(line string) (clock.Stamp, bool)

	// FillFromAttrs, if it is not nil, gives an event that an earlier version read the
	// columns that this one fills. A second call must change nothing.
	FillFromAttrs func(*schemas.Event)
}

// Options holds what the user and the head of the file say about a log.
type Options struct {
	// SacctColumns names the columns of sacct dumps that have no header.
	SacctColumns []string
	// Head is the text of the log's first 256 KiB, as far as Detect may look.
	Head string
	// IsMixed says that the log has records of other formats too.
	IsMixed bool
	// Neighbours is nil if the parser cannot ask about the rest of its log.
	Neighbours Neighbours
	// Preview reads the whole log with another parser, and drops what that gives. It is nil
	// if that cannot be done, and must not be called from a piece.
	Preview func(Parser) error
	// Coverage takes the spans of time that the log says it covers.
	Coverage *Coverage
	// Listings takes what it has all of for the table capacity.
	Listings *Listings
}

// Parser turns a log into events, one block of text after another. It may keep parts of
// that text until its pass ends.
type Parser interface {
	// Parse reads the records of block into out. Unless block.Closed, it stops
	// with the block at the start of a record whose end it cannot yet see, and
	// is given that text again with more. Results never depend on where blocks
	// end. An error fails the whole file and says what to change.
	Parse(block *Block, out *Output) error
}

// Splitter is a Parser whose logs can be parsed in pieces, in parallel.
type Splitter interface {
	// Split looks near the end of text, which the parser has not yet seen, for
	// a place where next can take over and give the same events and rejects as this
	// parser would. It returns 0 if there is none. This parser may then be given
	// text[:at] as a closed block, on any goroutine, or all of text, or nothing, so
	// next must not rely on its having read anything. Nor may next keep a part of text,
	// whose memory is used again once the piece is parsed.
	Split(text string) (at int, next Parser)
}
