package pipeline_test

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/joblake/joblake/pipeline/erase"
	"github.com/joblake/joblake/schemas"
)

// In Unix times, job 1 ran on 31 January 2025 from 20:00 to 21:00 UTC, and job 2 on 1 February from 02:00 to 03:00.
const exactDump = "JobID|User|State|Submit|Start|End|NCPUS|NodeList\n" +
	"1|quentin|COMPLETED|1738353600|1738353600|1738357200|4|n1\n" +
	"2|rosa|COMPLETED|1738375200|1738375200|1738378800|4|n1\n"

// misreadLogs returns that dump beside a controller's log of both jobs, which gives these times.
func misreadLogs(start1, end1, start2, end2 string) map[string]string {
	const lines = "[%[2]s.000] sched: Allocate JobId=%[1]d NodeList=n1 #CPUs=4 Partition=%[4]s\n" +
		"[%[2]s.500] sched: _hold_job_rec: hold on JobId=%[1]d by uid 0 for %[5]s\n" +
		"[%[3]s.000] _job_complete: JobId=%[1]d WEXITSTATUS 0\n"
	return map[string]string{
		"sacct.txt":     exactDump,
		"slurmctld.log": fmt.Sprintf(lines, 1, start1, end1, "batch", "secret") + fmt.Sprintf(lines, 2, start2, end2, "batch", "fun"),
	}
}

var misreadZones = map[string]map[string]string{
	"Tokyo":   misreadLogs("2025-02-01T05:00:00", "2025-02-01T06:00:00", "2025-02-01T11:00:00", "2025-02-01T12:00:00"),
	"Chicago": misreadLogs("2025-01-31T14:00:00", "2025-01-31T15:00:00", "2025-01-31T20:00:00", "2025-01-31T21:00:00"),
}

func TestForgettingReachesEventsThatWereReadInTheWrongZone(t *testing.T) {
	for zone, files := range misreadZones {
		t.Run(zone, func(t *testing.T) {
			lake := newLake(t, files, Options{})
			figures := figuresOf(t, lake)
			done, err := erase.Forget(t.Context(), erase.ForgetOptions{Options: erasing(lake), User: "quentin"})
			if err != nil || done.Jobs != 1 {
				t.Fatalf("got %+v, %v; want 1 job", done, err)
			}
			wantForgotten(t, lake, figures)
			bringBack(t, lake, files, func(t *testing.T) { wantForgotten(t, lake, figures) })
		})
	}
}

func TestPruningGoesByTheTrueEndOfAJobThatWasReadInTheWrongZone(t *testing.T) {
	for zone, files := range misreadZones {
		t.Run(zone, func(t *testing.T) {
			lake := newLake(t, files, Options{})
			_, err := erase.Prune(t.Context(), erase.PruneOptions{Options: erasing(lake), Before: "2025-02"})
			must(t, err)
			wantOnlySecondJob(t, lake)
			bringBack(t, lake, files, func(t *testing.T) { wantOnlySecondJob(t, lake) })
		})
	}
}

func TestAPrunedJobStaysAwayIfItsLogWasGivenTheWrongYear(t *testing.T) {
	const log = "000 (7.000.000) %[1]s 10:00:00 Job submitted from host: <192.0.2.1:9618>\n...\n" +
		"001 (7.000.000) %[1]s 10:01:00 Job executing on host: <192.0.2.2:9618>\n...\n" +
		"005 (7.000.000) %[1]s 11:01:00 Job terminated.\n\t(1) Normal termination (return value 0)\n...\n"
	files := map[string]string{"dated.log": fmt.Sprintf(log, "2020-01-01"), "undated.log": fmt.Sprintf(log, "01/01")}
	// The log without years is new, so without --year its year is taken to be this one or the last.
	for _, year := range []int{0, 2024} {
		lake := newLake(t, files, Options{Year: year})
		done, err := erase.Prune(t.Context(), erase.PruneOptions{Options: erasing(lake), Before: "2021-01"})
		if err != nil || done.Jobs != 1 {
			t.Fatalf("got %+v, %v; want 1 job", done, err)
		}
		bringBack(t, lake, files, func(t *testing.T) {
			if jobs := rows(t, lake, schemas.Jobs); len(jobs) > 0 {
				t.Errorf("with the year %d, job %s is back", year, jobs[0].JobKey)
			}
		})
	}
}

func wantOnlySecondJob(t *testing.T, lake string) {
	t.Helper()
	jobs, events := rows(t, lake, schemas.Jobs), rows(t, lake, schemas.Events)
	if len(jobs) != 1 || jobs[0].JobID != "2" || jobs[0].CoreSeconds.Value() != 4*3600 || len(events) != 4 {
		t.Errorf("%d events and these jobs are left, want job 2 with its 4:\n%s", len(events), figuresOf(t, lake))
	}
	wantSound(t, lake)
}

func TestAMisreadLogIsMendedAloneBesideExactOnes(t *testing.T) {
	archive, lake := newArchive(t, misreadZones["Tokyo"]), t.TempDir()
	mustRun(t, lake, archive, Options{})
	mustRun(t, lake, filepath.Join(archive, "slurmctld.log"), Options{Timezone: "Asia/Tokyo", Replace: true})
	wantContent(t, lake, contentOf(t, newLake(t, misreadZones["Tokyo"], Options{Timezone: "Asia/Tokyo"})))
}
