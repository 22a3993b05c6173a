package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"
)

// slipJob is a job of March with a known cost. It is in the lake while loaded is set.
type slipJob struct {
	id, cores, hours int
	start            time.Time
	// exact and local are its logs: a dump in Unix times, and the completion log.
	exact, local       string
	isLoaded, hasLocal bool
}

// operator makes the slips of an ordinary year, and knows what March costs.
type operator struct {
	centre
	random  *rand.Rand
	archive string
	jobs    []*slipJob
	// isDamaged says that a file of the lake is lost, until the next run.
	isDamaged bool
}

var chicago, _ = time.LoadLocation("America/Chicago")

func (o *operator) write(name, text string) string {
	path := filepath.Join(o.archive, name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		o.Fatal(err)
	}
	return path
}

func (j *slipJob) dump() string {
	start := j.start.Unix()
	return fmt.Sprintf("JobID|User|Account|State|Submit|Start|End|AllocTRES\n%d|ada|phys|COMPLETED|%d|%d|%d|cpu=%d\n",
		j.id, start-90, start, start+3600*int64(j.hours), j.cores)
}

func (j *slipJob) completion() string {
	local := func(moment time.Time) string { return moment.In(chicago).Format("2006-01-02T15:04:05") }
	return fmt.Sprintf("JobId=%d UserId=ada(1001) GroupId=ada(1001) Name=x JobState=COMPLETED Partition=batch TimeLimit=6000 StartTime=%s EndTime=%s "+
		"NodeList=n1 NodeCnt=1 ProcCnt=%d WorkDir=/tmp Account=phys SubmitTime=%s \n",
		j.id, local(j.start), local(j.start.Add(time.Duration(j.hours)*time.Hour)), j.cores, local(j.start.Add(-90*time.Second)))
}

// night loads the archive, as cron does.
func (o *operator) night() {
	got := o.etl("run --cluster hpc -q " + o.archive)
	// The run cannot know that an edited log held nothing else.
	if o.isDamaged && got.exit == exitFailed && strings.Contains(got.stderr, "held before") {
		got = o.etl("run --cluster hpc -q --force " + o.archive)
	}
	if got.exit != exitOK {
		o.Fatalf("a night exits %d: %s", got.exit, got.stderr)
	}
	o.isDamaged = false
	for _, job := range o.jobs {
		job.isLoaded = true
	}
}

func (o *operator) addJob() {
	id := len(o.jobs) + 1
	job := &slipJob{id: id, cores: 1 + o.random.IntN(64), hours: 1 + o.random.IntN(30), start: time.Date(2025, 3, 10+o.random.IntN(15), o.random.IntN(24), id, 0, 0, time.UTC)}
	job.exact = o.write(fmt.Sprint("sacct-", id), job.dump())
	o.jobs = append(o.jobs, job)
	o.night()
}

// step makes one slip, or mends one, and says which.
func (o *operator) step() string {
	job := o.jobs[o.random.IntN(len(o.jobs))]
	switch choice := o.random.IntN(10); {
	case choice == 0 && !job.hasLocal:
		job.local, job.hasLocal = o.write(fmt.Sprint("jobcomp-", job.id), job.completion()), true
		o.night()
		return "a log in local time, with the zone forgotten"
	case choice == 1 && job.hasLocal:
		o.etl("unload --yes --cluster hpc " + job.local)
		job.hasLocal = os.Remove(job.local) != nil
		return "that log unloaded"
	case choice == 2 && job.isLoaded:
		o.etl("run --cluster again -q "+job.exact).want(o.T, exitFailed, "", "cluster hpc")
		return "a second cluster name"
	case choice == 3 && job.isLoaded && !job.hasLocal && !o.isDamaged:
		wantAnswer(o.T, o.etl("unload --yes "+job.exact))
		job.isLoaded = false
		return "a dump unloaded"
	case choice == 4 && !job.hasLocal:
		o.night()
		job.hours = 1 + o.random.IntN(30)
		wantAnswer(o.T, o.etl("run --replace --cluster hpc "+o.write(filepath.Base(job.exact), job.dump())))
		return "an edited end"
	case choice == 5 && !o.isDamaged && job.isLoaded:
		o.remove([]string{"jobs/*/*-03/*", "attempts/*/*-03/*", "events/*/*-03/*", "_etl", "_etl/clusters/hpc/manifest.json"}[o.random.IntN(5)])
		o.isDamaged = true
		return "lost files"
	case choice < 8:
		o.addJob()
		return "a new job"
	default:
		o.night()
		return "a night"
	}
}

func TestAfterAnySlipTheInvoiceIsRightOrSaysThatItMayNotBe(t *testing.T) {
	t.Setenv("TZ", "UTC")
	seeds := uint64(6)
	if testing.Short() {
		seeds = 1
	}
	for seed := range seeds {
		o := &operator{centre: centre{t, t.TempDir()}, random: rand.New(rand.NewPCG(seed, 0)), archive: t.TempDir()}
		o.write("april", dumpOf(t, strings.TrimSpace(april)))
		o.addJob()
		o.writeSiteFile("rates.csv", "core_hour\n1\n")
		var history []string
		for range 30 {
			history = append(history, o.step())
			coreHours, hasExcuse := 0, o.isDamaged
			for _, job := range o.jobs {
				if job.isLoaded {
					coreHours += job.cores * job.hours
				}
				hasExcuse = hasExcuse || job.hasLocal
			}
			got := o.etl("invoice --month 2025-03")
			isRight := regexp.MustCompile(fmt.Sprintf(`total +%d\.00\n`, coreHours)).MatchString(got.stdout)
			// A wrong zone is marked, and still doubles nothing.
			isMarked := hasExcuse && (got.exit == exitIncomplete && (isRight || o.isDamaged) || got.exit == exitFailed && o.isDamaged)
			if !isMarked && (got.exit != exitOK || !isRight) {
				t.Fatalf("seed %d, after %q: want %d, got %+v", seed, history, coreHours, got)
			}
		}
	}
}
