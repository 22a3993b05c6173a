package notation

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/joblake/joblake/schemas"
)

var (
	ambiguousTime = regexp.MustCompile(`[\d.]+\?`)
	orderOfFile   = regexp.MustCompile(` order=(\w+)`)
)

// ambiguousEvent reads a line that has times of the repeated autumn hour.
func ambiguousEvent(line string) *schemas.Event {
	var order string
	if found := orderOfFile.FindStringSubmatch(line); found != nil {
		order, line = found[1], strings.Replace(line, found[0], "", 1)
	}
	lines := bothHoursOf(line)
	e := Event(lines[0] + " utc_offset=7200")
	var readings []schemas.Reading
	for _, line := range lines {
		r := schemas.ReadingsOf(Event(line))[0]
		isInSecondHour := r.EventTime != e.EventTime
		r.AgainstOrder = order != "" && isInSecondHour == (order == "first")
		r.InBothHours = order == "again" && isInSecondHour
		times := []schemas.Time{r.SubmitTime, r.StartTime, r.EndTime}
		times = slices.DeleteFunc(times, func(t schemas.Time) bool { return !t.Valid() })
		if slices.IsSortedFunc(times, schemas.Time.Compare) {
			readings = append(readings, r)
		}
	}
	if len(readings) > 0 {
		likeliest := slices.MinFunc(readings, func(a, b schemas.Reading) int { return a.Compare(&b) })
		e.UTCOffsetSeconds = schemas.IntOf(7200 - likeliest.EventTime.Unix() + e.EventTime.Unix())
		likeliest.Store(e, readings)
	}
	return e
}

// bothHoursOf spells out "start=60?" as "start=60" and "start=3660", and so for each such time in a line.
func bothHoursOf(line string) (lines []string) {
	written := ambiguousTime.FindString(line)
	if written == "" {
		return []string{line}
	}
	for _, laterSeconds := range []float64{0, 3600} {
		seconds := strconv.FormatFloat(parseNumber(strings.TrimSuffix(written, "?"))+laterSeconds, 'f', -1, 64)
		lines = append(lines, bothHoursOf(ambiguousTime.ReplaceAllStringFunc(line, func(other string) string {
			if other == written {
				return seconds
			}
			return other
		}))...)
	}
	return lines
}
