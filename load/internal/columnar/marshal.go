package columnar

import (
	"encoding/binary"
	"errors"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// A marshalled row group is its pages, its Parquet metadata, and the length of
// that metadata in four bytes.
const metadataLengthBytes = 4

// Marshal returns the row group as bytes that another process can add to a
// file, or nil if it has no rows. They are valid as long as the row group is.
func (g RowGroup) Marshal() ([]byte, error) {
	if g.rows == 0 {
		return nil, nil
	}
	metadata, err := thrift.Marshal(new(thrift.CompactProtocol), &format.RowGroup{Columns: g.chunks, NumRows: int64(g.rows)})
	return binary.LittleEndian.AppendUint32(append(g.pages, metadata...), uint32(len(metadata))), err
}

// UnmarshalRowGroup undoes [RowGroup.Marshal]. The result shares memory with marshalled.
func UnmarshalRowGroup(marshalled []byte) (RowGroup, error) {
	end := len(marshalled) - metadataLengthBytes
	if end < 0 || int(binary.LittleEndian.Uint32(marshalled[end:])) > end {
		return RowGroup{}, errors.New("an encoded row group is cut short")
	}
	start := end - int(binary.LittleEndian.Uint32(marshalled[end:]))
	var metadata format.RowGroup
	err := thrift.Unmarshal(new(thrift.CompactProtocol), marshalled[start:end], &metadata)
	return RowGroup{pages: marshalled[:start], chunks: metadata.Columns, rows: int(metadata.NumRows)}, err
}
