package fold

import "github.com/joblake/joblake/schemas"

// zoneConflictSeconds is how far a run time may exceed its record's times by rounding.
const zoneConflictSeconds = 60

// TrustRunTime gives a measured attempt the run time that its final record states, if the
// record's local times leave no room for it: 70 minutes from 02:20 to 02:30. The log's zone
// then changed its clocks and the assumed one did not, or the reverse.
func TrustRunTime(attempt *schemas.Attempt, final *schemas.Event, out *Output) {
	span := final.EndTime.SecondsSince(final.StartTime)
	if !span.Valid() || !final.UTCOffsetSeconds.Valid() || !final.ElapsedSeconds.Valid() ||
		final.ElapsedSeconds.Value()-span.Value() < zoneConflictSeconds {
		return
	}
	out.Doubt(schemas.DoubtZoneConflict)
	// A resized attempt has a record for each part.
	measured := Less(Span(final.StartTime, final.EndTime), final.SuspendedSeconds)
	attempt.WallSeconds = Less(attempt.WallSeconds, measured).Add(final.ElapsedSeconds)
}
