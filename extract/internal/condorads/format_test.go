package condorads

import (
	"errors"
	"strings"
	"testing"

	"github.com/joblake/joblake/extract/internal/formattest"
	"github.com/joblake/joblake/schemas"
)

type columns = map[string]string

// 1800000000 is 2027-01-15T08:00:00Z.
const (
	identity      = "ClusterId = 7\nProcId = 1\nQDate = 1800000000\nOwner = \"ann\"\n"
	waiting       = identity + "JobStatus = 1\nEnteredCurrentStatus = 1800000000\n"
	ran           = "NumJobStarts = 1\nJobCurrentStartDate = 1800000050\nJobCurrentStartExecutingDate = 1800000060\n"
	historyBanner = "*** Offset = 0 ClusterId = 7 ProcId = 1\n"
	epochBanner   = "*** EPOCH ClusterId=7 ProcId=1 RunInstanceId=0 Owner=\"ann\" CurrentTime=1800000120\n"
	xmlAds        = `<?xml version="1.0"?>
<classads>
<c>
    <a n="ClusterId"><i>7</i></a><a n="ProcId"><i>1</i></a>
    <a n="JobStatus"><i>1</i></a><a n="ServerTime"><i>1800000000</i></a>
</c>
</classads>
`
)

func TestSuite(t *testing.T) {
	formattest.Run(t, Format, waiting+"\n"+waiting+"\n", identity+ran+"JobStatus = 2\n"+epochBanner, xmlAds,
		formattest.File(t, "testdata/history"), formattest.File(t, "testdata/history.json"))
}

func TestGolden(t *testing.T) { formattest.Golden(t, Format, "testdata/history") }

func FuzzParse(f *testing.F) {
	formattest.Fuzz(f, Format, waiting+"RequestMemory = ifThenElse(A =!= undefined, A, (QDate + 1) / 2)\n\n", identity+ran+epochBanner, xmlAds)
}

func BenchmarkParse(b *testing.B) {
	formattest.Benchmark(b, Format, formattest.File(b, "testdata/history"))
}

func parseOne(t *testing.T, text string) schemas.Event {
	t.Helper()
	events, rejects, err := formattest.Parse(t, Format, text, nil, 0)
	if err != nil || len(events) != 1 || len(rejects) != 0 {
		t.Fatalf("%d events, rejects %v, error %v", len(events), rejects, err)
	}
	return events[0]
}

func TestLongAndJSONAgree(t *testing.T) {
	long := parseOne(t, formattest.File(t, "testdata/history"))
	want := formattest.Columns(&long)
	for name := range want {
		// JSON spells operators and the order in nested ads in its own way.
		if name == "source_line" || strings.HasPrefix(name, "attrs.") && strings.ContainsAny(want[name], "([.") {
			delete(want, name)
		}
	}
	formattest.Want(t, parseOne(t, formattest.File(t, "testdata/history.json")), want)
}

func TestAds(t *testing.T) {
	for name, test := range map[string]struct {
		text string
		want columns
	}{
		"waiting": {"JobStatus = 1\nServerTime = 1800000300\nCompletionDate = 0\nNumJobStarts = 0\nRemoteUserCpu = 0.0\nRemoteSysCpu = 0.0\n\n",
			columns{"job_id": "7.1", "event_type": "snapshot", "event_code": "1", "state": "pending", "event_time": "2027-01-15T08:05:00Z",
				"submit_time": "2027-01-15T08:00:00Z", "start_time": "NULL", "end_time": "NULL", "cpu_seconds": "NULL", "source_provisional": "false"}},
		"nothing marks its end": {"JobStatus = 1\n", columns{"source_provisional": "true", "event_time": "2027-01-15T08:00:00Z"}},
		"lingering signal": {ran + "JobStatus = 4\nExitBySignal = false\nExitCode = 0\nExitSignal = 9\nCompletionDate = 1800000120\n" +
			"RemoteUserCpu = 3.0\nRemoteSysCpu = 1.5\nLastRemoteHost = \"slot1@n7\"\n" + historyBanner,
			columns{"event_type": "accounting", "state": "completed", "exit_code": "0", "exit_signal": "NULL", "attrs.ExitSignal": "9",
				"start_time": "2027-01-15T08:01:00Z", "end_time": "2027-01-15T08:02:00Z", "cpu_seconds": "4.5", "host": "n7"}},
		"lingering code": {ran + "jobstatus = 4\nEXITBYSIGNAL = TRUE\nExitCode = 0\nExitSignal = 9\n",
			columns{"state": "failed", "exit_code": "NULL", "exit_signal": "9"}},
		"no exit": {"JobStatus = 4\n", columns{"state": "unknown"}},
		"removed while running": {ran + "JobStatus = 3\nLastJobStatus = 2\nEnteredCurrentStatus = 1800000120\nExitCode = 1\nRemoveReason = \"by \\\"ann\\\"\"\n",
			columns{"state": "cancelled", "end_time": "2027-01-15T08:02:00Z", "exit_code": "NULL", "reason": `by "ann"`}},
		"removed after a hold": {ran + "JobStatus = 3\nLastJobStatus = 5\nEnteredCurrentStatus = 1800009000\nLastRemoteWallClockTime = 70.0\n" +
			"LastVacateTime = 1800000010\nLastHoldReasonCode = 34\n", columns{"end_time": "2027-01-15T08:02:00Z", "hold_code": "34"}},
		"held with no end": {ran + "JobStatus = 5\nLastJobStatus = 1\nEnteredCurrentStatus = 1800009000\n", columns{"state": "held", "end_time": "NULL"}},
		"fetching input for its second run": {"JobStatus = 2\nNumJobStarts = 1\nJobCurrentStartExecutingDate = 1800000060\nJobCurrentStartDate = 1800009000\n",
			columns{"state": "running", "start_time": "NULL"}},
		"old start": {"JobStatus = 2\nNumJobStarts = 1\nJobCurrentStartDate = 1800000060\n", columns{"start_time": "2027-01-15T08:01:00Z"}},
		"epoch of an exit": {ran + "JobStatus = 2\nExitBySignal = false\nExitCode = 7\n" + epochBanner,
			columns{"event_subtype": "epoch", "state": "failed", "exit_code": "7", "end_time": "2027-01-15T08:02:00Z"}},
		"epoch of an eviction": {ran + "JobStatus = 2\nExitBySignal = true\nExitSignal = 15\nLastVacateTime = 1800000120\n" + epochBanner,
			columns{"state": "pending", "exit_signal": "NULL"}},
		"epoch that never ran": {"JobStatus = 2\nNumJobStarts = 0\nJobCurrentStartDate = 1800000050\nExitCode = 255\n" + epochBanner,
			columns{"state": "unknown", "start_time": "NULL", "end_time": "NULL", "exit_code": "NULL"}},
		"spawn": {ran + "JobStatus = 2\n" + strings.Replace(epochBanner, "EPOCH", "SPAWN", 1),
			columns{"event_subtype": "spawn", "state": "NULL", "start_time": "NULL"}},
		"transfer": {strings.Replace(epochBanner, "EPOCH", "INPUT", 1), columns{"event_type": "transfer", "state": "NULL"}},
		"default memory": {"ResidentSetSize = 10000\nMemoryUsage = ((ResidentSetSize + 1023) / 1024)\n" +
			"RequestMemory = ifthenelse(MemoryUsage =!= undefined,MemoryUsage,(ImageSize + 1023) / 1024)\nRequestCpus = TARGET.Cpus\n",
			columns{"memory_bytes": "10485760", "request_memory_bytes": "10485760", "request_cpus": "NULL", "attrs.RequestCpus": "TARGET.Cpus"}},
		"no memory measured": {"ResidentSetSize = 0\nMemoryUsage = ((ResidentSetSize + 1023) / 1024)\n", columns{"memory_bytes": "NULL"}},
		"success_exit_code": {ran + "JobStatus = 4\nExitCode = 3\nJobSuccessExitCode = 3\n",
			columns{"state": "completed", "exit_code": "3", "success_exit_code": "3"}},
		"0 is not the success code": {ran + "JobStatus = 4\nExitCode = 0\nJobSuccessExitCode = 3\n", columns{"state": "failed"}},
		"removed after it completed": {ran + "JobStatus = 3\nLastJobStatus = 4\nExitCode = 0\nCompletionDate = 1800000120\nEnteredCurrentStatus = 1800009000\n",
			columns{"state": "completed", "event_code": "3", "exit_code": "0", "end_time": "2027-01-15T08:02:00Z"}},
		"held as it exited": {ran + "JobStatus = 5\nExitCode = 2\nHoldReason = \"The job attribute OnExitHold expression\"\n",
			columns{"state": "held", "exit_code": "2"}},
		"held with a lingering exit": {ran + "JobStatus = 5\nExitCode = 2\nHoldReason = \"by ann\"\nLastHoldReason = \"OnExitHold\"\n",
			columns{"exit_code": "NULL", "hold_reason": "by ann"}},
		"old slot":                  {ran + "JobStatus = 4\nRequestCpus = 3\nMachineAttrCpus0 = 4\n", columns{"alloc_cpus": "4"}},
		"matched but never started": {"JobStatus = 1\nMachineAttrCpus0 = 4\n", columns{"alloc_cpus": "NULL"}},
		"parallel": {ran + "JobStatus = 4\nJobUniverse = 11\nMinHosts = 3\nRequestCpus = 4\nCpusProvisioned = 4\nRequestMemory = 10\n" +
			"MemoryProvisioned = 128\nRemoteHosts = \"slot1@b,slot1@a,slot2@b\"\n",
			columns{"host": "a,b", "alloc_nodes": "2", "request_nodes": "3", "alloc_cpus": "12", "alloc_memory_bytes": "NULL"}},
		"time limit": {"AllowedExecuteDuration = 3600\n", columns{"time_limit_seconds": "3600"}},
		"site": {"MATCH_EXP_JOB_GLIDEIN_Site = \"Unknown\"\nMachineAttrGLIDEIN_Site1 = \"Quay\"\nMachineAttrGLIDEIN_ResourceName0 = \"CE1\"\n",
			columns{"grid_site": "CE1"}},
		"group and host": {"AccountingGroup = \"group_cms.prod.ann\"\nGlobalJobId = \"s@ap.example#7.1#1800000000\"\nBlockReadKbytes = 0\nBlockWriteKbytes = 2\n",
			columns{"account": "group_cms.prod", "submit_host": "ap.example", "disk_read_bytes": "NULL", "disk_write_bytes": "2048"}},
	} {
		t.Run(name, func(t *testing.T) { formattest.Want(t, parseOne(t, identity+test.text), test.want) })
	}
}

func TestFraming(t *testing.T) {
	for name, test := range map[string]struct {
		text            string
		events, rejects int
	}{
		"prose":         {"-- Schedd: ap : <10.0.0.5:9618>\nlet x be\nx = 1\n\n" + waiting + "\nThanks\n", 1, 0},
		"double spaced": {strings.ReplaceAll(waiting+historyBanner+waiting+historyBanner, "\n", "\n\n"), 2, 0},
		"both forms":    {waiting + historyBanner + waiting + "\n" + waiting + "\n" + waiting + historyBanner, 4, 0},
		"run together":  {waiting + historyBanner + identity + waiting + historyBanner, 1, 1},
		"no id":         {waiting + "\nJobStatus = 1\nQDate = 1800000000\n\n", 1, 1},
	} {
		events, rejects, err := formattest.Parse(t, Format, test.text, nil, 0)
		if err != nil || len(events) != test.events || len(rejects) != test.rejects {
			t.Errorf("%s: %d events, rejects %v, error %v", name, len(events), rejects, err)
		}
	}
}

func TestASubmitFileIsNotALog(t *testing.T) {
	_, _, err := formattest.Parse(t, Format, "executable = sim\noutput = out.$(ClusterId).$(ProcId)\nqueue\n", nil, 0)
	if !errors.Is(err, formattest.ErrNotDetected) {
		t.Error(err)
	}
}
