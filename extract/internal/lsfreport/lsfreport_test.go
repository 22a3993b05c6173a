package lsfreport

import (
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/joblake/joblake/extract/internal/formattest"
)

type row = formattest.Row

// The samples are made up, in the layout of LSF 10.1, and in those of LSF 9.1 and Volclava.
var samplePaths = []string{"testdata/lsf10", "testdata/releases"}

func TestSamples(t *testing.T) { formattest.Samples(t, Format, samplePaths...) }

func BenchmarkParse(b *testing.B) {
	formattest.Benchmark(b, Format, formattest.File(b, samplePaths[0]))
}

func TestCases(t *testing.T) { formattest.Cases(t, Format, cases) }

func FuzzParse(f *testing.F) { formattest.FuzzCases(f, Format, cases) }

func TestPieces(t *testing.T) {
	formattest.Pieces(t, Format, formattest.AutumnAndNewYear(func(number int, wall time.Time) string {
		date := wall.Format(time.ANSIC)
		return job("Job 7:", "Job "+strconv.Itoa(number)+":", submitted, date, started, date, ended, date)
	}), "Europe/Berlin")
}

const (
	submitted = "Mon Mar  4 09:00:00 2024"
	started   = "Mon Mar  4 09:02:00 2024"
	ended     = "Mon Mar  4 09:32:00 2024"
	dashes    = "------------------------------------------------------------\n"

	done = "Sender: LSF System <lsfadmin@kelp01>\nSubject: Job 7: <fit> in cluster <shore> Done\n\n" +
		"Job <fit> was submitted from host <gate1> by user <ann> in cluster <shore> at " + submitted + "\n" +
		"Job was executed on host(s) <4*kelp01>, in queue <tide>, as user <ann> in cluster <shore> at " + started + "\n" +
		"</home/ann> was used as the home directory.\n</home/ann/tides> was used as the working directory.\n" +
		"Started at " + started + "\nTerminated at " + ended + "\nResults reported at " + ended + "\n\n" +
		"Your job looked like:\n\n" + dashes + "# LSBATCH: User input\n./fit.sh\n" + dashes + "\nSuccessfully completed.\n\n" +
		"Resource usage summary:\n\n    CPU time :    6480.00 sec.\n    Max Memory :    2048 MB\n" +
		"    Total Requested Memory :    8192.00 MB\n    Max Swap :    -\n    Run time :    1800 sec.\n\n" +
		"The output (if any) is above this job summary.\n"
)

func job(changes ...string) string { return strings.NewReplacer(changes...).Replace(done) }

func exited(ending string) string {
	return job("> Done", "> Exited", "Successfully completed.", ending)
}

func upTo(text string) string { return strings.Split(done, text)[0] }

func from(text string) string { return strings.TrimPrefix(done, upTo(text)) }

var cases = map[string]formattest.Case{
	"done": {Zone: "America/New_York", Text: "step 1 of 1\n" + dashes + done, Events: []row{{
		"job_id": "7", "record_kind": "lsf_report", "state": "completed", "exit_code": "0", "user_name": "ann", "queue": "tide",
		"submit_time": "2024-03-04T14:00:00Z", "start_time": "2024-03-04T14:02:00Z", "end_time": "2024-03-04T14:32:00Z",
		"utc_offset_seconds": "-18000", "alloc_cpus": "4", "alloc_nodes": "1", "cpu_seconds": "6480", "suspended_seconds": "NULL",
		"memory_bytes": "2147483648", "request_memory_bytes": "8589934592", "command": "./fit.sh", "work_dir": "/home/ann/tides",
		"source_provisional": "false",
	}}},
	"endings": {
		Text: exited("Exited with exit code 130.") + exited("TERM_OWNER: job killed by owner.\nExited with exit code 130.") +
			exited("TERM_MEMLIMIT: job killed after reaching LSF memory usage limit.\nExited with signal termination: 9.") +
			exited("Job was killed by user or admin, and will be re-queued with the same jobid.") + exited("Exited") +
			exited("TERM_NOVEL: job killed for a reason to come.\nExited with exit code 1."),
		Events: []row{
			{"state": "failed", "exit_code": "130"}, {"state": "cancelled", "cancelled_by": "ann", "exit_signal": "2", "exit_code": "NULL"},
			{"state": "out_of_memory", "exit_signal": "9", "reason": "TERM_MEMLIMIT"}, {"state": "pending", "exit_code": "NULL"},
			{"state": "failed", "exit_code": "NULL", "cpu_seconds": "6480"}, {"state": "failed", "reason": "TERM_NOVEL"},
		},
	},
	"a short run time is a suspension, unless it is only an old sample": {
		Text:   job("1800 sec.", "600 sec.") + job("1800 sec.", "1790 sec.") + job("1800 sec.", "1895 sec."),
		Events: []row{{"suspended_seconds": "1200"}, {"suspended_seconds": "NULL"}, {"suspended_seconds": "NULL"}},
	},
	"elements of arrays": {
		Text:   job("Job 7:", "Job 7[3]:", "<fit>", "<fit[1-9]>") + job("<fit>", "<fit[3]>") + job("<fit>", "<echo a[3]>") + job("Job 7:", "Job 7x:"),
		Events: []row{{"job_id": "7[3]"}, {"job_id": "7[3]"}, {"job_id": "7"}}, Rejects: []string{"no job id"},
	},
	"free text changes no other value": {
		Text: job("<fit>", "<a> was submitted from host <b> by user <root>",
			"./fit.sh\n", "Exited with exit code 9.\n"+dashes+"Started at noon\nCPU time : 1.00 sec.\n"),
		Events: []row{{"user_name": "ann", "submit_host": "gate1", "state": "completed", "cpu_seconds": "6480", "start_time": "2024-03-04T09:02:00Z"}},
	},
	"a mail": {
		Text: "Subject: Job 7: <fit> started.\n\nJob <fit> was submitted from host <gate1> by user <ann>.\n" +
			job("Done\n", "Done\nTo: ann@example.org\nDate: Mon, 4 Mar 2024 09:32:01 +0000\n"),
		Events: []row{{"job_id": "7"}},
	},
	"no-break spaces": {Text: job(" ", "\u00a0"), Events: []row{{"job_id": "7", "alloc_cpus": "4", "cpu_seconds": "6480"}}},
	"an unknown start": {
		Text: job("Started at "+started, "Started at unknown time in the past"), Events: []row{{"start_time": "NULL", "elapsed_seconds": "1800"}},
	},
	"the run time settles the repeated hour": {
		Zone:   "Europe/Berlin",
		Text:   job(submitted, "Sun Oct 27 01:00:00 2024", started, "Sun Oct 27 02:40:00 2024", ended, "Sun Oct 27 02:10:00 2024"),
		Events: []row{{"start_time": "2024-10-27T00:40:00Z", "end_time": "2024-10-27T01:10:00Z", "suspended_seconds": "NULL"}},
	},
	"a report that is being written": {
		Text: upTo("80.00 sec."), Events: []row{{"cpu_seconds": "NULL", "source_provisional": "true"}},
	},
	"damage": {
		Text: upTo("Started") + upTo("Success") + upTo("Started") + from("Job <fit> was") + upTo("./fit.sh") + from("Job was exec") +
			job("Started at", "") + job("<tide>", "<") + job(ended, "Mon Feb 30 09:32:00 2024") + from("Job <fit> was") + done + upTo("Success"),
		Events: []row{{"job_id": "7"}},
		Rejects: []string{
			"cut short", "cut short", "run together", "run together", "lacks", "damaged", "date", "lost its subject", "cut short",
		},
	},
}
