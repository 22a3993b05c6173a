package extract

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/joblake/joblake/extract/internal/feed"
	"github.com/joblake/joblake/extract/internal/record"
	"github.com/joblake/joblake/schemas"
)

// These records are of job #.
const (
	pollRecord = `JobId=# JobName=sieve
   UserId=ann(5101) GroupId=reef(5100) MCS_label=N/A
   JobState=COMPLETED Reason=None Dependency=(null)
   RunTime=01:00:00 TimeLimit=04:00:00 TimeMin=N/A
   SubmitTime=2024-03-04T09:00:00 EligibleTime=2024-03-04T09:00:00
   StartTime=2024-03-04T09:05:00 EndTime=2024-03-04T10:05:00 Deadline=N/A
   NodeList=kelp03

`
	sacctHeader = "JobID|JobName|State|End\n"
	sacctRow    = "#|fit|COMPLETED|2024-03-04T10:05:00\n"
	usageTable  = "JobID|Elapsed|MaxRSS\n#|01:00:00|\n#.batch|01:00:00|2K\n"
	outputLine  = "iteration 17: the residual of 0.000125 is above the tolerance\n"
)

var recordOfEachFormat = map[string]string{
	"scontrol":  pollRecord,
	"sacct":     sacctHeader + sacctRow,
	"slurmctld": "[2024-03-04T10:05:00.000] _job_complete: JobId=# WEXITSTATUS 0\n",
	"jobcomp": "JobId=# UserId=ann(5101) GroupId=reef(510) Name=fit JobState=FAILED Partition=tide TimeLimit=120 " +
		"StartTime=2024-03-04T09:05:00 EndTime=2024-03-04T10:05:00 NodeList=kelp01 NodeCnt=1 ProcCnt=4 WorkDir=/home/ann\n",
	"slurm-json":    "{\n \"jobs\": [\n  {\"job_id\": #, \"job_state\": \"PENDING\", \"submit_time\": 1709543000}\n ]\n}\n",
	"htcondor-text": "000 (00#.000.000) 2024-05-14 08:00:00 Job submitted from host: <192.0.2.10:9618>\n...\n",
	"htcondor-ads":  "QDate = 1709543000\nJobStatus = 1\nEnteredCurrentStatus = 1709543000\nClusterId = #\nProcId = 0\n\n",
	"htcondor-json": "{\n \"Cluster\": #,\n \"Proc\": 0,\n \"EventTime\": \"2024-05-14T08:00:00\",\n \"EventTypeNumber\": 0\n}\n",
	"htcondor-xml": "<c>\n <a n=\"Cluster\"><i>#</i></a>\n <a n=\"Proc\"><i>0</i></a>\n <a n=\"EventTypeNumber\"><i>0</i></a>\n" +
		" <a n=\"EventTime\"><s>2024-05-14T08:00:00</s></a>\n</c>\n",
}

func ofJob(job int, text string) string { return strings.ReplaceAll(text, "#", fmt.Sprint(job)) }

func outputOf(sizeBytes int) string { return strings.Repeat(outputLine, sizeBytes/len(outputLine)) }

// keeper is a Sink that keeps all it is given.
type keeper struct {
	record.Discard
	events  []schemas.Event
	rejects []string
	outcome Outcome
}

// Event packs and unpacks the event, since its strings last only as long as its piece.
func (k *keeper) Event(event *schemas.Event, _ int64) {
	var kept schemas.Event
	schemas.Events.Unpack(schemas.Row(schemas.Events.Pack(nil, event)), &kept)
	k.events = append(k.events, kept)
}

func (k *keeper) Reject(_ int64, reason, _ string) { k.rejects = append(k.rejects, reason) }

func (k *keeper) jobs() (jobs []int64) {
	for i := range k.events {
		jobs = append(jobs, k.events[i].JobNumber.Value())
	}
	return jobs
}

func parseAll(t *testing.T, content string) (*keeper, error) {
	t.Helper()
	got := new(keeper)
	return got, inTurn.Each(t.Context(), write(t, t.TempDir(), "log", content), func(log *Log) (err error) {
		if log.Format == "" {
			return log.Err
		}
		got.outcome, err = log.Parse(t.Context(), into(got))
		if errors.Is(err, ErrParseAgain) {
			*got = keeper{}
			got.outcome, err = log.Parse(t.Context(), into(got))
		}
		return err
	})
}

func wantJobs(t *testing.T, what, content string, want ...int64) *keeper {
	t.Helper()
	got, err := parseAll(t, content)
	if err != nil || len(got.rejects) > 0 || !slices.Equal(got.jobs(), want) {
		t.Fatalf("%s: jobs %v, want %v; rejects %q, error %v", what, got.jobs(), want, got.rejects, err)
	}
	return got
}

func TestAnyTwoFormatsInOneFile(t *testing.T) {
	for first, outer := range recordOfEachFormat {
		for second, inner := range recordOfEachFormat {
			// A JSON event log takes a JSON object of another kind for a bad event, and rejects it.
			if first == second || strings.HasSuffix(first, "json") && strings.HasSuffix(second, "json") {
				continue
			}
			t.Run(first+" and "+second, func(t *testing.T) {
				if got := wantJobs(t, "both", ofJob(1, outer)+outputLine+ofJob(2, inner)+"\n"+ofJob(3, outer), 1, 2, 3); !got.outcome.SeveralFormats {
					t.Error("the outcome has one format")
				}
			})
		}
	}
}

func TestFormatsShareAFile(t *testing.T) {
	wantJobs(t, "a table goes on past another record", ofJob(1, sacctHeader+sacctRow)+ofJob(2, pollRecord)+ofJob(3, sacctRow), 1, 2, 3)
	got := wantJobs(t, "a date line", ofJob(1, sacctHeader+sacctRow)+"1709547000\n"+ofJob(2, pollRecord), 1, 2)
	if poll := got.events[1]; poll.EventTime.Unix() != 1709547000 || poll.SourceLine.Value() != 4 {
		t.Errorf("the poll is of %v, in line %v", poll.EventTime, poll.SourceLine)
	}
}

func TestANameOpensNoOtherFormat(t *testing.T) {
	wantJobs(t, "in sacct", sacctHeader+strings.Replace(ofJob(1, sacctRow), "fit", "x\n"+ofJob(666, pollRecord)+"y", 1), 1)
	wantJobs(t, "in scontrol", strings.Replace(ofJob(1, pollRecord), "sieve", "x\n"+ofJob(666, sacctHeader+sacctRow)+"y", 1), 1)
}

func TestRecordsAfterLongOutput(t *testing.T) {
	poll, table := ofJob(1, pollRecord), ofJob(2, sacctHeader+sacctRow)
	for format, text := range recordOfEachFormat {
		wantJobs(t, format, outputOf(300<<10)+ofJob(1, text), 1)
	}
	if testing.Short() {
		return // The rest is many megabytes on one goroutine.
	}
	wantJobs(t, "after 16 MiB, compressed", compress(t, "zstd", outputOf(16<<20)+poll+outputOf(1<<20)), 1)
	wantJobs(t, "after a hole", strings.Repeat("\x00", 16<<20)+table+outputOf(1<<20), 2)
	wantJobs(t, "at the end", outputOf(17<<20)+poll+table, 1, 2)
	wantJobs(t, "at both ends", compress(t, "zstd", poll+outputOf(17<<20)+table), 1, 2)
	wantJobs(t, "in the middle", poll+outputOf(5<<20)+table+outputOf(1<<20), 1, 2)
}

func TestAnotherFormatIsFoundAnywhereInALargeLog(t *testing.T) {
	got, err := parseAll(t, largeLog()+ofJob(7, pollRecord)+largeLog())
	if err != nil || len(got.events) != 2*manyEvents+1 || got.events[manyEvents].RecordKind != schemas.KindSnapshot {
		t.Errorf("%d events, rejects %q, error %v; %+v", len(got.events), got.rejects, err, got.outcome)
	}
	// The parsers of markup do not go by lines, and here the head ends within the other record's first.
	for _, format := range []string{"htcondor-xml", "htcondor-json", "slurm-json"} {
		start := ofJob(1, recordOfEachFormat[format])
		start += strings.Repeat("\n", feed.HeadBytes-len(start)-len("JobId="))
		wantJobs(t, format, start+ofJob(2, pollRecord), 1, 2)
	}
}

func TestTheSearchForRecordsIsBounded(t *testing.T) {
	for content, wantBytes := range map[string]int64{
		outputOf(17<<20) + logOf(1) + outputOf(1<<20): searchBytes,
		strings.Repeat("\x01\x02data", 1<<20):         feed.HeadBytes,
	} {
		withLog(t, write(t, t.TempDir(), "out", content), func(log *Log) {
			if log.Format != "" || log.BytesRead() != wantBytes || log.SkipReason == "" {
				t.Errorf("format %q after %d bytes: %s", log.Format, log.BytesRead(), log.SkipReason)
			}
		})
	}
}

func TestATableWithoutTimes(t *testing.T) {
	for what, text := range map[string]string{
		"below a poll":   pollRecord + usageTable,
		"below a table":  sacctHeader + sacctRow + usageTable,
		"above a record": usageTable + pollRecord,
	} {
		for _, event := range wantJobs(t, what, ofJob(1, text), 1, 1, 1).events {
			if event.EventTime.Unix() != 1709546700 {
				t.Errorf("%s: step %q is of %v", what, event.StepID, event.EventTime)
			}
		}
	}
	for what, table := range map[string]string{
		"of another job":     ofJob(2, usageTable),
		"of another attempt": strings.ReplaceAll(ofJob(1, usageTable), "01:00:00", "03:00:00"),
		"without ids":        "User|State|End\nann|FAILED|2024-03-04T10:05:00\nann|FAILED|2024-03-04T10:06:00\n",
	} {
		got, err := parseAll(t, ofJob(1, pollRecord+sacctHeader+strings.Replace(sacctRow, "#", "3", 1))+table)
		if err != nil || len(got.events) != 2 || len(got.rejects) != 2 {
			t.Errorf("%s: jobs %v, rejects %q, error %v", what, got.jobs(), got.rejects, err)
		}
	}
	running := wantJobs(t, "running", ofJob(1, strings.Replace(pollRecord, "COMPLETED", "RUNNING", 1)+usageTable), 1, 1, 1)
	if row := running.events[1]; row.State != schemas.Running || row.EndTime.Valid() {
		t.Errorf("beside a running job, the row is %s and ends at %v", row.State, row.EndTime)
	}
	if _, err := parseAll(t, ofJob(1, usageTable)); err == nil || !strings.Contains(err.Error(), "no time column") {
		t.Errorf("alone, the table gave %v", err)
	}
}

func TestNoBreakSpacesInEveryFormat(t *testing.T) {
	for format, text := range recordOfEachFormat {
		text = ofJob(1, text)
		want := wantJobs(t, format, text, 1).events[0].EventTime
		for _, pasted := range []string{"\u00a0 " + strings.ReplaceAll(text, "\n", "\n\u00a0 "), strings.ReplaceAll(text, " ", "\u00a0")} {
			if got := wantJobs(t, pasted, pasted, 1).events[0].EventTime; got != want {
				t.Errorf("%s: the time is %v, want %v", format, got, want)
			}
		}
	}
}

func TestANoBreakSpaceInANameIsASpace(t *testing.T) {
	for _, text := range []string{
		strings.Replace(pollRecord, "sieve", "my\u00a0fit", 1),
		sacctHeader + strings.Replace(sacctRow, "fit", "my\u00a0fit", 1),
		strings.Replace(recordOfEachFormat["slurm-json"], `"job_state"`, `"name": "my\u00a0fit", "job_state"`, 1),
		strings.Replace(recordOfEachFormat["htcondor-xml"], "</c>", `<a n="JobBatchName"><s>my&#160;fit</s></a></c>`, 1),
	} {
		if got := wantJobs(t, text, strings.Replace(text, "#", "1", 1), 1); got.events[0].JobName != "my fit" {
			t.Errorf("%q gave the name %q", text, got.events[0].JobName)
		}
	}
}

// TestACutRecordNamesNoOtherJobOrCluster cuts logs whose ids and clusters come last.
func TestACutRecordNamesNoOtherJobOrCluster(t *testing.T) {
	texts := []string{
		"End|JobID\n1709543000|#_12\n", "JobID|End|Cluster\n#|1709543000|lagoon\n", "JobID|End|JobIDRaw\n#|1709543000|#\n",
		"[2024-03-04T10:05:00.000] sched: Allocate JobId=# NodeList=a\n[2024-03-04T10:05:00.000] Time limit exhausted for JobId=#\n",
		"JobStatus = 1\nQDate = 1709543000\nEnteredCurrentStatus = 1709543000\nProcId = 0\nClusterId = #\n",
	}
	for _, text := range recordOfEachFormat {
		texts = append(texts, text)
	}
	for _, text := range texts {
		text = ofJob(48211, text)
		whole, err := parseAll(t, text)
		check(t, err)
		want := whole.events[0]
		for cut := range len(text) {
			got, _ := parseAll(t, text[:cut]) // Much of it is not yet a log.
			for _, event := range got.events {
				if event.JobID != want.JobID || !slices.Contains([]string{"", want.RawJobID}, event.RawJobID) ||
					!slices.Contains([]string{"", want.SlurmCluster}, event.SlurmCluster) {
					t.Errorf("%q gave job %q (%q) of cluster %q", text[:cut], event.JobID, event.RawJobID, event.SlurmCluster)
				}
			}
		}
	}
}

func TestAPanicInDetectionFailsOnlyItsFile(t *testing.T) {
	known := detector
	defer func() { detector = known }()
	detector = feed.NewFormats(append(slices.Clone(formats), &record.Format{
		OpeningBytes: "o",
		Detect:       func(line, _ string, _ record.Options) bool { return line == "detect" && line[len(line)] == 0 },
		Opens:        func(line string, _ *record.Options) bool { return line == "open" && line[len(line)] == 0 },
	})...)
	for _, content := range []string{"detect\n", logOf(1) + "open\n", outputOf(300<<10) + "open\n"} {
		if _, err := parseAll(t, content); !errors.Is(err, feed.ErrBug) {
			t.Errorf("got %v", err)
		}
	}
}

func BenchmarkSkip(b *testing.B) {
	for _, sizeBytes := range []int{2 << 10, 20 << 20} {
		b.Run(fmt.Sprint(sizeBytes), func(b *testing.B) {
			file, reader := write(b, b.TempDir(), "out", outputOf(sizeBytes)), inTurn
			for b.Loop() {
				check(b, reader.Each(b.Context(), file, func(*Log) error { return nil }))
			}
		})
	}
}
