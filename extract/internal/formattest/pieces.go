package formattest

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/joblake/joblake/extract/internal/feed"
	"github.com/joblake/joblake/extract/internal/record"
	"github.com/joblake/joblake/schemas"
)

// checkPieces wants a log of many records to be cut into pieces, and the pieces to
// give the rows of the whole, also where the log is damaged. Dropping the first
// pieces shows that no parser relies on the work of the one before it.
func (s suite) checkPieces(t *testing.T) {
	const copies, damagedLogs = 4, 12
	log := strings.Repeat(s.sample, copies)
	how := s.how
	how.force = true
	whole := how.read(t, log)
	how.split, how.blockBytes = true, len(s.sample)+len(s.sample)/4
	got := how.read(t, log)
	checkSame(t, whole, got)
	// Dumps of capacity are small, and are always read whole.
	mustSplit := whole.events[0].RecordKind != capacityKind
	if got.pieces == 0 && mustSplit {
		t.Error("the log was not cut into pieces")
	}
	if how.checkSkipped(t, log, whole, int64(len(log)-len(s.sample))) == 0 && mustSplit {
		t.Error("no record was passed over")
	}

	random := rand.New(rand.NewPCG(1, 2))
	const budgetBytes = 256 << 10
	for range min(damagedLogs, budgetBytes/len(log)+1) {
		how.split, how.blockBytes = false, 0
		damaged := damage(random, log)
		whole = how.read(t, damaged)
		how.split, how.blockBytes = true, 1+random.IntN(len(s.sample))
		checkSame(t, whole, how.read(t, damaged))
		how.checkSkipped(t, damaged, whole, random.Int64N(int64(len(damaged))))
	}
}

// spoiling is a parser that overwrites the text that it has split, which the next must not keep.
type spoiling struct{ record.Parser }

func (s spoiling) Split(text string) (int, record.Parser) {
	splitter, canSplit := s.Parser.(record.Splitter)
	if !canSplit {
		return 0, nil
	}
	lent := []byte(text)
	at, next := splitter.Split(string(schemas.Borrow(lent)))
	if at > 0 {
		copy(lent, strings.Repeat("?", len(lent)))
	}
	return at, spoiling{next}
}

// damage drops or repeats a few stretches of log, as writers that die or collide do.
func damage(random *rand.Rand, log string) string {
	const places, longestBytes = 3, 200
	for range places {
		from := random.IntN(len(log))
		to := min(from+random.IntN(min(longestBytes, len(log)/8)+1), len(log))
		if random.IntN(2) == 0 {
			from, to = to, from
		}
		log = log[:from] + log[to:]
	}
	return log
}

// checkSkipped reads log again, and wants the records past skipBytes to be those of
// the whole. It returns how many events were passed over.
func (r reading) checkSkipped(t *testing.T, log string, whole *result, skipBytes int64) int {
	t.Helper()
	r.skipBytes = skipBytes
	got := r.read(t, log)
	if whole.err != nil {
		return 0 // The error may be in a piece that was passed over.
	}
	text := feed.SourceOf(log).Head()
	if len(log) > feed.HeadBytes {
		t.Fatalf("a log of %d bytes is too large for this check", len(log))
	}
	skipLines := int64(strings.Count(text[:min(skipBytes, int64(len(text)))], "\n"))
	checkSame(t, whole.after(skipBytes, skipLines+1), got.after(skipBytes, skipLines+1))
	return len(whole.events) - len(got.events)
}

// after returns the events that end past an offset, and the rejects past a line.
func (r *result) after(offsetBytes, line int64) *result {
	first, _ := slices.BinarySearch(r.ends, offsetBytes+1)
	rejects := slices.DeleteFunc(slices.Clone(r.rejects), func(reject Reject) bool { return reject.Line <= line })
	return &result{events: r.events[first:], ends: r.ends[first:], rejects: rejects, err: r.err}
}

// Pieces checks that a log whose local times are in zone is cut into pieces, and
// that they give the rows of the whole wherever its blocks end.
func Pieces(t *testing.T, format record.Format, log, zone string) {
	t.Helper()
	location, err := time.LoadLocation(zone)
	if err != nil {
		t.Fatal(err)
	}
	how := reading{format: format, zone: location, year: Year}
	whole, pieces := how.read(t, log), 0
	if whole.err != nil || len(whole.events) == 0 {
		t.Fatalf("%d events, error %v", len(whole.events), whole.err)
	}
	how.split = true
	for how.blockBytes = 20; how.blockBytes < len(log); how.blockBytes += 1 + how.blockBytes/8 {
		got := how.read(t, log)
		checkSame(t, whole, got)
		how.checkSkipped(t, log, whole, int64(len(log)/2))
		pieces = max(pieces, got.pieces)
	}
	if pieces < 2 {
		t.Errorf("the log was cut into at most %d pieces", pieces)
	}
}

// AutumnAndNewYear returns the text that spell makes of each of a series of
// wall-clock times in Berlin: through the repeated hour of [Year], and then
// through two New Years.
func AutumnAndNewYear(spell func(job int, wall time.Time) string) string {
	var log strings.Builder
	at := func(years int, month time.Month, day, minutes int) time.Time {
		return time.Date(Year+years, month, day, 0, minutes, 0, 0, time.UTC)
	}
	for i, wall := range []time.Time{
		at(0, 10, 24, 600), at(0, 10, 25, 100), at(0, 10, 25, 130), at(0, 10, 25, 170), at(0, 10, 25, 125), at(0, 10, 25, 140),
		at(0, 10, 25, 175), at(0, 10, 25, 190), at(0, 12, 31, 1430), at(1, 1, 1, 5), at(0, 12, 31, 1439), at(1, 1, 1, 6),
		at(1, 1, 1, 7), at(1, 6, 1, 0), at(1, 11, 1, 0), at(2, 2, 29, 0), at(2, 2, 29, 1), at(2, 3, 1, 0),
	} {
		log.WriteString(spell(i+1, wall))
	}
	return log.String()
}
