package update

import (
	"sync"

	"github.com/joblake/joblake/pipeline/internal/calendar"
	"github.com/joblake/joblake/pipeline/internal/shuffle"
	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform"
)

// Intake holds what a run has read, until it is merged into the lake.
type Intake struct {
	events, rejects *shuffle.Shuffle
	spans           *spans

	mutex sync.Mutex
	// origins holds the source columns of each reading's events, packed once.
	// It is empty for a reading that was not accepted.
	origins []schemas.Row
}

// Reading numbers one pass over one log. Its rows count only once it is
// accepted, so a log that fails halfway leaves nothing behind.
type Reading uint32

// An event's tag is its reading above a bit for "provisional". Rows that were
// already in the lake have reading 0.
const provisionalTag = 1

func tagOf(reading Reading, provisional bool) uint32 {
	if provisional {
		return uint32(reading)<<1 | provisionalTag
	}
	return uint32(reading) << 1
}

func readingOf(tag uint32) Reading { return Reading(tag >> 1) }

// NewIntake returns an empty intake.
func NewIntake(space *shuffle.Space) *Intake {
	return &Intake{events: space.New(), rejects: space.New(), spans: new(spans), origins: make([]schemas.Row, 1)}
}

// NewReading starts a reading.
func (in *Intake) NewReading() Reading {
	in.mutex.Lock()
	defer in.mutex.Unlock()
	in.origins = append(in.origins, "")
	return Reading(len(in.origins) - 1)
}

var (
	sourceIDColumn     = schemas.Events.Index("source_id")
	sourceFormatColumn = schemas.Events.Index("source_format")
	sourcePathColumn   = schemas.Events.Index("source_path")
)

// Accept lets a reading's rows into the lake.
func (in *Intake) Accept(reading Reading, sourceID, format, path string) {
	origin := schemas.AppendText(nil, sourceIDColumn, []byte(sourceID))
	origin = schemas.AppendText(origin, sourceFormatColumn, []byte(format))
	origin = schemas.AppendText(origin, sourcePathColumn, []byte(path))
	in.mutex.Lock()
	defer in.mutex.Unlock()
	in.origins[reading] = schemas.Row(origin)
}

// Err returns the first error met in keeping rows.
func (in *Intake) Err() error { return in.events.Err() }

// Seal ends the reading.
func (in *Intake) Seal() error {
	if err := in.events.Seal(); err != nil {
		return err
	}
	return in.rejects.Seal()
}

// Close frees the intake's memory and disk.
func (in *Intake) Close() {
	in.events.Close()
	in.rejects.Close()
}

// MonthBytes returns the size of the events in each month.
func (in *Intake) MonthBytes() map[calendar.Month]int {
	sizes := map[calendar.Month]int{}
	for day, sizeBytes := range (shuffle.Set{in.events}).Groups() {
		sizes[calendar.Day(day).Month()] += sizeBytes
	}
	return sizes
}

// Feed adds rows to an intake from one goroutine.
type Feed struct {
	intake          *Intake
	events, rejects *shuffle.Writer
}

// Feed returns a feed, which must be released.
func (in *Intake) Feed() *Feed { return &Feed{intake: in, events: in.events.Writer()} }

// Event adds an event. It is numbered as the first among its equals until the
// merge sees otherwise.
func (f *Feed) Event(reading Reading, event *schemas.Event) {
	event.EventSeq = transform.Sequence(event, 0)
	key := eventKey(event)
	f.intake.spans.note(key, event)
	shuffle.Pack(f.events, key, tagOf(reading, event.SourceProvisional.Value()), schemas.Events, event)
}

// Reject adds a reject.
func (f *Feed) Reject(reading Reading, reject *schemas.Reject) {
	if f.rejects == nil {
		f.rejects = f.intake.rejects.Writer()
	}
	shuffle.Pack(f.rejects, uint64(reading)<<32|uint64(uint32(reject.SourceLine.Value())), tagOf(reading, false), schemas.Rejects, reject)
}

// Release ends the feed.
func (f *Feed) Release() {
	f.events.Release()
	if f.rejects != nil {
		f.rejects.Release()
	}
}
