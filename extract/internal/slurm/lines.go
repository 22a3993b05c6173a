package slurm

import (
	"iter"
	"strings"
)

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
