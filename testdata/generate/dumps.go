package main

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// framed writes rows as etl collect does, so that the lake knows what time they cover.
func framed(subject, header string, rows []string) string {
	return fmt.Sprintf("# etl collect: %s\n%s\n%s\n# etl collect: end, rows %d\n", subject, header, strings.Join(rows, "\n"), len(rows))
}

func rfc3339(minute int) string { return timeOf(minute).Format(time.RFC3339) }

func unix(minute int) string { return strconv.FormatInt(timeOf(minute).Unix(), 10) }

func duration(minutes int) string {
	clock := fmt.Sprintf("%02d:%02d:00", minutes%day/hour, minutes%hour)
	if minutes < day {
		return clock
	}
	return fmt.Sprintf("%d-%s", minutes/day, clock)
}

var sacctColumns = strings.Fields(`JobID JobIDRaw Cluster JobName User Account Partition QOS Reservation Timelimit
	ReqTRES AllocTRES NodeList NTasks State ExitCode Submit Eligible Start End Elapsed TotalCPU MaxRSS TRESUsageInTot`)

// row has the cells of sacct that are not empty, by their column.
type row map[string]string

func (r row) String() string {
	cells := make([]string, len(sacctColumns))
	for i, column := range sacctColumns {
		cells[i] = r[column]
	}
	return strings.Join(cells, "|")
}

// sacctDump has the attempts that waited or ran in a span, as they stood at its end.
func sacctDump(attempts []attempt, from, until int) string {
	var rows []string
	for _, a := range attempts {
		if a.submitted >= until || a.until < from {
			continue
		}
		jobRow := a.jobRow(until)
		rows = append(rows, jobRow.String())
		if a.until < until {
			rows = append(rows, a.stepRow(jobRow).String())
		}
	}
	return framed("sacct from "+rfc3339(from)+" to "+rfc3339(until), strings.Join(sacctColumns, "|"), rows)
}

func (a *attempt) tres() string {
	cpus, gpus := a.nodes*a.cpus, ""
	if a.gpus() > 0 {
		gpus = fmt.Sprintf("gres/gpu:a100=%d,gres/gpu=%[1]d,", a.gpus())
	}
	return fmt.Sprintf("billing=%d,cpu=%d,%smem=%dG,node=%d", cpus+8*a.gpus(), cpus, gpus, a.nodes*a.memoryGiB, a.nodes)
}

func (a *attempt) jobRow(now int) row {
	r := row{
		"JobID": strconv.Itoa(a.number), "JobIDRaw": strconv.Itoa(a.number), "Cluster": clusterName,
		"JobName": a.name, "User": a.user, "Account": a.account, "Partition": a.queue, "QOS": "normal",
		"Reservation": a.reservation, "Timelimit": duration(a.limitHours * hour), "ReqTRES": a.tres(),
		"Submit": unix(a.submitted), "Eligible": unix(a.submitted), "Start": "Unknown", "End": "Unknown",
		"State": "PENDING", "ExitCode": "0:0", "NodeList": "None assigned", "Elapsed": duration(0), "TotalCPU": duration(0),
	}
	if a.task > 0 {
		// The last task keeps the array's own number.
		r["JobID"] = fmt.Sprintf("%d_%d", a.number, a.task)
		r["JobIDRaw"] = strconv.Itoa(a.number + a.task%a.tasks)
	}
	if a.preemptPercent > 0 {
		r["QOS"] = "standby"
	}
	if a.from < now {
		r["State"], r["Start"], r["Elapsed"] = "RUNNING", unix(a.from), duration(now-a.from)
		r["AllocTRES"], r["NodeList"] = a.tres(), strings.Join(a.hosts, ",")
	}
	if a.until < now {
		minutes := a.until - a.from
		r["State"], r["ExitCode"], r["End"], r["Elapsed"] = a.state, a.exitCode, unix(a.until), duration(minutes)
		r["TotalCPU"] = duration(minutes * a.nodes * a.cpus * a.usedCPUPercent / 100)
	}
	return r
}

// stepRow is the step that does the work: the batch script, or on several nodes one srun.
func (a *attempt) stepRow(jobRow row) row {
	step, name := ".batch", "batch"
	if a.nodes > 1 {
		step, name = ".0", a.name
	}
	usedMiB := a.memoryGiB * 1024 * a.usedMemoryPercent / 100
	r := row{
		"JobID": jobRow["JobID"] + step, "JobIDRaw": jobRow["JobIDRaw"] + step, "JobName": name,
		"Submit": jobRow["Start"], "Eligible": jobRow["Start"], "NTasks": strconv.Itoa(a.nodes),
		"MaxRSS": fmt.Sprintf("%dM", usedMiB), "TRESUsageInTot": fmt.Sprintf("mem=%dM", usedMiB*a.nodes),
	}
	for _, column := range strings.Fields("Cluster Account NodeList State ExitCode Start End Elapsed TotalCPU") {
		r[column] = jobRow[column]
	}
	_, r["AllocTRES"], _ = strings.Cut(a.tres(), ",") // A step has no billing.
	if a.gpus() > 0 {
		r["TRESUsageInTot"] = fmt.Sprintf("gres/gpuutil=%d,%s", a.gpuPercent*a.gpus(), r["TRESUsageInTot"])
	}
	if a.state == "TIMEOUT" || a.state == "PREEMPTED" || a.state == "NODE_FAIL" || a.state == "CANCELLED" {
		r["State"], r["ExitCode"] = "CANCELLED", "0:15"
	}
	return r
}

func sacctmgrSubject(entity string) string {
	end := rfc3339(minuteOf(closing))
	return fmt.Sprintf("sacctmgr show %s of %s from %s to %s at %[4]s", entity, clusterName, rfc3339(0), end)
}

// resourcesOf adds up the nodes that are chosen.
func resourcesOf(isChosen func(node) bool) string {
	count, gpus := 0, 0
	for _, n := range nodes {
		if !isChosen(n) {
			continue
		}
		count++
		if n.queue == gpuQueue {
			gpus += gpusPerNode
		}
	}
	return fmt.Sprintf("cpu=%d,gres/gpu=%d,mem=%dG,node=%d", count*cpusPerNode, gpus, count*gibPerNode, count)
}

func eventDump() string {
	size := func(from int, end string) string {
		tres := resourcesOf(func(n node) bool { return n.installed <= from })
		return strings.Join([]string{clusterName, "", unix(from), end, "", "0", tres, "Cluster Registered TRES"}, "|")
	}
	rows := []string{size(0, unix(extension)), size(extension, "Unknown")}
	for _, o := range outages {
		state := "DOWN|1"
		if o.isPlanned {
			state = "DRAIN|514"
		}
		tres := resourcesOf(func(n node) bool { return n.name == o.host })
		rows = append(rows, strings.Join([]string{clusterName, o.host, unix(o.from), unix(o.until), state, tres, o.reason}, "|"))
	}
	return framed(sacctmgrSubject("event"), "Cluster|NodeName|TimeStart|TimeEnd|State|StateRaw|TRES|Reason", rows)
}

func reservationDump() string {
	var rows []string
	for _, course := range courses {
		cells := []string{clusterName, exercise.reservation, "SPEC_NODES", courseHost, fmt.Sprint("cpu=", cpusPerNode), unix(course.from), unix(course.until)}
		rows = append(rows, strings.Join(cells, "|"))
	}
	return framed(sacctmgrSubject("reservation"), "Cluster|Name|Flags|NodeName|TRES|TimeStart|TimeEnd", rows)
}
