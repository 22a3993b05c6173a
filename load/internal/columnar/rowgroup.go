package columnar

import (
	"encoding/binary"
	"errors"
	"slices"
	"sync"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// A marshalled row group is its pages, its Parquet metadata, and the length of that
// metadata in four bytes. Offsets in the metadata count from the first page.
const metadataLengthBytes = 4

// Marshal encodes the rows appended since the last call, as bytes that this or another
// process can add to a file. They are nil if there are no rows, and valid until the next call.
func (e *Encoder) Marshal() ([]byte, error) {
	defer e.reset()
	if e.rows == 0 {
		return nil, nil
	}
	e.drain(e.rows % recentRows)
	originals := e.findOriginals()
	if err := e.encodeColumns(originals); err != nil {
		return nil, err
	}

	metadata := format.RowGroup{NumRows: int64(e.rows)}
	e.output = e.output[:0]
	for i, original := range originals {
		encoded := &e.columns[original].encoded
		for leaf, chunk := range encoded.chunks {
			chunk.PathInSchema = e.columns[i].paths[leaf]
			moveChunk(&chunk, int64(len(e.output)))
			metadata.Columns = append(metadata.Columns, format.ColumnChunk{MetaData: chunk})
		}
		e.output = append(withRoom(e.output, len(encoded.pages)), encoded.pages...)
	}
	tail, err := thrift.Marshal(new(thrift.CompactProtocol), &metadata)
	e.output = binary.LittleEndian.AppendUint32(append(e.output, tail...), uint32(len(tail)))
	return e.output, err
}

// findOriginals returns for each column the first one with the same cells, whose pages
// serve both. Half of all columns are usually NULL, and others come in pairs, such as
// event_time and end_time, or wall_seconds and node_seconds.
func (e *Encoder) findOriginals() []int {
	originals := make([]int, len(e.columns))
	for i := range e.columns {
		for originals[i] < i && !e.columns[originals[i]].equals(&e.columns[i]) {
			originals[i]++
		}
	}
	return originals
}

func (e *Encoder) encodeColumns(originals []int) error {
	share := e.Share
	if share == nil {
		share = func(piece func()) { piece() }
	}
	var pieces sync.WaitGroup
	errs := make([]error, len(e.columns))
	for i, original := range originals {
		if original == i {
			pieces.Add(1)
			share(func() {
				defer pieces.Done()
				errs[i] = encodeColumn(&e.columns[i], e.rows)
			})
		}
	}
	pieces.Wait()
	return errors.Join(errs...)
}

// moveChunk adds to the offsets of a chunk's pages.
func moveChunk(chunk *format.ColumnMetaData, offset int64) {
	chunk.DataPageOffset += offset
	if slices.Contains(chunk.Encoding, format.RLEDictionary) {
		chunk.DictionaryPageOffset += offset
	}
}

// unmarshalRowGroup splits the result of [Encoder.Marshal].
func unmarshalRowGroup(marshalled []byte) (pages []byte, metadata format.RowGroup, err error) {
	end := len(marshalled) - metadataLengthBytes
	if end < 0 || int(binary.LittleEndian.Uint32(marshalled[end:])) > end {
		return nil, metadata, errors.New("an encoded row group is cut short")
	}
	start := end - int(binary.LittleEndian.Uint32(marshalled[end:]))
	err = thrift.Unmarshal(new(thrift.CompactProtocol), marshalled[start:end], &metadata)
	return marshalled[:start], metadata, err
}
