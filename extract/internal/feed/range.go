package feed

import (
	"io"
	"sync"

	"github.com/zeebo/xxh3"
)

const (
	// What follows the head is read in ranges of this size. They are numbered from 1, and the head is range 0.
	rangeBytes = 1 << 20
	// leadBytes is how much of the range before it is decoded again with a range. That lets
	// any core decode any range, and puts a record that lies across two ranges in one text.
	leadBytes = 8 << 10
)

type buffer [leadBytes + rangeBytes]byte

var buffers = sync.Pool{New: func() any { return new(buffer) }}

// span is the text of a range, after that of its lead.
type span struct {
	text string
	// ownAt is where the range's own text starts.
	ownAt  int
	isLast bool
}

// rawRange is the bytes of a range, after those of its lead.
type rawRange struct {
	buffer          *buffer
	leadLength, end int
	isLast          bool
	sum             uint64
}

func (r rawRange) own() []byte { return r.buffer[r.leadLength:r.end] }

func (r rawRange) release() { buffers.Put(r.buffer) }

func (s *Source) readRange(number int) (rawRange, error) {
	return s.read(HeadBytes+int64(number-1)*rangeBytes, rangeBytes)
}

// read returns up to sizeBytes from an even offset on. It may be called on any goroutine.
func (s *Source) read(offsetBytes int64, sizeBytes int) (rawRange, error) {
	r := rawRange{buffer: buffers.Get().(*buffer), leadLength: int(min(offsetBytes, leadBytes))}
	count, err := s.content.ReadAt(r.buffer[:r.leadLength+sizeBytes], offsetBytes-int64(r.leadLength))
	if err != nil && err != io.EOF {
		r.release()
		return rawRange{}, err
	}
	r.end = max(count, r.leadLength)
	r.isLast = len(r.own()) < sizeBytes
	r.sum = xxh3.Hash(r.own())
	// The lead starts as the log does, so that the decoder meets any byte order mark.
	const markBytes = 4
	copy(r.buffer[:markBytes], s.head)
	return r, nil
}

// decode gives texts whose own parts, joined, are the text of the whole log.
func (r rawRange) decode(into []byte) span {
	lead := withoutCutCharacter(decode(into, r.buffer[:r.leadLength]))
	text := decode(into, r.buffer[:r.end])
	if !r.isLast {
		text = withoutCutCharacter(text)
	}
	return span{text: text, ownAt: len(lead), isLast: r.isLast}
}
