package record

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/joblake/joblake/schemas"
)

type lastRecord struct {
	Discard
	event        *schemas.Event
	end, line    int64
	reason, text string
}

func (l *lastRecord) Event(event *schemas.Event, end int64) { l.event, l.end = event, end }

func (l *lastRecord) Reject(line int64, reason, text string) {
	l.line, l.reason, l.text = line, reason, text
}

// emit sends a record that is the second line of a block.
func emit(line, jobID string, moment schemas.Time, attrs ...schemas.Attr) *lastRecord {
	block := Block{Text: "first\n" + line + "\nthird", Offset: 100, Position: Position{Line: 7}}
	block.NextLine()
	start := block.Position
	block.NextLine()
	got := new(lastRecord)
	out := NewOutput(got)
	event := out.Begin(&Scheduler{Name: "wide", MinJobNumber: 1, MaxJobNumber: 1 << 40}, schemas.KindSacct)
	event.JobID, event.EventTime = jobID, moment
	for _, attr := range attrs {
		out.Attr(attr.Key, attr.Value)
	}
	out.Emit(&block, start, false)
	return got
}

func TestEmitPlacesTheRecord(t *testing.T) {
	got := emit("second", "123_4", schemas.Unix(1e9))
	if got.event.JobNumber.Value() != 123 || got.event.SourceLine.Value() != 8 || got.end != 113 {
		t.Errorf("job %s at line %s ends at %d", got.event.JobNumber, got.event.SourceLine, got.end)
	}
}

func TestTheSchedulerSaysHowLargeAnIDCanBe(t *testing.T) {
	if got := emit("second", "1099511627776", schemas.Unix(1e9)); got.event == nil || got.event.JobNumber.Value() != 1<<40 {
		t.Errorf("event %v, reject %q", got.event, got.reason)
	}
}

func TestEmitRejects(t *testing.T) {
	line := strings.Repeat("x", 5000)
	for reason, got := range map[string]*lastRecord{
		"job id":        emit(line, "batch", schemas.Unix(1e9)),
		"can give":      emit(line, "1099511627777", schemas.Unix(1e9)),
		"the scheduler": emit(line, "0", schemas.Unix(1e9)),
		"no time":       emit(line, "1", schemas.Time{}),
		"1970 to":       emit(line, "1", schemas.Unix(-1)),
		"Unix time 0":   emit(line, "1", schemas.Unix(6*3600)),
		"to 2199":       emit(line, "1", schemas.TimeOf(time.Date(2200, time.January, 1, 0, 0, 0, 0, time.UTC))),
	} {
		if got.event != nil || got.line != 8 || !strings.Contains(got.reason, reason) || got.text != line[:4096] {
			t.Errorf("%s: line %d, reason %q, %d bytes of text", reason, got.line, got.reason, len(got.text))
		}
	}
}

func TestKeysAreUnique(t *testing.T) {
	attr := func(key, value string) schemas.Attr { return schemas.Attr{Key: key, Value: value} }
	for _, others := range []int{0, 200, 600} {
		var padding []schemas.Attr
		for i := range others {
			padding = append(padding, attr(fmt.Sprint("key", i), "x"))
		}
		given := append(slices.Clone(padding), attr("a", "1"), attr("b\xff", "2"), attr("empty", ""), attr("a", "3"), attr("b\xfe", "4"))
		got := emit("b\xff=2", "1", schemas.Unix(1e9), given...).event.Attrs
		if want := append(slices.Clone(padding), attr("a", "1\n3"), attr("b\uFFFD", "2\n4")); !slices.Equal(got, want) {
			t.Errorf("after %d others: %q", others, got[others:])
		}
	}
}

func TestALineWithoutAnEndNeedsAClosedBlock(t *testing.T) {
	block := Block{Text: "half"}
	if line, ok := block.NextLine(); ok || block.At != 0 {
		t.Errorf("an open block gave %q", line)
	}
	block.Closed, block.Last = true, true
	if line, _ := block.NextLine(); line != "half" || !block.Unterminated() {
		t.Errorf("the last block gave %q", line)
	}
}
