package condorads

import (
	"cmp"

	"github.com/joblake/joblake/schemas"
)

// startSlackSeconds allows for two daemons that each note the start of one attempt.
const startSlackSeconds = 2

func (j *job) fillState() {
	event := j.event
	event.SuccessExitCode = j.takeInteger("JobSuccessExitCode")
	event.LastVacateTime = j.takeTime("LastVacateTime")
	switch {
	case event.EventSubtype == schemas.SubtypeSpawn:
	case event.EventSubtype == schemas.SubtypeEpoch:
		j.fillEpochState()
	case event.EventCode == idle:
		event.State = schemas.Pending
	case event.EventCode == running || event.EventCode == transferringOutput:
		event.State = schemas.Running
	case event.EventCode == suspended:
		event.State = schemas.Suspended
	case event.EventCode == held:
		event.State, event.Reason = schemas.Held, j.takeText("HoldReason")
	case j.hasCompleted():
		j.fillExit()
	case event.EventCode == removed:
		event.State, event.Reason = schemas.Cancelled, j.takeText("RemoveReason")
	default:
		event.State = schemas.Unknown
	}
}

// fillEpochState says how the attempt ended, since JobStatus still says "running".
func (j *job) fillEpochState() {
	switch {
	case j.wasVacated():
		j.event.State, j.event.Reason = schemas.Pending, j.takeText("VacateReason")
	case j.neverExecuted():
		j.event.State = schemas.Unknown
	default:
		j.fillExit()
	}
}

// hasCompleted is also true for a job that stayed in the queue after it had
// completed, as leave_in_queue makes it, and was removed later.
func (j *job) hasCompleted() bool {
	return j.event.EventCode == completed ||
		j.event.EventCode == removed && j.ad.Get("LastJobStatus") == completed && j.time("CompletionDate").Valid()
}

// wasVacated reports whether the latest attempt was made to leave its host.
func (j *job) wasVacated() bool {
	return j.ad.Get("VacateReasonCode") != "" || j.time("JobCurrentStartDate").Before(j.event.LastVacateTime)
}

// neverExecuted reports whether the latest shadow has not got as far as running
// the job. JobCurrentStartExecutingDate then belongs to an earlier attempt than the
// host, the usage and the times of ending do.
func (j *job) neverExecuted() bool {
	executing := j.time("JobCurrentStartExecutingDate")
	if !executing.Valid() {
		return j.event.StartCount.Value() == 0
	}
	return !j.hasCompleted() && executing.AddSeconds(startSlackSeconds).Before(j.time("JobCurrentStartDate"))
}

// fillAttempt describes the job's latest attempt.
func (j *job) fillAttempt() {
	event := j.event
	if event.EventSubtype == schemas.SubtypeSpawn {
		return
	}
	start := j.time("JobCurrentStartExecutingDate")
	if !start.Valid() && event.StartCount.Value() > 0 {
		start = j.time("JobCurrentStartDate")
	}
	if start.Valid() {
		event.FirstStartTime = j.takeTime("JobStartDate")
	}
	if j.hasCompleted() {
		event.EndTime = cmp.Or(j.time("CompletionDate"), j.time("EnteredCurrentStatus"))
	}
	if j.neverExecuted() {
		if event.State != schemas.Running {
			event.StartTime = start
		}
		return
	}
	event.StartTime = start
	event.EndTime = cmp.Or(event.EndTime, j.endOfAttempt(start))
	event.Host = hostOf(cmp.Or(j.text("RemoteHost"), j.text("LastRemoteHost")))
	event.CPUSeconds = j.sum("RemoteUserCpu", "RemoteSysCpu")
	j.fillUsage()
}

// endOfAttempt returns the end of an attempt that did not complete its job, if the ad
// proves one.
func (j *job) endOfAttempt(start schemas.Time) schemas.Time {
	if j.event.EventSubtype == schemas.SubtypeEpoch {
		return cmp.Or(j.time("EpochWriteDate"), unixTime(j.bannerValue("CurrentTime")))
	}
	if status := j.event.EventCode; !start.Valid() || status != idle && status != held && status != removed {
		return schemas.Time{}
	}
	if vacated := j.time("LastVacateTime"); start.Before(vacated) {
		return vacated
	}
	// This wall time counts from the start of the shadow.
	if wall := j.amount("LastRemoteWallClockTime"); wall.Valid() {
		if end := j.time("JobCurrentStartDate").AddSeconds(wall.Value()); !end.Before(start) && !j.isAfterAd(end) {
			return end
		}
	}
	if left := j.time("EnteredCurrentStatus"); j.ad.Get("LastJobStatus") == running && !left.Before(start) {
		return left
	}
	return schemas.Time{}
}

// isAfterAd is true for an end that an earlier, longer attempt has left in the ad.
func (j *job) isAfterAd(end schemas.Time) bool {
	const shutdownSeconds = 600
	return j.time("EnteredCurrentStatus").AddSeconds(shutdownSeconds).Before(end)
}
