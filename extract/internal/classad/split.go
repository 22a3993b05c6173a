package classad

import (
	"iter"
	"slices"
	"strings"

	"github.com/joblake/joblake/extract/internal/record"
)

// Cuts implements [Reader]. Whatever came before it, no ad goes on past a banner
// or, unless ads are spaced, a blank line.
func (r *LongReader) Cuts(text string) iter.Seq2[int, func() Reader] {
	newReader := func() Reader { return &LongReader{spaced: r.spaced} }
	return func(yield func(int, func() Reader) bool) {
		for at, line := range record.LinesFromEnd(text) {
			trimmed := record.Trim(line)
			endsAd := strings.HasPrefix(trimmed, bannerStart) || trimmed == "" && !r.spaced
			if endsAd && !yield(at+len(line)+1, newReader) {
				return
			}
		}
	}
}

// Cuts implements [Reader].
func (r *JSONReader) Cuts(text string) iter.Seq2[int, func() Reader] {
	return func(yield func(int, func() Reader) bool) {
		for _, cut := range slices.Backward(r.scanner.Cuts(text)) {
			if !yield(cut.At, func() Reader { return &JSONReader{scanner: cut.Next} }) {
				return
			}
		}
	}
}

// Cuts implements [Reader]. Ads can nest, so only reading from the start tells
// where one ends. That stops at an ad that is cut off, since how much of the text
// belongs to it depends on what follows.
func (r *XMLReader) Cuts(text string) iter.Seq2[int, func() Reader] {
	return func(yield func(int, func() Reader) bool) {
		var ends []int
		for at := 0; ; {
			gap := strings.Index(text[at:], adStart)
			if gap < 0 {
				break
			}
			length, whole := frameXML(text[at+gap:])
			if !whole {
				break
			}
			at += gap + length
			ends = append(ends, at)
		}
		for _, end := range slices.Backward(ends) {
			if !yield(end, func() Reader { return new(XMLReader) }) {
				return
			}
		}
	}
}

// First returns the first ad in text, which more of the log follows.
func First(reader Reader, text string) (Ad, bool) {
	out := record.NewOutput(record.Discard{})
	defer out.Release()
	found, ok := reader.Next(&record.Block{Text: text}, out)
	return found.Ad, ok
}
