package extract

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/joblake/joblake/extract/internal/feed"
)

const (
	// heldBytes is the size below which content is read only once.
	heldBytes = 4 << 20
	// maxCompressionLayers allows for a rotation that compresses its own output.
	maxCompressionLayers = 4
)

// ErrTruncated is wrapped by the error for a compressed file or a bundle that
// ends early.
var ErrTruncated = errors.New("the file ends early; it may still be being written or copied")

var buffers = sync.Pool{New: func() any { return new([heldBytes]byte) }}

// content is the decompressed bytes of a file or member.
type content struct {
	// held is the start of the content, and rest reads on from there.
	held []byte
	rest io.Reader
	// end is io.EOF or the error that came after held, and nil if there is more.
	end error

	reopen     opener
	compressed bool

	buffers []*[heldBytes]byte
	layers  []io.Closer
}

// peek reads the head of source, through any compression. reopen must give the
// same bytes as source.
func peek(source io.Reader, reopen opener) *content {
	c := &content{reopen: reopen}
	c.start(source)
	for range maxCompressionLayers {
		decompress := decompressorFor(c.held)
		if decompress == nil {
			break
		}
		plain, err := decompress(c.once())
		if err != nil {
			c.held, c.end = nil, err
			break
		}
		c.layers, c.reopen, c.compressed = append(c.layers, plain), c.reopen.through(decompress), true
		c.start(plain)
	}
	return c
}

func (c *content) start(source io.Reader) {
	buffer := buffers.Get().(*[heldBytes]byte)
	c.buffers = append(c.buffers, buffer)
	c.held, c.rest, c.end = buffer[:0], source, nil
	c.hold(feed.HeadBytes)
}

// hold reads on until count bytes are held. Unlike io.ReadFull, it keeps the
// end of short content apart from a decompressor's io.ErrUnexpectedEOF.
func (c *content) hold(count int) {
	for len(c.held) < count && c.end == nil {
		var read int
		read, c.end = c.rest.Read(c.held[len(c.held):count])
		c.held = c.held[:len(c.held)+read]
	}
}

// once returns the whole content without opening it again. It uses up rest.
func (c *content) once() io.Reader {
	if c.end != nil {
		return io.MultiReader(bytes.NewReader(c.held), failingReader{c.end})
	}
	return io.MultiReader(bytes.NewReader(c.held), c.rest)
}

// failure returns the error that ended the held content early, if any.
func (c *content) failure() error {
	if errors.Is(c.end, io.EOF) {
		return nil
	}
	return explain(c.end)
}

func (c *content) release() {
	for _, layer := range c.layers {
		layer.Close()
	}
	for _, buffer := range c.buffers {
		buffers.Put(buffer)
	}
	*c = content{}
}

type failingReader struct{ err error }

func (f failingReader) Read([]byte) (int, error) { return 0, f.err }

// explain puts a reading error into the user's terms.
func explain(err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, io.ErrUnexpectedEOF):
		return ErrTruncated
	default:
		return fmt.Errorf("the file is damaged or cannot be read: %w", err)
	}
}
