package qacct

import (
	"strings"
	"testing"
	"time"

	"github.com/joblake/joblake/extract/internal/formattest"
)

type row = formattest.Row

// The first sample is the output of Grid Engine 8.1.9. The second is made up in the
// layouts of Univa's and of Open Cluster Scheduler 9.
var samplePaths = []string{"testdata/sge8", "testdata/releases"}

func TestSamples(t *testing.T) { formattest.Samples(t, Format, samplePaths...) }

func BenchmarkParse(b *testing.B) {
	formattest.Benchmark(b, Format, formattest.File(b, samplePaths[0]))
}

func TestCases(t *testing.T) { formattest.Cases(t, Format, cases) }

func FuzzParse(f *testing.F) { formattest.FuzzCases(f, Format, cases) }

func TestPieces(t *testing.T) {
	formattest.Pieces(t, Format, formattest.AutumnAndNewYear(func(_ int, wall time.Time) string {
		date := wall.Format(time.ANSIC)
		return job(submitted, date, started, date, ended, date)
	}), "Europe/Berlin")
}

func TestTasksThatEndInOneSecondStayApart(t *testing.T) {
	task := job("granted_pe   NONE", "granted_pe   mpi")
	events, _, err := formattest.Parse(t, Format, task+strings.Replace(task, "50.500s", "50.600s", 1)+task, nil, formattest.Year)
	if err != nil || len(events) != 3 {
		t.Fatalf("%d events, error %v", len(events), err)
	}
	if events[0].EventSubtype == events[1].EventSubtype || events[0].EventSubtype != events[2].EventSubtype {
		t.Errorf("two tasks and a copy of the first have the subtypes %q, %q and %q",
			events[0].EventSubtype, events[1].EventSubtype, events[2].EventSubtype)
	}
}

const (
	submitted = "Mon Mar  4 09:00:00 2024"
	started   = "Mon Mar  4 09:01:00 2024"
	ended     = "Mon Mar  4 09:02:40 2024"

	killed = "==============================================================\n" +
		"qname        tide.q\nhostname     kelp01\ngroup        reef\nowner        ann\nproject      NONE\njobname      fit\n" +
		"jobnumber    7\ntaskid       undefined\naccount      sge\nqsub_time    " + submitted + "\nstart_time   " + started +
		"\nend_time     " + ended + "\ngranted_pe   NONE\nslots        2\nfailed       100 : assumedly after job\n" +
		"exit_status  137                  (Killed)\nru_wallclock 100s\nru_maxrss    2.000KB\ncpu          50.500s\n" +
		"maxvmem      50.000MB\narid         undefined\ncategory     -l h_rt=600\n"
)

func job(changes ...string) string { return strings.NewReplacer(changes...).Replace(killed) }

func upTo(text string) string { return strings.Split(killed, text)[0] }

func from(text string) string { return strings.TrimPrefix(killed, upTo(text)) }

var cases = map[string]formattest.Case{
	"killed": {Zone: "America/Chicago", Text: "$ qacct -j 7\n" + killed + "$ ls\nslots are full\n", Events: []row{{
		"job_id": "7", "record_kind": "qacct", "state": "cancelled", "exit_signal": "9", "alloc_cpus": "2", "alloc_nodes": "1",
		"submit_time": "2024-03-04T15:00:00Z", "end_time": "2024-03-04T15:02:40Z", "utc_offset_seconds": "-21600",
		"cpu_seconds": "50.5", "memory_bytes": "52428800", "max_rss_bytes": "2097152", "time_limit_seconds": "600",
		"account": "NULL", "reservation": "NULL", "source_provisional": "false",
	}}},
	"tasks": {
		Text: job("taskid       undefined", "taskid       3\npe_taskid    1.kelp01", "granted_pe   NONE", "granted_pe   mpi",
			"category     -l h_rt=600", "hard_resources gpu=1,h_rt=900"),
		Events: []row{{
			"job_id": "7.3", "step_id": "1.kelp01", "event_subtype": "NULL", "request_cpus": "NULL", "alloc_gpus": "1", "time_limit_seconds": "900",
		}},
	},
	"records without a run": {
		Text: job(started, "-/-", ended, "-/-", "100 : assumedly after job", "26  : opening input/output file") +
			job(submitted, "Wed Dec 31 18:00:00 1969", started, "-/-", ended, "-/-", "100 : assumedly after job", "25  : rescheduling"),
		Events:  []row{{"state": "failed", "event_time": "2024-03-04T09:00:00Z", "elapsed_seconds": "0", "cpu_seconds": "NULL"}},
		Rejects: []string{"forced requeue"},
	},
	"a command with newlines, and blanks that were squeezed": {
		Text: job("qsub_time", "submit_cmd   qsub -b y echo 'a\nAnd more'\nqsub_time") +
			strings.Join(strings.FieldsFunc(killed, func(c rune) bool { return c == ' ' }), " "),
		Events: []row{{"command": "qsub -b y echo 'a", "cpu_seconds": "50.5"}, {"cpu_seconds": "50.5", "time_limit_seconds": "600"}},
	},
	"the run time settles the repeated hour": {
		Zone:   "Europe/Berlin",
		Text:   job(submitted, "Sun Oct 27 01:00:00 2024", started, "Sun Oct 27 02:59:00 2024", ended, "Sun Oct 27 02:00:40 2024"),
		Events: []row{{"start_time": "2024-10-27T00:59:00Z", "end_time": "2024-10-27T01:00:40Z"}},
	},
	"a queue's configuration": {Text: "qname                 tide.q\nhostlist              @allhosts\n", Error: "does not claim"},
	"damage": {
		Text: from("jobname") + upTo("cpu") + upTo("00MB") + killed + upTo("ru_maxrss") + from("slots") + job("slots        2\n", "") +
			job("slots        2", "slots        x") + job(ended, "Mo 4 Mär 09:02:40 2024") + killed + upTo("maxvmem"),
		Events:  []row{{"job_id": "7"}, {"job_id": "7"}},
		Rejects: []string{"lost its start", "cut short", "cut short", "cut short", "lost its start", "lacks its slots", "damaged", "date", "cut short"},
	},
}
