package columnar

import (
	"encoding/binary"
	"slices"

	"github.com/klauspost/compress"
	"github.com/klauspost/compress/huff0"
	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/zstd"
)

// compressor makes a zstd frame of each page.
//
// zstd first searches for repeats, and then Huffman-codes the bytes that remain.
// The search takes most of its time, and finds little among measured values and
// random names. A page of those is only Huffman-coded, which the format allows
// but the library does not offer. BenchmarkCompress measures both ways.
type compressor struct {
	zstd    *zstd.Encoder
	huffman huff0.Scratch
	sample  []byte
}

// appendFrame appends page, compressed.
func (c *compressor) appendFrame(dst, page []byte) ([]byte, error) {
	if c.hasRepeats(page) {
		return c.appendSearched(dst, page)
	}
	return c.appendHuffman(dst, page), nil
}

// hasRepeats reports whether, in a sample, Snappy's search for repeats alone
// saves more than Huffman coding alone would.
func (c *compressor) hasRepeats(page []byte) bool {
	const sampleBytes = 8 << 10
	// Levels and lengths come before the values, and padding after them.
	start := max(len(page)-sampleBytes, 0) * 3 / 4
	sample := page[start:min(start+sampleBytes, len(page))]
	c.sample = s2.EncodeSnappy(c.sample[:cap(c.sample)], sample)
	// A Huffman code takes at least one bit for each byte.
	return 8*len(c.sample) < max(compress.ShannonEntropyBits(sample), len(sample))
}

func (c *compressor) appendSearched(dst, page []byte) (_ []byte, err error) {
	const windowBytes = 256 << 10
	if c.zstd == nil {
		// The page's header has a checksum already.
		c.zstd, err = zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1),
			zstd.WithWindowSize(windowBytes), zstd.WithAllLitEntropyCompression(true), zstd.WithEncoderCRC(false))
		if err != nil {
			return nil, err
		}
	}
	return c.zstd.EncodeAll(page, dst), nil
}

// These are from RFC 8878, section 3.1.1.
const (
	// frameStart is the magic number, a flag for a content size of four bytes,
	// and a window of 128 KiB.
	frameStart      = "\x28\xb5\x2f\xfd\x80\x38"
	rawBlock        = 0
	compressedBlock = 2
	// Literals that are Huffman-coded in four streams have a header of five
	// bytes: these four bits, and their plain and coded sizes.
	huffmanLiterals     = 0b1110
	literalsHeaderBytes = 5
	literalsSizeBits    = 18
	noSequences         = 0
)

// appendHuffman appends a frame whose blocks hold only literals. page is not empty.
func (c *compressor) appendHuffman(dst, page []byte) []byte {
	const blockBytes = 128 << 10
	dst = binary.LittleEndian.AppendUint32(append(dst, frameStart...), uint32(len(page)))
	restBytes := len(page)
	for block := range slices.Chunk(page, blockBytes) {
		restBytes -= len(block)
		c.huffman.Reuse = huff0.ReusePolicyNone
		coded, _, err := huff0.Compress4X(block, &c.huffman)
		codedBlockBytes := literalsHeaderBytes + len(coded) + 1
		// An error says that the block is too short, too random or all one byte.
		if err != nil || codedBlockBytes >= len(block) {
			dst = append(appendBlockHeader(dst, rawBlock, len(block), restBytes == 0), block...)
			continue
		}
		dst = appendBlockHeader(dst, compressedBlock, codedBlockBytes, restBytes == 0)
		dst = appendLowBytes(dst, huffmanLiterals|uint64(len(block))<<4|uint64(len(coded))<<(4+literalsSizeBits), literalsHeaderBytes)
		dst = append(append(dst, coded...), noSequences)
	}
	return dst
}

func appendBlockHeader(dst []byte, blockType uint64, sizeBytes int, isLast bool) []byte {
	header := uint64(sizeBytes)<<3 | blockType<<1
	if isLast {
		header |= 1
	}
	return appendLowBytes(dst, header, 3)
}

// appendLowBytes appends the lowest bytes of word, little end first.
func appendLowBytes(dst []byte, word uint64, count int) []byte {
	return binary.LittleEndian.AppendUint64(dst, word)[:len(dst)+count]
}
