package condorads

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/joblake/joblake/extract/internal/classad"
	"github.com/joblake/joblake/extract/internal/condorevent"
	"github.com/joblake/joblake/extract/internal/record"
	"github.com/joblake/joblake/schemas"
)

// Values of JobStatus.
const (
	idle               = "1"
	running            = "2"
	removed            = "3"
	completed          = "4"
	held               = "5"
	transferringOutput = "6"
	suspended          = "7"
)

const (
	bytesPerKiB = 1 << 10
	bytesPerMiB = 1 << 20
)

// job turns one ad into an event.
type job struct {
	fields
	event  *schemas.Event
	banner string
}

func (j *job) fill(out *record.Output, found classad.Record) {
	j.reset(found.Ad)
	j.event, j.banner = out.Begin(&condorevent.Scheduler, schemas.KindJobAd), found.Banner
	j.fillIdentity()
	if j.event.EventType != schemas.TypeTransfer {
		j.fillDescription()
		j.fillResources()
		j.fillFiles()
		j.fillState()
		j.fillAttempt()
		j.fillFirstSlot()
		j.fillParallel()
		j.fillExitBeforeHold()
	}
	j.event.EventTime = cmp.Or(
		j.time("EpochWriteDate"), j.time("ServerTime"), j.time("CompletionDate"), j.time("EnteredCurrentStatus"),
		unixTime(j.bannerValue("CurrentTime")), j.event.EndTime, j.event.StartTime, j.event.SubmitTime)
	for at, attribute := range j.ad {
		if !j.taken[at] {
			out.Attr(attribute.Name, attribute.Value)
		}
	}
	condorevent.TakeGridSite(j.event)
}

// bannerValue reads `Name=value` or `Name = value`.
func (j *job) bannerValue(name string) string {
	_, after, _ := strings.Cut(j.banner, " "+name)
	value, _, _ := strings.Cut(strings.TrimLeft(after, " ="), " ")
	return value
}

func (j *job) idPart(name string) string {
	stated := j.takeCount(name, 1)
	if stated.Valid() {
		return stated.String()
	}
	// The ad of a whole cluster has the ProcId -1.
	number, err := strconv.Atoi(cmp.Or(j.ad.Get(name), j.bannerValue(name)))
	if err != nil {
		return ""
	}
	return strconv.Itoa(number)
}

func (j *job) fillIdentity() {
	event := j.event
	cluster, proc := j.idPart("ClusterId"), j.idPart("ProcId")
	if cluster != "" && proc != "" {
		event.JobID = cluster + "." + proc
	}
	status := j.takeCount("JobStatus", 1)
	if status.Valid() {
		event.EventCode = status.String()
	}
	event.EventType = schemas.TypeAccounting
	bannerKind, _, _ := strings.Cut(strings.TrimLeft(j.banner, "* "), " ")
	switch kind := cmp.Or(j.text("EpochAdType"), bannerKind); {
	case kind == "SPAWN":
		event.EventSubtype = schemas.SubtypeSpawn
	case kind == "INPUT" || kind == "OUTPUT" || kind == "CHECKPOINT" || kind == "COMMON":
		// Epoch files also hold an ad for each transfer by a plugin.
		event.EventType, event.EventSubtype = schemas.TypeTransfer, strings.ToLower(kind)
	case kind == "EPOCH" || j.time("EpochWriteDate").Valid():
		event.EventSubtype = schemas.SubtypeEpoch
	case j.time("ServerTime").Valid() || event.EventCode != removed && event.EventCode != completed:
		event.EventType = schemas.TypeSnapshot
	}
}

func (j *job) fillDescription() {
	event := j.event
	user, _, _ := strings.Cut(j.text("User"), "@")
	event.UserName = cmp.Or(j.takeText("Owner"), user)
	// AccountingGroup is the group, a dot and the user.
	event.Account = cmp.Or(j.takeText("AcctGroup"),
		strings.TrimSuffix(j.text("AccountingGroup"), "."+cmp.Or(j.text("AcctGroupUser"), event.UserName)))
	event.JobName, event.DAGNode = j.takeText("JobBatchName"), j.takeText("DAGNodeName")
	j.fillDAG()
	event.WorkDir, event.Command = j.takeText("Iwd"), j.takeText("Cmd")
	if schedd, _, ok := strings.Cut(j.text("GlobalJobId"), "#"); ok {
		event.SubmitHost = hostOf(schedd)
	}
	event.SubmitTime = j.takeTime("QDate")
}

func (j *job) fillDAG() {
	if at := j.ad.Index("DAGManJobId"); at >= 0 {
		j.event.DAGID = condorevent.DAGID(j.ad[at].Value)
		j.taken[at] = j.event.DAGID != ""
	}
}

// hostOf returns the host of a slot or daemon, such as "slot1_2@node7".
func hostOf(name string) string { return name[strings.LastIndexByte(name, '@')+1:] }

func (j *job) fillResources() {
	event := j.event
	event.RequestCPUs, event.RequestGPUs = j.takeCount("RequestCpus", 1), j.takeCount("RequestGPUs", 1)
	event.RequestMemoryBytes = condorevent.KnownBytes(j.takeCount("RequestMemory", bytesPerMiB))
	event.MemoryBytes = condorevent.KnownBytes(j.takeCount("MemoryUsage", bytesPerMiB))
	event.TimeLimitSeconds = j.timeLimit()
	event.DiskReadBytes, event.DiskWriteBytes = j.diskBytes("BlockReadKbytes"), j.diskBytes("BlockWriteKbytes")
	event.TotalCPUSeconds = j.sum("CumulativeRemoteUserCpu", "CumulativeRemoteSysCpu")
	event.TotalWallSeconds = j.takeAmount("RemoteWallClockTime")
	event.SuspendedSeconds = j.takeAmount("CumulativeSuspensionTime")
	event.StartCount, event.HoldCount = j.takeCount("NumJobStarts", 1), j.takeCount("NumHolds", 1)
	event.HoldCode = j.takeCount("HoldReasonCode", 1)
	if !event.HoldCode.Valid() {
		event.HoldCode = j.takeCount("LastHoldReasonCode", 1)
	}
	event.HoldReason = j.takeHoldReason()
}

func (j *job) timeLimit() schemas.Float {
	// The first counts from the job's own start, and the second includes its transfers.
	return cmp.Or(j.amount("AllowedExecuteDuration"), j.amount("AllowedJobDuration"))
}

func (j *job) takeHoldReason() string {
	if reason := j.takeText("HoldReason"); reason != "" {
		return reason
	}
	return j.takeText("LastHoldReason")
}

// diskBytes is NULL for 0, which a pool that measures no disk use reports.
func (j *job) diskBytes(name string) schemas.Int {
	if j.amount(name).Value() == 0 {
		return schemas.Int{}
	}
	return j.takeCount(name, bytesPerKiB)
}
