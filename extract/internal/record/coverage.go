package record

import (
	"slices"
	"sync"
	"time"
)

// Span is a stretch of time.
type Span struct{ From, To time.Time }

// Coverage gathers the spans for which a log says that it has every job. The pieces
// of a log share one. A nil Coverage keeps nothing.
type Coverage struct {
	mutex sync.Mutex
	spans []Span
}

// Add takes the span of a dump that has been read to its end.
func (c *Coverage) Add(span Span) {
	if c == nil {
		return
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.spans = append(c.spans, span)
}

// Longest returns the longest span without a hole, which is zero if there is none.
// A log has several spans if dumps were joined into one file.
func (c *Coverage) Longest() Span {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	slices.SortFunc(c.spans, func(a, b Span) int { return a.From.Compare(b.From) })
	var longest, joined Span
	for _, span := range c.spans {
		switch {
		case span.From.After(joined.To):
			joined = span
		case span.To.After(joined.To):
			joined.To = span.To
		}
		if joined.To.Sub(joined.From) > longest.To.Sub(longest.From) {
			longest = joined
		}
	}
	return longest
}
