package slurmctld

import (
	"strings"

	"github.com/joblake/joblake/extract/internal/clock"
	"github.com/joblake/joblake/extract/internal/quantity"
	"github.com/joblake/joblake/extract/internal/record"
	"github.com/joblake/joblake/extract/internal/slurm"
)

// cutPrefix splits a line of the controller's own log, or of syslog, into its
// time and its message. The stamp is zero if the brackets hold no time.
func cutPrefix(line string) (stamp clock.Stamp, message string, ok bool) {
	if strings.HasPrefix(line, "[") {
		return cutBrackets(line)
	}
	stamp, message, ok = cutSyslog(line)
	if !ok {
		return stamp, "", false
	}
	// The daemon's own prefix comes along when systemd captures its output.
	message = strings.TrimPrefix(message, "slurmctld: ")
	if own, rest, ok := cutBrackets(message); ok && own.Month != 0 {
		return own, rest, true
	}
	return stamp, message, true
}

func cutBrackets(line string) (stamp clock.Stamp, message string, ok bool) {
	inside, message, ok := strings.Cut(line, "] ")
	if !ok || line[0] != '[' {
		return stamp, "", false
	}
	stamp, _, _ = cutStamp(inside[1:])
	return stamp, record.Trim(message), true
}

// cutSyslog reads "STAMP host slurmctld[12]: message", and RFC 5424's
// "<30>1 STAMP host slurmctld 12 - - message".
func cutSyslog(line string) (stamp clock.Stamp, message string, ok bool) {
	if strings.HasPrefix(line, "<") {
		_, line, _ = strings.Cut(line, ">")
		line = strings.TrimPrefix(line, "1 ")
	}
	stamp, line, ok = cutStamp(line)
	if !ok {
		return stamp, "", false
	}
	_, line, _ = strings.Cut(record.Trim(line), " ")
	tag, message, _ := strings.Cut(line, " ")
	if tag == "slurmctld" {
		_, message, _ = strings.Cut(message, " - - ")
	}
	return stamp, record.Trim(message), strings.HasPrefix(tag, "slurmctld")
}

// cutStamp reads the ISO forms of LogTimeFormat, and "Dec 25 11:32:01".
func cutStamp(text string) (stamp clock.Stamp, rest string, ok bool) {
	const shortLength = len("Dec 25 11:32:01")
	stamp, rest, ok = clock.Cut(text)
	if ok {
		return stamp, rest, true
	}
	if len(text) < shortLength || text[3] != ' ' || text[9] != ':' {
		return stamp, text, false
	}
	date, ok := clock.ParseDate(text[:shortLength])
	if !ok {
		return stamp, text, false
	}
	// thread_id adds microseconds, without their leading zeros.
	rest = text[shortLength:]
	if fraction, found := strings.CutPrefix(rest, "."); found {
		digits := slurm.CountDigits(fraction)
		date.Micros, rest = int(quantity.Number(fraction[:digits]).Value()%1e6), fraction[digits:]
	}
	return date.Stamp, rest, true
}
