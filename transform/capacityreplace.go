package transform

import (
	"slices"

	"github.com/joblake/joblake/schemas"
)

// CapacityRecord is equal for the copies of one row of capacity.
type CapacityRecord struct {
	kind, name string
	start      schemas.Time
	// isAsWritten says that start is a local time, taken as UTC.
	isAsWritten bool
}

// CapacityRecordsOf returns what a row shares with its copies: its start, and also the start as
// it was written if that is a local time, which a copy may have in another zone.
func CapacityRecordsOf(row *schemas.Capacity) []CapacityRecord {
	records := []CapacityRecord{{kind: row.Kind, name: row.Name, start: row.StartTime}}
	if offset := row.UTCOffsetSeconds; offset.Valid() {
		written := row.StartTime.AddSeconds(float64(offset.Value()))
		records = append(records, CapacityRecord{row.Kind, row.Name, written, true})
	}
	return records
}

// CorrectCapacity gives row each value that its copy right states, and reports whether it had
// another. An end that is open, or only planned, corrects no better one.
func CorrectCapacity(row, right *schemas.Capacity) (differed bool) {
	if row.StartTime != right.StartTime {
		if row.EndTime.Valid() {
			row.EndTime = right.StartTime.AddSeconds(row.EndTime.SecondsSince(row.StartTime).Value())
		}
		row.StartTime, row.UTCOffsetSeconds, differed = right.StartTime, right.UTCOffsetSeconds, true
	}
	if endRank(right) >= endRank(row) {
		correct(&row.EndTime, right.EndTime, &differed)
		row.EndIsFinal = right.EndIsFinal
	}
	// Only a dump with StateRaw can show that a node was in maintenance.
	if row.State != right.State+"$" {
		correct(&row.State, right.State, &differed)
	}
	correct(&row.Reason, right.Reason, &differed)
	correct(&row.CPUs, right.CPUs, &differed)
	correct(&row.GPUs, right.GPUs, &differed)
	correct(&row.Nodes, right.Nodes, &differed)
	if len(right.Hosts) > 0 {
		differed = differed || len(row.Hosts) > 0 && !slices.Equal(row.Hosts, right.Hosts)
		row.Hosts = right.Hosts
	}
	return differed
}

func correct[T comparable](value *T, right T, differed *bool) {
	var unknown T
	if right != unknown {
		*differed = *differed || !mayEqual(*value, right)
		*value = right
	}
}
