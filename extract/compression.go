package extract

import (
	"bufio"
	"bytes"
	"compress/bzip2"
	"errors"
	"io"
	"sync"

	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"
)

// maxCompressionLayers allows for a rotation that compresses its own output.
const maxCompressionLayers = 4

// decompress returns what stored holds, which is stored itself unless that is compressed.
// Closing the result closes stored.
func decompress(stored *content, storedBytes int64, scratchDir string) *content {
	for range maxCompressionLayers {
		open := decompressorFor(stored.head)
		if open == nil {
			break
		}
		plain, err := open(stored.readOnce())
		if err != nil {
			plain = io.NopCloser(failedReader{err})
		}
		outer := stored
		stored = contentOfStream(limitExpansion(plain, storedBytes), scratchDir)
		stored.closeSource = func() {
			plain.Close()
			outer.close()
		}
	}
	return stored
}

// decompressor wraps a stream. Closing the result does not close the stream.
type decompressor func(io.Reader) (io.ReadCloser, error)

// decompressorFor tells the compression by its magic number, or returns nil.
func decompressorFor(start []byte) decompressor {
	has := func(at int, magic string) bool { return len(start) > at && bytes.HasPrefix(start[at:], []byte(magic)) }
	switch {
	case has(0, "\x1f\x8b"):
		return openGzip
	case has(0, "\x28\xb5\x2f\xfd"),
		has(1, "\x2a\x4d\x18") && start[0]&0xf0 == 0x50: // pzstd starts with a skippable frame.
		return openZstd
	case has(0, "\xfd7zXZ\x00"):
		return openXZ
	case has(0, "BZh") && (has(4, "1AY&SY") || has(4, "\x17rE8P\x90")):
		return openBzip2
	}
	return nil
}

// otherMethods are the compressions and bundles that are known but not unpacked.
var otherMethods = [...]struct{ magic, name string }{
	{"\x04\x22\x4d\x18", "lz4"}, {"\x02\x21\x4c\x18", "lz4"}, {"\x1f\x9d", "compress (.Z)"}, {"LZIP\x01", "lzip"},
	{"\x5d\x00\x00", "lzma"}, {"\x89LZO\x00", "lzop"}, {"\xff\x06\x00\x00sNaPpY", "snappy"},
	{"7z\xbc\xaf\x27\x1c", "7-Zip"}, {"Rar!\x1a\x07", "RAR"},
}

// otherMethodOf names the method that start is packed with, or returns "".
func otherMethodOf(start []byte) methodError {
	for _, method := range otherMethods {
		if bytes.HasPrefix(start, []byte(method.magic)) {
			return methodError(method.name)
		}
	}
	return ""
}

// maxZstdWindowBytes is the window of zstd --long=31, the largest that it writes.
const maxZstdWindowBytes = 1 << 31

// Setting up a decoder costs more than decoding a small log.
var zstdReaders sync.Pool

type closingReader struct {
	io.Reader
	close func()
}

func (c closingReader) Close() error {
	c.close()
	return nil
}

func openZstd(source io.Reader) (io.ReadCloser, error) {
	reader, ok := zstdReaders.Get().(*zstd.Decoder)
	if !ok {
		var err error
		reader, err = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxZstdWindowBytes))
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
