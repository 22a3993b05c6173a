package parse

import (
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/joblake/joblake/extract"
	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/pipeline/internal/catalog"
	"github.com/joblake/joblake/pipeline/internal/keys"
	"github.com/joblake/joblake/pipeline/internal/spill"
	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform"
)

// sink sends the new records of one piece of a log to the spill files, and
// sums up all of them.
type sink struct {
	pass                      *logPass
	events, capacity, rejects *spill.Writer
	related                   keys.Builder

	totals catalog.Totals
	counts Counts
	// seen says how far the records of each month reach, and as Pending whether any is new.
	seen            []catalog.Holding
	slurm           namesInPiece
	hasProvisional  bool
	firstRecordHash uint64
	// earliestNewPlacedUnix is the earliest second of a new event that may have
	// equals in the lake.
	earliestNewPlacedUnix int64
	// capacityUntil is the latest moment that its capacityRecords show to have passed.
	capacityRecords int64
	capacityUntil   schemas.Time

	// These describe the last record, since the next is nearly always like it. The lake
	// holds the records of its month that end within heldBytes.
	current               *catalog.Holding
	monthStart, nextMonth schemas.Time
	heldBytes             int64
	admittedCluster       string

	// reportedBytes is how far progress has been told of the piece.
	reportedBytes int64
}

func (p *logPass) newSink() extract.Sink {
	s := &sink{pass: p, earliestNewPlacedUnix: math.MaxInt64}
	p.pieces = append(p.pieces, s)
	return s
}

func (s *sink) Event(event *schemas.Event, end int64) {
	if end <= s.pass.resumed.EndBytes {
		return
	}
	s.advance(end)
	provisional := event.SourceProvisional.Value()
	if !s.admits(event.SlurmCluster, provisional) {
		return
	}
	second, hasPlace := event.EventTime.Unix(), transform.HasPlace(event)
	if s.totals.Records == 0 {
		s.firstRecordHash = hashOfRecord(event)
	}
	s.count(event.EventTime, hasPlace)
	s.current.Include(event.EventTime.Min(event.StartTime).Unix(), second)
	if provisional {
		s.hasProvisional = true
		s.current.MarkProvisional(calendar.DayOf(event.EventTime))
	} else {
		s.current.HeldBytes, s.current.HeldUntilUnix = end, max(s.current.HeldUntilUnix, second)
	}

	isNew := provisional || end > s.heldBytes
	s.current.Pending = s.current.Pending || isNew
	switch {
	case s.pass.task.Policy.Excludes(event):
		if isNew {
			s.counts.LeftOut++
		}
	case !s.pass.window.Holds(s.current.Month):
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
	totals.Records++
	totals.LastMicros = max(totals.LastMicros, micros)
	if hasPlace {
		totals.PlacedUntilUnix = max(totals.PlacedUntilUnix, moment.Unix()+1)
	}
	if s.current == nil || moment.Before(s.monthStart) || !moment.Before(s.nextMonth) {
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
		s.counts.add(Counts{Rejected: 1, FirstRejectLine: line})
	}
	if s.rejects == nil {
		s.rejects = s.pass.task.rejects.borrow()
	}
	reject := schemas.Reject{SourceLine: schemas.IntOf(line), Reason: reason, Text: text}
	spill.Pack(s.rejects, s.pass.number.entry(rejectKey(s.pass.number, line)), schemas.Rejects, &reject)
}

// advance notes how far the piece has come. Its first record tells where it starts.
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
func (s *sink) admits(name string, isProvisional bool) bool {
	if name == s.admittedCluster && name != "" {
		return true
	}
	task := s.pass.task
	if name == "" && !isProvisional && task.SortsClusters {
		task.fail(ErrUnnamedRecords)
	}
	s.slurm.note(name, isProvisional)
	switch only := task.Hints.OnlySlurmCluster; {
	case only == "" || strings.EqualFold(name, only):
		s.admittedCluster = name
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
	isOfMonth := func(h catalog.Holding) bool { return h.Month == month }
	at := slices.IndexFunc(s.seen, isOfMonth)
	if at < 0 {
		at, s.seen = len(s.seen), append(s.seen, catalog.Holding{Month: month})
	}
	s.current = &s.seen[at]
	s.monthStart, s.nextMonth = month.FirstDay().Start(), (month + 1).FirstDay().Start()
	s.heldBytes = 0
	if at := slices.IndexFunc(s.pass.held.Months, isOfMonth); at >= 0 {
		s.heldBytes = s.pass.held.Months[at].HeldBytes
	}
}

func (s *sink) leaveOut(event *schemas.Event) {
	s.counts.LeftOut++
	// A job's record in sacct is dated by its end, which may be after the months that it ran in.
	isStartedJob := event.RecordKind == schemas.KindSacct && event.StepID == "" && event.StartTime.Valid()
	last := s.pass.window.To
	if isStartedJob && s.current.Month > last && calendar.DayOf(event.StartTime).Month() <= last {
		s.counts.RanInWindow++
	}
}

func (s *sink) Close() {
	task := s.pass.task
	err := errors.Join(task.events.giveBack(s.events), task.capacity.giveBack(s.capacity), task.rejects.giveBack(s.rejects))
	if err != nil {
		task.fail(err)
	}
	task.groups.addRelated(s.related.Set())
	s.pass.progress.add(s.totals.EndBytes - s.reportedBytes)
	// A sink lasts as long as its log, and the name would keep the piece's text in memory.
	s.admittedCluster, s.related = "", keys.Builder{}
}
