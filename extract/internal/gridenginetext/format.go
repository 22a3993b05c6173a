// Package gridenginetext reads the accounting file of Sun's Grid Engine and its
// descendants, whose fields are separated by colons and never quoted.
package gridenginetext

import (
	"slices"
	"strings"

	"github.com/joblake/joblake/extract/internal/accounting"
	"github.com/joblake/joblake/extract/internal/clock"
	"github.com/joblake/joblake/extract/internal/gridengine"
	"github.com/joblake/joblake/extract/internal/quantity"
	"github.com/joblake/joblake/extract/internal/record"
	"github.com/joblake/joblake/schemas"
)

// Format is the file common/accounting of a cell.
var Format = accounting.NewFormat("gridengine", 2, queueBytes, isRecord, newReader)

func newReader(*clock.Clock) accounting.Reader { return new(reader) }

const (
	// queueBytes start the name of a queue.
	queueBytes = record.Digits + "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_"

	// leastFields is how many the oldest releases write. The next write two more.
	leastFields = gridengine.MaxVMem + 1
)

var isQueueByte = func() (is [256]bool) {
	for _, c := range []byte(queueBytes + ".-+") {
		is[c] = true
	}
	return is
}()

// startsWithQueue is quick to say no to the lines of other logs.
func startsWithQueue(line string) bool {
	for i := range len(line) {
		if !isQueueByte[line[i]] {
			return i > 0 && line[i] == ':'
		}
	}
	return false
}

func isRecord(line string) bool {
	return startsWithQueue(line) && strings.Count(line, ":") >= leastFields-1 &&
		gridengine.Record(strings.Split(line, ":")).Fits()
}

type reader struct{ fields []string }

// Read implements [accounting.Reader].
func (r *reader) Read(line string, _ bool, out *record.Output) (*schemas.Event, string) {
	r.fields = record.AppendFields(r.fields[:0], line, ':')
	fields := r.fields
	switch {
	case len(fields) < leastFields:
		return nil, whyTooFew(line, len(fields))
	case holdsSecondRecord(fields):
		return nil, accounting.RunTogether + ", or a name holds a colon"
	}
	fields, ok := joinCategory(fields)
	if !ok || len(fields) == leastFields+1 {
		return nil, "the record's fields are not of their types, so it was cut short or damaged"
	}
	if strings.IndexByte(line, 0xff) >= 0 {
		// Univa writes the byte 255 for a colon within a field.
		for place := range fields {
			fields[place] = strings.ReplaceAll(fields[place], "\xff", ":")
		}
	}
	event := gridengine.Begin(out, schemas.KindGEAccounting)
	return event, gridengine.Record(fields).Fill(event, out)
}

// whyTooFew returns "" for prose.
func whyTooFew(line string, fieldCount int) string {
	const fieldsInProse = 6
	if fieldCount > fieldsInProse || fieldCount > 2 && startsWithQueue(line) && !strings.Contains(line, " ") {
		return "the line has fewer than the 43 fields of a record, so it has lost its start or its end"
	}
	return ""
}

// holdsSecondRecord reports whether a record was written onto the end of one that was cut short.
func holdsSecondRecord(fields []string) bool {
	for at := 1; len(fields)-at >= leastFields; at++ {
		if rest := gridengine.Record(fields[at:]); rest.Fits() && endsCategory(rest, gridengine.Category) {
			return true
		}
	}
	return false
}

// joinCategory puts together the one field that can hold colons, as in "-binding linear:1".
func joinCategory(fields []string) (joined []string, ok bool) {
	const first = gridengine.Category
	for last := first; len(fields)-(last-first) >= leastFields; last++ {
		if !endsCategory(fields, last) {
			continue
		}
		if last > first {
			fields = slices.Replace(fields, first, last+1, strings.Join(fields[first:last+1], ":"))
		}
		return fields, true
	}
	return nil, false
}

// endsCategory reports whether iow, pe_taskid and maxvmem follow a field.
func endsCategory(fields []string, at int) bool {
	isNumber := func(text string) bool {
		return text != "" && text[len(text)-1]-'0' <= 9 && quantity.Decimal(text).Valid()
	}
	task := fields[at+2]
	return isNumber(fields[at+1]) && isNumber(fields[at+3]) && (task == "NONE" || task != "" && !isNumber(task))
}
