package pipeline_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/joblake/joblake/schemas"
)

const berlin = "Europe/Berlin"

// threeMonths is a dump with one job of that many CPUs in each month of a quarter.
func threeMonths(cpus int) string {
	return dumpOf(hourJob{job: 1, cpus: cpus, day: "2025-01-10"}, hourJob{job: 2, cpus: cpus, day: "2025-02-10"}, hourJob{job: 3, cpus: cpus, day: "2025-03-10"})
}

func wantCPUs(t *testing.T, lake string, want ...int64) {
	t.Helper()
	var got []int64
	for _, job := range rows(t, lake, schemas.Jobs) {
		got = append(got, job.AllocCPUs.Value())
		if len(job.Doubts) > 0 {
			t.Errorf("job %s has doubts %v", job.JobID, job.Doubts)
		}
	}
	if !slices.Equal(got, want) {
		t.Errorf("the jobs have %v CPUs, want %v", got, want)
	}
	wantSound(t, lake)
}

func TestAnotherYearOrZoneNeedsReplace(t *testing.T) {
	for name, asked := range map[string]Options{"year": {Year: 2020}, "zone": {Year: 2019, Timezone: "Asia/Tokyo"}} {
		t.Run(name, func(t *testing.T) {
			files := map[string]string{"job.log": yearlessLog, "other.log": otherLog}
			archive, lake := newArchive(t, files), t.TempDir()
			mustRun(t, lake, archive, Options{Year: 2019, Hooks: Hooks{Now: tomorrow}})
			before := contentOf(t, lake)
			summary, err := tryRun(t, lake, archive, asked)
			if err != nil || len(summary.Failures) != 1 || !strings.Contains(summary.Failures[0].Reason, "--replace") {
				t.Fatalf("got %v, %+v", err, summary)
			}
			wantContent(t, lake, before)
			mustRun(t, lake, archive, Options{Timezone: "Etc/GMT"})

			want := contentOf(t, newLake(t, files, asked))
			asked.Replace = true
			mustRun(t, lake, filepath.Join(archive, "job.log"), asked)
			wantContent(t, lake, want)
		})
	}
}

func TestReplaceRefusesHalfAJob(t *testing.T) {
	archive, lake := newArchive(t, map[string]string{"given.log": yearlessStart, "kept.log": yearlessEnd}), t.TempDir()
	mustRun(t, lake, archive, Options{Year: 2019})
	given := filepath.Join(archive, "given.log")
	_ = wantRefusal(t, lake, given, Options{Year: 2020, Replace: true}, "kept.log", "--force")

	mustRun(t, lake, given, Options{Year: 2020, Replace: true, Force: true})
	years := map[string][]int{}
	for _, event := range rows(t, lake, schemas.Events) {
		name := filepath.Base(event.SourcePath)
		years[name] = append(years[name], event.EventTime.Value().Year())
	}
	if !slices.Equal(years["given.log"], []int{2020, 2020}) || !slices.Equal(years["kept.log"], []int{2019}) {
		t.Errorf("years by log: %v", years)
	}
}

func TestReplaceTakesThePlaceOfOtherLogsCopies(t *testing.T) {
	archive, lake := newArchive(t, map[string]string{"given.log": yearlessStart, "copy.log": "A title\n" + yearlessStart}), t.TempDir()
	mustRun(t, lake, archive, Options{Year: 2019})
	mustRun(t, lake, filepath.Join(archive, "given.log"), Options{Year: 2020, Replace: true})
	wantContent(t, lake, contentOf(t, newLake(t, map[string]string{"given.log": yearlessStart}, Options{Year: 2020})))
}

func TestAnEditedDumpWinsWithinTheChosenMonths(t *testing.T) {
	for name, c := range map[string]struct {
		from, to string
		want     []int64
	}{
		"all months": {"", "", []int64{2, 2, 2}},
		"one month":  {"2025-02", "2025-02", []int64{4, 2, 4}},
		"since":      {"2025-02", "", []int64{4, 2, 2}},
	} {
		t.Run(name, func(t *testing.T) {
			replace := Options{Replace: true, From: c.from, To: c.to}
			archive, copied := archiveOf(t, threeMonths(4)), t.TempDir()
			mustRun(t, copied, archive, Options{})
			unedited, inPlace := copyLake(t, copied), copyLake(t, copied)

			mustRun(t, unedited, archive, replace)
			wantCPUs(t, unedited, 4, 4, 4)
			mustRun(t, copied, archiveOf(t, threeMonths(2)), replace)
			wantCPUs(t, copied, c.want...)
			mustRun(t, inPlace, writeFiles(t, archive, map[string]string{"log": threeMonths(2)}), replace)
			wantCPUs(t, inPlace, c.want...)
		})
	}
}

func TestALogThatLostBringsNothingBack(t *testing.T) {
	archive, lake := newArchive(t, map[string]string{"loser": threeMonths(4)}), t.TempDir()
	mustRun(t, lake, archive, Options{})
	writeFiles(t, archive, map[string]string{"winner": threeMonths(2)})
	mustRun(t, lake, filepath.Join(archive, "winner"), Options{Replace: true})

	must(t, os.RemoveAll(filepath.Join(lake, "_etl")))
	mustRun(t, lake, archive, Options{})
	wantCPUs(t, lake, 2, 2, 2)
	mustRun(t, lake, archive, Options{Replace: true})
	wantCPUs(t, lake, 2, 2, 2)

	// Given alone, it wins in its turn.
	mustRun(t, lake, filepath.Join(archive, "loser"), Options{Replace: true})
	wantCPUs(t, lake, 4, 4, 4)
}

func TestARecordIsNeverLoadedInTwoZones(t *testing.T) {
	lake := newLake(t, map[string]string{"first": dumpOf(hourJob{job: 1})}, Options{})
	overlap := map[string]string{"second": dumpOf(hourJob{job: 2, day: "2025-01-11"}, hourJob{job: 1})}
	archive := newArchive(t, overlap)
	_ = wantRefusal(t, lake, archive, Options{Timezone: berlin}, "UTC", berlin, "--replace")
	_ = wantRefusal(t, lake, archive, Options{Timezone: berlin, Replace: true, From: "2025-01"}, "all months")

	mustRun(t, lake, archive, Options{Timezone: berlin, Replace: true})
	wantContent(t, lake, contentOf(t, newLake(t, overlap, Options{Timezone: berlin})))
}

func TestAnHourlyJobStaysManyRuns(t *testing.T) {
	runs := func(hours ...string) string {
		dump := dumpOf()
		for _, hour := range hours {
			dump += strings.ReplaceAll("9|ann|physics|COMPLETED|H:00:00|H:00:00|H:05:00|4|alpha\n", "H", "2025-01-10T"+hour)
		}
		return dump
	}
	lake := newLake(t, map[string]string{"a": runs("10", "11", "12")}, Options{Timezone: berlin})
	mustRun(t, lake, archiveOf(t, runs("12", "13")), Options{Timezone: berlin})
	if attempts := rows(t, lake, schemas.Attempts); len(attempts) != 4 {
		t.Errorf("attempts: %+v", attempts)
	}
}

func TestReplaceKeepsTheEventBeforeARotation(t *testing.T) {
	const update = "006 (7.000.000) 2025-01-10 09:00:00 Image size of job updated: 9\n\t%d  -  MemoryUsage of job (MB)\n...\n"
	before := "001 (7.000.000) 2025-01-10 08:00:00 Job executing on host: <192.0.2.1:9618>\n...\n" + fmt.Sprintf(update, 600)
	after := func(megabytes int) string {
		return fmt.Sprintf(update, megabytes) + "005 (7.000.000) 2025-01-10 10:00:00 Job terminated.\n\t(1) Normal termination (return value 0)\n...\n"
	}
	for name, c := range map[string]struct {
		stored, given string
		zones         []string
		wantMegabytes int64
	}{
		"the next file":             {before, after(200), []string{"UTC"}, 600},
		"the file before":           {after(700), before, []string{"UTC"}, 700},
		"a wrong zone, mended":      {before, after(200), []string{"Asia/Tokyo", "UTC"}, 600},
		"a log that had one record": {fmt.Sprintf(update, 600), after(200), []string{"UTC"}, 200},
		"an edited copy":            {before, strings.Replace(before, "600", "200", 1), []string{"UTC"}, 200},
		"one corrected record":      {before, fmt.Sprintf(update, 200), []string{"UTC"}, 200},
		"an edited, longer copy":    {before, strings.TrimSuffix(before, fmt.Sprintf(update, 600)) + after(200), []string{"UTC"}, 200},
	} {
		t.Run(name, func(t *testing.T) {
			lake, given := newLake(t, map[string]string{"stored": c.stored}, Options{}), archiveOf(t, c.given)
			for _, zone := range c.zones {
				mustRun(t, lake, given, Options{Timezone: zone, Replace: true, Force: true})
			}
			if jobs := rows(t, lake, schemas.Jobs); len(jobs) != 1 || jobs[0].PeakMemoryBytes.Value() != c.wantMegabytes<<20 {
				t.Errorf("want one job with a peak of %d MiB, got %+v", c.wantMegabytes, jobs)
			}
		})
	}
}

// Which of two logs wins is known for all their months together, so a rebuild would undo the others' corrections.
func TestACorrectionIsNotTakenBackForOnlySomeOfItsMonths(t *testing.T) {
	original, lake := archiveOf(t, threeMonths(4)), t.TempDir()
	mustRun(t, lake, original, Options{})
	whole := copyLake(t, lake)
	february := Options{Replace: true, From: "2025-02", To: "2025-02"}

	mustRun(t, lake, archiveOf(t, threeMonths(2)), february)
	mustRun(t, lake, original, february)
	wantCPUs(t, lake, 4, 4, 4)

	mustRun(t, whole, archiveOf(t, threeMonths(2)), Options{Replace: true})
	_ = wantRefusal(t, whole, original, february, "only some months")
}
