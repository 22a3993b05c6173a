package feed

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"sync"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// chunkBytes is small enough for a chunk to stay in the CPU's cache.
const chunkBytes = 64 << 10

// UTF-16 grows by at most half when it becomes UTF-8.
type chunk struct {
	raw     [chunkBytes]byte
	decoded [2 * chunkBytes]byte
}

var chunks = sync.Pool{New: func() any { return new(chunk) }}

// decoder turns the bytes of a log into the text that parsers see. The text of
// a prefix is a prefix of the text, so offsets stay the same as a file grows.
type decoder struct {
	source   io.Reader
	encoding transform.Transformer
	// isPlain says that the log has begun without a byte order mark, so that its
	// bytes need not go through encoding.
	isPlain, hasBegun bool
	// partial is the start of a character or byte order mark.
	partial []byte
	// previous is the last byte seen; '\n' also stands for the start of a line.
	previous byte
	blanks   blankSoftener
	done     bool
}

func newDecoder(source io.Reader) *decoder {
	return &decoder{source: source, encoding: unicode.BOMOverride(transform.Nop), previous: '\n'}
}

// Text returns content as parsers see it.
func Text(content []byte) string {
	// Reading from memory cannot fail, and the decoders replace what is invalid.
	text, _ := newDecoder(bytes.NewReader(content)).extend("", len(content)+1)
	return text
}

// extend returns pending followed by the text of up to count more bytes.
func (d *decoder) extend(pending string, count int) (string, error) {
	var text strings.Builder
	text.Grow(len(pending) + count)
	text.WriteString(pending)
	if err := d.decode(count, func(decoded []byte) { text.Write(decoded) }); err != nil {
		return "", err
	}
	return text.String(), nil
}

// decode gives take the text of up to count more bytes, in parts that are valid during the call.
func (d *decoder) decode(count int, take func([]byte)) error {
	buffers := chunks.Get().(*chunk)
	defer chunks.Put(buffers)
	for count > 0 && !d.done {
		held := copy(buffers.raw[:], d.partial)
		read, err := d.source.Read(buffers.raw[held:min(held+count, chunkBytes)])
		d.done = errors.Is(err, io.EOF)
		if err != nil && !d.done {
			return err
		}
		count -= read
		raw := buffers.raw[:held+read]
		if !d.hasBegun && len(raw) > 0 {
			d.hasBegun, d.isPlain = true, raw[0] < utf8.RuneSelf
		}
		if d.isPlain {
			take(d.endLines(d.blanks.soften(raw, d.done)))
			continue
		}
		written, used, err := d.encoding.Transform(buffers.decoded[:], raw, d.done)
		if err != nil && !errors.Is(err, transform.ErrShortSrc) {
			return err
		}
		d.partial = append(d.partial[:0], raw[used:]...)
		take(d.endLines(d.blanks.soften(buffers.decoded[:written], d.done)))
	}
	return nil
}

// endLines gives every line the end "\n", in place. NFS leaves NUL bytes where it lost a
// write, and the next record follows them directly. So several NULs end their
// line, and one NUL stays there so that a cut value is not taken as whole.
func (d *decoder) endLines(data []byte) []byte {
	if len(data) == 0 {
		return nil
	}
	if d.previous != '\r' && bytes.IndexByte(data, '\r') < 0 && bytes.IndexByte(data, 0) < 0 {
		d.previous = data[len(data)-1]
		return data
	}
	kept := data[:0]
	for _, c := range data {
		switch {
		case c == '\n' && d.previous == '\r':
		case c == 0 && (d.previous == '\n' || d.previous == '\r'):
			c = '\n'
		case c == 0 && d.previous == 0:
			c = '\n'
			kept = append(kept, c)
		case c == '\r':
			kept = append(kept, '\n')
		default:
			kept = append(kept, c)
		}
		d.previous = c
	}
	return kept
}
