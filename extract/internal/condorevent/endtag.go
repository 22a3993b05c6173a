package condorevent

import (
	"strings"
	"time"

	"github.com/joblake/joblake/extract/internal/classad"
	"github.com/joblake/joblake/extract/internal/clock"
	"github.com/joblake/joblake/extract/internal/record"
	"github.com/joblake/joblake/schemas"
)

// exactClock reads only exact times, which leave it as it is.
var exactClock = clock.New(time.UTC, 0)

// endTagTime returns the time in the tag that says how an execution ended, or NULL.
func endTagTime(tag string) schemas.Time {
	stamp, ok := endTagStamp(tag)
	if !ok {
		return schemas.Time{}
	}
	t := exactClock.Read(stamp).Early
	if t.Unix() == 0 || record.IsImpossibleTime(t) {
		return schemas.Time{}
	}
	return t
}

// endTagStamp reads `[ When = 1798220122; … ]` or "… at 2026-12-25T17:25:35Z …".
func endTagStamp(tag string) (clock.Stamp, bool) {
	if strings.HasPrefix(tag, "[") {
		for field := range classad.Fields(tag) {
			if field.Name == "When" {
				return clock.ParseUnix(field.Value)
			}
		}
	}
	_, after, _ := strings.Cut(tag, " at ")
	stamp, _, ok := clock.Cut(after)
	return stamp, ok && stamp.Exact
}
