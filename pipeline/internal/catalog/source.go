package catalog

import (
	"encoding/hex"
	"strings"
	"time"

	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/schemas"
)

// source returns the log's row in the sources table.
func (l *Log) source(refusals []Refusal) schemas.Source {
	source := schemas.Source{
		SourceID: l.ID, Path: l.Path, Format: l.Format, Status: schemas.SourceLoaded, Reason: l.Failure,
		SizeBytes: schemas.IntOf(l.SizeBytes), Records: schemas.IntOf(l.Records), Rejected: schemas.IntOf(l.Rejected),
		Timezone: l.Zone, YearSource: l.YearSource,
		ContentBytes: schemas.IntOf(l.Content.Bytes), ContentHash: hex.EncodeToString([]byte(l.Content.Hash)),
		HeadHash: schemas.IntOf(l.Content.HeadHash), ReaderVersion: schemas.IntOf(int64(max(l.ReaderVersion, 1))),
		OverruledBy: strings.Join(l.OverruledBy, ","), Stale: schemas.BoolOf(l.IsStale),
	}
	if l.IsCutShort {
		source.CutShort = formatSpan(unixSpan(l.CoversFromUnix, l.CoversToUnix))
	} else if l.CoversToUnix != 0 {
		source.CoversFrom, source.CoversTo = schemas.Unix(l.CoversFromUnix), schemas.Unix(l.CoversToUnix)
	}
	for _, month := range l.Months {
		if month.Pending {
			source.NotLoaded = append(source.NotLoaded, schemas.Attr{Key: month.Month.String(), Value: formatSpan(month.span())})
		}
	}
	for _, job := range refusals {
		if job.LogID == l.ID {
			source.Refused = append(source.Refused, schemas.Attr{Key: job.Scheduler + " " + job.JobID + " " + formatSpan(job.span()), Value: job.Reason})
		}
	}
	source.CapacityKinds = l.Capacity.Kinds
	if l.Capacity.Records > 0 {
		source.CapacityRecords = schemas.IntOf(l.Capacity.Records)
	}
	if l.Capacity.ToUnix != 0 {
		source.CapacityFrom, source.CapacityTo = schemas.Unix(l.Capacity.FromUnix), schemas.Unix(l.Capacity.ToUnix)
	}
	if l.Failure != "" {
		source.Status = schemas.SourceFailed
	}
	if l.Records > 0 {
		source.FirstEventTime, source.LastEventTime = schemas.UnixMicro(l.FirstMicros), schemas.UnixMicro(l.LastMicros)
	}
	if l.YearSource != "" {
		source.Year = schemas.IntOf(int64(l.Year))
	}
	if l.ZoneStated {
		source.TimezoneSource = schemas.FromLog
	} else if l.Zone != "" {
		source.TimezoneSource = schemas.FromAssumed
	}
	return source
}

// LogOf recovers a log from its row in the sources table.
func LogOf(source *schemas.Source) *Log {
	hash, _ := hex.DecodeString(source.ContentHash) // A hash that is cut short matches no file.
	log := &Log{
		ID: source.SourceID, Path: source.Path, Format: source.Format, Failure: source.Reason,
		SizeBytes: source.SizeBytes.Value(),
		Content:   Content{Bytes: source.ContentBytes.Value(), Hash: string(hash), HeadHash: source.HeadHash.Value()},
		Records:   source.Records.Value(), Rejected: source.Rejected.Value(),
		FirstMicros: source.FirstEventTime.UnixMicro(), LastMicros: source.LastEventTime.UnixMicro(),
		Zone: source.Timezone, ZoneStated: source.TimezoneSource == schemas.FromLog,
		Year: int(source.Year.Value()), YearSource: source.YearSource,
		ReaderVersion: int(source.ReaderVersion.Value()), OverruledBy: strings.FieldsFunc(source.OverruledBy, func(r rune) bool { return r == ',' }),
		CoversFromUnix: source.CoversFrom.Unix(), CoversToUnix: source.CoversTo.Unix(),
		Capacity: Capacity{
			Records: source.CapacityRecords.Value(), Kinds: source.CapacityKinds,
			FromUnix: source.CapacityFrom.Unix(), ToUnix: source.CapacityTo.Unix(),
		},
		IsStale: source.Stale.Value(), IsCutShort: source.CutShort != "", Unread: true,
	}
	if log.IsCutShort {
		log.CoversFromUnix, log.CoversToUnix = parseSpan(source.CutShort)
	}
	for _, entry := range source.NotLoaded {
		if month, err := calendar.ParseMonth(entry.Key); err == nil {
			held := log.HoldingOf(month)
			held.Pending = true
			held.Include(parseSpan(entry.Value))
		}
	}
	return log
}

// RefusalsOf recovers the refusals of a log's records from its row in the sources table.
func RefusalsOf(source *schemas.Source) (refusals []Refusal) {
	for _, entry := range source.Refused {
		job := Refusal{RecordsLeftOut: true, LogID: source.SourceID, Reason: entry.Value}
		at := strings.LastIndex(entry.Key, " ")
		job.Scheduler, job.JobID, _ = strings.Cut(entry.Key[:max(at, 0)], " ")
		job.FirstUnix, job.LastUnix = parseSpan(entry.Key[at+1:])
		refusals = append(refusals, job)
	}
	return refusals
}

// OtherOf recovers a file that gave no log from its row in the sources table.
func OtherOf(source *schemas.Source) Other {
	return Other{
		Path: source.Path, Format: source.Format, Status: source.Status, Reason: source.Reason,
		SizeBytes: source.SizeBytes.Value(), ReaderVersion: int(source.ReaderVersion.Value()),
	}
}

func formatSpan(span load.Span) string {
	return span.From.Format(time.RFC3339) + "/" + span.To.Format(time.RFC3339)
}

// parseSpan takes only what formatSpan has written.
func parseSpan(text string) (fromUnix, toUnix int64) {
	fromText, toText, _ := strings.Cut(text, "/")
	from, _ := time.Parse(time.RFC3339, fromText)
	to, _ := time.Parse(time.RFC3339, toText)
	return from.Unix(), to.Unix()
}
