package feed

import (
	"cmp"
	"context"
	"errors"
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

// ErrOtherFormat ends a pass that has met what may be a record of another format than it reads.
var ErrOtherFormat = errors.New("the log may have records of another format")

// check returns [ErrOtherFormat] if a line of text may open a record of another format than s.First.
func (s *Survey) check(text string) (err error) {
	defer contain(&err)
	for line := range strings.SplitSeq(text, "\n") {
		// Most lines of an event log start with a tab, and no scheduler opens a record so.
		if line == "" || line[0] == '\t' && s.First != nil {
			continue
		}
		line = record.Trim(line)
		if line == "" {
			continue
		}
		for left := s.Formats.openers[line[0]]; left != 0; left &= left - 1 {
			format := s.Formats.list[bits.TrailingZeros32(left)]
			if format != s.First && format.Opens(line, &s.Options) {
				return ErrOtherFormat
			}
		}
	}
	return nil
}

// HasOtherOpening reports whether a line in the first limitBytes of a log may open a record
// of another format than s.First. It is much quicker than [Survey.Sections].
func (s *Survey) HasOtherOpening(ctx context.Context, source *Source, limitBytes int64) (bool, error) {
	cursor := source.newCursor(limitBytes)
	defer cursor.close()
	for keptBytes := 0; !cursor.isDone(); {
		text, err := cursor.extend(keptBytes, record.MaxBytes)
		if err != nil || ctx.Err() != nil {
			return false, cmp.Or(err, ctx.Err())
		}
		// A last line is kept until it is whole, unless it is so long that its start tells enough.
		keptBytes = len(text) - (strings.LastIndexByte(text, '\n') + 1)
		if cursor.isDone() || keptBytes > HeadBytes {
			keptBytes = 0
		}
		if err := s.check(text[:len(text)-keptBytes]); errors.Is(err, ErrOtherFormat) {
			return true, nil
		} else if err != nil {
			return false, err
		}
		cursor.detach(keptBytes)()
	}
	return false, nil
}
