package slurmctld

import (
	"strings"

	"github.com/joblake/joblake/extract/internal/clock"
	"github.com/joblake/joblake/extract/internal/record"
)

// Split hands over at the last line with a time, unless that is in the repeated
// autumn hour. The next parser is told the year and the cluster's name.
func (p *parser) Split(text string) (int, record.Parser) {
	for at, line := range record.LinesFromEnd(text) {
		stamp, ok := stampOf(record.Trim(line))
		if !ok {
			continue
		}
		next := &parser{head: p.head, clock: p.clock.Fork(), cluster: p.cluster}
		if stamp.Year == 0 {
			followYears(next.clock, text[:at])
		}
		if !next.clock.SettlesNext(stamp) {
			break
		}
		next.followCluster(text[:at])
		return at, next
	}
	return 0, nil
}

// followCluster takes the cluster's name from text as Parse would.
func (p *parser) followCluster(text string) {
	// The search is quickest for text that starts with a rare letter.
	rareEnd := strings.TrimPrefix(versionWords, "slurmctld ")
	for {
		at := strings.Index(text, rareEnd)
		if at < 0 {
			return
		}
		var line string
		line, text, _ = strings.Cut(text[strings.LastIndexByte(text[:at], '\n')+1:], "\n")
		if _, message, ok := cutPrefix(record.Trim(line)); ok {
			if _, isJob := parseMessage(message); !isJob {
				p.noteCluster(message)
			}
		}
	}
}

// followYears shows logClock the dates in text as Parse would. A line that starts
// with the same date and hour as the one before cannot change the year.
func followYears(logClock *clock.Clock, text string) {
	var lastHour string
	for line := range strings.SplitSeq(text, "\n") {
		line = record.Trim(line)
		hour := leadingHour(line)
		if hour != "" && hour == lastHour {
			continue
		}
		if stamp, ok := stampOf(line); ok {
			logClock.Pass(stamp)
			lastHour = hour
		}
	}
}

// leadingHour returns the "Dec 25 11" or "[Dec 25 11" that line starts with, or "".
// It is also "" for a line of syslog that may hold the daemon's own time as well.
func leadingHour(line string) string {
	const hourEnd, minuteEnd = len("Dec 25 11"), len("Dec 25 11:32")
	stamp, isOwn := strings.CutPrefix(line, "[")
	if len(stamp) <= minuteEnd || stamp[hourEnd] != ':' || stamp[minuteEnd] != ':' || !isOwn && strings.Contains(line, "] ") {
		return ""
	}
	return line[:len(line)-len(stamp)+hourEnd]
}
