package spill

import (
	"encoding/binary"

	"github.com/zeebo/xxh3"

	"github.com/joblake/joblake/schemas"
)

// Entry is a row with its key.
type Entry struct {
	Key  Key
	Kind Kind
	// Number is what Kind says, or else 0.
	Number uint64
	Row    schemas.Row
}

// Kind says what an entry is.
type Kind uint8

const (
	// Stored is a row that the lake holds, or an event as the merge has made it.
	Stored Kind = iota
	// Parsed is an event, a row of capacity or a reject from a log. Number is the pass over that log.
	Parsed
	// Day says that its group has parsed events on the day Number. It has no row.
	Day
	// Removal names a copy of a record that must go, because another log's copy overrules it.
	Removal
	// Verdict names an event that the policy deletes, erases or keeps because of its job.
	Verdict
	// Link says that an event of its group gives the raw job number Number. It has no row.
	Link
	// Regrouped is an event that has been moved to the group of its job. Number is its label there.
	Regrouped
	// Folded is a new row of jobs or attempts.
	Folded
	// Stale is a stored row of jobs or attempts whose job has been folded again.
	Stale
)

// HasKeyOf reports whether two entries have the same key.
func (e Entry) HasKeyOf(other Entry) bool { return e.Key == other.Key }

// In a file, an entry is its key, its number, the row's length, its kind and the row.
const headerBytes = 29

// putHeader fills in the header at the start of stored, which ends with the row.
func putHeader(stored []byte, entry Entry) {
	header := (*[headerBytes]byte)(stored)
	binary.LittleEndian.PutUint64(header[:], entry.Key.High)
	binary.LittleEndian.PutUint64(header[8:], entry.Key.Low)
	binary.LittleEndian.PutUint64(header[16:], entry.Number)
	binary.LittleEndian.PutUint32(header[24:], uint32(len(stored)-headerBytes))
	header[28] = byte(entry.Kind)
}

// firstEntry returns the entry that stored starts with, whose row shares its
// memory, and the room that the entry takes.
func firstEntry(stored []byte) (entry Entry, sizeBytes int) {
	header := (*[headerBytes]byte)(stored)
	sizeBytes = headerBytes + int(binary.LittleEndian.Uint32(header[24:]))
	return Entry{
		Key:    Key{binary.LittleEndian.Uint64(header[:]), binary.LittleEndian.Uint64(header[8:])},
		Kind:   Kind(header[28]),
		Number: binary.LittleEndian.Uint64(header[16:]),
		Row:    schemas.Borrow(stored[headerBytes:sizeBytes]),
	}, sizeBytes
}

func appendEntries(entries []Entry, stored []byte) []Entry {
	for len(stored) > 0 {
		entry, sizeBytes := firstEntry(stored)
		entries = append(entries, entry)
		stored = stored[sizeBytes:]
	}
	return entries
}

// Digest stands for a set of rows. That of a union is the sum of its parts', so
// tasks can tell whether rows have changed without seeing them side by side.
type Digest uint64

// DigestOf returns the digest of one row.
func DigestOf(row schemas.Row) Digest { return Digest(xxh3.HashString(string(row))) }
