package extract

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"io"
	"math"
	"strings"
)

func isTar(start []byte) bool {
	const magicAt, starterBytes = 257, 512
	if len(start) < starterBytes || !bytes.HasPrefix(start[magicAt:], []byte("ustar")) {
		return false
	}
	// A log may have "mustard" there, but no NUL after it.
	return bytes.IndexByte(start[magicAt:magicAt+8], 0) >= 0
}

func isZip(start []byte) bool { return bytes.HasPrefix(start, []byte("PK\x03\x04")) }

func (m *members) eachInZip(ctx context.Context, file io.ReaderAt) error {
	archive, err := zip.NewReader(file, m.bundle.SizeBytes)
	if errors.Is(err, zip.ErrFormat) {
		return ErrTruncated // A zip file's index is at its end.
	} else if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return explain(err)
	}
	for _, entry := range archive.File {
		if err := m.stopped(ctx); err != nil {
			return err
		}
		if entry.Mode().IsRegular() {
			log := m.newLog(entry.Name, entry.FileInfo().Size())
			log.Modified = entry.Modified
			m.start(log, func() error { return m.visitZipMember(log, entry) })
		}
	}
	return nil
}

func (m *members) visitZipMember(log *Log, entry *zip.File) error {
	const encrypted = 1
	if entry.Flags&encrypted != 0 {
		log.Err = errors.New("the member is encrypted; unpack the bundle first")
		return m.visit(log)
	}
	source, err := entry.Open()
	if err != nil {
		log.Err = explain(err)
		return m.visit(log)
	}
	defer source.Close()
	return m.visitStream(log, source)
}

func (m *members) eachInTar(ctx context.Context, bundle *content) error {
	stream := bundle.once()
	// In a plain tar, the reader seeks past the members and tells where each is.
	var plain *io.SectionReader
	if bundle.place != nil {
		plain = io.NewSectionReader(bundle.place.file, 0, math.MaxInt64)
		stream = plain
	}
	archive := tar.NewReader(stream)
	for {
		if err := m.stopped(ctx); err != nil {
			return err
		}
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			// A compressed stream has its checksum after the end of the archive.
			_, err = io.Copy(io.Discard, stream)
			return explain(err)
		} else if err != nil && !errors.Is(err, tar.ErrInsecurePath) {
			return explain(err)
		}
		if header.Typeflag != tar.TypeReg && header.Typeflag != tar.TypeGNUSparse {
			continue
		}
		log := m.newLog(header.Name, header.Size)
		log.Modified = header.ModTime
		if plain != nil && !isSparse(header) {
			offsetBytes, _ := plain.Seek(0, io.SeekCurrent) // Asking for the offset cannot fail.
			m.startInPlace(log, place{bundle.place.file, offsetBytes, header.Size})
		} else {
			m.startFromStream(log, archive)
		}
	}
}

// isSparse reports whether the tar leaves out the member's holes.
func isSparse(header *tar.Header) bool {
	for key := range header.PAXRecords {
		if strings.HasPrefix(key, "GNU.sparse.") {
			return true
		}
	}
	return header.Typeflag == tar.TypeGNUSparse
}

func (m *members) startInPlace(log *Log, at place) {
	m.start(log, func() error {
		content := peekInPlace(at, log.SizeBytes)
		defer content.release()
		return m.visitContent(log, content)
	})
}

// startFromStream reads a member that is to be shared into memory first, since
// the tar's reader moves on to the next one.
func (m *members) startFromStream(log *Log, archive io.Reader) {
	if !m.shares(log) {
		m.start(log, func() error { return m.visitStream(log, archive) })
		return
	}
	stored := new(content)
	stored.start(archive)
	stored.hold(heldBytes)
	m.start(log, func() error {
		defer stored.release()
		return m.visitStream(log, stored.once())
	})
}

func (m *members) visitStream(log *Log, source io.Reader) error {
	// A member's stated size is that after unpacking, so it may exceed the bundle's.
	content := peekStream(source, min(log.SizeBytes, m.bundle.SizeBytes))
	defer content.release()
	return m.visitContent(log, content)
}
