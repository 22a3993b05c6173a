package parse

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/pipeline/internal/catalog"
	"github.com/joblake/joblake/pipeline/internal/keys"
	"github.com/joblake/joblake/pipeline/internal/spill"
	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform"
)

// Counts is what a run found in the logs that it parsed.
type Counts struct {
	// Records counts those that were new in their log and were taken in.
	Records int64
	// Rejected counts the rejects that no earlier run has reported.
	Rejected int64
	// FirstRejectLine is the line of the first of those.
	FirstRejectLine int64
	// LeftOut counts the new records of other months, pruned months and other Slurm clusters.
	// RanInWindow counts those of them that are of jobs which ran in the chosen months.
	LeftOut, RanInWindow int64
}

// Add adds the counts of what follows.
func (c *Counts) Add(other Counts) {
	c.Records += other.Records
	c.Rejected, c.FirstRejectLine = c.Rejected+other.Rejected, cmp.Or(c.FirstRejectLine, other.FirstRejectLine)
	c.LeftOut += other.LeftOut
	c.RanInWindow += other.RanInWindow
}

// sink sends the new records of one piece of a log to the spill files, and
// sums up all of them.
type sink struct {
	pass            *logPass
	events, rejects *spill.Writer
	related         keys.Builder

	totals catalog.Checkpoint
	counts Counts
	// months says how far the records of each month reach, and as Pending whether any is new.
	months          []catalog.Month
	hasProvisional  bool
	firstRecordHash uint64
	// slurmClusters holds the names in whole records, and hasUnnamed says that one has none.
	slurmClusters   []string
	hasUnnamed      bool
	cutSlurmCluster string
	// earliestNewPlacedUnix is the earliest second of a new event that may have
	// equals in the lake.
	earliestNewPlacedUnix int64

	// These describe the last record, since the next is nearly always like it.
	month                 *catalog.Month
	monthStart, nextMonth schemas.Time
	heldBytes             int64
	slurmCluster          string

	// reportedBytes is how far progress has been told of the piece.
	reportedBytes int64
}

func (p *logPass) newSink() *sink {
	s := &sink{pass: p, earliestNewPlacedUnix: math.MaxInt64}
	p.pieces = append(p.pieces, s)
	return s
}

func (s *sink) Event(event *schemas.Event, end int64) {
	if end <= s.pass.resumed.EndBytes {
		return
	}
	s.advance(end)
	second, provisional, hasPlace := event.EventTime.Unix(), event.SourceProvisional.Value(), transform.HasPlace(event)
	if !s.admits(event.SlurmCluster, provisional) {
		return
	}
	if s.totals.Records == 0 {
		s.firstRecordHash = hashOfRecord(event)
	}
	s.count(event.EventTime, hasPlace)
	s.month.Include(event.EventTime.Min(event.StartTime).Unix(), second)
	if provisional {
		s.hasProvisional = true
		s.month.MarkProvisional(calendar.DayOf(event.EventTime))
	} else {
		s.month.HeldBytes, s.month.HeldUntilUnix = end, max(s.month.HeldUntilUnix, second)
	}

	isNew := provisional || end > s.heldBytes
	s.month.Pending = s.month.Pending || isNew
	switch {
	case s.pass.task.Policy.Excludes(event):
		if isNew {
			s.counts.LeftOut++
		}
	case !s.pass.window.Holds(s.month.Month):
		if isNew {
			s.leaveOut(event)
		}
	case isNew:
		s.counts.Records++
		if hasPlace && s.heldBytes > 0 {
			s.earliestNewPlacedUnix = min(s.earliestNewPlacedUnix, second)
		}
		s.send(event)
	case hasPlace && second >= s.pass.resendFromUnix:
		s.send(event)
	}
}

// hashOfRecord is the same for a record in whatever zone and year it is read.
func hashOfRecord(event *schemas.Event) uint64 {
	identity, _ := transform.IdentityOf(event)
	written, _ := identity.AsWritten(event.UTCOffsetSeconds.Value())
	var buffer [256]byte
	text := written.AppendTo(buffer[:0])
	for _, name := range [...]string{event.SlurmCluster, event.UserName, event.JobName, event.Host, event.SubmitHost} {
		text = append(append(text, name...), 0)
	}
	return xxh3.Hash(text)
}

func (s *sink) count(moment schemas.Time, hasPlace bool) {
	totals, micros := &s.totals, moment.UnixMicro()
	if totals.Records == 0 || micros < totals.FirstMicros {
		totals.FirstMicros = micros
	}
	totals.Records, totals.LastMicros = totals.Records+1, max(totals.LastMicros, micros)
	if hasPlace {
		totals.PlacedUntilUnix = max(totals.PlacedUntilUnix, moment.Unix()+1)
	}
	if s.month == nil || moment.Before(s.monthStart) || !moment.Before(s.nextMonth) {
		s.enterMonth(calendar.DayOf(moment).Month())
	}
}

// send numbers the event as the first among its equals, until the merge sees otherwise.
func (s *sink) send(event *schemas.Event) {
	key, err := keys.OfEvent(event)
	if err != nil {
		s.pass.task.fail(err)
		return
	}
	if s.events == nil {
		s.events = s.pass.task.events.borrow()
	}
	noteRelated(&s.related, key, event)
	transform.Complete(event)
	event.SourceYearFrom = s.pass.yearSource
	spill.Pack(s.events, s.pass.number.entry(key), schemas.Events, event)
}

func (s *sink) Reject(line int64, reason, text string) {
	if line <= s.pass.resumed.LastRejectLine {
		return
	}
	s.totals.Rejected++
	s.totals.LastRejectLine = max(s.totals.LastRejectLine, line)
	if line > s.pass.held.LastRejectLine {
		s.counts.Add(Counts{Rejected: 1, FirstRejectLine: line})
	}
	if s.rejects == nil {
		s.rejects = s.pass.task.rejects.borrow()
	}
	reject := schemas.Reject{SourceLine: schemas.IntOf(line), Reason: reason, Text: text}
	spill.Pack(s.rejects, s.pass.number.entry(rejectKey(s.pass.number, line)), schemas.Rejects, &reject)
}

func (s *sink) advance(end int64) {
	const stepBytes = 1 << 20
	s.totals.EndBytes = end
	if s.reportedBytes == 0 {
		s.reportedBytes = end
	} else if end-s.reportedBytes >= stepBytes {
		s.pass.progress.add(end - s.reportedBytes)
		s.reportedBytes = end
	}
}

// admits reports whether a record that names the given Slurm cluster, or none, is loaded.
func (s *sink) admits(name string, provisional bool) bool {
	task := s.pass.task
	switch {
	case name == s.slurmCluster && name != "":
		return true
	case provisional:
		s.cutSlurmCluster = strings.Clone(strings.ToLower(name))
	case name == "":
		if task.SortsClusters && !s.hasUnnamed {
			task.fail(ErrUnnamedRecords)
		}
		s.hasUnnamed = true
	case !slices.ContainsFunc(s.slurmClusters, func(known string) bool { return strings.EqualFold(known, name) }):
		s.slurmClusters = append(s.slurmClusters, strings.Clone(strings.ToLower(name)))
	}
	switch only := task.Hints.OnlySlurmCluster; {
	case only == "" || strings.EqualFold(name, only):
		s.slurmCluster = name
		return true
	case task.SortsClusters:
		return false // It is not left out, but loaded into another cluster.
	case name == "":
		return true
	default:
		s.counts.LeftOut++
		return false
	}
}

func (s *sink) enterMonth(month calendar.Month) {
	isMonth := func(m catalog.Month) bool { return m.Month == month }
	at := slices.IndexFunc(s.months, isMonth)
	if at < 0 {
		at, s.months = len(s.months), append(s.months, catalog.Month{Month: month})
	}
	s.month, s.monthStart, s.nextMonth = &s.months[at], month.FirstDay().Start(), (month + 1).FirstDay().Start()
	s.heldBytes = 0
	if at := slices.IndexFunc(s.pass.held.Months, isMonth); at >= 0 {
		s.heldBytes = s.pass.held.Months[at].HeldBytes
	}
}

func (s *sink) leaveOut(event *schemas.Event) {
	s.counts.LeftOut++
	last := s.pass.window.To
	if event.RecordKind == schemas.KindSacct && event.StepID == "" && event.StartTime.Valid() &&
		s.month.Month > last && calendar.DayOf(event.StartTime).Month() <= last {
		s.counts.RanInWindow++
	}
}

func (s *sink) close() {
	task := s.pass.task
	if err := errors.Join(task.events.giveBack(s.events), task.rejects.giveBack(s.rejects)); err != nil {
		task.fail(err)
	}
	task.groups.addRelated(s.related.Set())
	s.pass.progress.add(s.totals.EndBytes - s.reportedBytes)
	// A sink lasts as long as its log, and the name would keep the piece's text in memory.
	s.slurmCluster, s.related = "", keys.Builder{}
}
