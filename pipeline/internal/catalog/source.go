package catalog

import (
	"encoding/hex"
	"strings"

	"github.com/joblake/joblake/schemas"
)

// source returns the log's row in the sources table.
func (l *Log) source() schemas.Source {
	source := schemas.Source{
		SourceID: l.ID, Path: l.Path, Format: l.Format, Status: schemas.SourceLoaded, Reason: l.Failure,
		SizeBytes: schemas.IntOf(l.SizeBytes), Records: schemas.IntOf(l.Records), Rejected: schemas.IntOf(l.Rejected),
		Timezone: l.Zone, YearSource: l.YearSource,
		ContentBytes: schemas.IntOf(l.Content.Bytes), ContentHash: hex.EncodeToString([]byte(l.Content.Hash)),
		HeadHash: schemas.IntOf(l.Content.HeadHash), ReaderVersion: schemas.IntOf(int64(max(l.ReaderVersion, 1))),
		OverruledBy: strings.Join(l.OverruledBy, ","),
	}
	if l.CoversToUnix != 0 && !l.IsCutShort {
		source.CoversFrom, source.CoversTo = schemas.Unix(l.CoversFromUnix), schemas.Unix(l.CoversToUnix)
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
	return &Log{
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
		Unread: true,
	}
}
