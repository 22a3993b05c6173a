package feed

import (
	"math"
	"strings"
)

// maxReadAhead is how many ranges may be under way for one pass. Taking a range is several
// times as quick as reading and decoding it.
const maxReadAhead = 8

// WholeLog is the limit of a pass that has none.
const WholeLog = math.MaxInt64

// cursor is where a pass has come to in a Source. It must be closed.
type cursor struct {
	source *Source
	// The pass has been given text[:at].
	text string
	at   int
	// lent is the buffer that text lies in, if it is the cursor's to give away.
	lent *buffer
	// next is the number of the range after text, and limit that of the first not to be read.
	next, limit int
	hasLast     bool
	// ahead holds the ranges from next on that are under way.
	ahead []*fetch
}

// fetch is a range that is being read and decoded, perhaps on another goroutine.
type fetch struct {
	done chan struct{}
	raw  rawRange
	// The text of span lies in into.
	span span
	into *buffer
	err  error
}

// newCursor starts a pass over the first limitBytes, which end with a range, or over the [WholeLog].
func (s *Source) newCursor(limitBytes int64) cursor {
	return cursor{source: s, limit: 1 + int(min((limitBytes-HeadBytes)/rangeBytes, math.MaxInt32))}
}

// isDone reports whether the pass has been given all its text.
func (c *cursor) isDone() bool { return c.hasLast && c.at == len(c.text) }

// extend returns the last keptBytes of what it returned before, and up to moreBytes after them.
// It gives at least as much as was kept, so that a long record is scanned only a few times.
func (c *cursor) extend(keptBytes, moreBytes int) (string, error) {
	wantedBytes := min(max(keptBytes, 1), moreBytes)
	parts := []string{c.text[c.at-keptBytes:]}
	for newBytes := len(c.text) - c.at; newBytes < wantedBytes && !c.hasLast; {
		next, err := c.take()
		if err != nil {
			return "", err
		}
		lead, own := next.text[:next.ownAt], next.text[next.ownAt:]
		if len(parts) == 1 && strings.HasSuffix(lead, parts[0]) {
			parts[0] = next.text[len(lead)-len(parts[0]):] // Nearly always, so nothing is copied.
		} else {
			parts = append(parts, own)
		}
		newBytes += len(own)
	}
	c.text = strings.Join(parts, "")
	c.at = min(len(c.text), keptBytes+moreBytes)
	return c.text[:c.at], nil
}

// detach keeps only the last keptBytes of what the pass has been given. It returns a function
// to call once nothing uses the text before them, whose memory then serves a later range.
// Fresh memory for each range would cost more than reading and decoding it.
func (c *cursor) detach(keptBytes int) (release func()) {
	lent := c.lent
	if lent == nil {
		return func() {}
	}
	c.text = strings.Clone(c.text[c.at-keptBytes:])
	c.at, c.lent = keptBytes, nil
	return func() { buffers.Put(lent) }
}

// take returns the text of the next range.
func (c *cursor) take() (span, error) {
	s, number := c.source, c.next
	if number == 0 {
		return c.movePast(s.headSpan()), nil
	}
	// With no core to spare, a fetch is done at once, and its text is parsed while in the cache.
	for len(c.ahead) == 0 || !c.ahead[0].isDone() && len(c.ahead) < min(maxReadAhead, c.limit-number) {
		c.ahead = append(c.ahead, s.startFetch(number+len(c.ahead)))
	}
	next := c.ahead[0]
	c.ahead = c.ahead[1:]
	<-next.done
	if next.err != nil {
		return span{}, next.err
	}
	if err := s.accept(number, next.raw); err != nil {
		return span{}, err
	}
	c.lent = next.into
	return c.movePast(next.span), nil
}

func (c *cursor) movePast(next span) span {
	c.next++
	c.hasLast = next.isLast || c.next == c.limit
	return next
}

// close ends the use of the text, and waits for the ranges that were read ahead in vain.
func (c *cursor) close() {
	if c.lent != nil {
		buffers.Put(c.lent)
	}
	for _, unused := range c.ahead {
		<-unused.done
		if unused.err == nil {
			unused.raw.release()
		}
		buffers.Put(unused.into)
	}
}

func (s *Source) startFetch(number int) *fetch {
	f := &fetch{done: make(chan struct{}), into: buffers.Get().(*buffer)}
	s.share(func() {
		defer close(f.done)
		f.raw, f.err = s.readRange(number)
		if f.err == nil {
			f.span = f.raw.decode(f.into[:])
		}
	})
	return f
}

func (f *fetch) isDone() bool {
	select {
	case <-f.done:
		return true
	default:
		return false
	}
}

func (s *Source) share(work func()) {
	if s.Share == nil {
		work()
	} else {
		s.Share(work)
	}
}
