package pipeline_test

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/pipeline"
	"github.com/joblake/joblake/pipeline/erase"
	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform"
)

const (
	yearlessStart = "000 (7.000.000) 03/01 08:00:00 Job submitted from host: <192.0.2.1:9618>\n...\n" +
		"001 (7.000.000) 03/01 09:00:00 Job executing on host: <192.0.2.2:9618>\n...\n"
	yearlessEnd = "005 (7.000.000) 04/02 10:00:00 Job terminated.\n\t(1) Normal termination (return value 0)\n...\n"
	yearlessLog = yearlessStart + yearlessEnd
	otherLog    = "000 (8.000.000) 2019-03-01 08:00:00Z Job submitted from host: <192.0.2.1:9618>\n...\n"
)

// tomorrow lets a run trust the stamps of files that were just written.
func tomorrow() time.Time { return time.Now().AddDate(0, 0, 1) }

func usageEvent(second string, megabytes string) string {
	return "006 (7.000.000) 2025-01-10 08:00:" + second + " Image size of job updated: 1\n\t" + megabytes + "  -  MemoryUsage of job (MB)\n...\n"
}

func TestAQuietNightReadsAndWritesNothing(t *testing.T) {
	files := newSite(1, 40).archive(10)
	files["notes.txt"] = "not a log\n"
	archive, lake := newArchive(t, files), t.TempDir()
	if first := mustRun(t, lake, archive, Options{}); first.FilesLoaded != 3 || first.FilesSkipped != 1 {
		t.Fatalf("first run: %+v", first)
	}
	before := filesUnder(t, lake)
	if soon := mustRun(t, lake, archive, Options{Hooks: Hooks{Now: tomorrow}}); soon.BytesRead == 0 || soon.Records != 0 {
		t.Errorf("files written in the tick of the last look must be checked, and add nothing: %+v", soon)
	}
	if idle := mustRun(t, lake, archive, Options{Hooks: Hooks{Now: tomorrow}}); idle.BytesRead != 0 || idle.FilesUnchanged != 3 || idle.FilesSkipped != 1 {
		t.Errorf("idle run: %+v", idle)
	}
	for _, path := range rewritten(t, lake, before) {
		if !strings.HasPrefix(path, "_etl/") {
			t.Errorf("%s was rewritten", path)
		}
	}
}

func TestOnlyWhatIsTouchedIsRewritten(t *testing.T) {
	const start = "001 (499.000.000) 2024-11-21 09:00:00 Job executing on host: <192.0.2.2:9618>\n...\n"
	const end = "005 (499.000.000) 2025-06-02 10:00:00 Job terminated.\n\t(1) Normal termination (return value 0)\n...\n"
	text := start + strings.Join(newSite(1, 90).eventLog(40), "")
	archive, lake := newArchive(t, map[string]string{"job.log": text}), t.TempDir()
	mustRun(t, lake, archive, Options{})
	before := filesUnder(t, lake)
	summary := mustRun(t, lake, writeFiles(t, archive, map[string]string{"job.log": text + end}), Options{})
	if summary.Records != 1 || summary.EventsAdded != 1 || summary.JobsUpdated != 1 {
		t.Errorf("summary: %+v", summary)
	}
	got := slices.DeleteFunc(rewritten(t, lake, before), func(path string) bool { return strings.HasPrefix(path, "_etl/") })
	for i, path := range got {
		got[i] = randomPart.ReplaceAllString(path, "")
	}
	want := []string{
		"attempts/cluster=default/submit_month=2024-11/2024-11-01.parquet", "commits/cluster=default/commits.parquet",
		"events/cluster=default/month=2025-06/2025-06-01.parquet",
		"jobs/cluster=default/submit_month=2024-11/2024-11-01.parquet", "sources/cluster=default/sources.parquet",
	}
	if !slices.Equal(got, want) {
		t.Errorf("rewrote %v, want %v", got, want)
	}
}

func TestEqualEventsOnEitherSideOfANightStayApart(t *testing.T) {
	for name, nights := range map[string][2]string{
		"in the last second":     {usageEvent("05", "1"), usageEvent("05", "2")},
		"after the clock slowed": {usageEvent("05", "1") + usageEvent("07", "3"), usageEvent("05", "2")},
	} {
		t.Run(name, func(t *testing.T) {
			archive, lake := newArchive(t, map[string]string{"job.log": nights[0]}), t.TempDir()
			mustRun(t, lake, archive, Options{})
			mustRun(t, lake, writeFiles(t, archive, map[string]string{"job.log": nights[0] + nights[1]}), Options{})
			if got, want := len(rows(t, lake, schemas.Events)), strings.Count(nights[0]+nights[1], "..."); got != want {
				t.Errorf("%d events, want %d", got, want)
			}
		})
	}
}

func TestAProvisionalRowGivesWayWhenItsFileGrows(t *testing.T) {
	const row = "5|5|ann|COMPLETED|2025-01-01T00:00:00|2025-01-01T00:00:00|2025-01-01T01:00:00|01:00:00|cn1|00:01.000|16\n"
	archive, lake := newArchive(t, map[string]string{"dump": sacctHeader + strings.TrimSuffix(row, "6\n")}), t.TempDir()
	mustRun(t, lake, archive, Options{})
	if events := rows(t, lake, schemas.Events); len(events) != 1 || !events[0].SourceProvisional.Value() {
		t.Fatalf("events: %+v", events)
	}
	summary := mustRun(t, lake, writeFiles(t, archive, map[string]string{"dump": sacctHeader + row}), Options{})
	jobs := rows(t, lake, schemas.Jobs)
	if len(jobs) != 1 || jobs[0].CoreSeconds.Value() != 16*3600 || summary.EventsAdded != 0 || len(rows(t, lake, schemas.Sources)) != 1 {
		t.Errorf("jobs %+v after %+v", jobs, summary)
	}
}

func TestALogKeepsItsIdentityUnderAnyName(t *testing.T) {
	lake := newLake(t, map[string]string{"job.log": yearlessStart}, Options{Year: 2019})
	id := rows(t, lake, schemas.Sources)[0].SourceID
	mustRun(t, lake, newArchive(t, map[string]string{"job.log.1.gz": gzipped(yearlessLog)}), Options{})
	sources := rows(t, lake, schemas.Sources)
	if len(sources) != 1 || sources[0].SourceID != id || filepath.Base(sources[0].Path) != "job.log.1.gz" || sources[0].Records.Value() != 3 {
		t.Errorf("sources: %+v", sources)
	}
	mustRun(t, lake, newArchive(t, map[string]string{"old-copy.log": yearlessStart}), Options{})
	wantContent(t, lake, contentOf(t, newLake(t, map[string]string{"job.log": yearlessLog}, Options{Year: 2019})))
}

func TestCopiesOfAYearlessLogTakeTheEarliestGuess(t *testing.T) {
	archive, lake := newArchive(t, map[string]string{"a-copy.log": yearlessStart, "b-original.log": yearlessLog}), t.TempDir()
	modified := time.Date(2018, 5, 1, 0, 0, 0, 0, time.UTC)
	must(t, os.Chtimes(filepath.Join(archive, "b-original.log"), modified, modified))
	if summary := mustRun(t, lake, archive, Options{Workers: 1}); summary.YearsGuessed != 2 {
		t.Errorf("summary: %+v", summary)
	}
	wantContent(t, lake, contentOf(t, newLake(t, map[string]string{"job.log": yearlessLog}, Options{Year: 2018})))
}

func TestNewLogsTakeTheZoneOfMost(t *testing.T) {
	lake := newLake(t, map[string]string{"a.log": usageEvent("01", "1")}, Options{Timezone: "Asia/Tokyo"})
	summary, err := pipeline.Run(t.Context(), Options{Lake: lake, Archives: []string{newArchive(t, map[string]string{"b.log": usageEvent("02", "1")})}})
	must(t, err)
	if got := rows(t, lake, schemas.Jobs)[0].LastEventTime.String(); summary.Timezone != "Asia/Tokyo" || got != "2025-01-09T23:00:02Z" {
		t.Errorf("read as %s, in %s", got, summary.Timezone)
	}
}

func TestMonthsLeftOutAreWarnedOfAndLoadedLater(t *testing.T) {
	const row = "5|5|ann|COMPLETED|2025-01-30T00:00:00|2025-01-30T00:00:00|2025-02-02T00:00:00|3-00:00:00|cn1|00:01.000|1\n"
	archive, lake := newArchive(t, map[string]string{"dump": sacctHeader + row}), t.TempDir()
	summary := mustRun(t, lake, archive, Options{From: "2025-01", To: "2025-01", Hooks: Hooks{Now: tomorrow}})
	if summary.LeftOut != 1 || len(summary.Warnings) != 1 || !strings.Contains(summary.Warnings[0], "ran in the chosen months") {
		t.Errorf("January: %+v", summary)
	}
	if months := statusOf(t, lake).Months; len(months) != 1 || months[0].Month != "2025-02" || months[0].LogsPending != 1 {
		t.Errorf("status: %+v", months)
	}
	if summary := mustRun(t, lake, archive, Options{}); summary.EventsAdded != 1 {
		t.Errorf("all months: %+v", summary)
	}
}

func TestAStoppedBackfillKeepsItsMonths(t *testing.T) {
	site := newSite(1, 60)
	files := site.archive(20)
	archive, lake := newArchive(t, files), t.TempDir()
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	first, err := pipeline.Run(ctx, Options{Archives: []string{archive}, Lake: lake, Timezone: "UTC", MonthByMonth: true, Progress: func(p pipeline.Progress) {
		if p.Stage == pipeline.StageWriting && p.Done == 1 {
			stop()
		}
	}})
	if _, partitions := rowsOf(t, lake, schemas.Events); !errors.Is(err, context.Canceled) || !slices.Equal(slices.Compact(partitions), []string{"default/2024-11"}) {
		t.Fatalf("got %v, with months %v", err, partitions)
	}
	if second := mustRun(t, lake, archive, Options{MonthByMonth: true}); first.EventsAdded+second.Records != int64(site.events) {
		t.Errorf("%d events and then %d records, of %d", first.EventsAdded, second.Records, site.events)
	}
	wantContent(t, lake, contentOf(t, newLake(t, files, Options{})))
}

func TestADryRunCountsAndWritesNothing(t *testing.T) {
	site := newSite(1, 60)
	archive, lake := newArchive(t, site.archive(20)), filepath.Join(t.TempDir(), "lake")
	dry := mustRun(t, lake, archive, Options{DryRun: true, Hooks: Hooks{Sizes: tinySizes}})
	if _, err := os.Stat(lake); err == nil || dry.EventsAdded != int64(site.events) || dry.JobsUpdated != int64(site.jobs) {
		t.Errorf("lake: %v; summary %+v", err, dry)
	}
	added := mustRun(t, lake, archive, Options{To: "2024-11"}).EventsAdded
	before := filesUnder(t, lake)
	dry = mustRun(t, lake, archive, Options{DryRun: true})
	if changed := rewritten(t, lake, before); len(changed) > 0 || added+dry.EventsAdded != int64(site.events) {
		t.Errorf("changed %v; summary %+v", changed, dry)
	}
}

func TestBadFilesCostNoOthers(t *testing.T) {
	site := newSite(1, 10)
	whole := gzipped(strings.Join(site.eventLog(200), ""))
	archive, lake := newArchive(t, map[string]string{
		"cut.gz": whole[:len(whole)/2], "good.log": otherLog, "junk": "\x00\x01\x02",
		"timeless.txt": "JobID|JobName|State\n1|a|COMPLETED\n",
	}), t.TempDir()
	must(t, syscall.Mkfifo(filepath.Join(archive, "pipe"), 0o600))
	must(t, os.Symlink(archive, filepath.Join(archive, "loop")))
	for range 2 {
		summary, err := tryRun(t, lake, archive, Options{Hooks: Hooks{Now: tomorrow}})
		if err != nil || summary.FilesFailed != 2 || summary.FilesSkipped != 2 || len(rows(t, lake, schemas.Sources)) != 5 {
			t.Fatalf("got %v, %+v", err, summary)
		}
	}
	if events := len(rows(t, lake, schemas.Events)); events < site.events/4 {
		t.Errorf("only %d of %d events came from half the file", events, site.events)
	}
	must(t, os.Remove(filepath.Join(archive, "timeless.txt")))
	mustRun(t, lake, writeFiles(t, archive, map[string]string{"cut.gz": whole}), Options{})
	if events, rejects := len(rows(t, lake, schemas.Events)), len(rows(t, lake, schemas.Rejects)); events != site.events+1 || rejects != 0 {
		t.Errorf("%d events and %d rejects, want %d and 0", events, rejects, site.events+1)
	}
}

func TestAFileThatVanishesInMidRunIsNoFailure(t *testing.T) {
	archive := newArchive(t, map[string]string{"a.log": otherLog, "b.log": yearlessLog})
	summary := mustRun(t, t.TempDir(), archive, Options{Progress: func(pipeline.Progress) { os.Remove(filepath.Join(archive, "b.log")) }})
	if summary.FilesSeen != 1 || summary.EventsAdded != 1 {
		t.Errorf("summary: %+v", summary)
	}
}

func TestARejectIsWarnedOfOnce(t *testing.T) {
	text := otherLog + "001 (8.000.000) 2019-13-45 08:00:00 Job executing on host: <192.0.2.2:9618>\n...\n"
	archive, lake := newArchive(t, map[string]string{"job.log": text}), t.TempDir()
	first := mustRun(t, lake, archive, Options{})
	second := mustRun(t, lake, writeFiles(t, archive, map[string]string{"job.log": text + usageEvent("01", "1")}), Options{})
	rejects := rows(t, lake, schemas.Rejects)
	if first.Rejected != 1 || len(first.Warnings) != 1 || !strings.Contains(first.Warnings[0], "job.log line 3") ||
		len(second.Warnings) != 0 || len(rejects) != 1 || rejects[0].SourceLine.Value() != 3 {
		t.Errorf("first %+v\nsecond %+v\nrejects %+v", first, second, rejects)
	}
}

func TestClustersLoadAtOnceButOneAtATimeEach(t *testing.T) {
	archives, dir := map[string]string{}, filepath.Join(t.TempDir(), "lake")
	var runs sync.WaitGroup
	for seed, cluster := range []string{"a", "b", "c"} {
		archive := newArchive(t, newSite(uint64(seed), 30).archive(10))
		archives[cluster] = archive
		runs.Go(func() {
			if _, err := tryRun(t, dir, archive, Options{Cluster: cluster}); err != nil {
				t.Error(err)
			}
		})
	}
	runs.Wait()
	wantSound(t, dir)

	lake, err := load.Prepare(dir, transform.FoldVersion, quickDisk{})
	must(t, err)
	held, err := lake.Lock("a")
	must(t, err)
	defer held.Close()
	if _, err := tryRun(t, dir, archives["a"], Options{Cluster: "a"}); !errors.Is(err, pipeline.ErrLocked) {
		t.Errorf("got %v", err)
	}
	mustRun(t, dir, archives["b"], Options{Cluster: "b"})
}

func TestTheLakeIsNotInput(t *testing.T) {
	archive := newArchive(t, map[string]string{"job.log": otherLog})
	for range 2 {
		if summary := mustRun(t, filepath.Join(archive, "lake"), archive, Options{}); summary.FilesSeen != 1 {
			t.Errorf("summary: %+v", summary)
		}
	}
}

func TestTheSummaryNamesTheMonthsThatChanged(t *testing.T) {
	lake, old := t.TempDir(), []hourJob{{job: 1, day: "2025-01-10"}, {job: 2, day: "2025-04-10"}}
	for _, night := range []struct {
		name, dump string
		want       []string
	}{
		{"the first", dumpOf(old...), []string{"2025-01", "2025-04"}},
		{"a job that ran into March", dumpOf() + "3|ann|physics|COMPLETED|2025-02-28T20:00:00|2025-02-28T20:00:00|2025-03-01T04:00:00|4|alpha\n",
			[]string{"2025-02", "2025-03"}},
		{"only copies", dumpOf(old[1], old[0]), []string{}},
	} {
		if got := mustRun(t, lake, archiveOf(t, night.dump), Options{}).MonthsChanged; !slices.Equal(got, night.want) {
			t.Errorf("%s: got %v, want %v", night.name, got, night.want)
		}
	}
}

func TestADoubtIsWarnedOfOnceAndDependsOnNoOrder(t *testing.T) {
	old := archiveOf(t, dumpOf(hourJob{job: 1, user: "dora"}, hourJob{job: 2}))
	renamed := archiveOf(t, dumpOf(hourJob{job: 1, user: "zdora"}, hourJob{job: 2}))
	forwards, backwards := t.TempDir(), t.TempDir()
	mustRun(t, forwards, old, Options{})
	summary := mustRun(t, forwards, renamed, Options{})
	if summary.JobsInDoubt != 1 || len(summary.Warnings) != 1 || !strings.Contains(summary.Warnings[0], schemas.DoubtSourcesDisagree) {
		t.Errorf("summary: %+v", summary)
	}
	if idle := mustRun(t, forwards, renamed, Options{}); idle.JobsInDoubt != 0 || len(idle.Warnings) != 0 {
		t.Errorf("idle run: %+v", idle)
	}
	if event := rows(t, forwards, schemas.Events)[0]; event.UserName != "zdora" || !slices.Equal(event.Conflicts, []string{"user_name=dora"}) {
		t.Errorf("event: %+v", event)
	}
	mustRun(t, backwards, renamed, Options{})
	mustRun(t, backwards, old, Options{})
	wantContent(t, backwards, contentOf(t, forwards))
}

func TestACopyInProgressLeavesNothingBehind(t *testing.T) {
	t.Parallel()
	site := newSite(6, 5)
	sacctRows, polls := site.slurmLogs(3)
	for name, records := range map[string][]string{"condor.log": site.eventLog(3), "sacct.txt": slices.Insert(sacctRows, 0, sacctHeader), "polls.txt": polls} {
		t.Run(name, func(t *testing.T) {
			whole, middle := strings.Join(records, ""), len(records)/2
			want := contentOf(t, newLake(t, map[string]string{name: whole}, Options{}))
			archive := newArchive(t, map[string]string{name: strings.Join(records[:len(records)-1], "")})
			first := t.TempDir()
			mustRun(t, first, archive, Options{})
			for _, fifths := range []int{1, 2, 3, 4} {
				lake, cut := copyLake(t, first), strings.Join(records[:middle], "")+records[middle][:len(records[middle])*fifths/5]
				mustRun(t, lake, writeFiles(t, archive, map[string]string{name: cut}), Options{})
				mustRun(t, lake, writeFiles(t, archive, map[string]string{name: whole}), Options{})
				wantContent(t, lake, want)
			}
		})
	}
}

func TestCommitsNamesWhatEachCommitChanged(t *testing.T) {
	archive := newArchive(t, map[string]string{"a": dumpOf(hourJob{job: 1})})
	lake := t.TempDir()
	stopped := Options{Hooks: Hooks{Now: func() time.Time { return time.UnixMilli(1000) }}}
	mustRun(t, lake, archive, stopped)
	mustRun(t, lake, writeFiles(t, archive, map[string]string{"b": dumpOf(hourJob{job: 2, day: "2025-04-09"})}), stopped)
	mustRun(t, lake, archive, stopped)
	_, err := erase.Prune(t.Context(), erase.PruneOptions{Options: erasing(lake), Before: "2025-02"})
	must(t, err)

	changed := map[int64]string{}
	for _, row := range rows(t, lake, schemas.Commits) {
		changed[min(row.CommitID.Value(), 2000)] += " " + row.TableName + row.Month
	}
	const january, april = " events2025-01 attempts2025-01 jobs2025-01 sources", " events2025-04 attempts2025-04 jobs2025-04 sources"
	if want := map[int64]string{1000: january, 1001: april, 2000: january}; !maps.Equal(changed, want) {
		t.Errorf("got %v, want %v", changed, want)
	}
}
