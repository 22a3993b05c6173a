package columnar

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"math/bits"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// pageWriter encodes each column chunk as one data page, after a dictionary
// page if it has one. Row groups are small enough for that.
// It writes only encodings that Spark 3.3 reads with its default settings.
type pageWriter struct {
	output []byte

	levels     []byte // of the current column, encoded
	levelCount int

	numbers                   numberDictionary
	textDeltas                textDeltas
	compressor                compressor
	repetitions, definitions  []byte
	encoded, page, compressed []byte
}

// encodeLevels prepares the levels of the next chunks.
func (w *pageWriter) encodeLevels(leaf *leafBuffer, rows int) error {
	w.levels, w.levelCount = w.levels[:0], rows
	if leaf.repeated {
		return w.encodeItemLevels(leaf.counts, rows)
	}
	// In Parquet's hybrid encoding, a column that is all or never NULL is one
	// repeated level, and any other is its bitmap as it stands.
	if count := leaf.valueCount(); count == 0 || count == rows {
		w.encoded = append(binary.AppendUvarint(w.encoded[:0], uint64(rows)<<1), byte(count/rows))
	} else {
		bitmapBytes := (rows + 7) / 8
		w.encoded = binary.AppendUvarint(w.encoded[:0], uint64(bitmapBytes)<<1|1)
		end := len(w.encoded) + bitmapBytes
		for _, word := range leaf.filled {
			w.encoded = binary.LittleEndian.AppendUint64(w.encoded, word)
		}
		w.encoded = append(w.encoded, make([]byte, max(end-len(w.encoded), 0))...)[:end]
	}
	w.levels = appendSized(w.levels, w.encoded)
	return nil
}

// encodeItemLevels gives a level to each item, and to each row without any.
func (w *pageWriter) encodeItemLevels(counts []int32, rows int) error {
	items := 0
	for _, count := range counts {
		items += max(int(count), 1)
	}
	w.levelCount = items + rows - len(counts)
	repetitions, definitions := repeat(w.repetitions, 1, items, w.levelCount), repeat(w.definitions, levelItem, items, w.levelCount)
	w.repetitions, w.definitions = repetitions, definitions
	at := 0
	for _, count := range counts {
		repetitions[at], definitions[at] = 0, byte(levelPresent+min(count, 1))
		at += max(int(count), 1)
	}
	if err := w.appendLevels(repetitions, 1); err != nil {
		return err
	}
	return w.appendLevels(definitions, 2)
}

// repeat refills levels with count times level, and then zeros up to length.
func repeat(levels []byte, level byte, count, length int) []byte {
	levels = levels[:0]
	extend(&levels, length)
	for done := copy(levels[:count], []byte{level}); done < count; {
		done += copy(levels[done:count], levels[:done])
	}
	clear(levels[count:])
	return levels
}

func (w *pageWriter) appendLevels(levels []byte, bitWidth int) (err error) {
	encoding := parquet.RLE
	encoding.BitWidth = bitWidth
	w.encoded, err = encoding.EncodeLevels(w.encoded[:0], levels)
	w.levels = appendSized(w.levels, w.encoded)
	return err
}

func appendSized(dst, data []byte) []byte {
	return append(binary.LittleEndian.AppendUint32(dst, uint32(len(data))), data...)
}

func (w *pageWriter) writeChunk(leaf *leafBuffer) (format.ColumnMetaData, error) {
	chunk := format.ColumnMetaData{Type: leaf.physical, PathInSchema: leaf.path, Codec: format.Zstd, NumValues: int64(w.levelCount)}
	// Checked before the text is touched, whose 32-bit offsets may have wrapped.
	if err := checkPageSize(&chunk, max(len(leaf.text.bytes), len(leaf.dictionary.entries.bytes), w.levelCount)); err != nil {
		return chunk, err
	}
	encoding, err := w.encodeValues(leaf, &chunk)
	if err != nil {
		return chunk, err
	}
	chunk.Statistics.NullCount = int64(w.levelCount - leaf.valueCount())
	chunk.DataPageOffset = int64(len(w.output))
	// The levels' encoding goes last: parquet-go takes the first for that of the values.
	chunk.Encoding = append(chunk.Encoding, encoding, format.RLE)
	header := format.DataPageHeader{
		NumValues: int32(w.levelCount), Encoding: encoding,
		DefinitionLevelEncoding: format.RLE, RepetitionLevelEncoding: format.RLE,
		Statistics: format.Statistics{NullCount: chunk.Statistics.NullCount},
	}
	err = w.writePage(&chunk, format.PageHeader{Type: format.DataPage, DataPageHeader: thrift.New(header)}, w.page)
	return chunk, err
}

// encodeValues leaves the levels and the leaf's values in w.page, after writing
// their dictionary if they have one. It gives chunk their bounds.
func (w *pageWriter) encodeValues(leaf *leafBuffer, chunk *format.ColumnMetaData) (encoding format.Encoding, err error) {
	w.page = append(w.page[:0], w.levels...)
	switch {
	case leaf.valueCount() == 0:
		return format.Plain, nil
	case leaf.storage == plainText:
		leaf.text.clean()
		// Neighbours among a map's values belong to different keys, and have little in common.
		w.page = w.textDeltas.appendText(w.page, &leaf.text, !leaf.repeated)
		return format.DeltaByteArray, nil
	case leaf.storage == dictionaryText:
		entries := &leaf.dictionary.entries
		entries.clean()
		w.encoded, err = parquet.Plain.EncodeByteArray(w.encoded[:0], entries.bytes, entries.ends)
		if err != nil {
			return encoding, err
		}
		chunk.Statistics = textBounds(leaf)
		return format.RLEDictionary, w.writeDictionary(chunk, entries.count(), leaf.indexes)
	case leaf.storage == bools:
		bitmap := extend(&w.page, (len(leaf.numbers)+7)/8)
		clear(bitmap)
		for i, bit := range leaf.numbers {
			bitmap[i/8] |= byte(bit) << (i % 8)
		}
		bounds := numberBounds(leaf.storage, leaf.numbers)
		chunk.Statistics = format.Statistics{MinValue: []byte{byte(bounds[0])}, MaxValue: []byte{byte(bounds[1])}}
		return format.Plain, nil
	default:
		return w.encodeNumbers(leaf, chunk)
	}
}

func (w *pageWriter) encodeNumbers(leaf *leafBuffer, chunk *format.ColumnMetaData) (format.Encoding, error) {
	hasFewValues := w.numbers.build(leaf.numbers)
	if hasFewValues {
		w.encoded = appendPlain(w.encoded[:0], w.numbers.entries)
		chunk.Statistics = numberBounds(leaf.storage, w.numbers.entries).statistics()
		return format.RLEDictionary, w.writeDictionary(chunk, len(w.numbers.entries), w.numbers.indexes)
	}
	bounds := numberBounds(leaf.storage, leaf.numbers)
	chunk.Statistics = bounds.statistics()
	if leaf.storage == floats || uint64(bounds[1]-bounds[0]) > maxDeltaSpan {
		w.page = appendPlain(w.page, leaf.numbers)
		return format.Plain, nil
	}
	w.page = appendDeltas(w.page, leaf.numbers)
	return format.DeltaBinaryPacked, nil
}

func appendPlain(dst []byte, numbers []int64) []byte {
	words := extend(&dst, 8*len(numbers))
	for i, number := range numbers {
		binary.LittleEndian.PutUint64(words[8*i:], uint64(number))
	}
	return dst
}

// writeDictionary writes the entries in w.encoded, and adds indexes to w.page.
func (w *pageWriter) writeDictionary(chunk *format.ColumnMetaData, entries int, indexes []int32) (err error) {
	chunk.DictionaryPageOffset = int64(len(w.output))
	chunk.Encoding = append(chunk.Encoding, format.Plain)
	header := format.DictionaryPageHeader{NumValues: int32(entries), Encoding: format.Plain}
	if err := w.writePage(chunk, format.PageHeader{Type: format.DictionaryPage, DictionaryPageHeader: thrift.New(header)}, w.encoded); err != nil {
		return err
	}
	encoding := parquet.RLE
	encoding.BitWidth = bits.Len(uint(entries - 1))
	w.encoded, err = encoding.EncodeInt32(w.encoded[:0], indexes)
	w.page = append(append(w.page, byte(encoding.BitWidth)), w.encoded...)
	return err
}

// maxPageBytes keeps a page's sizes within the 32-bit fields of its header, even
// if compression makes it grow. Only a test changes it.
var maxPageBytes = 1536 << 20

func checkPageSize(chunk *format.ColumnMetaData, sizeBytes int) error {
	if sizeBytes > maxPageBytes {
		return fmt.Errorf("column %s has %d MiB in one row group, and a Parquet page can hold %d MiB",
			chunk.PathInSchema[0], sizeBytes>>20, maxPageBytes>>20)
	}
	return nil
}

// writePage adds page to the output under header, and counts it in chunk.
func (w *pageWriter) writePage(chunk *format.ColumnMetaData, header format.PageHeader, page []byte) (err error) {
	if err := checkPageSize(chunk, len(page)); err != nil {
		return err
	}
	w.compressed, err = w.compressor.appendFrame(withRoom(w.compressed[:0], len(page)), page)
	if err != nil {
		return err
	}
	header.UncompressedPageSize, header.CompressedPageSize = int32(len(page)), int32(len(w.compressed))
	header.CRC = int32(crc32.ChecksumIEEE(w.compressed))
	encodedHeader, err := thrift.Marshal(new(thrift.CompactProtocol), &header)
	if err != nil {
		return err
	}
	w.output = append(append(withRoom(w.output, len(encodedHeader)+len(w.compressed)), encodedHeader...), w.compressed...)
	chunk.TotalUncompressedSize += int64(len(encodedHeader) + len(page))
	chunk.TotalCompressedSize += int64(len(encodedHeader) + len(w.compressed))
	return nil
}
