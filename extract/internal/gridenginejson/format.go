// Package gridenginejson reads accounting.jsonl, which Open Cluster Scheduler and
// Gridware Cluster Scheduler write from release 9 on: one object to a line.
package gridenginejson

import (
	"strings"

	"github.com/joblake/joblake/extract/internal/accounting"
	"github.com/joblake/joblake/extract/internal/clock"
	"github.com/joblake/joblake/extract/internal/gridengine"
	"github.com/joblake/joblake/extract/internal/record"
	"github.com/joblake/joblake/schemas"
)

// Format is the file common/accounting.jsonl of a cell.
var Format = accounting.NewFormat("gridengine-json", 2, "{", isRecord, newReader)

func newReader(*clock.Clock) accounting.Reader { return new(reader) }

// isRecord leaves out reporting.jsonl, whose records have a type, and may cover only part of a run.
func isRecord(line string) bool {
	return strings.HasPrefix(line, `{"`) &&
		strings.Contains(line, `"ru_wallclock":`) && strings.Contains(line, `"job_number":`) &&
		strings.Contains(line, `"task_number":`) && !strings.Contains(line, `"type":`)
}

type reader struct {
	fields [len(gridengine.Names)]string
	// after has, for each field, the one that last came next. Records keep their
	// order, so this nearly always spares the search for a key.
	after    [len(gridengine.Names)]int
	previous int
	out      *record.Output
}

// Read implements [accounting.Reader].
func (r *reader) Read(line string, _ bool, out *record.Output) (*schemas.Event, string) {
	if line[0] != '{' {
		if strings.Contains(line, `":`) {
			return nil, accounting.LostStart
		}
		return nil, ""
	}
	event := gridengine.Begin(out, schemas.KindGEAccounting)
	clear(r.fields[:])
	r.out = out
	end := r.readObject(line, 0, "", 0)
	switch {
	case end != len(line) && strings.Count(line, `{"job_number"`) > 1:
		return nil, accounting.RunTogether
	case end != len(line):
		return nil, "the record is not valid JSON, so it was cut short or damaged"
	}
	return event, gridengine.Record(r.fields[:]).Fill(event, out)
}

// take keeps a member of the object named group, which is "" for the record itself.
func (r *reader) take(group, key, value string) {
	// Releases before 9.0.6 say usage for eusage. A site may add groups of its own.
	if group != "" && group != "rusage" && group != "eusage" && group != "usage" {
		r.out.Attr(group+"."+key, value)
		return
	}
	place := r.after[r.previous]
	if gridengine.Names[place] != key {
		var isKnown bool
		place, isKnown = gridengine.PlaceOf[key]
		if !isKnown {
			r.out.Attr(key, value)
			return
		}
		r.after[r.previous] = place
	}
	r.fields[place], r.previous = value, place
}
