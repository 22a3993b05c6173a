// Package lsf reads lsb.acct, the accounting log of LSF and of its descendants
// OpenLava and Volclava. Its fields are known by their place, and named as in the manual.
package lsf

import (
	"cmp"
	"strings"

	"github.com/joblake/joblake/extract/internal/accounting"
	"github.com/joblake/joblake/extract/internal/clock"
	"github.com/joblake/joblake/extract/internal/record"
	"github.com/joblake/joblake/schemas"
)

// Format is lsb.acct and its rotations.
var Format = accounting.NewFormat("lsf", 2, `"`, isRecord, func(*clock.Clock) accounting.Reader { return new(reader) })

// Scheduler is for the formats of LSF.
var Scheduler = record.Scheduler{Name: schemas.LSF, MinJobNumber: 1, MaxJobNumber: accounting.MaxJobNumber}

// The types of record in lsb.acct.
const (
	jobFinish         = "JOB_FINISH"
	jobResize         = "JOB_RESIZE"
	reservationFinish = "EVENT_ADRSV_FINISH"
)

const shifted = "the record's fields are not those of its type, so it was cut short or damaged"

func isRecord(line string) bool {
	return strings.HasPrefix(line, `"`+jobFinish+`" "`) || strings.HasPrefix(line, `"`+jobResize+`" "`) ||
		strings.HasPrefix(line, `"`+reservationFinish+`" "`)
}

type reader struct{ hosts accounting.Hosts }

// Read implements [accounting.Reader].
func (r *reader) Read(line string, _ bool, out *record.Output) (*schemas.Event, string) {
	f := fields{rest: line}
	recordType := f.text()
	if recordType != jobFinish && holdsRecord(line[1:]) {
		return nil, accounting.RunTogether
	}
	quotedType := `"` + jobFinish + `"`
	switch {
	case recordType == jobFinish, recordType == jobResize:
	case recordType == reservationFinish:
		return nil, ""
	case recordType != "" && f.atText() && strings.Trim(recordType, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_2") == "":
		return nil, "the record's type is not one of lsb.acct"
	case strings.HasPrefix(quotedType, line):
		return nil, accounting.CutShort
	case strings.Contains(line, `" "`) || strings.Contains(line, ` "" `):
		return nil, accounting.LostStart
	default:
		return nil, ""
	}

	event := out.Begin(&Scheduler, schemas.KindLSBAcct)
	event.EventCode = recordType
	out.Attr("version", f.text())
	event.EventTime = readTime(&f)
	_, event.JobID = f.integer()
	if recordType == jobResize {
		return r.readResize(&f, event, out)
	}

	job := finish{fields: f, event: event, out: out, hostList: &r.hosts}
	job.readHead()
	switch {
	case job.isBroken && holdsRecord(line[1:]), holdsRecord(job.rest):
		return nil, accounting.RunTogether
	case job.isBroken:
		return nil, shifted
	case job.status&(statusDone|statusExit) == 0:
		return nil, "the record's jStatus is neither DONE nor EXIT"
	}
	job.readTail()
	job.setReserved()
	job.setOutcome()
	return event, ""
}

// readResize reads the rest of a JOB_RESIZE, which has the allocation that ends with it.
func (r *reader) readResize(f *fields, event *schemas.Event, out *record.Output) (*schemas.Event, string) {
	event.EventType, event.EventSubtype = schemas.TypeOther, schemas.SubtypeResize
	event.JobID = withIndex(event.JobID, f)
	event.StartTime = readTime(f)
	out.Attr("userId", f.number())
	event.UserName = f.text()
	out.Attr("resizeType", f.number())
	// The manual has one time before the count of hosts, and the library's record has two.
	out.Attr("lastResizeTime", f.number())
	if ahead := *f; ahead.number() != "" && !ahead.atText() {
		f.number()
	}
	slots := f.hosts(&r.hosts)
	r.hosts.Store(event)
	f.hosts(&r.hosts) // those that were added or taken away
	if f.isBroken {
		return nil, shifted
	}
	event.AllocCPUs = cmp.Or(f.hosts(&r.hosts), slots)
	return event, ""
}

// holdsRecord reports whether the record of a finished job starts within text.
func holdsRecord(text string) bool {
	// The search is quickest for text that starts with a rare letter.
	const rareEnd = `FINISH" "`
	for {
		at := strings.Index(text, rareEnd)
		if at < 0 {
			return false
		}
		before, after := text[:at], text[at+len(rareEnd):]
		if strings.HasSuffix(before, `"JOB_`) && schemas.LeadingNumber(after).Valid() {
			return true
		}
		text = after
	}
}

func readTime(f *fields) schemas.Time { return accounting.UnixTime(schemas.IntOf(f.whole())) }

// withIndex reads idx, and returns the id of that element of an array. -1 stands for
// a range of elements.
func withIndex(jobID string, f *fields) string {
	index, text := f.integer()
	switch {
	case f.rest == "":
		f.fail()
		return jobID
	case index == 0:
		return jobID
	case index < 0:
		return jobID + "[]"
	default:
		return jobID + "[" + text + "]"
	}
}
