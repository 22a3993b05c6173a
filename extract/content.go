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
	// heldBytes is how much of a log is held in memory for all its passes.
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

	// place is where a file has the content as it is. If it is nil, rest can be
	// read only once, and restCopy keeps it for later passes.
	place    *place
	restCopy restCopy

	buffers []*[heldBytes]byte
	layers  []io.Closer
}

// peekInPlace reads the first bytes of what a file has at a place, through any compression.
func peekInPlace(at place, storedBytes int64) *content {
	c := &content{place: &at}
	c.start(at.readFrom(0))
	c.decompress(storedBytes)
	return c
}

// peekStream is like peekInPlace for bytes that are being unpacked from a bundle.
func peekStream(source io.Reader, storedBytes int64) *content {
	c := new(content)
	c.start(limitExpansion(source, storedBytes))
	c.decompress(storedBytes)
	return c
}

func (c *content) decompress(storedBytes int64) {
	for range maxCompressionLayers {
		open := decompressorFor(c.held)
		if open == nil {
			return
		}
		plain, err := open(c.once())
		c.place = nil
		if err != nil {
			c.held, c.end = nil, err
			return
		}
		c.layers = append(c.layers, plain)
		c.start(limitExpansion(plain, storedBytes))
	}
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

// once returns the whole content for a single pass. It uses up rest.
func (c *content) once() io.Reader {
	if c.end != nil {
		return &heldReader{c.held, c.end}
	}
	return io.MultiReader(bytes.NewReader(c.held), c.rest)
}

// afterHeld returns what follows the held bytes, anew for each pass.
func (c *content) afterHeld(spoolDir string) io.Reader {
	if c.place != nil {
		return c.place.readFrom(int64(len(c.held)))
	}
	c.restCopy.dir, c.restCopy.source = spoolDir, c.rest
	return &restReader{restCopy: &c.restCopy}
}

// readFrom returns the content from an offset that is held, or that a pass has reached.
func (c *content) readFrom(offsetBytes int64, spoolDir string) io.Reader {
	heldCount := int64(len(c.held))
	switch {
	case c.end != nil:
		return &heldReader{c.held[min(offsetBytes, heldCount):], c.end}
	case offsetBytes < heldCount:
		return io.MultiReader(bytes.NewReader(c.held[offsetBytes:]), c.afterHeld(spoolDir))
	case c.place != nil:
		return c.place.readFrom(offsetBytes)
	}
	return &restReader{restCopy: &c.restCopy, offsetBytes: offsetBytes - heldCount}
}

// failure returns the error that ended the held content early, if any.
func (c *content) failure() error {
	if errors.Is(c.end, io.EOF) {
		return nil
	}
	return explain(c.end)
}

func (c *content) release() {
	c.restCopy.close()
	for _, layer := range c.layers {
		layer.Close()
	}
	for _, buffer := range c.buffers {
		buffers.Put(buffer)
	}
	*c = content{}
}

// toFileEnd is the size of a place that reaches as far as its file does.
const toFileEnd = -1

// place is a range of an open file.
type place struct {
	file                   io.ReaderAt
	offsetBytes, sizeBytes int64
}

func (p place) readFrom(skipBytes int64) io.Reader {
	p.offsetBytes += skipBytes
	if p.sizeBytes != toFileEnd {
		p.sizeBytes -= skipBytes
	}
	return &placeReader{left: p}
}

// placeReader fails with io.ErrUnexpectedEOF if the file ends inside the place.
type placeReader struct{ left place }

func (r *placeReader) Read(buffer []byte) (int, error) {
	left := &r.left
	if left.sizeBytes != toFileEnd {
		buffer = buffer[:min(int64(len(buffer)), left.sizeBytes)]
	}
	read, err := left.file.ReadAt(buffer, left.offsetBytes)
	left.offsetBytes += int64(read)
	if left.sizeBytes == toFileEnd {
		return read, err
	}
	left.sizeBytes -= int64(read)
	switch {
	case left.sizeBytes == 0:
		return read, io.EOF
	case errors.Is(err, io.EOF):
		return read, io.ErrUnexpectedEOF
	}
	return read, err
}

// heldReader gives left, and end together with its last bytes.
type heldReader struct {
	left []byte
	end  error
}

func (h *heldReader) Read(buffer []byte) (int, error) {
	read := copy(buffer, h.left)
	h.left = h.left[read:]
	if len(h.left) > 0 {
		return read, nil
	}
	return read, h.end
}

// explain puts a reading error into the user's terms.
func explain(err error) error {
	if err == nil {
		return nil
	}
	switch cause := nameCause(err); {
	case errors.Is(err, ErrScratch), errors.Is(err, errExpandsTooFar), errors.Is(err, ErrTruncated), errors.As(err, new(methodError)):
		return err
	case cause != nil:
		return cause
	case errors.Is(err, io.ErrUnexpectedEOF):
		return ErrTruncated
	default:
		return fmt.Errorf("the file is damaged or cannot be read: %w", err)
	}
}
