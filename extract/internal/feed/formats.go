package feed

import (
	"context"
	"math/bits"
	"strings"

	"github.com/joblake/joblake/extract/internal/record"
)

// Formats tells which of up to 32 formats a text has.
type Formats struct {
	list []*record.Format
	// openers has, for each first byte of a line, a bit for each format that the line may open.
	openers [256]uint32
}

// NewFormats takes a list in which, of two formats that claim the same line, the first wins.
func NewFormats(list ...*record.Format) *Formats {
	f := &Formats{list: list}
	for i, format := range list {
		for _, first := range []byte(format.OpeningBytes) {
			f.openers[first] |= 1 << i
		}
	}
	return f
}

// Detect returns the format that claims the earliest line of options.Head, or nil.
// Its only error is [ErrBug].
func (f *Formats) Detect(options record.Options) (found *record.Format, err error) {
	defer contain(&err)
	return detect(f.list, options), nil
}

func detect(formats []*record.Format, options record.Options) *record.Format {
	for rest := options.Head; rest != ""; {
		line, after, _ := strings.Cut(rest, "\n")
		line = record.Trim(line)
		if line != "" {
			for _, format := range formats {
				if format.Detect(line, rest, options) {
					return format
				}
			}
		}
		rest = after
	}
	return nil
}

// Openings reports whether text has a line that may open a record of s.First, and
// one that may open a record of another format. Its only error is [ErrBug].
func (s *Survey) Openings(text string) (own, other bool, err error) {
	defer contain(&err)
	// ownBit spares the rest of the text the question whether it opens s.First.
	var ownBit uint32
	for text != "" {
		length := strings.IndexByte(text, '\n')
		if length < 0 {
			length = len(text)
		}
		line := text[:length]
		text = text[min(length+1, len(text)):]
		// Most lines of an event log start with a tab, and no scheduler opens a record so.
		if line == "" || line[0] == '\t' && s.First != nil {
			continue
		}
		line = record.Trim(line)
		if line == "" {
			continue
		}
		for left := s.Formats.openers[line[0]] &^ ownBit; left != 0; left &= left - 1 {
			i := bits.TrailingZeros32(left)
			switch format := s.Formats.list[i]; {
			case !format.Opens(line, &s.Options):
			case format != s.First:
				return own, true, nil
			default:
				own, ownBit = true, 1<<i
			}
		}
	}
	return own, false, nil
}

// HasOtherOpening is like [Survey.Openings] for the first limitBytes of a log.
func (s *Survey) HasOtherOpening(ctx context.Context, source *Source, limitBytes int64) (bool, error) {
	cursor := source.newCursor(limitBytes)
	defer cursor.close()
	for keptBytes := 0; !cursor.isDone(); {
		if err := ctx.Err(); err != nil {
			return false, err
		}
		text, err := cursor.extend(keptBytes, record.MaxBytes)
		if err != nil {
			return false, err
		}
		// A last line is kept until it is whole, unless it is so long that its start tells enough.
		keptBytes = len(text) - (strings.LastIndexByte(text, '\n') + 1)
		if cursor.isDone() || keptBytes > HeadBytes {
			keptBytes = 0
		}
		if _, other, err := s.Openings(text[:len(text)-keptBytes]); other || err != nil {
			return other, err
		}
	}
	return false, nil
}
