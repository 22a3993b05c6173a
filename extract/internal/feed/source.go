package feed

import (
	"context"
	"errors"
	"io"
	"strings"
)

// HeadBytes is how much of a log is looked at to tell its format.
const HeadBytes = 256 << 10

// ErrChanged is the error of a pass that meets other bytes than an earlier one did.
var ErrChanged = errors.New("the file changed while it was read; the next run reads it again")

// Source is the text of one log, for any number of passes. Only one goroutine may use it.
type Source struct {
	// Share, if set, must start work at once, on this goroutine or another. Ranges are then
	// read ahead of a pass, and the pieces of a [Job] are parsed beside each other.
	Share func(work func())

	content io.ReaderAt
	head    []byte
	// headText lies in headBuffer, unless that is nil.
	headText   string
	headBuffer *buffer
	// sums has a checksum of each range after the head that has been read.
	sums []uint64

	// hash has been given hashedRanges ranges.
	hash         io.Writer
	hashedRanges int
	isAllHashed  bool
}

// NewSource returns the text of content. head is its first [HeadBytes], or all if there are fewer.
func NewSource(content io.ReaderAt, head []byte) *Source {
	into := buffers.Get().(*buffer)
	return &Source{content: content, head: head, headText: decode(into[:], head), headBuffer: into}
}

// SourceOf returns the text of content that is in memory. It needs no closing.
func SourceOf(content string) *Source {
	head := []byte(content[:min(len(content), HeadBytes)])
	return &Source{content: strings.NewReader(content), head: head, headText: decode(nil, head)}
}

// Close lets other logs use the memory of this one's head, of which no part may be used any more.
func (s *Source) Close() {
	buffers.Put(s.headBuffer)
	*s = Source{}
}

// Head returns the text of the first [HeadBytes].
func (s *Source) Head() string { return s.headText }

// headSpan returns range 0.
func (s *Source) headSpan() span {
	if s.IsAllInHead() {
		return span{text: s.headText, isLast: true}
	}
	return span{text: withoutCutCharacter(s.headText)}
}

// IsAllInHead reports whether the log ends before its head does.
func (s *Source) IsAllInHead() bool { return len(s.head) < HeadBytes }

// Tail returns the text of the last [HeadBytes] of a log that has sizeBytes.
func (s *Source) Tail(sizeBytes int64) (string, error) {
	// A character of UTF-16 starts at an even offset.
	last, err := s.read(max(0, sizeBytes-HeadBytes)&^1, HeadBytes+2)
	if err != nil {
		return "", err
	}
	defer last.release()
	tail := last.decode(nil)
	return tail.text[tail.ownAt:], nil
}

// HashInto has the log's bytes written to hash, once and in order: the head now, and the
// rest as passes come by it or in [Source.FinishHash].
func (s *Source) HashInto(hash io.Writer) {
	_, _ = hash.Write(s.head) // A hash takes any bytes.
	s.hash, s.hashedRanges = hash, 1
	s.isAllHashed = s.IsAllInHead()
}

// FinishHash reads what no pass has yet given to the hash.
func (s *Source) FinishHash(ctx context.Context) error {
	for !s.isAllHashed {
		if err := ctx.Err(); err != nil {
			return err
		}
		next, err := s.readRange(s.hashedRanges)
		if err != nil {
			return err
		}
		if err := s.accept(s.hashedRanges, next); err != nil {
			return err
		}
	}
	return nil
}

// accept checks a range against earlier passes, gives it to the hash in its turn, and releases it.
func (s *Source) accept(number int, r rawRange) error {
	defer r.release()
	if number > len(s.sums) {
		s.sums = append(s.sums, r.sum)
	} else if s.sums[number-1] != r.sum {
		return ErrChanged
	}
	if number == s.hashedRanges {
		_, _ = s.hash.Write(r.own()) // A hash takes any bytes.
		s.hashedRanges++
		s.isAllHashed = r.isLast
	}
	return nil
}
