package qacct

import (
	"fmt"
	"hash/crc32"
	"maps"
	"slices"
	"strings"

	"github.com/joblake/joblake/extract/internal/accounting"
	"github.com/joblake/joblake/extract/internal/clock"
	"github.com/joblake/joblake/extract/internal/gridengine"
	"github.com/joblake/joblake/extract/internal/quantity"
	"github.com/joblake/joblake/extract/internal/record"
	"github.com/joblake/joblake/schemas"
)

// placeOf also has the names that qacct gives to fields in the place of the manual's.
var placeOf = func() map[string]int {
	places := maps.Clone(gridengine.PlaceOf)
	for printed, name := range map[string]string{
		"jobname": "job_name", "jobnumber": "job_number", "taskid": "task_number", "qsub_time": "submission_time",
		"ar_sub_time": "ar_submission_time", "jc_name": "job_class", "submit_cmd": "submit_cmd_line",
	} {
		places[printed] = places[name]
	}
	return places
}()

func placesOf(names string) (places []int) {
	for name := range strings.FieldsSeq(names) {
		places = append(places, placeOf[name])
	}
	return places
}

var (
	firstPlace = placeOf["qname"]
	submitTime = placeOf["qsub_time"]
	startTime  = placeOf["start_time"]
	endTime    = placeOf["end_time"]
	grantedPE  = placeOf["granted_pe"]
	wallClock  = placeOf["ru_wallclock"]
	largestRSS = placeOf["ru_maxrss"]

	// Every release prints these. A record that lacks one would name the wrong job, or be billed wrongly.
	needed = placesOf(`qname hostname owner project jobnumber taskid account qsub_time start_time end_time
		granted_pe slots failed exit_status ru_wallclock cpu maxvmem`)

	explained = placesOf("failed exit_status")
	undefined = placesOf("taskid arid ar_sub_time")
	durations = placesOf("ru_wallclock ru_utime ru_stime cpu iow wallclock")
	sizes     = placesOf("ru_ixrss ru_ismrss ru_idrss ru_isrss maxvmem maxrss maxpss")
	// telling are the fields in which two tasks of one job differ, in whatever zone they are printed.
	telling = placesOf("hostname ru_wallclock ru_utime ru_stime ru_maxrss ru_minflt ru_nvcsw ru_nivcsw cpu")
)

// entry is the fields of one record, as printed.
type entry struct {
	fields [len(gridengine.Names)]string
	seen   [len(gridengine.Names)]bool
	count  int
	// others are the fields that only some releases or sites have.
	others []schemas.Attr
	// valueColumn is where the value of the first field starts.
	valueColumn int
	isTorn      bool
}

func (e *entry) reset() { *e = entry{others: e.others[:0]} }

func (e *entry) has(place int) bool { return e.seen[place] }

// isRecord tells a record, or the rest of one, from prose that starts with a word such as "group".
func (e *entry) isRecord() bool {
	return e.has(firstPlace) || e.has(submitTime) || e.has(wallClock) || e.count > 1 && e.has(gridengine.MaxVMem)
}

// What a line is to a record.
const (
	added = iota
	repeated
	stray
)

func (e *entry) add(line string) int {
	name, value, column := cutName(line)
	place, isKnown := placeOf[name]
	switch {
	case isKnown && e.has(place):
		return repeated
	case isKnown:
		e.fields[place], e.seen[place] = value, true
		e.count++
	case name != "" && (column == e.valueColumn && column > len(name)+1 || strings.Contains(name, "_")):
		e.others = append(e.others, schemas.Attr{Key: name, Value: value})
	default:
		return stray
	}
	if e.valueColumn == 0 {
		e.valueColumn = column
	}
	// A rule on the line of a field is that of a record which was written onto its end.
	e.isTorn = e.isTorn || strings.HasSuffix(value, rule+rule+rule+rule) || strings.HasSuffix(value, "\x00")
	return added
}

// cutName returns the name that a line starts with, the value, and where that starts. The name is "" for prose.
func cutName(line string) (name, value string, column int) {
	for column < len(line) && (line[column]-'a' <= 'z'-'a' || line[column]-'0' <= 9 || line[column] == '_') {
		column++
	}
	name, value = line[:column], record.Trim(line[column:])
	if value != "" && len(name)+len(value) == len(line) {
		return "", "", 0
	}
	return name, value, len(line) - len(value)
}

// fill fills the event's columns, or returns the reason for rejecting the record.
func (e *entry) fill(event *schemas.Event, logClock *clock.Clock, out *record.Output) (reason string) {
	switch {
	case !e.has(firstPlace):
		return "the lines are part of a record that has lost its start"
	case e.isTorn, !e.has(gridengine.MaxVMem):
		return accounting.CutShort
	}
	if at := slices.IndexFunc(needed, func(place int) bool { return !e.has(place) }); at >= 0 {
		return "the record lacks its " + gridengine.Names[needed[at]] + ", so lines of it are lost"
	}
	dates := accounting.Dates{Submit: e.takeDate(submitTime), Start: e.takeDate(startTime), End: e.takeDate(endTime)}
	e.spellAsInFile()
	event.ElapsedSeconds = quantity.Decimal(e.fields[wallClock])
	if !dates.Store(event, logClock, nil) {
		return "the record has a date that cannot be read; print it with LC_ALL=C"
	}
	if reason := gridengine.Record(e.fields[:]).Fill(event, out); reason != "" {
		return reason
	}
	if isParallel := e.fields[grantedPE] != "NONE"; isParallel {
		e.amendParallel(event)
	}
	for _, other := range e.others {
		if other.Value != "NONE" {
			out.Attr(other.Key, other.Value)
		}
	}
	return ""
}

// takeDate leaves the 0 that stands for no time in the field.
func (e *entry) takeDate(place int) (date string) {
	date, e.fields[place] = e.fields[place], "0"
	if date == "-/-" {
		return ""
	}
	return date
}

// spellAsInFile takes off the units and the explanations that qacct adds.
func (e *entry) spellAsInFile() {
	fields := &e.fields
	for _, place := range explained {
		// As in "137 (Killed)" and "100 : assumedly after job".
		if end := strings.IndexAny(fields[place], " \t:"); end >= 0 {
			fields[place] = fields[place][:end]
		}
	}
	for _, place := range undefined {
		if fields[place] == "undefined" {
			fields[place] = "0"
		}
	}
	for _, place := range durations {
		fields[place] = strings.TrimSuffix(fields[place], "s")
	}
	for _, place := range sizes {
		fields[place] = strings.TrimSuffix(fields[place], "B")
	}
	if size, hasUnit := strings.CutSuffix(fields[largestRSS], "B"); hasUnit {
		// Grid Engine 8.1 prints this number of KiB as if it were bytes.
		if kibibytes := quantity.Size(size, 1); kibibytes.Valid() {
			fields[largestRSS] = kibibytes.String()
		}
	}
	for _, other := range e.others {
		if other.Key == "hard_resources" && other.Value != "NONE" && !e.has(gridengine.Category) {
			fields[gridengine.Category] = "-l " + other.Value
		}
	}
}

// amendParallel allows for the releases that do not print the category, or which task a record is of.
func (e *entry) amendParallel(event *schemas.Event) {
	if !e.has(gridengine.Category) {
		event.RequestCPUs = schemas.Int{}
	}
	if e.has(gridengine.PETaskID) || !event.StartTime.Valid() {
		return
	}
	// The fold tells such a job from its tasks. Those that end in one second must stay apart.
	var sum uint32
	for _, place := range telling {
		sum = crc32.Update(sum, crc32.IEEETable, []byte(e.fields[place]+" "))
	}
	event.EventSubtype = fmt.Sprintf("job_or_task:%08x", sum)
}
