package extract

import (
	"archive/zip"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
)

func isZip(start []byte) bool { return bytes.HasPrefix(start, []byte("PK\x03\x04")) }

var errUnlistedInZip = errors.New("the zip file has data that its index does not list, which was not read; " +
	"give the files that it was joined from, or mend it with zip -FF")

// zipMethods are those that we unpack besides store and deflate, by their
// numbers in the zip format.
var zipMethods = map[uint16]decompressor{12: openBzip2, 93: openZstd, 95: openXZ}

var otherZipMethods = map[uint16]string{1: "Shrink", 6: "Implode", 9: "Deflate64", 14: "LZMA", 98: "PPMd"}

func (m *members) eachInZip(ctx context.Context, file io.ReaderAt) error {
	entries, isWhole, err := zipEntries(file, m.bundle.SizeBytes)
	if errors.Is(err, zip.ErrFormat) {
		return ErrTruncated // A zip file's index is at its end.
	} else if err != nil {
		return explain(err)
	}
	for _, entry := range entries {
		if err := m.stopped(ctx); err != nil {
			return err
		}
		if entry.Mode().IsDir() {
			continue
		}
		log := m.newLog(entry.Name, entry.FileInfo().Size())
		log.Modified = entry.Modified
		m.start(log, func() error { return m.visitZipMember(ctx, log, entry) })
	}
	if !isWhole {
		return errUnlistedInZip
	}
	return nil
}

func (open decompressor) forZip(source io.Reader) io.ReadCloser {
	plain, err := open(source)
	if err != nil {
		return io.NopCloser(failedReader{err})
	}
	return plain
}

// visitZipMember reads any member but a link: zip gives the mode of a pipe to
// what it took from standard input.
func (m *members) visitZipMember(ctx context.Context, log *Log, entry *zip.File) error {
	const encrypted = 1
	if entry.Mode()&fs.ModeSymlink != 0 {
		log.SkipReason = linkInBundle
		return m.visit(log)
	}
	if entry.Flags&encrypted != 0 {
		log.Err = errors.New("the member is encrypted; unpack the bundle first")
		return m.visit(log)
	}
	source, err := entry.Open()
	if errors.Is(err, zip.ErrAlgorithm) {
		err = methodError(cmp.Or(otherZipMethods[entry.Method], fmt.Sprint("zip's method ", entry.Method)))
	}
	if err != nil {
		log.Err = explain(err)
		return m.visit(log)
	}
	defer source.Close()
	return m.visitStream(ctx, log, source)
}
