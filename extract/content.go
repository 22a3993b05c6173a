package extract

import (
	"bytes"
	"errors"
	"io"
	"sync"

	"github.com/joblake/joblake/extract/internal/feed"
)

// heldBytes is how much of a stream is held in memory. The rest goes to a scratch file.
const heldBytes = 4 << 20

var heldBuffers = sync.Pool{New: func() any { return new([heldBytes]byte) }}

// content is the bytes of a file or member as an [io.ReaderAt]. They either lie in a file as
// they are, or come from a stream, such as a decompressor, and are kept as they are asked for.
type content struct {
	// head is the first [feed.HeadBytes], or all if there are fewer.
	head    []byte
	inPlace *io.SectionReader

	mutex sync.Mutex
	// sizeBytes is how much can be read so far. end is nil if stream has more, and
	// otherwise io.EOF or the error that ended the content early.
	sizeBytes int64
	end       error
	stream    io.Reader
	// held has the first heldBytes that stream gave, and scratch the rest.
	held        *[heldBytes]byte
	scratch     scratchFile
	closeSource func()
}

// contentInPlace returns the bytes at a place in a file, however the file grows.
// end is io.EOF, unless they are known to be cut short.
func contentInPlace(place *io.SectionReader, end error) *content {
	c := &content{inPlace: place, sizeBytes: place.Size(), end: end, held: heldBuffers.Get().(*[heldBytes]byte)}
	count, err := c.ReadAt(c.held[:feed.HeadBytes], 0)
	c.head = c.held[:count]
	if err != nil && !errors.Is(err, io.EOF) {
		c.sizeBytes, c.end = int64(count), err
	}
	return c
}

func contentOfStream(stream io.Reader, scratchDir string) *content {
	c := &content{stream: stream, scratch: scratchFile{dir: scratchDir}, held: heldBuffers.Get().(*[heldBytes]byte)}
	c.head = c.held[:c.fill(feed.HeadBytes)]
	return c
}

// ReadAt gives io.EOF also where the content ends early, so that what there is can be used.
// [content.failure] tells the two apart.
func (c *content) ReadAt(buffer []byte, offsetBytes int64) (count int, err error) {
	wanted := buffer[:max(0, c.fill(offsetBytes+int64(len(buffer)))-offsetBytes)]
	switch {
	case len(wanted) == 0:
	case c.inPlace != nil:
		count, err = c.inPlace.ReadAt(wanted, offsetBytes)
		if errors.Is(err, io.EOF) {
			err = feed.ErrChanged
		}
	default:
		count = copy(wanted, c.held[min(offsetBytes, heldBytes):])
		if count < len(wanted) {
			_, err = c.scratch.file.ReadAt(wanted[count:], offsetBytes+int64(count)-heldBytes)
			count, err = len(wanted), scratchError(err)
		}
	}
	if err == nil && count < len(buffer) {
		return count, io.EOF
	}
	return count, explain(err)
}

// fill makes the first wantedBytes ready to be read, and returns how many of them there are.
func (c *content) fill(wantedBytes int64) int64 {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for c.sizeBytes < wantedBytes && c.end == nil {
		var count int
		if c.sizeBytes < heldBytes {
			count, c.end = c.stream.Read(c.held[c.sizeBytes:min(wantedBytes, heldBytes)])
		} else {
			count, c.end = c.scratch.extend(c.stream)
		}
		c.sizeBytes += int64(count)
	}
	return min(c.sizeBytes, wantedBytes)
}

// failure returns the error that ended the content early, if it has come to one.
func (c *content) failure() error {
	if errors.Is(c.end, io.EOF) {
		return nil
	}
	return explain(c.end)
}

// readOnce returns all the content without keeping it, in place of any call of ReadAt.
func (c *content) readOnce() io.Reader {
	switch {
	case c.inPlace != nil:
		return io.MultiReader(io.NewSectionReader(c, 0, c.sizeBytes), failedReader{c.end})
	case c.end != nil:
		return io.MultiReader(bytes.NewReader(c.held[:c.sizeBytes]), failedReader{c.end})
	}
	return io.MultiReader(bytes.NewReader(c.held[:c.sizeBytes]), c.stream)
}

func (c *content) close() {
	c.scratch.close()
	if c.closeSource != nil {
		c.closeSource()
	}
	heldBuffers.Put(c.held)
}

// failedReader gives only its error.
type failedReader struct{ err error }

func (f failedReader) Read([]byte) (int, error) { return 0, f.err }
