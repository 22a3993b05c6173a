package load

import (
	"slices"
	"time"
)

// Inventory is what a commit says of a cluster's logs, so that no question needs to read
// the sources table or the catalog.
type Inventory struct {
	// Zone is the one assumed for most logs, or empty if none has needed one.
	Zone        string `json:"timezone,omitempty"`
	FailedFiles int64  `json:"failed_files,omitempty"`
	// Covered is the time for which dumps of etl collect hold every job, in order.
	Covered []Span `json:"covered,omitempty"`
	// CutShort is the time of the dumps that lack their end, in order.
	CutShort []Span `json:"cut_short,omitempty"`

	// NotLoaded counts logs whose records of a month are not loaded. Its time begins with
	// the earliest start that those records tell of.
	NotLoaded []Omission `json:"not_loaded,omitempty"`
	// Rejected counts the unreadable records of logs, over the time of those logs.
	Rejected []Omission `json:"rejected,omitempty"`
	// Refused has each job that is past a limit, and as its Detail the reason.
	Refused []Omission `json:"refused,omitempty"`
	// Doubled counts logs whose records of a month are also in the cluster that Detail names.
	Doubled []Omission `json:"doubled,omitempty"`
}

// Span is a stretch of time, both ends included.
type Span struct {
	From time.Time `json:"from"`
	To   time.Time `json:"to"`
}

// Omission is something that makes the figures of a span of time wrong.
type Omission struct {
	Span
	Count  int64  `json:"count"`
	Detail string `json:"detail,omitempty"`
}

// JoinSpans joins the spans that overlap or touch, and returns them in order. sacct takes
// whole seconds and includes both ends, so dumps that are a second apart miss nothing.
func JoinSpans(spans []Span) (joined []Span) {
	slices.SortFunc(spans, func(a, b Span) int { return a.From.Compare(b.From) })
	for _, next := range spans {
		last := len(joined) - 1
		switch {
		case last < 0 || next.From.Sub(joined[last].To) > time.Second:
			joined = append(joined, next)
		case next.To.After(joined[last].To):
			joined[last].To = next.To
		}
	}
	return joined
}
