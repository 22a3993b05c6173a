package columnar

import (
	"fmt"
	"hash/crc32"
	"sync"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// encodedColumn is a chunk for each leaf of a column. Their offsets count from the start of pages.
type encodedColumn struct {
	pages  []byte
	chunks []format.ColumnMetaData
}

// pageWriter encodes each column chunk as one data page, after a dictionary
// page if it has one. Row groups are small enough for that.
type pageWriter struct {
	// The pages go to output, and chunk describes those of the current leaf.
	output []byte
	chunk  format.ColumnMetaData

	levels     levelEncoder
	numbers    numberDictionary
	textDeltas textDeltas
	compressor compressor
	// page is the data page being built.
	page, scratch, compressed []byte
}

var pageWriters = sync.Pool{New: func() any { return new(pageWriter) }}

// encodeColumn sets column.encoded.
func encodeColumn(column *columnBuffer, rows int) error {
	w, _ := pageWriters.Get().(*pageWriter)
	defer pageWriters.Put(w)
	if err := w.levels.encode(column, rows); err != nil {
		return err
	}
	encoded := &column.encoded
	w.output, encoded.chunks = encoded.pages[:0], encoded.chunks[:0]
	for leaf := range column.paths {
		if err := w.writeChunk(column, leaf); err != nil {
			return fmt.Errorf("column %s %w", column.paths[0][0], err)
		}
		encoded.chunks = append(encoded.chunks, w.chunk)
	}
	encoded.pages, w.output = w.output, nil
	return nil
}

func (w *pageWriter) writeChunk(column *columnBuffer, leaf int) error {
	// Checked before the text is touched, whose 32-bit offsets may have wrapped.
	textBytes := max(len(column.text.bytes), len(column.dictionary.entries.bytes))
	if err := checkPageSize(max(textBytes, w.levels.count)); err != nil {
		return err
	}
	w.chunk = format.ColumnMetaData{Type: column.physical, Codec: format.Zstd, NumValues: int64(w.levels.count)}
	w.page = append(w.page[:0], w.levels.encoded...)
	encoding, err := w.addValues(column, leaf)
	if err != nil {
		return err
	}
	nulls := int64(w.levels.count - column.valueCount())
	w.chunk.Statistics.NullCount = nulls
	w.chunk.DataPageOffset = int64(len(w.output))
	// The levels' encoding goes last: parquet-go takes the first for that of the values.
	w.chunk.Encoding = append(w.chunk.Encoding, encoding, format.RLE)
	header := format.DataPageHeader{
		NumValues: int32(w.levels.count), Encoding: encoding,
		DefinitionLevelEncoding: format.RLE, RepetitionLevelEncoding: format.RLE,
		Statistics: format.Statistics{NullCount: nulls},
	}
	return w.writePage(format.PageHeader{Type: format.DataPage, DataPageHeader: thrift.New(header)}, w.page)
}

// writeDictionary writes a page of entries, which are encoded as PLAIN.
func (w *pageWriter) writeDictionary(entries []byte, count int) error {
	w.chunk.DictionaryPageOffset = int64(len(w.output))
	w.chunk.Encoding = append(w.chunk.Encoding, format.Plain)
	header := format.DictionaryPageHeader{NumValues: int32(count), Encoding: format.Plain}
	return w.writePage(format.PageHeader{Type: format.DictionaryPage, DictionaryPageHeader: thrift.New(header)}, entries)
}

// maxPageBytes keeps a page's sizes within the 32-bit fields of its header, even
// if compression makes it grow. Only a test changes it.
var maxPageBytes = 1536 << 20

func checkPageSize(sizeBytes int) error {
	if sizeBytes > maxPageBytes {
		return fmt.Errorf("has %d MiB in one row group, and a Parquet page can hold %d MiB", sizeBytes>>20, maxPageBytes>>20)
	}
	return nil
}

// writePage adds page to the output under header, and counts it in the chunk.
func (w *pageWriter) writePage(header format.PageHeader, page []byte) (err error) {
	if err := checkPageSize(len(page)); err != nil {
		return err
	}
	w.compressed, err = w.compressor.appendFrame(withRoom(w.compressed[:0], len(page)), page)
	if err != nil {
		return err
	}
	header.UncompressedPageSize = int32(len(page))
	header.CompressedPageSize = int32(len(w.compressed))
	header.CRC = int32(crc32.ChecksumIEEE(w.compressed))
	encodedHeader, err := thrift.Marshal(new(thrift.CompactProtocol), &header)
	if err != nil {
		return err
	}
	w.output = append(withRoom(w.output, len(encodedHeader)+len(w.compressed)), encodedHeader...)
	w.output = append(w.output, w.compressed...)
	w.chunk.TotalUncompressedSize += int64(len(encodedHeader) + len(page))
	w.chunk.TotalCompressedSize += int64(len(encodedHeader) + len(w.compressed))
	return nil
}
