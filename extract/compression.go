package extract

import (
	"bufio"
	"bytes"
	"compress/bzip2"
	"errors"
	"io"
	"sync"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"
)

// decompressor wraps a stream. Closing the result does not close the stream.
type decompressor func(io.Reader) (io.ReadCloser, error)

// decompressorFor tells the compression by its magic number, or returns nil.
func decompressorFor(start []byte) decompressor {
	has := func(at int, magic string) bool { return len(start) > at && bytes.HasPrefix(start[at:], []byte(magic)) }
	switch {
	case has(0, "\x1f\x8b"):
		return openGzip
	case has(0, "\x28\xb5\x2f\xfd"), has(1, "\x2a\x4d\x18") && start[0]&0xf0 == 0x50: // pzstd starts with a skippable frame
		return openZstd
	case has(0, "\xfd7zXZ\x00"):
		return openXZ
	case has(0, "BZh") && (has(4, "1AY&SY") || has(4, "\x17rE8P\x90")):
		return openBzip2
	}
	return nil
}

// Setting up a decoder costs more than decoding a small log.
var gzipReaders, zstdReaders sync.Pool

type closingReader struct {
	io.Reader
	close func()
}

func (c closingReader) Close() error {
	c.close()
	return nil
}

// gzipReader goes from one gzip member to the next itself, to pass over the zero
// bytes that bsdtar and tape tools fill the last block with.
type gzipReader struct {
	member gzip.Reader
	source bufio.Reader
}

func openGzip(source io.Reader) (io.ReadCloser, error) {
	reader, ok := gzipReaders.Get().(*gzipReader)
	if !ok {
		reader = new(gzipReader)
	}
	reader.source.Reset(source)
	if err := reader.nextMember(); err != nil {
		return nil, err
	}
	return closingReader{reader, func() { gzipReaders.Put(reader) }}, nil
}

func (g *gzipReader) Read(buffer []byte) (int, error) {
	read, err := g.member.Read(buffer)
	if errors.Is(err, io.EOF) {
		err = g.nextMember()
	}
	return read, err
}

func (g *gzipReader) nextMember() error {
	for {
		next, err := g.source.Peek(1)
		if err != nil {
			return err
		}
		if next[0] != 0 {
			err = g.member.Reset(&g.source)
			g.member.Multistream(false)
			return err
		}
		_, _ = g.source.Discard(1) // Peek has buffered it.
	}
}

func openZstd(source io.Reader) (io.ReadCloser, error) {
	reader, ok := zstdReaders.Get().(*zstd.Decoder)
	if !ok {
		var err error
		reader, err = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1))
		if err != nil {
			return nil, err
		}
	}
	if err := reader.Reset(source); err != nil {
		return nil, err
	}
	return closingReader{reader, func() { zstdReaders.Put(reader) }}, nil
}

// xzReader checks that the stream ends with its footer, because package xz takes
// one that was cut between two blocks as whole.
type xzReader struct {
	plain io.Reader
	tail  lastBytes
}

func openXZ(source io.Reader) (io.ReadCloser, error) {
	reader := new(xzReader)
	var err error
	reader.plain, err = xz.NewReader(bufio.NewReader(io.TeeReader(source, &reader.tail)))
	return io.NopCloser(reader), err
}

func (x *xzReader) Read(buffer []byte) (int, error) {
	read, err := x.plain.Read(buffer)
	if errors.Is(err, io.EOF) && x.tail != (lastBytes{'Y', 'Z'}) {
		err = io.ErrUnexpectedEOF
	}
	return read, err
}

// lastBytes keeps the end of what is written to it, apart from padding.
type lastBytes [2]byte

func (l *lastBytes) Write(data []byte) (int, error) {
	unpadded := bytes.TrimRight(data, "\x00")
	for _, c := range unpadded[max(0, len(unpadded)-len(l)):] {
		l[0], l[1] = l[1], c
	}
	return len(data), nil
}

func openBzip2(source io.Reader) (io.ReadCloser, error) {
	return io.NopCloser(bzip2.NewReader(source)), nil
}
