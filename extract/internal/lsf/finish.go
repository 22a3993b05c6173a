package lsf

import (
	"cmp"
	"math"

	"github.com/joblake/joblake/extract/internal/accounting"
	"github.com/joblake/joblake/extract/internal/quantity"
	"github.com/joblake/joblake/extract/internal/record"
	"github.com/joblake/joblake/schemas"
)

const kibibyte = 1 << 10

// finish is a JOB_FINISH record that is being read. Its head is the fields that all
// releases have, up to idx. Its tail goes as far as its release does.
type finish struct {
	fields
	event    *schemas.Event
	out      *record.Output
	hostList *accounting.Hosts

	// The effective request is the user's, merged with that of the queue and with bsub -gpu.
	request, effectiveRequest string
	// tasks is NULL if the job never started.
	tasks schemas.Int

	status, exitStatus, exitInfo int64
	// isOpenLava is true also for Volclava. Their records end soon after the head.
	isOpenLava bool
}

func (j *finish) keepText(key string) { j.out.Attr(key, j.text()) }

// keepNumber leaves out the 0 and -1 that stand for none.
func (j *finish) keepNumber(key string) {
	if text := j.number(); text != "0" && text != "-1" {
		j.out.Attr(key, text)
	}
}

func (j *finish) keepInteger(key string) int64 {
	value, text := j.integer()
	j.out.Attr(key, text)
	return value
}

func (j *finish) readHead() {
	e := j.event
	e.EventType, e.EndTime = schemas.TypeAccounting, e.EventTime
	j.keepInteger("userId")
	j.keepInteger("options")
	e.RequestCPUs = quantity.Positive(schemas.IntOf(j.whole()))
	e.SubmitTime = readTime(&j.fields)
	j.keepNumber("beginTime")
	j.keepNumber("termTime")
	e.StartTime = readTime(&j.fields)

	hasPostExec := j.readNames()
	j.readHosts()
	j.status = j.keepInteger("jStatus")
	j.keepNumber("hostFactor")
	e.JobName, e.Command = j.text(), j.text()
	j.readUsage()
	j.keepText("mailUser")
	if project := j.text(); project != "default" {
		e.Account = project
	}
	j.exitStatus = j.keepInteger("exitStatus")
	j.keepNumber("maxNumProcessors")
	j.keepText("loginShell")
	j.isOpenLava = !j.atText()
	if !j.isOpenLava {
		j.keepText("timeEvent")
	}
	e.JobID = withIndex(e.JobID, &j.fields)
	if hasPostExec && !j.isOpenLava {
		j.fail()
	}
}

// readNames reads the strings from the user to the job's file.
func (j *finish) readNames() (hasPostExec bool) {
	e := j.event
	e.UserName, e.Queue = j.text(), j.text()
	j.request = j.text()
	j.out.Attr("resReq", j.request)
	j.keepText("dependCond")
	j.keepText("preExecCmd")
	names := [...]string{j.text(), j.text(), j.text(), j.text(), j.text(), j.text()}
	hasPostExec = j.atText()
	if hasPostExec {
		// Volclava puts a post-exec command before these, if the job has one.
		j.out.Attr("postExecCmd", names[0])
		copy(names[:], names[1:])
		names[len(names)-1] = j.text()
	}
	e.SubmitHost = names[0]
	e.WorkDir = names[1]
	e.StderrPath = names[4]
	j.out.Attr("inFile", names[2])
	j.out.Attr("outFile", names[3])
	j.out.Attr("jobFile", names[5])
	return hasPostExec
}

// readHosts reads those asked for and those given, which have an entry for each task.
func (j *finish) readHosts() {
	for count := j.whole(); count > 0 && !j.isBroken; count-- {
		j.keepText("askedHosts")
	}
	if tasks := j.hosts(j.hostList); j.event.StartTime.Valid() {
		j.hostList.Store(j.event)
		j.tasks, j.event.AllocCPUs = tasks, tasks
	}
}

var otherUsage = [...]string{
	"ru_ixrss", "ru_ismrss", "ru_idrss", "ru_isrss", "ru_minflt", "ru_majflt", "ru_nswap", "ru_inblock",
	"ru_oublock", "ru_ioch", "ru_msgsnd", "ru_msgrcv", "ru_nsignals", "ru_nvcsw", "ru_nivcsw", "ru_exutime",
}

func (j *finish) readUsage() {
	user := j.number()
	system := j.number()
	largest := j.number()
	if e := j.event; e.StartTime.Valid() {
		if seconds := quantity.Decimal(user).Add(quantity.Decimal(system)); seconds.Valid() {
			e.CPUSeconds = schemas.FloatOf(math.Round(seconds.Value()*1e6) / 1e6)
			j.out.Attr("ru_utime", user)
			j.out.Attr("ru_stime", system)
		}
		e.MaxRSSBytes = quantity.Positive(quantity.Size(largest, kibibyte))
	}
	for _, key := range &otherUsage {
		j.keepNumber(key)
	}
}

// readTail stops at the first field that does not fit.
func (j *finish) readTail() {
	e := j.event
	if peak := j.whole(); e.StartTime.Valid() {
		e.MemoryBytes = quantity.Product(quantity.Positive(schemas.IntOf(peak)), schemas.IntOf(kibibyte))
	}
	j.keepNumber("maxRSwap")
	j.keepText("inFileSpool")
	j.keepText("commandSpool")
	if j.isOpenLava {
		return
	}
	e.Reservation = j.text()
	j.keepText("sla")
	j.keepNumber("exceptMask")
	j.keepText("additionalInfo")
	j.exitInfo = j.whole()

	j.keepText("warningAction")
	j.keepNumber("warningTimePeriod")
	j.keepText("chargedSAAP")
	j.keepText("licenseProject")
	j.keepText("app")
	j.keepText("postExecCmd")
	j.keepNumber("runtimeEstimation")
	j.keepText("jobGroupName")
	j.keepText("requeueEvalues")
	j.keepNumber("options2")
	j.keepText("resizeNotifyCmd")
	j.keepNumber("lastResizeTime")
	e.Reservation = cmp.Or(e.Reservation, j.text())
	j.keepText("jobDescription")
	j.skipLists()
	e.TimeLimitSeconds = accounting.Limit(schemas.FloatOf(float64(j.whole())))
	j.keepNumber("options3")
	j.keepNumber("avgMem")
	j.effectiveRequest = j.text()
	j.out.Attr("effectiveResReq", j.effectiveRequest)
	j.readRunTime()
	j.readSlots()
}

// skipLists moves past the options of the submission, and the usage of each host.
func (j *finish) skipLists() {
	const numbersPerHost = 5
	for count := j.whole(); count > 0 && !j.isBroken; count-- {
		j.number()
		j.skipValue()
	}
	for count := j.whole(); count > 0 && !j.isBroken; count-- {
		j.skipValue()
		for range numbersPerHost {
			j.number()
		}
	}
}

// readRunTime reads from srcCluster to runTime.
func (j *finish) readRunTime() {
	j.keepText("srcCluster")
	j.keepNumber("srcJobId")
	j.keepText("dstCluster")
	j.keepNumber("dstJobId")
	j.keepNumber("forwardTime")
	j.skipValue() // flow_id
	j.keepNumber("acJobWaitTime")
	j.keepNumber("totalProvisionTime")
	j.keepText("outdir")
	if seconds := j.whole(); seconds > 0 && j.event.StartTime.Valid() {
		const roundingSeconds = 2
		SetRunTime(j.event, float64(seconds), roundingSeconds)
	}
}

// readSlots reads on to allocSlots. They are more than the job's tasks if it has its
// hosts to itself, or several cores for each task.
func (j *finish) readSlots() {
	const powerNumbers = 5
	j.text() // subcwd
	for networks := j.whole(); networks > 0 && !j.isBroken; networks-- {
		j.skipValue()
		j.number()
	}
	j.text() // affinity
	for range powerNumbers {
		j.number()
	}
	if slots := j.hosts(j.hostList); j.event.StartTime.Valid() {
		j.event.AllocCPUs = j.event.AllocCPUs.Max(slots)
	}
}
