package slurm

import (
	"github.com/joblake/joblake/extract/internal/record"
	"github.com/joblake/joblake/schemas"
)

// The values that cannot be true are caught here, before others are derived from
// them, and so that attrs has them as Slurm printed them.

// isImpossibleCount reports whether text, which was read as count, is NO_VAL or more. It
// needs the text because NO_VAL64, 18446744073709551614, is too long to be read.
func isImpossibleCount(text string, count schemas.Int) bool {
	return count.Value() >= record.ImpossibleCount || !count.Valid() && IsNumber(text)
}

// dropImpossibleTime is for the times that others are measured from.
func (r *Record) dropImpossibleTime(field Field, moment *schemas.Time) {
	if record.IsImpossibleTime(*moment) || r.isUnixZero(field, *moment) {
		record.DoubtImpossible(r.event)
		*moment = schemas.Time{}
	}
}

// isUnixZero reports whether a field, which was read as moment, says Unix time 0. A bare "0"
// is not read as a time, and is no word for none either: Slurm's text says Unknown or None.
func (r *Record) isUnixZero(field Field, moment schemas.Time) bool {
	return !moment.Valid() && r.text(field) == "0"
}

// dropImpossibleStart also drops a run time that Slurm counted from that start.
func (r *Record) dropImpossibleStart(times *times) {
	event := r.event
	record.DoubtImpossible(event)
	times.start = schemas.Time{}
	var until schemas.Time
	if schemas.IsOver(event.State) {
		until = times.end
	}
	if record.IsImpossibleRunTime(event.ElapsedSeconds, times.submit, until) {
		event.ElapsedSeconds = schemas.Float{}
		r.typed &^= 1<<Elapsed | 1<<ElapsedSeconds
	}
}
