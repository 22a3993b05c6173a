package slurm

import (
	"iter"
	"strings"
)

// HoldsTwoRecords reports whether text is a record that was cut off and has the
// next one glued to it, so that neither's fields can be trusted.
func HoldsTwoRecords(text string) bool {
	const marker = ") GroupId="
	_, rest, _ := strings.Cut(text, marker)
	return strings.Contains(rest, marker)
}

// LinesFromEnd yields the whole lines of text, last first, each with its start.
func LinesFromEnd(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for end := strings.LastIndexByte(text, '\n'); end >= 0; {
			start := strings.LastIndexByte(text[:end], '\n') + 1
			if !yield(start, text[start:end]) {
				return
			}
			end = start - 1
		}
	}
}
