package catalog

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/zeebo/xxh3"
)

// A log's head is the largest power of two that its length holds, up to this.
// It is so at least half of a short log, which sets apart logs that open with
// the same banner or header, and a longer file can still be looked up by it.
const maxHeadBytes = 64 << 10

// Content identifies the bytes that have been read of a log.
type Content struct {
	Bytes    int64
	Hash     string
	HeadHash int64
}

func headHash(head []byte) int64 { return int64(xxh3.Hash(head) >> 1) }

func headBytes(contentBytes int64) int {
	return 1 << bits.Len64(uint64(min(contentBytes, maxHeadBytes))) >> 1
}

// Fingerprint is an io.Writer that takes a file's content, and finds the
// known logs that it starts with. It can be reused.
type Fingerprint struct {
	index *Index
	head  []byte
	// hashing starts once the head is known, and with it the candidates,
	// which are sorted by length.
	hashing     bool
	hasher      xxh3.Hasher
	hashedBytes int64
	candidates  []int
	matches     []int
}

// NoMatch is the position of no log.
const NoMatch = -1

// Reset prepares for another file.
func (f *Fingerprint) Reset(index *Index) {
	f.index, f.head, f.candidates = index, f.head[:0], nil
	f.hashing, f.hashedBytes, f.matches = false, 0, nil
	f.hasher.Reset()
}

func (f *Fingerprint) Write(content []byte) (int, error) {
	rest := content
	if !f.hashing {
		taken := min(len(rest), maxHeadBytes-len(f.head))
		f.head, rest = append(f.head, rest[:taken]...), rest[taken:]
		if len(f.head) < maxHeadBytes {
			return len(content), nil
		}
		f.startHashing()
	}
	f.hash(rest)
	return len(content), nil
}

// MayBeKnown reports whether, by the bytes so far, the content may start with a known log.
func (f *Fingerprint) MayBeKnown() bool { return !f.hashing || len(f.candidates)+len(f.matches) > 0 }

// HeadHash returns the hash of the head of the bytes so far.
func (f *Fingerprint) HeadHash() int64 { return headHash(f.head[:headBytes(int64(len(f.head)))]) }

// Finish returns the content's identity, and the positions of the logs that it
// starts with, shortest first. It equals or continues the last of them.
func (f *Fingerprint) Finish() (content Content, matches []int) {
	if !f.hashing {
		f.startHashing()
	}
	sum := f.hasher.Sum128().Bytes()
	return Content{Bytes: f.hashedBytes, Hash: string(sum[:]), HeadHash: f.HeadHash()}, f.matches
}

func (f *Fingerprint) startHashing() {
	heads := f.index.byHead()
	for size := 1; size <= len(f.head); size *= 2 {
		if heads.sizes&size != 0 {
			f.candidates = append(f.candidates, heads.positions[headHash(f.head[:size])]...)
		}
	}
	slices.SortStableFunc(f.candidates, func(a, b int) int {
		return cmp.Compare(f.index.Logs[a].Content.Bytes, f.index.Logs[b].Content.Bytes)
	})
	f.hashing = true
	f.hash(f.head)
}

func (f *Fingerprint) hash(content []byte) {
	for ; len(f.candidates) > 0; f.candidates = f.candidates[1:] {
		known := f.index.Logs[f.candidates[0]].Content
		lacking := known.Bytes - f.hashedBytes
		if lacking > int64(len(content)) {
			break
		}
		f.write(content[:lacking])
		content = content[lacking:]
		if sum := f.hasher.Sum128().Bytes(); string(sum[:]) == known.Hash {
			f.matches = append(f.matches, f.candidates[0])
		}
	}
	f.write(content)
}

func (f *Fingerprint) write(content []byte) {
	_, _ = f.hasher.Write(content) // A hash never fails.
	f.hashedBytes += int64(len(content))
}
