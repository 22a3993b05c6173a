package accounting

import (
	"slices"
	"strconv"
	"strings"

	"github.com/joblake/joblake/extract/internal/quantity"
	"github.com/joblake/joblake/extract/internal/record"
	"github.com/joblake/joblake/schemas"
)

const (
	// MaxJobNumber is the largest id that PBS can give. The others stop sooner.
	MaxJobNumber = 999_999_999_999

	// clockSkewSeconds is how far the clock that ends a run may be behind the one that started it.
	clockSkewSeconds = 60

	highestSignal = 64
)

// UnixTime reads Unix time in seconds, milliseconds or microseconds, which are told
// apart by their size. 0 means that it has not happened, and is NULL.
func UnixTime(number schemas.Int) schemas.Time {
	const leastMillis, leastMicros = 1e11, 1e14
	switch value := number.Value(); {
	case value <= 0:
		return schemas.Time{}
	case value < leastMillis:
		return schemas.Unix(value)
	case value < leastMicros:
		return schemas.UnixMicro(value * 1000)
	default:
		return schemas.UnixMicro(value)
	}
}

// Duration reads seconds, MM:SS or HH:MM:SS with any number of hours.
func Duration(text string) schemas.Float {
	var seconds float64
	for range 2 {
		part, rest, ok := quantity.CutNumber(text)
		if !ok || rest == "" || rest[0] != ':' {
			break
		}
		seconds, text = (seconds+float64(part))*60, rest[1:]
	}
	last := quantity.Decimal(text)
	if !last.Valid() {
		return last
	}
	return schemas.FloatOf(seconds + last.Value())
}

// Limit returns NULL for a limit of 0, which means none.
func Limit(seconds schemas.Float) schemas.Float {
	if seconds.Value() > 0 {
		return seconds
	}
	return schemas.Float{}
}

// Signal returns the signal in a status that is base plus a signal, or NULL: 9 for 137 and a base of 128.
func Signal(status, base int64) schemas.Int {
	if status <= base || status > base+highestSignal {
		return schemas.Int{}
	}
	return schemas.IntOf(status - base)
}

// SetExit gives an event the state and code of a job that exited by itself.
func SetExit(event *schemas.Event, code int64) {
	event.State, event.ExitCode = schemas.Failed, schemas.IntOf(code)
	if code == 0 {
		event.State = schemas.Completed
	}
}

// SetNeverRan marks the record of a job that ended without having started.
func SetNeverRan(event *schemas.Event) { event.ElapsedSeconds = schemas.FloatOf(0) }

// DropStartAfterEnd moves a start that is later than its end to attrs, as
// [record.DropImpossible] does with one that is too early.
func DropStartAfterEnd(event *schemas.Event, out *record.Output) {
	if event.StartTime.SecondsSince(event.EndTime).Value() > clockSkewSeconds {
		out.Attr("start_time", strconv.FormatInt(event.StartTime.Unix(), 10))
		event.StartTime = schemas.Time{}
		record.DoubtImpossible(event)
	}
}

// Hosts collects the hosts of a run, which logs repeat for each slot.
type Hosts struct {
	names []string
	// seen takes over from a search of names once they are many.
	seen map[string]bool
}

// Reset empties the list.
func (h *Hosts) Reset() { h.names, h.seen = h.names[:0], nil }

// Add adds a host, unless it is listed.
func (h *Hosts) Add(name string) {
	const fewHosts = 16
	n := len(h.names)
	if name == "" || n > 0 && h.names[n-1] == name || h.seen[name] || slices.Contains(h.names[:min(n, fewHosts)], name) {
		return
	}
	h.names = append(h.names, name)
	if n == fewHosts {
		h.seen = map[string]bool{}
	}
	if n >= fewHosts {
		h.seen[name] = true
	}
}

// Store sets an event's host and its number of nodes.
func (h *Hosts) Store(event *schemas.Event) {
	event.Host, event.AllocNodes = strings.Join(h.names, ","), quantity.Positive(schemas.IntOf(int64(len(h.names))))
}
