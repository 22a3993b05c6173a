package extract

import (
	"archive/tar"
	"bytes"
	"context"
	"errors"
	"io"
	"strings"
)

const tarBlockBytes = 512

func isTar(start []byte) bool {
	const magicAt = 257
	if len(start) < tarBlockBytes || !bytes.HasPrefix(start[magicAt:], []byte("ustar")) {
		return false
	}
	// A log may have "mustard" there, but no NUL after it.
	return bytes.IndexByte(start[magicAt:magicAt+8], 0) >= 0
}

// eachInTar goes on past the end of an archive, since cat can join several.
func (m *members) eachInTar(ctx context.Context, bundle *content) error {
	stream := bundle.readOnce()
	// In a plain tar, the reader seeks past the members and tells where each is.
	var plain *io.SectionReader
	if bundle.inPlace != nil {
		plain = io.NewSectionReader(bundle.inPlace, 0, bundle.inPlace.Size())
		stream = plain
	}
	for next := stream; ; {
		if err := m.eachInArchive(ctx, tar.NewReader(untilEndMark{next}), plain); err != nil {
			return err
		}
		// This also reaches the checksum of a compressed stream.
		block, err := skipPadding(stream)
		if len(block) == 0 || err != nil {
			return explain(err)
		}
		next = io.MultiReader(bytes.NewReader(block), stream)
		if !isTar(block) {
			log := m.newLog("(after the archive)", m.bundle.SizeBytes)
			log.Modified = m.bundle.Modified
			return m.visitStream(ctx, log, next)
		}
		if plain != nil {
			_, _ = plain.Seek(-tarBlockBytes, io.SeekCurrent) // The block has just been read.
			next = plain
		}
	}
}

// untilEndMark fails if a tar stops before the zero blocks that close it, because package tar
// takes one that was cut between two members as whole.
type untilEndMark struct{ stream io.Reader }

func (u untilEndMark) Read(buffer []byte) (int, error) {
	read, err := u.stream.Read(buffer)
	if read < len(buffer) && errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	return read, err
}

// Seek lets package tar pass over a member without reading it.
func (u untilEndMark) Seek(offsetBytes int64, whence int) (int64, error) {
	if seeker, ok := u.stream.(io.Seeker); ok {
		return seeker.Seek(offsetBytes, whence)
	}
	return -1, errors.ErrUnsupported
}

// skipPadding returns the first block of stream that is not all zeros, if any.
func skipPadding(stream io.Reader) ([]byte, error) {
	var block bytes.Buffer
	for {
		block.Reset()
		read, err := block.ReadFrom(io.LimitReader(stream, tarBlockBytes))
		if err != nil || read == 0 || len(bytes.TrimLeft(block.Bytes(), "\x00")) > 0 {
			return block.Bytes(), err
		}
	}
}

func (m *members) eachInArchive(ctx context.Context, archive *tar.Reader, plain *io.SectionReader) error {
	for {
		if err := m.stopped(ctx); err != nil {
			return err
		}
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil && !errors.Is(err, tar.ErrInsecurePath) {
			return explain(err)
		}
		if isNoFile(header) {
			continue
		}
		log := m.newLog(header.Name, header.Size)
		log.Modified, log.SkipReason = header.ModTime, skipReasonFor(header)
		switch {
		case log.SkipReason != "":
			m.start(log, func() error { return m.visit(log) })
		case plain != nil && !isSparse(header):
			m.startInPlace(ctx, log, plain)
		default:
			m.startFromStream(ctx, log, archive)
		}
	}
}

func isNoFile(header *tar.Header) bool {
	const incrementalFolder, volumeLabel = 'D', 'V' // GNU tar's own
	kind := header.Typeflag
	return kind == tar.TypeDir || kind == tar.TypeXGlobalHeader || kind == incrementalFolder || kind == volumeLabel
}

func skipReasonFor(header *tar.Header) string {
	switch header.Typeflag {
	case tar.TypeReg, tar.TypeGNUSparse, tar.TypeCont:
		return ""
	case tar.TypeLink, tar.TypeSymlink:
		return linkInBundle
	}
	return notRegular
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

// startInPlace has the member that the tar's reader has come to read where it lies.
func (m *members) startInPlace(ctx context.Context, log *Log, plain *io.SectionReader) {
	offsetBytes, _ := plain.Seek(0, io.SeekCurrent) // Asking for the offset cannot fail.
	sizeBytes, end := log.SizeBytes, io.EOF
	if leftBytes := plain.Size() - offsetBytes; leftBytes < sizeBytes {
		sizeBytes, end = leftBytes, io.ErrUnexpectedEOF
	}
	place := io.NewSectionReader(plain, offsetBytes, sizeBytes)
	m.start(log, func() error { return m.visitMember(ctx, log, contentInPlace(place, end)) })
}

// startFromStream reads a member that is to be shared out into memory first, since
// the tar's reader moves on to the next one.
func (m *members) startFromStream(ctx context.Context, log *Log, archive io.Reader) {
	if !isSmall(log) {
		m.start(log, func() error { return m.visitStream(ctx, log, archive) })
		return
	}
	stored := contentOfStream(archive, m.ScratchDir)
	stored.fill(heldBytes)
	m.start(log, func() error { return m.visitMember(ctx, log, stored) })
}
