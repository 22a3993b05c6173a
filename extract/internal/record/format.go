// Package record is the contract between extract and the format packages: what
// a format is, the text that its parser is given, and where its events go.
package record

import "github.com/joblake/joblake/extract/internal/clock"

// Format is one kind of log.
type Format struct {
	// Name is the value of source_format.
	Name string

	// Detect reports whether a log of this format starts at line, which has
	// no blanks around it. It is called for each line of a file's head until
	// some format says yes. rest is the head from the start of that line.
	Detect func(line, rest string, options Options) bool

	// NewParser returns a parser for a whole log.
	NewParser func(options Options, clock *clock.Clock) Parser

	// Stamp returns the time of the record that starts at line. Only formats
	// whose dates may lack a year set it, so that the year can be settled first.
	Stamp func(line string) (clock.Stamp, bool)
}

// Options holds what the user and the head of the file say about a log.
type Options struct {
	// SacctColumns names the columns of sacct dumps that have no header.
	SacctColumns []string
	// Head is the start of the log, as far as Detect may look.
	Head string
}

// Parser turns a log into events, one block of text after another.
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
	// the start of a line where next can take over and give the same events as
	// this parser would. It returns 0 if there is none.
	Split(text string) (at int, next Parser)
}
