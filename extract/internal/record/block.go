package record

import (
	"iter"
	"strings"
)

// Block is a stretch of a log with "\n" line ends, and a position in it.
// Parsers may keep parts of Text; see [Lasting] for those that go into later events.
type Block struct {
	Text string
	// Offset is where Text starts in the log.
	Offset int64
	// Closed says that no record continues past Text.
	Closed bool
	// Last says that the log ends with Text, perhaps in the middle of a
	// record that is still being written. A last block is closed.
	Last bool

	Position
}

// Position is a place in a Block. Assign one to go back to it.
type Position struct {
	// At is an index into the block's Text.
	At int
	// Line is the number in the log, from 1, of the line that holds At.
	Line int64
}

// NextLine returns the next line without its "\n" and moves past it. A line
// that lacks one is returned only from a closed block.
func (b *Block) NextLine() (line string, ok bool) {
	rest := b.Text[b.At:]
	if length := strings.IndexByte(rest, '\n'); length >= 0 {
		b.At += length + 1
		b.Line++
		return rest[:length], true
	}
	if !b.Closed || rest == "" {
		return "", false
	}
	b.At = len(b.Text)
	return rest, true
}

// Lines yields what [Block.NextLine] returns, and where each line starts. It goes on
// from wherever the loop's body leaves the position.
func (b *Block) Lines() iter.Seq2[Position, string] {
	return func(yield func(Position, string) bool) {
		for {
			start := b.Position
			line, ok := b.NextLine()
			if !ok || !yield(start, line) {
				return
			}
		}
	}
}

// Advance moves past the next n bytes.
func (b *Block) Advance(n int) {
	b.Line += int64(strings.Count(b.Text[b.At:b.At+n], "\n"))
	b.At += n
}

// Rest returns the text that has not been read.
func (b *Block) Rest() string { return b.Text[b.At:] }

// Unterminated reports whether the line just read ends the log without a "\n".
func (b *Block) Unterminated() bool {
	return b.Last && b.At == len(b.Text) && !strings.HasSuffix(b.Text, "\n")
}
