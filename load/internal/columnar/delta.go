package columnar

import (
	"encoding/binary"
	"math/bits"
	"slices"
)

// The sizes of blocks, in values, are those that DuckDB writes.
const (
	miniblockValues    = 256
	miniblocksPerBlock = 8
	blockValues        = miniblockValues * miniblocksPerBlock
)

// maxDeltaSpan is how far apart values may lie for appendDeltas. Their
// differences then fit in seven bytes, and no reader has to let a sum overflow.
const maxDeltaSpan = 1<<55 - 1

// appendDeltas appends values, of which there is at least one, as
// DELTA_BINARY_PACKED. Unlike parquet-go, it gives all differences one base and
// one whole number of bytes. Equal differences are then equal bytes, and compress:
// the times of events take half the room.
func appendDeltas[T int32 | int64](dst []byte, values []T) []byte {
	dst = binary.AppendUvarint(dst, blockValues)
	dst = binary.AppendUvarint(dst, miniblocksPerBlock)
	dst = binary.AppendUvarint(dst, uint64(len(values)))
	dst = binary.AppendVarint(dst, int64(values[0]))
	base, widthBytes := deltaShape(values)
	previous := values[0]
	for block := range slices.Chunk(values[1:], blockValues) {
		dst = binary.AppendVarint(dst, base)
		miniblocks := (len(block) + miniblockValues - 1) / miniblockValues
		var widths [miniblocksPerBlock]byte
		for i := range miniblocks {
			widths[i] = byte(8 * widthBytes)
		}
		dst = append(dst, widths[:]...)

		// Each difference is written as a whole word, whose rest the next overwrites.
		packed := extend(&dst, miniblocks*miniblockValues*widthBytes+wordBytes)
		for i, value := range block {
			binary.LittleEndian.PutUint64(packed[i*widthBytes:], uint64(int64(value-previous)-base))
			previous = value
		}
		clear(packed[len(block)*widthBytes:])
		dst = dst[:len(dst)-wordBytes]
	}
	return dst
}

// deltaShape returns a number that no difference between neighbours is below,
// and the bytes that they need above it. The base is 0 or has one bit set, so
// that a difference keeps its bytes of zeros. For differences of -3 and 200 it is
// -32768, with a width of 2.
func deltaShape[T int32 | int64](values []T) (base int64, widthBytes int) {
	var signs, magnitudes int64
	previous := values[0]
	for _, value := range values {
		delta := int64(value - previous)
		signs |= delta
		magnitudes |= delta ^ delta>>63 // -1 needs as few bits as 0
		previous = value
	}
	magnitudeBits := bits.Len64(uint64(magnitudes))
	if signs >= 0 {
		return 0, (magnitudeBits + 7) / 8
	}
	widthBytes = magnitudeBits/8 + 1
	return -1 << (8*widthBytes - 1), widthBytes
}

// textDeltas encodes strings as DELTA_BYTE_ARRAY: how many bytes each shares
// with the start of the one before, how many it adds, and the added bytes.
// Spark 3.3 cannot read the plainer DELTA_LENGTH_BYTE_ARRAY.
type textDeltas struct{ shared, added []int32 }

// appendWhole appends the strings of text as if none shared anything.
func (d *textDeltas) appendWhole(dst []byte, text *textBuffer) []byte {
	shared := resize(&d.shared, text.count())
	clear(shared)
	d.added = text.appendLengths(d.added[:0])
	dst = appendDeltas(appendDeltas(dst, shared), d.added)
	return append(withRoom(dst, len(text.bytes)), text.bytes...)
}

// appendShortest leaves out what the strings share, if that is most of their bytes.
// Otherwise they are better whole, since zstd finds whole strings more easily.
func (d *textDeltas) appendShortest(dst []byte, text *textBuffer) []byte {
	shared := resize(&d.shared, text.count())
	if 2*findShared(text, shared) < len(text.bytes) {
		return d.appendWhole(dst, text)
	}
	d.added = text.appendLengths(d.added[:0])
	for i := range shared {
		d.added[i] -= shared[i]
	}
	dst = appendDeltas(appendDeltas(dst, shared), d.added)
	for i, added := range d.added {
		if added > 0 {
			dst = append(dst, text.at(i)[shared[i]:]...)
		}
	}
	return dst
}

// findShared fills in what each string shares with the one before, and returns the sum.
func findShared(text *textBuffer, shared []int32) (sumBytes int) {
	var previous []byte
	for i := range shared {
		current := text.at(i)
		count := sharedPrefixBytes(previous, current)
		shared[i] = int32(count)
		sumBytes += count
		previous = current
	}
	return sumBytes
}

func sharedPrefixBytes(a, b []byte) (count int) {
	limit := min(len(a), len(b))
	for ; count+wordBytes <= limit; count += wordBytes {
		differing := binary.LittleEndian.Uint64(a[count:]) ^ binary.LittleEndian.Uint64(b[count:])
		if differing != 0 {
			return count + bits.TrailingZeros64(differing)/8
		}
	}
	for count < limit && a[count] == b[count] {
		count++
	}
	return count
}
