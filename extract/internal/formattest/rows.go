package formattest

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/joblake/joblake/schemas"
)

// Columns returns an event's known columns by name, and its attrs as "attrs.Key".
func Columns(event *schemas.Event) map[string]string {
	columns := map[string]string{}
	eachColumn(event, func(name, value string) { columns[name] = value })
	if len(event.Doubts) > 0 {
		columns["doubts"] = strings.Join(event.Doubts, ",")
	}
	return columns
}

func eachColumn(event *schemas.Event, visit func(name, value string)) {
	for field, value := range reflect.ValueOf(*event).Fields() {
		if !value.IsZero() && value.Kind() != reflect.Slice {
			name, _, _ := strings.Cut(field.Tag.Get("column"), ",")
			visit(name, fmt.Sprint(value.Interface()))
		}
	}
	for _, attr := range event.Attrs {
		visit("attrs."+attr.Key, attr.Value)
	}
}

// describe spells an event with one known column to a line.
func describe(event *schemas.Event, leaveOut ...string) string {
	var text strings.Builder
	eachColumn(event, func(name, value string) {
		if slices.Contains(leaveOut, name) {
			return
		}
		if strings.ContainsFunc(value, func(r rune) bool { return !strconv.IsPrint(r) }) {
			value = strconv.Quote(value)
		}
		fmt.Fprintf(&text, "%s: %s\n", name, value)
	})
	return text.String()
}

func describeAll(events []schemas.Event, leaveOut ...string) []string {
	rows := make([]string, len(events))
	for i := range events {
		rows[i] = describe(&events[i], leaveOut...)
	}
	return rows
}

const capacityKind = "capacity"

// asEvent lets the suite treat a row of capacity as an event, which has its columns in attrs.
func asEvent(row *schemas.Capacity, line int64) schemas.Event {
	event := schemas.Event{
		Scheduler: schemas.Slurm, RecordKind: capacityKind, EventType: schemas.TypeOther, SourceLine: schemas.IntOf(line),
	}
	for field, value := range reflect.ValueOf(*row).Fields() {
		if !value.IsZero() {
			event.Attrs = append(event.Attrs, schemas.Attr{Key: field.Tag.Get("column"), Value: fmt.Sprint(value.Interface())})
		}
	}
	return event
}
