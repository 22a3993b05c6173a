// Package pbs reads the accounting logs of OpenPBS, PBS Professional and Torque,
// whose lines are "local time;letter;id;key=value ...".
package pbs

import (
	"strings"

	"github.com/joblake/joblake/extract/internal/accounting"
	"github.com/joblake/joblake/extract/internal/clock"
	"github.com/joblake/joblake/extract/internal/quantity"
	"github.com/joblake/joblake/extract/internal/record"
	"github.com/joblake/joblake/schemas"
)

// Format is a file of server_priv/accounting.
var Format = accounting.NewFormat("pbs", 2, "012", isRecord,
	func(logClock *clock.Clock) accounting.Reader { return &reader{clock: logClock} })

var scheduler = record.Scheduler{Name: schemas.PBS, MaxJobNumber: accounting.MaxJobNumber}

// head is the first three fields of a line.
type head struct {
	stamp      clock.Stamp
	letter, id string
}

func isRecord(line string) bool {
	h, _, ok := cutHead(line)
	return ok && (jobID(h.id) != "" || h.isAboutNoJob())
}

func cutHead(line string) (h head, text string, ok bool) {
	const longestStamp = len("2026-12-25T11:25:53.000000+01:00;")
	at := strings.IndexByte(line[:min(len(line), longestStamp)], ';')
	if at < 0 || len(line) < at+len(";E;") || line[at+2] != ';' || !isLetter(line[at+1]) {
		return h, "", false
	}
	h.letter = line[at+1 : at+2]
	h.id, text, ok = strings.Cut(line[at+len(";E;"):], ";")
	if ok {
		h.stamp, ok = parseStamp(line[:at])
	}
	return h, text, ok
}

func isLetter(c byte) bool { return c|0x20 >= 'a' && c|0x20 <= 'z' }

// parseStamp reads 12/25/2026 11:25:53, or a date that someone has rewritten as ISO.
func parseStamp(text string) (clock.Stamp, bool) {
	const yearAt, yearEnd, length = len("12/25/"), len("12/25/2026"), len("12/25/2026 11:25:53")
	var iso [length]byte
	if len(text) >= length && text[2] == '/' && text[yearAt-1] == '/' {
		// A fraction is left out, since the record's own times have none.
		copy(iso[:], text[yearAt:yearEnd])
		iso[4] = '/'
		copy(iso[5:], text[:yearAt-1])
		copy(iso[yearEnd:], text[yearEnd:])
		stamp, _, ok := clock.Cut(string(iso[:]))
		return stamp, ok
	}
	stamp, rest, ok := clock.Cut(text)
	return stamp, ok && rest == "" && stamp.Year != 0
}

// isAboutNoJob is true for a record of licences, or of a reservation such as R24.
func (h *head) isAboutNoJob() bool {
	return strings.ContainsAny(h.letter, "LUYBFKk") || h.id != "" && isLetter(h.id[0]) && schemas.LeadingNumber(h.id[1:]).Valid()
}

// jobID returns 11, 18[] or 18[3] for an id with its server's name, or "".
func jobID(id string) string {
	id, _, _ = strings.Cut(id, ".")
	_, rest, ok := quantity.CutNumber(id)
	switch {
	case !ok:
		return ""
	case rest == "", rest == "[]",
		len(rest) > 2 && rest[0] == '[' && rest[len(rest)-1] == ']' && quantity.Number(rest[1:len(rest)-1]).Valid():
		return id
	case rest[0] == '-' && quantity.Number(rest[1:]).Valid():
		// Torque wrote a task as 18-3 until 2.5.
		return id[:len(id)-len(rest)] + "[" + rest[1:] + "]"
	}
	return ""
}

type reader struct {
	clock *clock.Clock
	// These are of the record being read.
	values values
	hosts  accounting.Hosts
}

// StartsAfresh tells the accounting parser where the log may be split.
func (r *reader) StartsAfresh(line string) bool {
	h, _, ok := cutHead(line)
	return ok && r.clock.Settles(h.stamp)
}

// Read implements [accounting.Reader].
func (r *reader) Read(line string, mayGoOn bool, out *record.Output) (*schemas.Event, string) {
	h, text, ok := cutHead(line)
	if !ok {
		return nil, whyNoHead(line)
	}
	written := r.clock.Next(h.stamp)
	if h.isAboutNoJob() {
		return nil, ""
	}
	event := out.Begin(&scheduler, schemas.KindPBSAccounting)
	event.JobID = jobID(h.id)
	event.EventCode = h.letter
	event.EventType = typeOf(h.letter)
	if !startsWithKey(text) {
		event.Reason = text
	}
	last, isOneRecord := r.values.read(text, out)
	switch {
	case !isOneRecord:
		return nil, accounting.RunTogether
	case r.values.isCutShort(event, last, mayGoOn):
		return nil, accounting.CutShort
	}
	r.describe(event, out)
	r.setTime(event, written)
	return event, ""
}

// whyNoHead returns "" for prose.
func whyNoHead(line string) string {
	stamp, rest, _ := strings.Cut(line, ";")
	_, hasStamp := parseStamp(stamp)
	switch {
	case holdsHead(rest), !hasStamp && holdsHead(line):
		return accounting.RunTogether
	case hasStamp && strings.Count(rest, ";") >= 2:
		return "the record's type is not one letter"
	case hasStamp && len(stamp) < len(line):
		return accounting.CutShort
	case strings.Contains(line, "Resource_List.") || strings.Contains(line, "resources_used.") ||
		strings.Contains(line, "queue=") || strings.Contains(line, "requestor="):
		return accounting.LostStart
	}
	return ""
}

// holdsHead reports whether text has the "11:25:53;E;" of a record.
func holdsHead(text string) bool {
	for {
		at := strings.IndexByte(text, ';')
		if at < 0 || len(text) < at+len(";E;") {
			return false
		}
		if at >= len("11:25:53") && text[at-3] == ':' && text[at-6] == ':' && isLetter(text[at+1]) && text[at+2] == ';' {
			return true
		}
		text = text[at+1:]
	}
}

// The letters that say more than their type of event.
const (
	letterRestart = "T" // in the place of S, from a checkpoint
	letterMoved   = "M" // to another server

	// OpenPBS begins a new phase of a run when the job gives back nodes.
	letterPruned    = "s" // without the spare nodes that it started with
	letterNextPhase = "c"
	letterLastPhase = "e"
)

func typeOf(letter string) string {
	switch letter {
	case "Q":
		return schemas.TypeSubmit
	case "S", letterRestart:
		return schemas.TypeStart
	case "R":
		return schemas.TypeRequeue
	case "E":
		return schemas.TypeEnd
	case "D", "A", letterMoved:
		return schemas.TypeCancel
	case "z":
		return schemas.TypeSuspend
	case "r":
		return schemas.TypeResume
	case "C":
		return schemas.TypeCheckpoint
	}
	return schemas.TypeOther
}

// setTime prefers the exact time that describe has set to the local time at which
// the line was written.
func (r *reader) setTime(event *schemas.Event, written schemas.Time) {
	if event.EventTime.Valid() {
		if r.clock.LastIsAmbiguous() {
			written = r.clock.SettleLast(event.EventTime)
		}
		r.checkZone(event, written)
		return
	}
	event.EventTime = written
	if event.EventType == schemas.TypeStart {
		event.StartTime = written
	}
	r.clock.Annotate(event)
}

// checkZone compares a line's local time with the Unix time in its record. If they differ by
// just what two zones can, such as 5:30:00, the zone that was assumed is wrong: it marks the
// record, and gives it the offset that the two show. Any other difference is a line written late.
func (r *reader) checkZone(event *schemas.Event, written schemas.Time) {
	const quarterHour, widestSeconds, lateSeconds = 15 * 60, 26 * 60 * 60, 2
	difference := written.Unix() - event.EventTime.Unix()
	late := (difference%quarterHour + quarterHour) % quarterHour
	if difference == late || late > lateSeconds || max(difference, -difference) > widestSeconds {
		return
	}
	asWritten := schemas.Event{EventTime: written}
	r.clock.MarkLocal(&asWritten)
	event.UTCOffsetSeconds = asWritten.UTCOffsetSeconds.Add(schemas.IntOf(difference - late))
	event.Doubts = append(event.Doubts, schemas.DoubtZoneConflict)
}
