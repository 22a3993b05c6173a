package pipeline_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"
)

// site invents logs whose true totals are known.
type site struct {
	random *rand.Rand
	start  time.Time
	days   int
	// numbersInOrder gives later arrays higher ids, as a controller does until its ids wrap.
	numbersInOrder bool
	// Half of the jobs are submitted in the three hours from rush, if it is set.
	rush time.Time

	events, jobs, attempts int
}

func newSite(seed uint64, days int) *site {
	return &site{random: rand.New(rand.NewPCG(seed, 0)), start: time.Date(2024, 11, 20, 0, 0, 0, 0, time.UTC), days: days}
}

// newAutumnSite writes local times, many of them in the hour that Berlin had twice on 27 October 2024.
func newAutumnSite(t testing.TB, seed uint64, days int) *site {
	zone, err := time.LoadLocation(berlin)
	must(t, err)
	s := newSite(seed, days)
	s.start, s.rush = time.Date(2024, 10, 20, 0, 0, 0, 0, zone), time.Date(2024, 10, 27, 0, 30, 0, 0, zone)
	return s
}

type timedRecord struct {
	time time.Time
	text string
}

func inOrder(records []timedRecord) []string {
	slices.SortStableFunc(records, func(a, b timedRecord) int { return a.time.Compare(b.time) })
	texts := make([]string, len(records))
	for i, record := range records {
		texts[i] = record.text
	}
	return texts
}

func (s *site) moment() time.Time {
	if !s.rush.IsZero() && s.random.IntN(2) == 0 {
		return s.rush.Add(time.Duration(s.random.IntN(3*3600)) * time.Second)
	}
	return s.start.Add(time.Duration(s.random.IntN(s.days*86400)) * time.Second)
}

// later is mostly minutes on, and sometimes weeks, so that jobs cross months.
func (s *site) later(t time.Time) time.Time {
	most := 3600
	if s.random.IntN(12) == 0 {
		most = min(s.days, 20) * 86400
	}
	return t.Add(time.Duration(20+s.random.IntN(most)) * time.Second)
}

// eventLog returns HTCondor events in order, some of them twice in a second.
func (s *site) eventLog(jobs int) []string {
	var records []timedRecord
	for job := range jobs {
		t := s.moment()
		add := func(code int, body string) {
			records = append(records, timedRecord{t, fmt.Sprintf("%03d (%d.%03d.000) %s %s\n...\n", code, 500+job/3, job%3, t.Format(time.DateTime), body)})
			s.events++
		}
		s.jobs++
		add(0, "Job submitted from host: <192.0.2.1:9618>")
		for left := 1 + s.random.IntN(3); left > 0; left-- {
			s.attempts++
			t = s.later(t)
			add(1, fmt.Sprintf("Job executing on host: <192.0.2.%d:9618>\n\tCpus = 2", 10+s.random.IntN(5)))
			t = s.later(t)
			for range 1 + s.random.IntN(3) {
				add(6, fmt.Sprintf("Image size of job updated: 9\n\t%d  -  MemoryUsage of job (MB)", s.random.IntN(900)))
			}
			t = s.later(t)
			const usage = "\n\t\tUsr 0 00:00:10, Sys 0 00:00:01  -  Run Remote Usage"
			if left > 1 {
				add(4, "Job was evicted.\n\t(0) Job was not checkpointed."+usage)
			} else {
				add(5, "Job terminated.\n\t(1) Normal termination (return value 0)"+usage)
			}
		}
	}
	return inOrder(records)
}

const sacctHeader = "JobID|JobIDRaw|User|State|Submit|Start|End|Elapsed|NodeList|TotalCPU|NCPUS\n"

// slurmLogs returns the rows of a sacct dump and the polls of a snapshot file
// for the same array tasks. The polls know each task only by its raw id.
func (s *site) slurmLogs(arrays int) (rows, polls []string) {
	const layout = "2006-01-02T15:04:05"
	clock := func(d time.Duration) string {
		return fmt.Sprintf("%d-%s", int(d.Hours())/24, time.Time{}.Add(d).Format(time.TimeOnly))
	}
	var dump, snapshots []timedRecord
	for array := range arrays {
		submit, number := s.moment(), 9000+10*array
		if s.numbersInOrder {
			submit = s.start.Add(time.Duration(array*s.days*86400/arrays) * time.Second)
		}
		for task := range 1 + s.random.IntN(3) {
			raw, start := number+1+task, s.later(submit)
			poll := s.later(start)
			end := s.later(poll)
			times := fmt.Sprintf("%s|%s|%s|cn0%d|00:09.500|16\n", start.Format(layout), end.Format(layout), clock(end.Sub(start)), task)
			dump = append(dump,
				timedRecord{end, fmt.Sprintf("%d_%d|%d|ann|COMPLETED|%s|%s", number, task, raw, submit.Format(layout), times)},
				timedRecord{end, fmt.Sprintf("%d_%d.batch|%d.batch||COMPLETED|%s|%s", number, task, raw, start.Format(layout), times)})
			snapshots = append(snapshots, timedRecord{poll, fmt.Sprintf(
				"JOB DETAILS FOR JOB %d\n\ncaptured %s\n\nann(1) GroupId=lab(2)\n   JobState=RUNNING Reason=None\n   RunTime=%s\n"+
					"   SubmitTime=%s\n   StartTime=%s EndTime=Unknown\n   NodeList=cn0%d\n   WorkDir=/home/ann/run\n\n",
				raw, poll.Format(time.UnixDate), clock(poll.Sub(start)), submit.Format(layout), start.Format(layout), task)})
			s.events, s.jobs, s.attempts = s.events+3, s.jobs+1, s.attempts+1
		}
	}
	return inOrder(dump), inOrder(snapshots)
}

// archive returns three logs by name.
func (s *site) archive(jobs int) map[string]string {
	rows, polls := s.slurmLogs(cmp.Or(jobs/2, 1))
	return map[string]string{
		"condor.log": strings.Join(s.eventLog(jobs), ""),
		"sacct.txt":  sacctHeader + strings.Join(rows, ""),
		"polls.txt":  strings.Join(polls, ""),
	}
}

// hourJob is a Slurm job that ran from 10:00 to 11:00. Empty fields take the usual values.
type hourJob struct {
	job, cpus          int
	day, user, cluster string
}

func dumpOf(jobs ...hourJob) string {
	var dump strings.Builder
	dump.WriteString("JobID|User|Account|State|Submit|Start|End|NCPUS|Cluster\n")
	for _, j := range jobs {
		fmt.Fprintf(&dump, "%[1]d|%[2]s|physics|COMPLETED|%[3]sT10:00:00|%[3]sT10:00:00|%[3]sT11:00:00|%[4]d|%[5]s\n",
			j.job, cmp.Or(j.user, "ann"), cmp.Or(j.day, "2025-01-10"), cmp.Or(j.cpus, 4), cmp.Or(j.cluster, "alpha"))
	}
	return dump.String()
}
