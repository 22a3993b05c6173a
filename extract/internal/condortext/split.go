package condortext

import (
	"strings"

	"github.com/joblake/joblake/extract/internal/clock"
	"github.com/joblake/joblake/extract/internal/record"
)

// splitSearchBytes is how far from a block's end a piece may end.
const splitSearchBytes = 64 << 10

// Split hands over at an event whose time does not depend on earlier ones, or
// depends on them only for its year.
func (p *parser) Split(text string) (int, record.Parser) {
	var h header
	triedYearless := false
	for at, line := range record.LinesFromEnd(text) {
		if at == 0 || at+len(line) <= len(text)-splitSearchBytes {
			break
		}
		if h.parse(line) != hasTime || !h.isEvent() {
			continue
		}
		if p.clock.Settles(h.stamp) {
			return at, newParser(p.clock.Fork())
		}
		if h.stamp.Year == 0 && !triedYearless {
			triedYearless = true
			fork := p.clock.Fork()
			if followYears(fork, text[:at]) && fork.SettlesNext(h.stamp) {
				return at, newParser(fork)
			}
		}
	}
	return 0, nil
}

// followYears shows logClock the dates of the events in text as Parse would. It is
// false if a new date stands in mid-line, where only Parse can tell if it counts.
func followYears(logClock *clock.Clock, text string) bool {
	var h header
	// lastDate is the ") 12/25 " of the last event. The same again changes no year.
	var lastDate string
	for at := codeLength; at < len(text); at++ {
		gap := strings.IndexByte(text[at:], '(')
		if gap < 0 {
			break
		}
		at += gap
		start := at - codeLength
		if !isCode(text[start:]) {
			continue
		}
		date := dateAfterID(text[at:])
		if date != "" && date == lastDate {
			continue
		}
		line, _, _ := strings.Cut(text[start:], "\n")
		if h.parse(record.Trim(line)) != hasTime || !h.isEvent() {
			continue
		}
		if skipBlanks(text[strings.LastIndexByte(text[:start], '\n')+1:start]) != "" {
			return false
		}
		logClock.Pass(h.stamp)
		lastDate = date
	}
	return true
}

// dateAfterID returns the ") 12/25 " of "(490.000.000) 12/25 11:25:53", or "".
func dateAfterID(text string) string {
	const longestID, dateLength = 64, len(") 12/25 ")
	at := strings.IndexByte(text[:min(len(text), longestID)], ')')
	if at < 0 || at+dateLength > len(text) {
		return ""
	}
	date := text[at : at+dateLength]
	if date[len(") 12")] != '/' || date[dateLength-1] != ' ' {
		return ""
	}
	return date
}
