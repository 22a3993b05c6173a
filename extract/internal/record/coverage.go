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
	// claimed is the span of the last dump that began.
	claimed Span
}

// Claim takes the span that a dump states at its beginning.
func (c *Coverage) Claim(span Span) {
	if c == nil {
		return
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if span.To.After(c.claimed.To) {
		c.claimed = span
	}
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

// Longest returns the longest span without a hole. A log has several spans if dumps were
// joined into one file. If no dump is whole, it returns the span that one claims, or zero.
func (c *Coverage) Longest() (span Span, isWhole bool) {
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
	if longest.To.IsZero() {
		return c.claimed, false
	}
	return longest, true
}
