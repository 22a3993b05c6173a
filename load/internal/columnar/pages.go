package columnar

import (
	"encoding/binary"
	"hash/crc32"
	"math"
	"slices"
	"sync"

	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// Longer strings are left out of the statistics, to keep footers small.
const maxBoundBytes = 64

// compressor is shared, and holds the memory for one page at a time per core.
// Pages have their own checksum, and little to gain from a longer window.
var compressor = sync.OnceValues(func() (*zstd.Encoder, error) {
	return zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderCRC(false), zstd.WithWindowSize(128<<10))
})

// pageWriter encodes each column chunk as one data page, after a dictionary
// page if it has one. Row groups are small enough for that.
type pageWriter struct {
	output []byte

	levels     []byte // of the current column, encoded
	levelCount int

	encoded, page, compressed []byte
}

// encodeLevels prepares the levels of the next chunks.
func (w *pageWriter) encodeLevels(leaf *leafBuffer, rows int) error {
	w.levels = w.levels[:0]
	if len(leaf.definitions) == 0 {
		// A column that no row fills is one run of zeros.
		w.levelCount = rows
		w.encoded = append(binary.AppendUvarint(w.encoded[:0], uint64(rows)<<1), 0)
		if leaf.repeated {
			w.levels = appendSized(w.levels, w.encoded)
		}
		w.levels = appendSized(w.levels, w.encoded)
		return nil
	}
	leaf.padTo(rows)
	w.levelCount = len(leaf.definitions)
	if !leaf.repeated {
		return w.appendLevels(leaf.definitions, 1)
	}
	if err := w.appendLevels(leaf.repetitions, 1); err != nil {
		return err
	}
	return w.appendLevels(leaf.definitions, 2)
}

func (w *pageWriter) appendLevels(levels []byte, bitWidth int) (err error) {
	encoding := parquet.RLE
	encoding.BitWidth = bitWidth
	w.encoded, err = encoding.EncodeLevels(w.encoded[:0], levels)
	w.levels = appendSized(w.levels, w.encoded)
	return err
}

func appendSized[T string | []byte](dst []byte, data T) []byte {
	return append(binary.LittleEndian.AppendUint32(dst, uint32(len(data))), data...)
}

func (w *pageWriter) writeChunk(leaf *leafBuffer) (format.ColumnMetaData, error) {
	leaf.cleanText()
	chunk := format.ColumnMetaData{
		Type: leaf.physical, PathInSchema: leaf.path, Codec: format.Zstd,
		NumValues: int64(w.levelCount), Encoding: []format.Encoding{format.RLE},
		Statistics: bounds(leaf),
	}
	chunk.Statistics.NullCount = int64(w.levelCount - leaf.valueCount())
	if entries := leaf.dictionary.entries; len(entries) > 0 {
		w.page = w.page[:0]
		for _, entry := range entries {
			w.page = appendSized(w.page, entry)
		}
		chunk.DictionaryPageOffset = int64(len(w.output))
		chunk.Encoding = append(chunk.Encoding, format.Plain)
		header := format.DictionaryPageHeader{NumValues: int32(len(entries)), Encoding: format.Plain}
		err := w.writePage(&chunk, format.PageHeader{Type: format.DictionaryPage, DictionaryPageHeader: thrift.New(header)})
		if err != nil {
			return chunk, err
		}
	}

	encoding, err := w.encodeValues(leaf)
	if err != nil {
		return chunk, err
	}
	w.page = append(append(w.page[:0], w.levels...), w.encoded...)
	chunk.DataPageOffset = int64(len(w.output))
	chunk.Encoding = append(chunk.Encoding, encoding)
	header := format.DataPageHeader{
		NumValues: int32(w.levelCount), Encoding: encoding,
		DefinitionLevelEncoding: format.RLE, RepetitionLevelEncoding: format.RLE,
		Statistics: format.Statistics{NullCount: chunk.Statistics.NullCount},
	}
	err = w.writePage(&chunk, format.PageHeader{Type: format.DataPage, DataPageHeader: thrift.New(header)})
	return chunk, err
}

// encodeValues leaves the leaf's values in w.encoded.
func (w *pageWriter) encodeValues(leaf *leafBuffer) (encoding format.Encoding, err error) {
	w.encoded = w.encoded[:0]
	if leaf.valueCount() == 0 {
		return format.Plain, nil
	}
	switch leaf.storage {
	case plainInts:
		w.encoded, err = parquet.Plain.EncodeInt64(w.encoded, leaf.ints)
	case floats:
		w.encoded, err = parquet.Plain.EncodeDouble(w.encoded, leaf.floats)
	case bools:
		w.encoded = append(w.encoded, make([]byte, (len(leaf.ints)+7)/8)...)
		for i, bit := range leaf.ints {
			w.encoded[i/8] |= byte(bit) << (i % 8)
		}
	case deltaInts:
		w.encoded, err = parquet.DeltaBinaryPacked.EncodeInt64(w.encoded, leaf.ints)
		return format.DeltaBinaryPacked, err
	case dictionaryText:
		w.encoded, err = parquet.RLEDictionary.EncodeInt32(w.encoded, leaf.indexes)
		return format.RLEDictionary, err
	case plainText:
		w.encoded, err = parquet.DeltaLengthByteArray.EncodeByteArray(w.encoded, leaf.text, leaf.textEnds)
		return format.DeltaLengthByteArray, err
	}
	return format.Plain, err
}

// writePage adds w.page to the output under header, and counts it in chunk.
func (w *pageWriter) writePage(chunk *format.ColumnMetaData, header format.PageHeader) error {
	encoder, err := compressor()
	if err != nil {
		return err
	}
	stored := encoder.EncodeAll(w.page, withRoom(w.compressed[:0], len(w.page)))
	w.compressed = stored
	header.UncompressedPageSize, header.CompressedPageSize = int32(len(w.page)), int32(len(stored))
	header.CRC = int32(crc32.ChecksumIEEE(stored))
	encodedHeader, err := thrift.Marshal(new(thrift.CompactProtocol), &header)
	if err != nil {
		return err
	}
	w.output = append(append(withRoom(w.output, len(encodedHeader)+len(stored)), encodedHeader...), stored...)
	chunk.TotalUncompressedSize += int64(len(encodedHeader) + len(w.page))
	chunk.TotalCompressedSize += int64(len(encodedHeader) + len(stored))
	return nil
}

// bounds returns the least and greatest value, by which readers skip row groups.
func bounds(leaf *leafBuffer) (stats format.Statistics) {
	word := func(bits uint64) []byte { return binary.LittleEndian.AppendUint64(nil, bits) }
	switch {
	case leaf.valueCount() == 0 || leaf.repeated:
	case leaf.storage == plainInts || leaf.storage == deltaInts:
		stats.MinValue, stats.MaxValue = word(uint64(slices.Min(leaf.ints))), word(uint64(slices.Max(leaf.ints)))
	case leaf.storage == floats:
		stats.MinValue, stats.MaxValue = word(math.Float64bits(slices.Min(leaf.floats))), word(math.Float64bits(slices.Max(leaf.floats)))
	case leaf.storage == dictionaryText:
		least, greatest := slices.Min(leaf.dictionary.entries), slices.Max(leaf.dictionary.entries)
		if max(len(least), len(greatest)) <= maxBoundBytes {
			stats.MinValue, stats.MaxValue = []byte(least), []byte(greatest)
		}
	}
	return stats
}
