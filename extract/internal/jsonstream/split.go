package jsonstream

import (
	"strings"

	"github.com/tidwall/gjson"

	"github.com/joblake/joblake/extract/internal/record"
)

// unchecked stands among checkedLengths for the opening of a document.
const unchecked = 0

// Cut is the end of a record, and a Scanner that can take over there.
type Cut struct {
	At   int
	Next Scanner
}

// Cuts returns the last few places, in order, at which the text that s is to read
// next can be cut. Objects nest, so only reading from the start tells where a record
// ends. That stops at a broken record, since how much of the text belongs to it
// depends on what follows. s remembers the records, and does not check them again.
func (s *Scanner) Cuts(text string) []Cut {
	const cutsKept = 16
	out := record.NewOutput(record.Discard{})
	defer out.Release()
	s.checkedLengths = nil
	ahead, block := *s, record.Block{Text: text}
	var cuts []Cut
	for s.large == nil && ahead.seek(&block, out) {
		rest := block.Rest()
		length, result := frame(rest, s.Key)
		block.At += length
		if result == document && length <= record.MaxBytes {
			s.checkedLengths = append(s.checkedLengths, unchecked)
			continue
		}
		if result != whole || length > record.MaxBytes || !gjson.Valid(rest[:length]) {
			break
		}
		ahead.goodOpening = ahead.opening(rest)
		s.checkedLengths = append(s.checkedLengths, length)
		cuts = append(cuts[max(0, len(cuts)-cutsKept+1):], Cut{block.At, ahead})
	}
	for i := range cuts {
		next := &cuts[i].Next
		next.goodOpening = strings.Clone(next.goodOpening)
	}
	return cuts
}

// takeChecked returns the length of the next object if Cuts has found it valid.
func (s *Scanner) takeChecked() int {
	if len(s.checkedLengths) == 0 {
		return unchecked
	}
	length := s.checkedLengths[0]
	s.checkedLengths = s.checkedLengths[1:]
	return length
}
