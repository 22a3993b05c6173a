package extract

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"path"
	"slices"
)

func isTar(head []byte) bool {
	const magicAt, headerBytes = 257, 512
	if len(head) < headerBytes || !bytes.HasPrefix(head[magicAt:], []byte("ustar")) {
		return false
	}
	// A log may have "mustard" there, but no NUL after it.
	return bytes.IndexByte(head[magicAt:magicAt+8], 0) >= 0
}

func isZip(head []byte) bool { return bytes.HasPrefix(head, []byte("PK\x03\x04")) }

func memberPath(bundle *Log, name string) string { return bundle.Path + "!" + path.Clean(name) }

func (v visitor) member(log *Log, source io.Reader, reopen opener) error {
	content := peek(source, reopen)
	defer content.release()
	return v.one(log, content)
}

func (v visitor) eachInZip(ctx context.Context, bundle *Log, file *os.File) error {
	archive, err := zip.NewReader(file, bundle.SizeBytes)
	if errors.Is(err, zip.ErrFormat) {
		return ErrTruncated // A zip file's index is at its end.
	} else if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return explain(err)
	}
	for _, entry := range archive.File {
		if err := ctx.Err(); err != nil {
			return err
		}
		if !entry.Mode().IsRegular() {
			continue
		}
		log := &Log{Path: memberPath(bundle, entry.Name), SizeBytes: entry.FileInfo().Size(), Modified: entry.Modified}
		if err := v.zipMember(log, entry); err != nil {
			return err
		}
	}
	return nil
}

func (v visitor) zipMember(log *Log, entry *zip.File) error {
	const encrypted = 1
	if entry.Flags&encrypted != 0 {
		log.Err = errors.New("the member is encrypted; unpack the bundle first")
		return v.visit(log)
	}
	source, err := entry.Open()
	if err != nil {
		log.Err = explain(err)
		return v.visit(log)
	}
	defer source.Close()
	return v.member(log, source, entry.Open)
}

func (v visitor) eachInTar(ctx context.Context, bundle *Log, content *content) error {
	cursors := tarCursors{reopen: content.reopen}
	defer cursors.close()
	stream := content.once()
	archive := tar.NewReader(stream)
	for index := 0; ctx.Err() == nil; index++ {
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
		log := &Log{Path: memberPath(bundle, header.Name), SizeBytes: header.Size, Modified: header.ModTime}
		if err := v.member(log, archive, func() (io.ReadCloser, error) { return cursors.open(index) }); err != nil {
			return err
		}
	}
	return ctx.Err()
}

// tarCursors reads large members again. A compressed tar can only be read
// forwards, so each pass over a member takes a cursor that is still before it,
// and the same pass over later members goes on from there. The work is then
// one reading of the bundle per pass, however many members it has.
type tarCursors struct {
	reopen  opener
	cursors []*tarCursor
}

type tarCursor struct {
	stream  io.Closer
	archive *tar.Reader
	// next is the index of the entry that Next would return.
	next int
}

func (t *tarCursors) open(index int) (io.ReadCloser, error) {
	at := slices.IndexFunc(t.cursors, func(cursor *tarCursor) bool { return cursor.next <= index })
	if at < 0 {
		stream, err := t.reopen()
		if err != nil {
			return nil, err
		}
		at, t.cursors = len(t.cursors), append(t.cursors, &tarCursor{stream: stream, archive: tar.NewReader(stream)})
	}
	cursor := t.cursors[at]
	for ; cursor.next <= index; cursor.next++ {
		if _, err := cursor.archive.Next(); err != nil && !errors.Is(err, tar.ErrInsecurePath) {
			return nil, err
		}
	}
	return io.NopCloser(cursor.archive), nil
}

func (t *tarCursors) close() {
	for _, cursor := range t.cursors {
		cursor.stream.Close()
	}
}
