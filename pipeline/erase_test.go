package pipeline_test

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/pipeline/erase"
	"github.com/joblake/joblake/schemas"
)

func erasing(lake string) erase.Options {
	return erase.Options{Options: Options{Lake: lake, Hooks: Hooks{Disk: quickDisk{}}}}
}

// withKey fixes the pseudonyms of a lake and its copies.
func withKey(t *testing.T, lake string) {
	t.Helper()
	writeFiles(t, lake, map[string]string{"policy.json": `{"key": "fixed"}`})
	_, err := erase.Forget(t.Context(), erase.ForgetOptions{Options: erasing(lake), User: "no-such-user"})
	must(t, err)
}

// hidingPlaces has the name quentin in each kind of place, also in the records of quentin2 and of nobody in particular.
var hidingPlaces = map[string]string{
	"sacct.txt": "JobID|JobName|User|Group|Account|State|Submit|Start|End|NCPUS|NodeList|WorkDir|Comment\n" +
		"1|thesis|quentin|quentin|physics|COMPLETED|2025-01-10T10:00:00|2025-01-10T10:00:00|2025-01-10T11:00:00|4|n1|/home/quentin|secret\n" +
		"1.0|thesis|||physics|COMPLETED|2025-01-10T10:00:00|2025-01-10T10:00:00|2025-01-10T11:00:00|4|n1||secret\n" +
		"2|other|quentin2|lab|physics|CANCELLED by quentin|2025-01-09T10:00:00|2025-01-09T10:00:00|2025-01-09T12:00:00|2|n1|/home/quentin/shared|\n" +
		"3|torn|quentin|quentin\n" +
		"4|other|rosa|lab|physics|COMPLETED|2025-01-08T10:00:00|2025-01-08T10:00:00|2025-01-08T12:00:00|2|n1||\n",
	"edited.txt": "JobID|User|State|Submit|Start|End\n4|quentin|COMPLETED|2025-01-08T10:00:00|2025-01-08T10:00:00|2025-01-08T12:00:00\n",
	"condor.log": "000 (7.000.000) 2025-01-10 10:00:00 Job submitted from host: <192.0.2.1:9618>\n    DAG Node: thesis\n...\n" +
		"001 (7.000.000) 2025-01-10 10:01:00 Job executing on host: <192.0.2.2:9618>\n\tCpus = 2\n\tCondorScratchDir = \"/secret\"\n...\n" +
		"012 (7.000.000) 2025-01-10 11:01:00 Job was held.\n\tJob has gone over memory limit of 100 megabytes in /home/quentin/secret\n\tCode 34 Subcode 0\n...\n" +
		"009 (7.000.000) 2025-01-10 12:00:00 Job was aborted.\n\tvia condor_rm (by user quentin)\n...\n",
	"history": "ClusterId = 7\nProcId = 0\nOwner = \"quentin\"\nQDate = 1736503200\nJobStatus = 3\nEnteredCurrentStatus = 1736510400\n" +
		"Cmd = \"/home/quentin/thesis\"\nEnvironment = \"USER=quentin secret\"\n*** ClusterId = 7 ProcId = 0\n",
}

var privateWords = regexp.MustCompile(`quentin($|[^2])|thesis|secret`)

// wantForgotten looks at every row, and at the bytes of every file, which hold the statistics and the state.
func wantForgotten(t *testing.T, lake, figures string) {
	t.Helper()
	for _, row := range slices.Concat(contentOf(t, lake), textOf(t, lake, schemas.Sources)) {
		if privateWords.MatchString(row) {
			t.Errorf("%s is in %s", privateWords.FindString(row), row)
		}
	}
	for path := range filesUnder(t, lake) {
		content, err := os.ReadFile(filepath.Join(lake, path))
		must(t, err)
		if privateWords.Match(content) {
			t.Errorf("%q is in %s", privateWords.Find(content), path)
		}
	}
	if now := figuresOf(t, lake); now != figures {
		t.Errorf("the jobs were\n%s\nand are\n%s", figures, now)
	}
	wantSound(t, lake)
}

func figuresOf(t *testing.T, lake string) (figures string) {
	for _, job := range rows(t, lake, schemas.Jobs) {
		figures += fmt.Sprintln(job.JobKey, job.Account, job.State, job.Findings, job.CoreSeconds, job.AllocMemoryBytes, job.AttemptCount)
	}
	return figures
}

// bringBack does all that might undo an erasure, and checks after each.
func bringBack(t *testing.T, lake string, files map[string]string, check func(t *testing.T)) {
	renamed := map[string]string{}
	for name, text := range files {
		renamed[name+".gz"] = gzipped("A new first line\n" + text)
	}
	for _, step := range []struct {
		name    string
		files   map[string]string
		options Options
	}{{"the same logs", files, Options{}}, {"renamed logs", renamed, Options{}}, {"replace", files, Options{Replace: true, Force: true}}, {"rebuild", files, Options{}}} {
		if step.name == "rebuild" {
			must(t, os.RemoveAll(filepath.Join(lake, "_etl")))
		}
		mustRun(t, lake, newArchive(t, step.files), step.options)
		t.Run(step.name, check)
	}
}

func TestAForgottenNameLeavesEveryPlaceAndStaysAway(t *testing.T) {
	lake := newLake(t, hidingPlaces, Options{})
	figures := figuresOf(t, lake)
	done, err := erase.Forget(t.Context(), erase.ForgetOptions{Options: erasing(lake), User: "quentin"})
	if err != nil || done.Jobs != 2 || done.Rejects != 1 {
		t.Fatalf("got %+v, %v; want 2 jobs and 1 reject", done, err)
	}
	wantForgotten(t, lake, figures)
	owners := map[string]string{}
	for _, job := range rows(t, lake, schemas.Jobs) {
		owners[job.JobID] = job.UserName
	}
	if want := map[string]string{"1": done.Pseudonym, "2": "quentin2", "4": "rosa", "7.0": done.Pseudonym}; !maps.Equal(owners, want) {
		t.Errorf("the owners are %v, want %v", owners, want)
	}
	bringBack(t, lake, hidingPlaces, func(t *testing.T) { wantForgotten(t, lake, figures) })
}

func TestALogThatNamesNoOwnerIsErasedWhenItComesLater(t *testing.T) {
	lake := newLake(t, map[string]string{"history": hidingPlaces["history"]}, Options{})
	_, err := erase.Forget(t.Context(), erase.ForgetOptions{Options: erasing(lake), User: "quentin"})
	must(t, err)
	mustRun(t, lake, archiveOf(t, hidingPlaces["condor.log"]), Options{})
	both := newLake(t, map[string]string{"history": hidingPlaces["history"], "log": hidingPlaces["condor.log"]}, Options{})
	wantForgotten(t, lake, figuresOf(t, both))
}

func TestALaterJobOfTheSameNameKeepsIt(t *testing.T) {
	lake := newLake(t, map[string]string{"a": dumpOf(hourJob{job: 1})}, Options{})
	done, err := erase.Forget(t.Context(), erase.ForgetOptions{Options: erasing(lake), User: "ann"})
	must(t, err)
	mustRun(t, lake, archiveOf(t, dumpOf(hourJob{job: 2, day: "2025-01-05"}, hourJob{job: 3, day: "2025-01-11"})), Options{})
	var owners []string
	for _, job := range rows(t, lake, schemas.Jobs) {
		owners = append(owners, job.JobID+" "+job.UserName)
	}
	slices.Sort(owners)
	if want := []string{"1 " + done.Pseudonym, "2 " + done.Pseudonym, "3 ann"}; !slices.Equal(owners, want) {
		t.Errorf("got %q, want %q", owners, want)
	}
}

func TestPruningDeletesTheJobsThatEndedAndKeepsTheOthersWhole(t *testing.T) {
	files := newSite(7, 40).archive(40)
	lake := newLake(t, files, Options{})
	var want []string
	reachesPast, cut := 0, schemas.Unix(1733011200) // 2024-12-01
	for _, job := range rows(t, lake, schemas.Jobs) {
		if !job.EndTime.Before(cut) {
			want = append(want, fmt.Sprint(schemas.Jobs.Values(&job)))
			if job.FirstEventTime.Before(cut) {
				reachesPast++
			}
		}
	}
	done, err := erase.Prune(t.Context(), erase.PruneOptions{Options: erasing(lake), Before: "2024-12"})
	if err != nil || done.Jobs == 0 || reachesPast == 0 || done.JobsKept != int64(reachesPast) {
		t.Fatalf("got %+v, %v; want %d jobs kept", done, err, reachesPast)
	}
	check := func(t *testing.T) {
		var got []string
		var events int64
		for _, job := range rows(t, lake, schemas.Jobs) {
			got, events = append(got, fmt.Sprint(schemas.Jobs.Values(&job))), events+job.EventCount.Value()
		}
		slices.Sort(got)
		if stored := len(rows(t, lake, schemas.Events)); !slices.Equal(got, slices.Sorted(slices.Values(want))) || int64(stored) != events {
			t.Errorf("%d jobs with %d of %d events, want %d jobs as they were", len(got), events, stored, len(want))
		}
		wantSound(t, lake)
	}
	check(t)
	bringBack(t, lake, files, check)
}

func TestARefusedErasureChangesNothing(t *testing.T) {
	lake := newLake(t, hidingPlaces, Options{})
	want, refusal := contentOf(t, lake), errors.New("refused")
	options := erasing(lake)
	options.Approve = func(*load.Policy, func(*schemas.Attempt)) error { return refusal }
	if _, err := erase.Prune(t.Context(), erase.PruneOptions{Options: options, Before: "2025-02"}); !errors.Is(err, refusal) {
		t.Errorf("got %v, want the refusal", err)
	}
	mustRun(t, lake, newArchive(t, hidingPlaces), Options{})
	wantContent(t, lake, want)
}

func TestARunRefusesALakeThatHasLostItsPolicy(t *testing.T) {
	lake := newLake(t, hidingPlaces, Options{})
	_, err := erase.Forget(t.Context(), erase.ForgetOptions{Options: erasing(lake), User: "quentin"})
	must(t, err)
	must(t, os.Remove(filepath.Join(lake, "policy.json")))
	_ = wantRefusal(t, lake, newArchive(t, hidingPlaces), Options{Replace: true}, "policy.json is missing")
}

func TestForgettingUpgradesALakeOfTheFirstRelease(t *testing.T) {
	lake := copyLake(t, "../testdata/lakes/v1")
	user := rows(t, lake, schemas.Jobs)[2].UserName
	done, err := erase.Forget(t.Context(), erase.ForgetOptions{Options: erasing(lake), User: user})
	if err != nil || done.Jobs == 0 {
		t.Fatalf("%s: got %+v, %v", user, done, err)
	}
	mustRun(t, lake, "../testdata/tiny/archive", Options{})
	if content := strings.Join(contentOf(t, lake), "\n"); strings.Contains(content, "user_name:"+user) {
		t.Errorf("%s is back", user)
	}
	wantSound(t, lake)
}

// waitingArrays has two arrays, each with a task that has ended and a range of tasks that is part of no job.
const waitingArrays = "JobID|JobIDRaw|JobName|User|State|Submit|Start|End|NCPUS\n" +
	"10_1|11|thesis|quentin|COMPLETED|2025-01-10T10:00:00|2025-01-10T10:00:00|2025-01-10T11:00:00|1\n" +
	"10_[2-3]|10|thesis||PENDING|2025-01-10T10:00:00|Unknown|Unknown|1\n" +
	"20_1|21|sweep|rosa|COMPLETED|2025-01-20T10:00:00|2025-01-31T23:00:00|2025-02-01T01:00:00|1\n" +
	"20_[2-3]|20|sweep||PENDING|2025-01-20T10:00:00|Unknown|Unknown|1\n"

func TestEventsOfNoJobShareTheFateOfTheirArray(t *testing.T) {
	lake := newLake(t, map[string]string{"sacct.txt": waitingArrays}, Options{})
	figures := figuresOf(t, lake)
	_, err := erase.Forget(t.Context(), erase.ForgetOptions{Options: erasing(lake), User: "quentin"})
	must(t, err)
	wantForgotten(t, lake, figures)

	_, err = erase.Prune(t.Context(), erase.PruneOptions{Options: erasing(lake), Before: "2025-02"})
	must(t, err)
	var ids []string
	for _, event := range rows(t, lake, schemas.Events) {
		ids = append(ids, event.JobID)
	}
	if slices.Sort(ids); !slices.Equal(ids, []string{"20_1", "20_[2-3]"}) {
		t.Errorf("the events of %q are left", ids)
	}
	wantSound(t, lake)
}
