package htcondor

import (
	"cmp"
	"math"
	"net"
	"slices"
	"strconv"
	"strings"

	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform/internal/fold"
)

// fillFromAttrs gives an event of the first release what the readers now make of
// its record. It repeats their rules, since transform cannot import them.
func fillFromAttrs(e *schemas.Event) {
	switch {
	case !isAd(e):
		fillLogEvent(e)
	case e.EventType != schemas.TypeTransfer:
		fillAd(e)
	}
	if isAd(e) || e.EventCode == codeExecute || e.EventCode == codeNodeExecute || e.EventCode == codeJobAdInfo {
		takeGridSite(e)
	}
	e.MemoryBytes, e.RequestMemoryBytes = knownBytes(e.MemoryBytes), knownBytes(e.RequestMemoryBytes)
	e.AllocMemoryBytes = knownBytes(e.AllocMemoryBytes)
}

func fillLogEvent(e *schemas.Event) {
	switch e.EventCode {
	case codeJobAdInfo:
		return
	case codeTransfer, codeRemoteError, codeDisconnected, codeReconnected, codeReconnectFailed:
		address := cmp.Or(fold.Attr(e, "Host"), fold.Attr(e, "ExecuteHost"), fold.Attr(e, "StartdAddr"))
		fold.Fill(&e.Host, hostIn(address, fold.Attr(e, "StartdName")))
	}
	takeInteger(e, &e.AllocCPUs, "Cpus", 1)
	takeInteger(e, &e.AllocGPUs, "GPUs", 1)
	takeInteger(e, &e.AllocMemoryBytes, "Memory", bytesPerMiB)
	takeInteger(e, &e.MemoryBytes, "MemoryUsage", bytesPerMiB)
	takeInteger(e, &e.RequestCPUs, "RequestCpus", 1)
	takeInteger(e, &e.RequestGPUs, "RequestGPUs", 1)
	takeInteger(e, &e.RequestMemoryBytes, "RequestMemory", bytesPerMiB)
}

// hostIn returns the alias in an address, else the host of a slot, else the bare address.
func hostIn(address, slot string) string {
	location, parameters, _ := strings.Cut(strings.Trim(address, "<>"), "?")
	for parameter := range strings.SplitSeq(parameters, "&") {
		if alias, ok := strings.CutPrefix(parameter, "alias="); ok && alias != "" {
			return alias
		}
	}
	if host, _, err := net.SplitHostPort(location); err == nil {
		location = host
	}
	return hostOfSlot(cmp.Or(slot, location))
}

func takeGridSite(e *schemas.Event) {
	for _, name := range [...]string{"GLIDEIN_Site", "GLIDEIN_ResourceName"} {
		for _, key := range [...]string{name, "MachineAttr" + name + "0", "MATCH_" + name, "MATCH_EXP_JOB_" + name, "MATCH_EXP_JOB" + name} {
			site := fold.Attr(e, key)
			if e.GridSite == "" && site != "" && !strings.HasPrefix(site, "$$(") && !strings.EqualFold(site, "Unknown") {
				e.GridSite = fold.TakeAttr(e, key)
			}
		}
	}
}

func fillAd(ad *schemas.Event) {
	takeInteger(ad, &ad.SuccessExitCode, "JobSuccessExitCode", 1)
	if vacated := timeIn(ad, "LastVacateTime"); vacated.Valid() {
		ad.LastVacateTime = vacated
		fold.TakeAttr(ad, "LastVacateTime")
	}
	fillHoldReason(ad)
	if limit := cmp.Or(integerIn(ad, "AllowedExecuteDuration", 1), integerIn(ad, "AllowedJobDuration", 1)); limit.Valid() {
		fold.Fill(&ad.TimeLimitSeconds, schemas.FloatOf(float64(limit.Value())))
	}
	fillExit(ad)
	if ad.SuccessExitCode.Valid() {
		ad.State = judged(ad.State, ad.ExitCode, ad.SuccessExitCode)
	}
	// A parallel ad that has request_nodes has been here before.
	if !ad.RequestNodes.Valid() {
		fillSlots(ad)
	}
}

func fillHoldReason(ad *schemas.Event) {
	if ad.State == schemas.Held {
		fold.Fill(&ad.HoldReason, ad.Reason)
	}
	for _, key := range [...]string{"HoldReason", "LastHoldReason"} {
		if ad.HoldReason == "" {
			ad.HoldReason = fold.TakeAttr(ad, key)
		}
	}
}

// fillExit finds the exit of a job that was removed or held after it.
func fillExit(ad *schemas.Event) {
	lastStatus, completion := fold.Attr(ad, "LastJobStatus"), timeIn(ad, "CompletionDate")
	isHeld := ad.State == schemas.Held || ad.State == schemas.Cancelled && lastStatus == statusHeld
	switch {
	case ad.State == schemas.Cancelled && lastStatus == statusCompleted && completion.Valid():
		if ad.Reason != "" {
			ad.Attrs = append(slices.Clip(ad.Attrs), schemas.Attr{Key: "RemoveReason", Value: ad.Reason})
		}
		takeStatedExit(ad)
		ad.State, ad.Reason, ad.EndTime = schemas.Unknown, "", completion
		if ad.ExitCode.Valid() || exitedBySignal(ad) {
			ad.State = judged(schemas.Failed, ad.ExitCode, schemas.IntOf(0))
		}
	case !ad.StartTime.Valid() || !describesMatch(ad) || !isHeld && ad.State != schemas.Pending:
	case isHeld && namesExitPolicy(ad.HoldReason):
		takeStatedExit(ad)
	case integerIn(ad, "VacateReasonCode", 1).Value() == holdOutputTransfer && !exitedBySignal(ad):
		if timeIn(ad, "JobCurrentStartTransferOutputDate").Compare(ad.StartTime) >= 0 {
			takeStatedExit(ad)
		}
	}
}

func takeStatedExit(ad *schemas.Event) {
	if !exitedBySignal(ad) {
		takeInteger(ad, &ad.ExitCode, "ExitCode", 1)
	} else if integerIn(ad, "ExitSignal", 1).Value() > 0 {
		takeInteger(ad, &ad.ExitSignal, "ExitSignal", 1)
	}
}

func exitedBySignal(ad *schemas.Event) bool {
	bySignal := fold.Attr(ad, "ExitBySignal")
	return strings.EqualFold(bySignal, "true") || bySignal == "1"
}

func fillSlots(ad *schemas.Event) {
	const parallelUniverse = "11"
	if ad.StartTime.Valid() {
		fold.Fill(&ad.AllocCPUs, integerIn(ad, "MachineAttrCpus0", 1))
		fold.Fill(&ad.AllocGPUs, integerIn(ad, "MachineAttrGPUs0", 1))
		fold.Fill(&ad.AllocMemoryBytes, integerIn(ad, "MachineAttrMemory0", bytesPerMiB))
	}
	if fold.Attr(ad, "JobUniverse") != parallelUniverse {
		return
	}
	takeInteger(ad, &ad.RequestNodes, "MinHosts", 1)
	slots := ad.RequestNodes.Value()
	if list := cmp.Or(fold.Attr(ad, "RemoteHosts"), fold.Attr(ad, "LastRemoteHosts"), fold.Attr(ad, "AllRemoteHosts")); list != "" {
		hosts := strings.Split(list, ",")
		slots = int64(len(hosts))
		for i, slot := range hosts {
			hosts[i] = hostOfSlot(strings.TrimSpace(slot))
		}
		slices.Sort(hosts)
		hosts = slices.Compact(hosts)
		if ad.StartTime.Valid() && describesMatch(ad) {
			ad.Host, ad.AllocNodes = strings.Join(hosts, ","), schemas.IntOf(int64(len(hosts)))
		}
	}
	ad.AllocCPUs = inAllSlots(ad.AllocCPUs, ad.RequestCPUs, slots)
	ad.AllocGPUs = inAllSlots(ad.AllocGPUs, schemas.IntOf(ad.RequestGPUs.Value()), slots)
	ad.AllocMemoryBytes = inAllSlots(ad.AllocMemoryBytes, ad.RequestMemoryBytes, slots)
}

// inAllSlots is NULL unless the first slot was cut to the request, as the others then were.
func inAllSlots(first, request schemas.Int, slots int64) schemas.Int {
	switch {
	case slots <= 1:
		return first
	case !first.Valid() || first != request || first.Value() > math.MaxInt64/slots:
		return schemas.Int{}
	default:
		return schemas.IntOf(first.Value() * slots)
	}
}

// integerIn reads a number that is too small to overflow in any unit.
func integerIn(e *schemas.Event, key string, unit int64) schemas.Int {
	const bits = 40
	text := fold.Attr(e, key)
	if text == "" {
		return schemas.Int{}
	}
	number, err := strconv.ParseInt(text, 10, bits)
	if err != nil || number < 0 && !strings.HasSuffix(key, "ExitCode") {
		return schemas.Int{}
	}
	return schemas.IntOf(number * unit)
}

func takeInteger(e *schemas.Event, column *schemas.Int, key string, unit int64) {
	if number := integerIn(e, key, unit); number.Valid() && !column.Valid() {
		*column = number
		fold.TakeAttr(e, key)
	}
}

// timeIn is NULL for the 0 that stands for "not yet".
func timeIn(e *schemas.Event, key string) schemas.Time {
	if seconds := integerIn(e, key, 1).Value(); seconds > 0 {
		return schemas.Unix(seconds)
	}
	return schemas.Time{}
}
