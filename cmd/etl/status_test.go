package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/joblake/joblake/schemas"
)

// lakeOfEvents has a job for each time, with one event.
func lakeOfEvents(t *testing.T, times ...string) string {
	t.Helper()
	var dump strings.Builder
	dump.WriteString("JobID|User|State|Submit|Start|End|NCPUS\n")
	for i, moment := range times {
		fmt.Fprintf(&dump, "%d|ada|COMPLETED|%s|%[2]s|%[2]s|1\n", i+1, moment)
	}
	return lakeOfLog(t, dump.String())
}

func lakeOfLog(t *testing.T, log string) string {
	t.Helper()
	lake := t.TempDir()
	etl(t, "run", fileWith(t, "log.txt", log), "--lake", lake, "--timezone", "UTC").want(t, 0, "", "")
	return lake
}

func TestASilenceBelongsToTheMonthInWhichItBegins(t *testing.T) {
	lake := lakeOfEvents(t, "2025-01-30T00:00:00", "2025-01-01T00:00:00", "2025-01-31T00:00:00",
		"2025-05-01T00:00:00", "2025-05-01T06:00:00", "2025-05-01T07:00:00", "2199-12-31T00:00:00")
	var status struct{ Clusters []clusterStatus }
	if err := json.Unmarshal([]byte(etl(t, "status", "--lake", lake, "--json").stdout), &status); err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, month := range status.Clusters[0].Months {
		if month.LongestSilenceSeconds != nil {
			got = append(got, fmt.Sprint(month.Month, " ", *month.LongestSilenceSeconds/3600, " ", month.LongestSilenceFrom.Format(time.RFC3339)))
		}
	}
	if want := "2025-01 2160 2025-01-31T00:00:00Z, 2025-05 6 2025-05-01T00:00:00Z"; strings.Join(got, ", ") != want {
		t.Errorf("got %q, want %q", got, want)
	}

	text := etl(t, "status", "--lake", lake)
	for _, phrase := range []string{"90d from 01-31 00:00", "all of 3 months, to 2025-04", "months, to 2199-11", "in the future", "event   2025-05-01 07:00:00"} {
		text.want(t, 0, phrase, "")
	}
	metrics := etl(t, "status", "--lake", lake, "--prometheus", "--max-silence", "2d")
	metrics.want(t, 1, `joblake_month_longest_silence_seconds{cluster="default",month="2025-05"} 21600`+"\n", "no event and no dump within")
	if strings.Contains(metrics.stdout, `month="2025-03"`) {
		t.Error("an empty month has samples")
	}
}

func TestARecentEventEndsTheSilence(t *testing.T) {
	lake := lakeOfEvents(t, fmt.Sprint(time.Now().Add(-2*time.Hour).Unix()))
	etl(t, "status", "--lake", lake, "--max-silence", "3h").want(t, 0, "", "")
	etl(t, "status", "--lake", lake, "--max-silence", "1h").want(t, 1, "", "on cluster default")
}

func TestGapsAndCoveredMoments(t *testing.T) {
	const dump = "# etl collect: sacct from %s to %s\nJobID|State|Start|End\n# etl collect: end, rows 0\n"
	lake := lakeOfEvents(t, "2025-01-10T00:00:00")
	at := func(offset time.Duration) string { return time.Now().Add(offset).UTC().Format(time.RFC3339) }
	for from, to := range map[string]string{
		"2025-01-13T00:00:00Z": at(-time.Hour), "2025-01-09T00:00:00Z": "2025-01-10T00:00:00Z", "2025-01-10T00:00:00Z": "2025-01-11T00:00:00Z",
		at(-2 * time.Hour): at(time.Hour), // made by a wrong clock
	} {
		wantAnswer(t, etl(t, "run", fileWith(t, "dump", fmt.Sprintf(dump, from, to)), "--lake", lake))
	}
	for command, phrase := range map[string]string{
		"status --max-silence 2h": "2025-01-11 00:00:00 to 2025-01-13 00:00:00 UTC (2 days)\n    Try: etl collect slurm DIR --from 2025-01-11",
		"status --json":           `"from": "2025-01-11T00:00:00Z"`,
		"status --prometheus":     `joblake_gap_seconds{cluster="default"} 172800`,
		"report -o -":             "from 2025-01-11 00:00 to 2025-01-13 00:00",
	} {
		etl(t, append(strings.Fields(command), "--lake", lake)...).want(t, 0, phrase, "")
	}
	etl(t, "status", "--lake", lake, "--max-silence", "30m").want(t, 1, "", "no event and no dump")
}

func TestAFailedStartInTheSecondOfTheStartComesFirst(t *testing.T) {
	var log string
	for _, event := range []string{
		"040 %s Started transferring input files\n\tTransferring to host: <192.0.2.41:9618?alias=wn41>",
		"004 %s Job was evicted.",
		"040 %s Started transferring input files\n\tTransferring to host: <192.0.2.42:9618?alias=wn42>",
		"001 %s Job executing on host: <192.0.2.42:9618?alias=wn42>",
	} {
		log += fmt.Sprintf(event+"\n...\n", "(8.000.000) 2019-03-01 09:00:00Z")
	}
	story := etl(t, "job", "8", "--lake", lakeOfLog(t, submitEvent+log))
	story.want(t, 0, "failed to start once, on wn41.", "")
	story.want(t, 0, "wn42  running\n", "")
}

func TestTheDefaultReportIsNotOfTheFuture(t *testing.T) {
	etl(t, "report", "--lake", lakeOfEvents(t, "2025-01-10T00:00:00", "2199-12-31T00:00:00"), "-o", "-").want(t, 0, "usage, 10 January 2025<", "")
	onlyFuture := lakeOfEvents(t, "2199-12-31T00:00:00")
	etl(t, "report", "--lake", onlyFuture, "-o", "-").want(t, 1, "", "no jobs up to today")
	etl(t, "report", "--lake", onlyFuture, "-o", "-", "--from", "2199-12").want(t, 0, "usage, December 2199<", "")
}

func TestADoubtIsShownEverywhere(t *testing.T) {
	// The count of CPUs is Slurm's NO_VAL.
	lake := lakeOfLog(t, "JobID|User|State|Submit|Start|End|NCPUS\n"+
		"7210|ada|TIMEOUT|2025-03-28T12:00:00|2025-03-28T12:30:00|2025-03-30T12:30:00|4294967294\n")
	for command, phrases := range map[string][]string{
		"status":              {"Jobs in doubt  1", "impossible_value: 1 job; etl job 7210"},
		"status --prometheus": {`joblake_doubts{cluster="default",doubt="impossible_value"} 1`},
		"job 7210":            {"In doubt (impossible_value)", "--replace", "3 days with --time"},
		"job 7210 --json":     {`"doubt": "impossible_value"`},
		"report -o -":         {"1 job in doubt (impossible_value), such as 7210.", "--replace", "<td class=\"name\">timeout</td>"},
	} {
		for _, phrase := range phrases {
			etl(t, append(strings.Fields(command), "--lake", lake)...).want(t, 0, phrase, "")
		}
	}
}

func TestALakeOfTheFirstReleaseAnswersAsItIs(t *testing.T) {
	lake := t.TempDir()
	if err := os.CopyFS(lake, os.DirFS("../../testdata/lakes/v1")); err != nil {
		t.Fatal(err)
	}
	for command, phrase := range map[string]string{
		"status":            "Jobs in doubt  unknown",
		"verify":            "Not checked: whether attempts and jobs follow",
		"job 4210.0 --json": `"lost_seconds": 86400`,
		"report -o -":       `Lost core hours</td><td><data value="384">`,
		"duckdb":            "union_by_name",
	} {
		etl(t, append(strings.Fields(command), "--lake", lake)...).want(t, 0, phrase, "")
	}
}

// Both lakes have March closed. In the second, user2 was forgotten afterwards.
func TestStoredInvoicesAndErasuresStillHold(t *testing.T) {
	for name, userOf7302 := range map[string]string{"v2": "user2", "v2-erased": schemas.PseudonymPrefix} {
		lake := t.TempDir()
		if err := os.CopyFS(lake, os.DirFS("../../testdata/lakes/"+name)); err != nil {
			t.Fatal(err)
		}
		wantAnswer(t, etl(t, "run", "../../testdata/tiny/archive", "--timezone", "UTC", "--lake", lake))
		wantAnswer(t, etl(t, "verify", "--lake", lake))
		wantAnswer(t, etl(t, "jobs", "--lake", lake), "7302 "+userOf7302)
		wantAnswer(t, etl(t, "invoice", "--month", "2025-03", "--lake", lake), "closed", "P-100 2025-03 gpu gpu_hour 12.00 1.5 18.00")
		wantAnswer(t, etl(t, "invoice", "--month", "2025-04", "--lake", lake), "amount total 0.00")
	}
}

func TestVerifyFailsOnAStrayFile(t *testing.T) {
	const month = "jobs/cluster=default/submit_month=2025-01/"
	for name, exit := range map[string]int{
		"jobs/all.parquet": 1, "sources/notes/a.txt": 1, "events/cluster=default/x.parquet": 1, month + "x.parquet.tmp": 1, month + "x.parquet": 1,
		"jobs/_SUCCESS": 0, "jobs/_temporary/part-0": 0, month + ".DS_Store": 0, "README": 0,
	} {
		lake := lakeOfEvents(t, "2025-01-10T00:00:00")
		path := filepath.Join(lake, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte("PAR1"), 0o600); err != nil {
			t.Fatal(err)
		}
		etl(t, "verify", "--lake", lake).want(t, exit, []string{"is sound", path}[exit], "")
	}
}
