package record

import (
	"encoding/binary"
	"math/bits"
)

// These look at eight bytes at once. They are kept out of line, since inside a
// larger loop the compiler runs out of registers and they take twice as long.

const (
	eachByte = 0x0101010101010101
	lowBits  = 0x7f * eachByte
)

//go:noinline
func isASCII(text string) bool {
	var seen uint64
	for ; len(text) >= 64; text = text[64:] {
		b := (*[64]byte)([]byte(text[:64]))
		seen |= wordOf(b[:]) | wordOf(b[8:]) | wordOf(b[16:]) | wordOf(b[24:])
		seen |= wordOf(b[32:]) | wordOf(b[40:]) | wordOf(b[48:]) | wordOf(b[56:])
	}
	for ; len(text) >= 8; text = text[8:] {
		seen |= wordOf([]byte(text[:8]))
	}
	for i := range len(text) {
		seen |= uint64(text[i])
	}
	return seen&^lowBits == 0
}

// AppendFields appends the parts of text between delimiters. Fields are too
// short for IndexByte to pay.
func AppendFields(fields []string, text string, delimiter byte) []string {
	from := 0
	for at := 0; at < len(text); at += 64 {
		var found uint64
		if rest := text[at:]; len(rest) >= 64 {
			found = findByte((*[64]byte)([]byte(rest[:64])), delimiter)
		} else {
			var padded [64]byte
			copy(padded[:], rest)
			found = findByte(&padded, delimiter) & (1<<len(rest) - 1)
		}
		for ; found != 0; found &= found - 1 {
			end := at + bits.TrailingZeros64(found)
			fields, from = append(fields, text[from:end]), end+1
		}
	}
	return append(fields, text[from:])
}

// findByte returns a bit for each place of wanted.
//
//go:noinline
func findByte(text *[64]byte, wanted byte) uint64 {
	pattern := eachByte * uint64(wanted)
	among8 := func(bytes []byte) uint64 {
		const gatherTopBits = 0x0002040810204081
		differs := wordOf(bytes) ^ pattern
		return ^(differs&lowBits + lowBits | differs | lowBits) * gatherTopBits >> 56
	}
	return among8(text[:]) | among8(text[8:])<<8 | among8(text[16:])<<16 | among8(text[24:])<<24 |
		among8(text[32:])<<32 | among8(text[40:])<<40 | among8(text[48:])<<48 | among8(text[56:])<<56
}

func wordOf(bytes []byte) uint64 { return binary.LittleEndian.Uint64(bytes) }
