package pipeline_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

// autumnNight invents jobs around a change of the clocks, and writes them in each format.
type autumnNight struct {
	random *rand.Rand
	zone   *time.Location
	// change is the Unix second at which the clocks go back.
	change int64
	jobs   []autumnJob
}

type autumnJob struct {
	id, limitMinutes int64
	runs             []autumnRun
}

// autumnRun has Unix seconds. A requeue is a new submission.
type autumnRun struct {
	submit, start, end int64
	state              string
}

// newAutumnNight makes a night that is busy or quiet, by its seed.
func newAutumnNight(t *testing.T, seed uint64) *autumnNight {
	t.Helper()
	zone, err := time.LoadLocation([]string{"Europe/Berlin", "America/Chicago"}[seed%2])
	must(t, err)
	_, change := time.Date(2025, 10, 1, 0, 0, 0, 0, zone).ZoneBounds()
	n := &autumnNight{random: rand.New(rand.NewPCG(seed, 0)), zone: zone, change: change.Unix()}
	seconds := func() int64 { return 20 + n.random.Int64N([]int64{120, 900, 6000}[n.random.IntN(3)]) }
	submits := make([]int64, []int{60, 20, 6}[seed%3])
	for i := range submits {
		submits[i] = n.change - 9000 + n.random.Int64N(14000)
	}
	slices.Sort(submits)
	for i, submit := range submits {
		job := autumnJob{id: int64(i + 1), limitMinutes: 1440}
		for isRequeued := true; isRequeued; {
			run := autumnRun{submit: submit, start: submit + seconds(), state: "COMPLETED"}
			run.end = run.start + seconds()
			isRequeued = n.random.IntN(4) == 0
			if isRequeued {
				run.state = "REQUEUED"
			}
			job.runs, submit = append(job.runs, run), run.end
		}
		if first := job.runs[0]; len(job.runs) == 1 && n.random.IntN(2) == 0 {
			job.limitMinutes = (first.end-first.start)/60 + 10
		}
		n.jobs = append(n.jobs, job)
	}
	return n
}

// files returns the logs that are named, with blanks between the names.
func (n *autumnNight) files(logs string) map[string]string {
	files := map[string]string{}
	for name := range strings.FieldsSeq(logs) {
		const header = "JobID|User|State|Submit|Start|End|Elapsed|NodeList|NCPUS\n"
		var records []string
		switch strings.TrimSuffix(name, "-twice") {
		case "sacct":
			records = slices.Insert(n.sacct(n.local), 0, header)
		case "sacct-reversed":
			records = append(n.sacct(n.local), header)
			slices.Reverse(records)
		case "sacct-unix":
			records = slices.Insert(n.sacct(func(second int64) string { return strconv.FormatInt(second, 10) }), 0, header)
		case "jobcomp":
			records = n.jobcomp()
		case "polls":
			records = n.polls()
		case "controller", "controller-rotated":
			records = n.controller()
		case "events", "events-rotated":
			records = n.events(n.jobs, n.local)
		case "events-utc":
			records = n.events(n.jobs, func(second int64) string { return time.Unix(second, 0).UTC().Format(time.RFC3339) })
		case "users":
			for i := range n.jobs {
				files[fmt.Sprint("user-", i)] = strings.Join(n.events(n.jobs[i:i+1], n.local), "")
			}
			continue
		}
		if strings.HasSuffix(name, "-rotated") {
			cut := len(records) * 3 / 5
			files[name+".old"], records = strings.Join(records[:cut], ""), records[cut:]
		}
		if strings.HasSuffix(name, "-twice") {
			records = append(records, records...)
		}
		files[name] = strings.Join(records, "")
	}
	return files
}

func (n *autumnNight) local(second int64) string {
	return time.Unix(second, 0).In(n.zone).Format("2006-01-02T15:04:05")
}

func elapsed(seconds int64) string { return time.Unix(seconds, 0).UTC().Format(time.TimeOnly) }

// sacct returns each row together with that of its step.
func (n *autumnNight) sacct(spell func(int64) string) (records []string) {
	for _, job := range n.jobs {
		for _, run := range job.runs {
			rest := fmt.Sprintf("%s|%s|%s|cn01|4\n", spell(run.start), spell(run.end), elapsed(run.end-run.start))
			records = append(records, fmt.Sprintf("%d|ann|%s|%s|%s%[1]d.batch||COMPLETED|%[5]s|%[4]s", job.id, run.state, spell(run.submit), rest, spell(run.start)))
		}
	}
	return records
}

func (n *autumnNight) jobcomp() []string {
	var records []timedRecord
	for _, job := range n.jobs {
		for _, run := range job.runs {
			records = append(records, timedRecord{time.Unix(run.end, 0), fmt.Sprintf(
				"JobId=%d UserId=ann(1) GroupId=lab(2) Name=sim JobState=%s Partition=batch TimeLimit=%d StartTime=%s EndTime=%s "+
					"NodeList=cn01 NodeCnt=1 ProcCnt=4 WorkDir=/home/ann ReservationName= Tres=cpu=4 Account=lab QOS=normal WcKey= Cluster=alpha "+
					"SubmitTime=%s EligibleTime=%[6]s DerivedExitCode=0:0 ExitCode=0:0 \n",
				job.id, run.state, job.limitMinutes, n.local(run.start), n.local(run.end), n.local(run.submit))})
		}
	}
	return inOrder(records)
}

// polls shows the running jobs every 25 minutes.
func (n *autumnNight) polls() (records []string) {
	for at := n.change - 7000; at < n.change+7000; at += 1500 {
		records = append(records, n.local(at)+"\n")
		for _, job := range n.jobs {
			for restarts, run := range job.runs {
				if run.start < at && at < run.end {
					records = append(records, fmt.Sprintf("JobId=%d JobName=sim\n   UserId=ann(1) GroupId=lab(2)\n   JobState=RUNNING Reason=None\n"+
						"   Restarts=%d\n   RunTime=%s\n   SubmitTime=%s\n   StartTime=%s EndTime=Unknown\n   NodeList=cn01\n   WorkDir=/home/ann\n\n",
						job.id, restarts, elapsed(at-run.start), n.local(run.submit), n.local(run.start)))
				}
			}
		}
	}
	return records
}

func (n *autumnNight) controller() []string {
	var records []timedRecord
	for _, job := range n.jobs {
		add := func(second int64, format string) {
			records = append(records, timedRecord{time.Unix(second, 0), fmt.Sprintf("[%s.000] "+format+"\n", n.local(second), job.id)})
		}
		add(job.runs[0].submit, "_slurm_rpc_submit_batch_job: JobId=%d InitPrio=76 usec=480")
		for _, run := range job.runs {
			add(run.start, "sched: Allocate JobId=%d NodeList=cn01 #CPUs=4 Partition=batch")
			if run.state == "REQUEUED" {
				add(run.end, "Requeuing JobId=%d")
			} else {
				add(run.end, "_job_complete: JobId=%d WEXITSTATUS 0")
			}
		}
	}
	return inOrder(records)
}

// events returns HTCondor's events. Every other job's 005 closes with its time in UTC.
func (n *autumnNight) events(jobs []autumnJob, spell func(int64) string) []string {
	var records []timedRecord
	for _, job := range jobs {
		add := func(second int64, code int, body string) {
			stamp := strings.Replace(spell(second), "T", " ", 1)
			records = append(records, timedRecord{time.Unix(second, 0), fmt.Sprintf("%03d (%d.000.000) %s %s\n...\n", code, job.id, stamp, body)})
		}
		add(job.runs[0].submit, 0, "Job submitted from host: <192.0.2.1:9618>")
		for _, run := range job.runs {
			const terminated = "Job terminated.\n\t(1) Normal termination (return value 0)"
			add(run.start, 1, "Job executing on host: <192.0.2.2:9618>")
			add((run.start+run.end)/2, 6, "Image size of job updated: 9\n\t5  -  MemoryUsage of job (MB)")
			switch {
			case run.state == "REQUEUED":
				add(run.end, 4, "Job was evicted.\n\t(0) Job was not checkpointed.")
			case job.id%2 == 0:
				add(run.end, 5, terminated+"\n\n\tJob terminated of its own accord at "+time.Unix(run.end, 0).UTC().Format(time.RFC3339)+" with exit-code 0.")
			default:
				add(run.end, 5, terminated)
			}
		}
	}
	return inOrder(records)
}
