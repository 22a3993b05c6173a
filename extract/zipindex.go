package extract

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"slices"
)

// zipEntries lists the entries of a zip file, or of several that were joined. The index at the
// end knows only the last of them. isWhole is false if the file has data that no index lists.
func zipEntries(file io.ReaderAt, sizeBytes int64) (entries []*zip.File, isWhole bool, _ error) {
	isWhole = true
	for isLast := true; ; isLast = false {
		archive, err := zip.NewReader(file, sizeBytes)
		if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
			if isLast {
				return nil, false, err
			}
			return entries, isWhole && holdsNoData(zipRange(file, 0, sizeBytes)), nil
		}
		for method, open := range zipMethods {
			archive.RegisterDecompressor(method, open.forZip)
		}
		entries = slices.Concat(archive.File, entries)
		firstBytes, indexEndBytes := extentOf(archive)
		if firstBytes <= 0 || firstBytes >= sizeBytes {
			return entries, isWhole, nil // The visit of a damaged member reports it.
		}
		isWhole = isWhole && holdsNoData(afterEndRecord(zipRange(file, indexEndBytes, sizeBytes), archive.Comment))
		sizeBytes = firstBytes
	}
}

// extentOf returns where the first member's data begins, and a place shortly before the record
// that ends the index.
func extentOf(archive *zip.Reader) (firstBytes, indexEndBytes int64) {
	const indexEntryBytes = 46
	var dataEndBytes, indexBytes int64
	for i, entry := range archive.File {
		offsetBytes, _ := entry.DataOffset()
		if i == 0 || offsetBytes < firstBytes {
			firstBytes = offsetBytes
		}
		dataEndBytes = max(dataEndBytes, offsetBytes+int64(entry.CompressedSize64))
		indexBytes += int64(indexEntryBytes + len(entry.Name) + len(entry.Extra) + len(entry.Comment))
	}
	return firstBytes, dataEndBytes + indexBytes
}

// zipRange reads no more than an end record, a comment, padding and a header can take.
func zipRange(file io.ReaderAt, fromBytes, untilBytes int64) []byte {
	const maxBytes = 256 << 10
	data, _ := io.ReadAll(io.NewSectionReader(file, fromBytes, min(max(untilBytes-fromBytes, 0), maxBytes)))
	return data
}

func afterEndRecord(data []byte, comment string) []byte {
	const signature, fieldBytes = "PK\x05\x06", 18
	_, rest, _ := bytes.Cut(data, []byte(signature))
	return rest[min(fieldBytes+len(comment), len(rest)):]
}

// holdsNoData is true of padding, and of the header that stands before a member's data.
func holdsNoData(between []byte) bool {
	const headerBytes, nameLengthAt, extraLengthAt = 30, 26, 28
	between = bytes.TrimLeft(between, "\x00\r\n")
	if len(between) < headerBytes {
		return len(between) == 0
	}
	nameBytes := binary.LittleEndian.Uint16(between[nameLengthAt:])
	extraBytes := binary.LittleEndian.Uint16(between[extraLengthAt:])
	return isZip(between) && len(between) == headerBytes+int(nameBytes)+int(extraBytes)
}
