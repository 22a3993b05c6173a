package collect

import (
	"fmt"
	"strings"
	"testing"
)

// scontrolRecord is a record as 22.05 prints it, with a user's own text in three places.
func scontrolRecord(id int, name, network, comment string) string {
	return fmt.Sprintf(`JobId=%d JobName=%s
   UserId=carol(5001) GroupId=hpc_users(5000) MCS_label=N/A
   Priority=73 Nice=0 Account=physics QOS=normal
   JobState=RUNNING Reason=None Dependency=(null)
   NumNodes=2 NumCPUs=3 NumTasks=3 CPUs/Task=1 ReqB:S:C:T=0:0:*:*
   TRES=cpu=3,mem=3000M,node=2,billing=3
   Socks/Node=* NtasksPerN:B:S:C=0:0:*:* CoreSpec=*
   JOB_GRES=(null)
     Nodes=cn01 CPU_IDs=0-1 Mem=2000 GRES=
     Nodes=cn02 CPU_IDs=0 Mem=1000 GRES=
   MinCPUsNode=1 MinMemoryCPU=1000M MinTmpDiskNode=0
   Reservation=course
   OverSubscribe=OK Contiguous=0 Licenses=(null) Network=%s
   WorkDir=/home/carol
   Comment=%s
   Power=`, id, name, network, comment) + "\n   \n\n"
}

func plainRecord(id int) string { return scontrolRecord(id, "sim", "(null)", "none") }

func TestSiftRecords(t *testing.T) {
	falseRest := strings.TrimPrefix(plainRecord(2), "JobId=2 JobName=")
	for name, c := range map[string]struct{ name, network, comment, kept, doubted string }{
		"keys in free text":      {name: "x JobState=FAILED", comment: "Account=bio UserId=dave(5002)", kept: "1 2 3 4"},
		"an unlisted job":        {comment: "x\n\n" + plainRecord(666), kept: "1 3 4", doubted: "2"},
		"a listed job":           {comment: "x\n\n" + plainRecord(4), kept: "1", doubted: "2 3 4"},
		"a false rest":           {name: falseRest + "JobId=667 JobName=z", kept: "1 3 4", doubted: "2"},
		"a second owner":         {name: "x\n   UserId=dave(5002) GroupId=hpc_users(5000)", kept: "1 3 4", doubted: "2"},
		"a record in one line":   {name: "x UserId=dave(5002) GroupId=hpc_users(5000) JobState=FAILED", kept: "1 3 4", doubted: "2"},
		"a date line":            {comment: "x\n1735689600", kept: "1 3 4", doubted: "2"},
		"a carriage return":      {comment: "x\rJobId=666 JobName=y", kept: "1 3 4", doubted: "2"},
		"a banner":               {comment: "JOB DETAILS FOR JOB 3", kept: "1 3 4", doubted: "2"},
		"another array":          {comment: "x\n   ArrayJobId=1 ArrayTaskId=1", kept: "1 3 4", doubted: "2"},
		"an allocation":          {network: "x AllocTRES=cpu=1", kept: "1 3 4", doubted: "2"},
		"an account amid a line": {network: "x Account=bio", kept: "1 3 4", doubted: "2"},
	} {
		t.Run(name, func(t *testing.T) {
			text := plainRecord(1) + scontrolRecord(2, c.name, c.network, c.comment) + plainRecord(3) + plainRecord(4)
			kept, doubted := siftRecords(text, map[string]bool{"1": true, "2": true, "3": true, "4": true})
			var ids []string
			for _, record := range kept {
				ids = append(ids, record.id)
			}
			equal(t, "kept", strings.Join(ids, " "), c.kept)
			equal(t, "doubted", strings.Join(doubted, " "), c.doubted)
		})
	}
}

func TestAJobWhoseIDIsClaimedIsPolledAlone(t *testing.T) {
	s := newSlurmSite(t)
	forger := scontrolRecord(2, "sim", "(null)", "x\n\n"+scontrolRecord(1, "forged", "", ""))
	s.write("listed", "1\n2\n")
	s.write("poll", plainRecord(1)+forger)
	s.write("job-1", plainRecord(1))
	s.write("job-2", forger)
	result, err := s.slurm()
	check(t, err)
	const date = "captured 2025-03-10T06:00:00Z\n"
	equal(t, "poll", s.texts("scontrol"), []string{date + date + strings.TrimSpace(plainRecord(1)) + "\n\n"})
	if len(result.Advice) != 1 || !strings.Contains(result.Advice[0], "1 of its jobs, such as 2,") {
		t.Errorf("advice %q", result.Advice)
	}
}

func TestAJobThatLeavesDuringThePollCannotBeForged(t *testing.T) {
	s := newSlurmSite(t)
	s.command("squeue", "cat listed; echo 2 > listed")
	s.write("listed", "1\n2\n")
	s.write("poll", scontrolRecord(2, "sim", "(null)", "x\n\n"+plainRecord(1)))
	_, err := s.slurm()
	check(t, err)
	equal(t, "polls", len(s.texts("scontrol")), 0)
}

func TestThePollIsJSONIfThatIsWhole(t *testing.T) {
	const whole = `{"jobs": [{"job_id": 1}, {"job_id": 2}], "last_update": 1741586399, "meta": {}, "errors": [], "warnings": []}` + "\n"
	timeless := `{"meta": {}, "jobs": [{"name": "` + strings.Repeat("}", 9000) + strings.Repeat(" ", 9000) + `"}]`
	text := "captured 2025-03-10T06:00:00Z\n" + strings.TrimSpace(plainRecord(1)) + "\n\n"
	for printed, want := range map[string]string{
		whole: whole, whole[:30]: text, whole + whole: text, plainRecord(1): text, "{}": text,
		timeless + "}\n": timeless + `, "last_update": 1741586400` + "\n}\n",
		`{"jobs": [], "last_update": {"set": true, "number": 0}, "errors": []}`:     text,
		`{"jobs": [], "errors": [{"error": "Unable to contact slurm controller"}]}`: text,
	} {
		t.Run("", func(t *testing.T) {
			s := newSlurmSite(t)
			s.write("listed", "1\n")
			s.write("poll", plainRecord(1))
			s.write("poll.json", printed)
			_, err := s.slurm()
			check(t, err)
			equal(t, fmt.Sprintf("poll for %.80s", printed), s.texts("scontrol"), []string{want})
		})
	}
}
