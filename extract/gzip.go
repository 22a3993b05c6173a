package extract

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"sync"

	"github.com/klauspost/compress/gzip"
)

// gzipMagic ends in the number of deflate, gzip's only method.
const gzipMagic = "\x1f\x8b\x08"

// Setting up a decoder costs more than decoding a small log.
var gzipReaders sync.Pool

// gzipReader goes from one gzip member to the next itself. It passes over the zero
// bytes that bsdtar and tape tools fill the last block with. Text between or after members,
// as from "sacct >> dump.gz" without gzip, is content too, as it is for zcat -f.
type gzipReader struct {
	member   gzip.Reader
	inMember bool
	source   bufio.Reader
}

func openGzip(source io.Reader) (io.ReadCloser, error) {
	reader, ok := gzipReaders.Get().(*gzipReader)
	if !ok {
		reader = new(gzipReader)
	}
	reader.source.Reset(source)
	if err := reader.startMember(); err != nil {
		return nil, err
	}
	return closingReader{reader, func() { gzipReaders.Put(reader) }}, nil
}

func (g *gzipReader) startMember() error {
	err := g.member.Reset(&g.source)
	g.member.Multistream(false)
	g.inMember = true
	return err
}

func (g *gzipReader) Read(buffer []byte) (int, error) {
	if !g.inMember {
		return g.readBetweenMembers(buffer)
	}
	read, err := g.member.Read(buffer)
	if errors.Is(err, io.EOF) {
		g.inMember = false
		_, err = g.source.Peek(1)
	}
	return read, err
}

func (g *gzipReader) readBetweenMembers(buffer []byte) (int, error) {
	next, err := g.source.Peek(g.source.Size())
	if len(next) == 0 {
		return 0, err
	}
	if zeros := len(next) - len(bytes.TrimLeft(next, "\x00")); zeros > 0 {
		_, err = g.source.Discard(zeros)
		return 0, err
	}
	if next[0] == gzipMagic[0] {
		return 0, g.startMember()
	}
	text, _, _ := bytes.Cut(next, []byte(gzipMagic[:1]))
	text = bytes.TrimRight(text, "\x00")
	if bytes.ContainsFunc(text, isControl) {
		return 0, trailingDataError{}
	}
	return g.source.Read(buffer[:min(len(buffer), len(text))])
}

// isControl reports whether c is a character that no text has, not even a terminal's.
func isControl(c rune) bool { return c < ' ' && (c < '\a' || c > '\r') && c != '\x1b' }
