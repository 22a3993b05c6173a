// Package notation lets tests write an event as one line, with times in
// seconds after 1,700,000,000:
//
//	KIND ID TIME CODE column=value ...
//
// ID is "7.0", "7", "7_1", "7_1(9)" with a raw id, or "7/batch" with a step. A
// controller line's CODE is its type. Other columns follow from the code as
// they do in the parsers, unless the line sets them. A value with spaces stands
// in double quotes, and attrs.KEY=value adds to attrs.
//
// "600?" is a local time of the repeated autumn hour: 600, or an hour later. With
// order=first or order=second, the record's place in its file speaks for that hour.
// order=again is the second, in a file that has such a record in the first hour too.
package notation

import (
	"cmp"
	"fmt"
	"reflect"
	"regexp"
	"strconv"
	"strings"

	"github.com/joblake/joblake/schemas"
)

const epoch = 1_700_000_000

var impliedStates = map[string]string{
	"000": "pending", "001": "running", "004": "pending", "005": "completed", "007": "pending", "009": "cancelled",
	"010": "suspended", "011": "running", "012": "held", "013": "pending", "024": "pending",
	"1": "pending", "2": "running", "3": "cancelled", "4": "completed", "5": "held",
	"PENDING": "pending", "REQUEUED": "pending", "RUNNING": "running", "CONFIGURING": "running", "RESIZING": "running",
	"COMPLETING": "running", "SUSPENDED": "suspended", "COMPLETED": "completed", "FAILED": "failed",
	"CANCELLED": "cancelled", "TIMEOUT": "timeout", "NODE_FAIL": "node_fail", "PREEMPTED": "preempted",
	"OUT_OF_MEMORY": "out_of_memory", "FOO": "unknown",
	"submit": "pending", "start": "running", "requeue": "pending", "suspend": "suspended", "resume": "running",
}

var htcondorTypes = map[string]string{
	"000": schemas.TypeSubmit, "001": schemas.TypeStart, "003": schemas.TypeCheckpoint, "004": schemas.TypeEvict,
	"005": schemas.TypeEnd, "006": schemas.TypeUsage, "007": schemas.TypeError, "009": schemas.TypeCancel,
	"010": schemas.TypeSuspend, "011": schemas.TypeResume, "012": schemas.TypeHold, "013": schemas.TypeRelease,
	"021": schemas.TypeError, "022": schemas.TypeDisconnect, "023": schemas.TypeReconnect,
	"024": schemas.TypeReconnectFailed, "040": schemas.TypeTransfer,
}

var slurmTypes = map[string]string{
	schemas.KindSnapshot: schemas.TypeSnapshot,
	schemas.KindSacct:    schemas.TypeAccounting, schemas.KindJobcomp: schemas.TypeAccounting,
}

var accountingKinds = map[string]string{
	schemas.KindPBSAccounting: schemas.PBS, schemas.KindLSBAcct: schemas.LSF, schemas.KindGEAccounting: schemas.GridEngine,
	schemas.KindLSFReport: schemas.LSF, schemas.KindQacct: schemas.GridEngine,
}

var pbsTypes = map[string]string{
	"Q": schemas.TypeSubmit, "S": schemas.TypeStart, "R": schemas.TypeRequeue, "E": schemas.TypeEnd,
	"D": schemas.TypeCancel, "A": schemas.TypeCancel, "z": schemas.TypeSuspend, "r": schemas.TypeResume,
}

// implyAccounting takes a PBS letter as the code, and for LSF and Grid Engine the state.
func implyAccounting(e *schemas.Event) {
	e.Scheduler = accountingKinds[e.RecordKind]
	e.EventType = schemas.TypeAccounting
	e.State = e.EventCode
	if e.Scheduler == schemas.PBS {
		e.EventType = cmp.Or(pbsTypes[e.EventCode], schemas.TypeOther)
		e.State = cmp.Or(impliedStates[e.EventType], map[string]string{"E": schemas.Completed}[e.EventCode])
	}
	switch e.EventType {
	case schemas.TypeStart:
		e.StartTime = e.EventTime
	case schemas.TypeEnd, schemas.TypeAccounting:
		e.EndTime = e.EventTime
	}
}

// Event reads one line. It panics on a mistake in it, and leaves event_seq unset.
func Event(line string) *schemas.Event {
	if strings.Contains(line, "?") && ambiguousTime.MatchString(line) {
		return ambiguousEvent(line)
	}
	words := Words(line)
	e := &schemas.Event{
		Scheduler: schemas.Slurm, RecordKind: words[0], EventTime: parseTime(words[2]),
		EventCode: words[3], EventType: slurmTypes[words[0]], State: impliedStates[words[3]],
	}
	id, step, _ := strings.Cut(words[1], "/")
	e.JobID, e.RawJobID, _ = strings.Cut(strings.TrimSuffix(id, ")"), "(")
	e.StepID = step
	switch {
	case accountingKinds[e.RecordKind] != "":
		implyAccounting(e)
	case e.RecordKind == schemas.KindEvent || e.RecordKind == schemas.KindJobAd:
		e.Scheduler, e.EventType = schemas.HTCondor, htcondorTypes[e.EventCode]
	case !strings.ContainsAny(e.JobID, "_+") && e.RawJobID == "":
		e.RawJobID = e.JobID
	}
	e.JobNumber, e.RawJobNumber = schemas.LeadingNumber(e.JobID), schemas.LeadingNumber(e.RawJobID)
	for _, word := range words[4:] {
		column, value, _ := strings.Cut(word, "=")
		setColumn(e, column, value)
	}
	if e.RecordKind == schemas.KindController {
		e.EventType = e.EventCode
		e.EventSubtype = cmp.Or(e.EventSubtype, e.EventCode)
		e.EventCode = strings.ToUpper(e.State)
		switch e.EventType {
		case schemas.TypeSubmit:
			e.SubmitTime = e.EventTime
		case schemas.TypeStart:
			e.StartTime = e.EventTime
		case schemas.TypeCancel:
			e.EventSubtype = schemas.SubtypeKillRequest
		}
	}
	return e
}

var word = regexp.MustCompile(`([^\s"]|"[^"]*")+`)

// Words splits a line at the spaces that are not in quotes, and drops the quotes.
func Words(line string) []string {
	if !strings.Contains(line, `"`) {
		return strings.Fields(line)
	}
	words := word.FindAllString(line, -1)
	for i := range words {
		words[i] = strings.ReplaceAll(words[i], `"`, "")
	}
	return words
}

func parseTime(seconds string) schemas.Time {
	return schemas.Unix(epoch).AddSeconds(parseNumber(seconds))
}

// parseNumber reads a number that may end in d for days or G for GiB.
func parseNumber(text string) float64 {
	unit := cmp.Or(map[byte]float64{'d': 86400, 'G': 1 << 30}[text[len(text)-1]], 1)
	number, err := strconv.ParseFloat(strings.TrimRight(text, "dG"), 64)
	if err != nil {
		panic(err)
	}
	return number * unit
}

// columnOf finds a row's field by its column's name, which may lack its unit.
func columnOf(table *schemas.Table, row any, name string) any {
	for _, unit := range []string{"", "_time", "_seconds", "_bytes", "_name"} {
		if i := table.Index(name + unit); i >= 0 {
			return reflect.ValueOf(row).Elem().Field(i).Addr().Interface()
		}
	}
	panic("no column " + name + " in " + table.Name)
}

func setColumn(e *schemas.Event, column, value string) {
	if key, isAttr := strings.CutPrefix(column, "attrs."); isAttr {
		e.Attrs = append(e.Attrs, schemas.Attr{Key: key, Value: value})
		return
	}
	switch field := columnOf(schemas.Events.Table, e, column).(type) {
	case *string:
		*field = value
	case *schemas.Int:
		*field = schemas.IntOf(int64(parseNumber(value)))
	case *schemas.Float:
		*field = schemas.FloatOf(parseNumber(value))
	case *schemas.Time:
		*field = parseTime(value)
	case *schemas.Bool:
		*field = schemas.BoolOf(value == "true")
	case *[]string:
		*field = strings.Split(value, ",")
	}
}

// Column returns a column of a row as tests write it.
func Column(table *schemas.Table, row any, column string) string {
	switch field := columnOf(table, row, column).(type) {
	case *string:
		return cmp.Or(*field, "NULL")
	case *[]string:
		if *field == nil {
			return "NULL"
		}
		return strings.Join(*field, ",")
	case *schemas.Time:
		return field.SecondsSince(schemas.Unix(epoch)).String()
	default:
		return fmt.Sprint(field)
	}
}
