package parse

import (
	"github.com/joblake/joblake/pipeline/internal/spill"
	"github.com/joblake/joblake/schemas"
)

// Pass numbers one pass of a parser over one log. It is the number of the entries
// that the pass gave, and is never 0.
type Pass uint64

const passesPerTask = 1 << 32

func passNumber(taskNumber, inTask int) Pass { return Pass((taskNumber+1)*passesPerTask + inTask) }

func (p Pass) entry(key spill.Key) spill.Entry {
	return spill.Entry{Key: key, Kind: spill.Parsed, Number: uint64(p)}
}

// Source is the log that a pass was over.
type Source struct {
	ID, Format, Path string
	// CapacityUntil is the latest moment that its rows of capacity show to have passed.
	CapacityUntil schemas.Time
}

// Sources holds the source of each pass, by task. Rows of a pass that has none
// must be dropped: it failed halfway, was repeated, or was over a copy.
type Sources [][]Source

// Of returns a pass's source, whose ID is empty if there is none.
func (s Sources) Of(pass Pass) *Source { return &s[pass/passesPerTask-1][pass%passesPerTask] }

// rejectKey keeps the rejects of each log together and in order.
func rejectKey(pass Pass, line int64) spill.Key {
	return spill.Key{High: uint64(pass), Low: uint64(line)}
}
