package gather

import (
	"slices"
	"strings"

	"github.com/joblake/joblake/pipeline/internal/calendar"
	"github.com/joblake/joblake/pipeline/internal/catalog"
	"github.com/joblake/joblake/pipeline/internal/update"
	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform"
)

// Counts is what a run found in the logs that it read.
type Counts struct {
	// Records counts those that were new in their log and were taken in.
	Records int64
	// Rejected counts the rejects that no earlier run has reported.
	Rejected int64
	// OutsideMonths and OtherClusters count the new records that were left out.
	// RanInside counts those of the former that are sacct's and ran in the
	// chosen months.
	OutsideMonths, RanInside, OtherClusters int64
}

func (c *Counts) add(other Counts) {
	c.Records += other.Records
	c.Rejected += other.Rejected
	c.OutsideMonths += other.OutsideMonths
	c.RanInside += other.RanInside
	c.OtherClusters += other.OtherClusters
}

// tally describes a log, or a piece of one.
type tally struct {
	Counts
	records, rejected, lastRejectLine int64
	first, last                       schemas.Time
	// months says how far the records of each month reach, and as Pending
	// whether any is new. A month has an entry for each piece.
	months        []catalog.Month
	slurmClusters []string
	// steppedBack says that a new event may have equals that were not sent.
	steppedBack bool
}

// sink passes the new records of one piece to the intake.
type sink struct {
	g       *gathering
	reading *reading
	feed    *update.Feed
	meter   *meter
	tally

	// The month of the last record, which is nearly always that of the next.
	month                 *catalog.Month
	monthStart, nextMonth schemas.Time
	heldBytes             int64

	slurmCluster string
	// How far the piece has been reported to the meter, and how far it is read.
	meteredBytes, endBytes int64
}

func (g *gathering) newSink(r *reading, meter *meter) *sink {
	return &sink{g: g, reading: r, feed: g.intake.Feed(), meter: meter}
}

func (s *sink) Event(event *schemas.Event, end int64) {
	s.advance(end)
	if event.SlurmCluster != "" && !s.admits(event.SlurmCluster) {
		s.OtherClusters++
		return
	}
	moment, provisional := event.EventTime, event.SourceProvisional.Value()
	s.records++
	s.first, s.last = s.first.Min(moment), s.last.Max(moment)
	if moment.Before(s.monthStart) || !moment.Before(s.nextMonth) {
		s.enterMonth(calendar.DayOf(moment).Month())
	}
	if provisional {
		s.month.MarkProvisional(calendar.DayOf(moment))
	} else {
		s.month.HeldBytes, s.month.HeldUntilUnix = end, max(s.month.HeldUntilUnix, moment.Unix())
	}

	isNew, isRecent := provisional || end > s.heldBytes, moment.Unix() >= s.reading.resendFromUnix
	s.month.Pending = s.month.Pending || isNew
	switch {
	case !s.g.Window.Holds(s.month.Month):
		if isNew {
			s.leaveOut(event)
		}
	case isNew:
		s.Records++
		s.steppedBack = s.steppedBack || s.heldBytes > 0 && !isRecent && transform.HasPlace(event)
		s.feed.Event(s.reading.number, event)
	case isRecent && transform.HasPlace(event):
		s.feed.Event(s.reading.number, event)
	}
}

func (s *sink) Reject(line int64, reason, text string) {
	s.rejected++
	s.lastRejectLine = max(s.lastRejectLine, line)
	log := s.reading.log
	if line > log.LastRejectLine {
		s.Rejected++
	}
	s.feed.Reject(s.reading.number, &schemas.Reject{
		SourceID: log.ID, SourcePath: log.Path, SourceLine: schemas.IntOf(line), Reason: reason, Text: text,
	})
}

func (s *sink) advance(end int64) {
	const stepBytes = 1 << 20
	if s.endBytes = end; s.meteredBytes == 0 {
		s.meteredBytes = end
	} else if end-s.meteredBytes >= stepBytes {
		s.meter.add(end - s.meteredBytes)
		s.meteredBytes = end
	}
}

// admits reports whether records of a Slurm cluster are loaded, and notes the
// names of those that are.
func (s *sink) admits(name string) bool {
	if name == s.slurmCluster {
		return true
	}
	if only := s.g.lessons.onlySlurmCluster; only != "" && !strings.EqualFold(name, only) {
		return false
	}
	s.slurmCluster, s.slurmClusters = name, appendUnique(s.slurmClusters, strings.ToLower(name))
	return true
}

func appendUnique(names []string, name string) []string {
	if slices.Contains(names, name) {
		return names
	}
	return append(names, strings.Clone(name))
}

func (s *sink) enterMonth(month calendar.Month) {
	isMonth := func(m catalog.Month) bool { return m.Month == month }
	at := slices.IndexFunc(s.months, isMonth)
	if at < 0 {
		at, s.months = len(s.months), append(s.months, catalog.Month{Month: month})
	}
	s.month, s.monthStart, s.nextMonth = &s.months[at], month.FirstDay().Start(), (month + 1).FirstDay().Start()
	s.heldBytes = 0
	if at := slices.IndexFunc(s.reading.held, isMonth); at >= 0 {
		s.heldBytes = s.reading.held[at].HeldBytes
	}
}

func (s *sink) leaveOut(event *schemas.Event) {
	s.OutsideMonths++
	if event.RecordKind == schemas.KindSacct && event.StepID == "" && event.StartTime.Valid() &&
		s.month.Month > s.g.Window.To && calendar.DayOf(event.StartTime).Month() <= s.g.Window.To {
		s.RanInside++
	}
}

// close adds the piece's tally to its reading's.
func (s *sink) close() {
	s.feed.Release()
	s.meter.add(s.endBytes - s.meteredBytes)
	s.reading.mutex.Lock()
	defer s.reading.mutex.Unlock()
	whole := &s.reading.tally
	whole.add(s.Counts)
	whole.records, whole.rejected = whole.records+s.records, whole.rejected+s.rejected
	whole.lastRejectLine = max(whole.lastRejectLine, s.lastRejectLine)
	whole.first, whole.last = whole.first.Min(s.first), whole.last.Max(s.last)
	whole.months, whole.steppedBack = append(whole.months, s.months...), whole.steppedBack || s.steppedBack
	for _, name := range s.slurmClusters {
		whole.slurmClusters = appendUnique(whole.slurmClusters, name)
	}
}
