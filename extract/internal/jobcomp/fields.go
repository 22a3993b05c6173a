package jobcomp

import (
	"strings"

	"github.com/joblake/joblake/extract/internal/slurm"
)

// setFields hands a record's fields to r. It is false if they lack the job's state.
func setFields(r *slurm.Record, text string) bool {
	front, fields, ok := cutName(text)
	if !ok && !strings.Contains(text, " WorkDir=") {
		// A site's own lines may have other keys after the state.
		at := strings.LastIndex(text, " JobState=")
		front = text[:max(at, 0)]
		fields = text[at+1:]
		ok = at >= 0
	}
	if !ok {
		return false
	}
	front, name, _ := strings.Cut(front, " Name=")
	fields, workDir, _ := strings.Cut(fields, " WorkDir=")
	setPairs(r, front)
	r.Set(slurm.JobName, "Name", name)
	setPairs(r, fields)
	if at := strings.LastIndex(workDir, " ReservationName="); at >= 0 {
		setPairs(r, workDir[at+1:])
		workDir = workDir[:at]
	}
	r.Set(slurm.WorkDir, "WorkDir", workDir)
	return true
}

// cutName cuts text where the job's name ends: at the JobState that is followed
// by a Partition and a TimeLimit, since a name may hold "JobState=" too.
func cutName(text string) (front, fields string, ok bool) {
	const key = " JobState="
	for at := 0; ; at += len(key) {
		found := strings.Index(text[at:], key)
		if found < 0 {
			return "", "", false
		}
		at += found
		_, second, _ := strings.Cut(text[at+1:], " ")
		_, third, _ := strings.Cut(second, " ")
		if strings.HasPrefix(second, "Partition=") && strings.HasPrefix(third, "TimeLimit=") {
			return text[:at], text[at+1:], true
		}
	}
}

// setPairs reads Key=value pairs. A word without a key goes on with the value
// before it, as in a group called "domain users".
func setPairs(r *slurm.Record, text string) {
	for text != "" {
		key, rest, _ := strings.Cut(text, "=")
		end := valueEnd(rest)
		r.Set(fieldOf(key), key, rest[:end])
		text = strings.TrimLeft(rest[end:], " ")
	}
}

func valueEnd(text string) int {
	end := len(text)
	for i := range len(text) {
		if text[i] == ' ' {
			end = i
		} else if text[i] == '=' && end < len(text) {
			return end
		}
	}
	return len(text)
}

func fieldOf(key string) slurm.Field {
	switch key {
	case "JobId":
		return slurm.RawJobID
	case "UserId":
		return slurm.UserWithID
	case "GroupId":
		return slurm.GroupWithID
	case "JobState":
		return slurm.State
	case "Partition":
		return slurm.Partition
	case "TimeLimit":
		return slurm.TimeLimitMinutes
	case "StartTime":
		return slurm.Start
	case "EndTime":
		return slurm.End
	case "NodeList":
		return slurm.NodeList
	case "NodeCnt":
		return slurm.Nodes
	case "ProcCnt", "Procs":
		return slurm.CPUs
	case "Tres":
		return slurm.ReqTRES
	case "Account":
		return slurm.Account
	case "QOS":
		return slurm.QOS
	case "ReservationName":
		return slurm.Reservation
	case "WcKey":
		return slurm.WCKey
	case "Cluster":
		return slurm.Cluster
	case "SubmitTime":
		return slurm.Submit
	case "EligibleTime":
		return slurm.Eligible
	case "ArrayJobId":
		return slurm.ArrayJobID
	case "ArrayTaskId":
		return slurm.ArrayTaskID
	case "HetJobId", "PackJobId":
		return slurm.HetJobID
	case "HetJobOffset", "PackJobOffset":
		return slurm.HetJobOffset
	case "ExitCode":
		return slurm.ExitCode
	}
	return slurm.Other
}
