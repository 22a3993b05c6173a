package extract

import (
	"slices"

	"github.com/joblake/joblake/extract/internal/record"
	"github.com/joblake/joblake/schemas"
)

// FillFromAttrs brings an event that an earlier release stored up to date, as far as
// that can be done without its log. It moves values from attrs into the columns that
// now hold them, and values that cannot be true the other way.
//
// The event must have all its columns. It keeps its identity, and a second call
// changes nothing.
func FillFromAttrs(event *schemas.Event) {
	eventTime := event.EventTime
	event.Attrs = slices.Clone(event.Attrs)
	record.DropImpossible(event)
	event.EventTime = eventTime
	for _, format := range formats {
		if format.Name == event.SourceFormat && format.FillFromAttrs != nil {
			format.FillFromAttrs(event)
		}
	}
}
