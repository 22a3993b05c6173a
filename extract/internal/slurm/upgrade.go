package slurm

import (
	"cmp"
	"slices"
	"strings"

	"github.com/joblake/joblake/extract/internal/quantity"
	"github.com/joblake/joblake/extract/internal/record"
	"github.com/joblake/joblake/schemas"
)

// FillFromAttrs is the [record.Format] field of that name for the formats that have whole
// records. A stored event may be merged from copies in several of them, so it looks
// under each format's name for a value. The larger wins, as in a merge.
func FillFromAttrs(event *schemas.Event) {
	upgradeNames(event)
	upgradeUsage(event)
	// The text's ResizeTime stays, since it may be in a zone that the event does not know.
	if resized := schemas.Unix(quantity.Number(record.Attr(event, "resize_time")).Value()); !record.IsImpossibleTime(resized) {
		event.ResizeTime = resized
		record.TakeAttr(event, "resize_time")
	}
	dropImpossibleAmounts(event)
	fillGPUsFromAttrs(event)
}

func upgradeNames(event *schemas.Event) {
	take := func(keys ...string) (largest string) {
		for _, key := range keys {
			largest = max(largest, strings.TrimPrefix(record.TakeAttr(event, key), "*"))
		}
		return largest
	}
	// The JSON of release 22.05 has the number 0 for no name.
	if record.Attr(event, "reservation.name") == "0" {
		take("reservation.name")
	}
	event.Reservation = max(event.Reservation, take("Reservation", "ReservationName", "reservation.name", "resv_name"))
	event.WCKey = max(event.WCKey, take("WCKey", "WcKey", "wckey", "wckey.wckey"))
	event.FailedHost = max(event.FailedHost, take("FailedNode", "failed_node"))
	if event.RecordKind == schemas.KindSacct {
		event.WaitReason = max(event.WaitReason, take("Reason", "state.reason"))
	}
	event.CancelledBy = max(event.CancelledBy, cancellerIn(record.Attr(event, "State"), event))
	if event.StepID == "" {
		event.CancelledBy = max(event.CancelledBy, take("kill_request_user"))
	}
	// A pattern stays in attrs if it differs from the expanded path.
	for _, key := range [...]string{"stderr_expanded", "StdErr", "stderr", "standard_error"} {
		if event.StderrPath == "" || event.StderrPath == record.Attr(event, key) {
			event.StderrPath = record.TakeAttr(event, key)
		}
	}
}

func upgradeUsage(event *schemas.Event) {
	// JSON comes first, since text may be rounded.
	if list := cmp.Or(record.Attr(event, "tres.requested.total"), record.Attr(event, "TRESUsageInTot")); list != "" {
		totals := parseUsage(list)
		totals.fillGPUUse(event)
	}
	for _, key := range [...]string{"ConsumedEnergyRaw", "statistics.energy.consumed"} {
		if text := record.Attr(event, key); text == "0" || parseJoules(text).Valid() {
			event.EnergyJoules = event.EnergyJoules.Max(parseJoules(record.TakeAttr(event, key)))
		}
	}
	for _, key := range [...]string{"AllocTRES", "tres.allocated", "TRES", "tres_alloc_str"} {
		if event.StartTime.Valid() || event.ElapsedSeconds.Value() > 0 {
			event.EnergyJoules = cmp.Or(event.EnergyJoules, parseTRES(record.Attr(event, key)).energyJoules)
		}
	}
	event.EnergyJoules = cmp.Or(event.EnergyJoules, parseJoules(record.Attr(event, "ConsumedEnergy")))
}

// dropImpossibleAmounts takes out what the first release derived from a count or a
// start that cannot be true, and the NO_VAL that it took for an amount.
func dropImpossibleAmounts(event *schemas.Event) {
	const secondsPerMinute = 60
	if event.TimeLimitSeconds.Value() >= record.ImpossibleCount*secondsPerMinute {
		event.TimeLimitSeconds = schemas.Float{}
	}
	record.DropImpossibleAmount(event, "billing", &event.Billing)
	record.DropImpossibleAmount(event, "elapsed_seconds", &event.ElapsedSeconds)
	if !slices.Contains(event.Doubts, schemas.DoubtImpossibleValue) {
		return
	}
	if event.RequestMemoryBytes.Value() >= record.ImpossibleCount*mebibyte {
		event.RequestMemoryBytes = schemas.Int{}
	}
	if !event.StartTime.Valid() && record.IsImpossibleRunTime(event.SuspendedSeconds, event.SubmitTime, event.EventTime) {
		event.SuspendedSeconds = schemas.Float{}
	}
}
