package story

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/joblake/joblake/schemas"
)

// evictedDaily is a job that ran for a day, this many times, and kept nothing.
func evictedDaily(times int64) *fullJob {
	const day = 86400
	job := &fullJob{Cluster: "pool", Job: schemas.Job{
		Scheduler: schemas.HTCondor, JobID: "7.0", State: schemas.Pending,
		Findings: []string{schemas.FindingRestartLoop}, LostWallSeconds: schemas.FloatOf(float64(times * day)),
	}}
	for i := range times {
		job.Attempts = append(job.Attempts, schemas.Attempt{
			Attempt: schemas.IntOf(i + 1), StartTime: schemas.Unix(1_700_000_000 + i*day), WallSeconds: schemas.FloatOf(day),
			Hosts: []string{fmt.Sprint("node", i+1, "x")}, Outcome: schemas.Evicted,
			Lost: schemas.BoolOf(true), Checkpointed: schemas.BoolOf(false),
		})
	}
	return job
}

func told(t *testing.T, style Style, jobs ...*fullJob) string {
	t.Helper()
	var out strings.Builder
	style.Zone = time.UTC
	if err := (&Answer{jobs: jobs}).Write(&out, style); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func wantPhrases(t *testing.T, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(strings.Join(strings.Fields(text), " "), phrase) {
			t.Errorf("%q is missing from:\n%s", phrase, text)
		}
	}
}

func TestALoopIsTheFirstThingTold(t *testing.T) {
	top := strings.SplitN(told(t, Style{}, evictedDaily(8)), "\n", 5)[:4]
	wantPhrases(t, strings.Join(top, "\n"), "It was evicted 8 times without a checkpoint, and lost about 8 days of work.")
}

func TestAnUnknownCheckpointIsNotDenied(t *testing.T) {
	job := evictedDaily(3)
	job.Attempts[0].Outcome, job.Attempts[0].Checkpointed = schemas.LostContact, schemas.Bool{}
	wantPhrases(t, told(t, Style{}, job), "was evicted twice and lost contact with its host once with no checkpoint on record")
}

func TestALongTimelineIsCutUnlessAllIsAsked(t *testing.T) {
	cut := told(t, Style{}, evictedDaily(100))
	wantPhrases(t, cut, "node1x", "node100x", "--all shows the 76 attempts in between.")
	if shown := strings.Count(cut, "evicted, no checkpoint"); shown != 24 {
		t.Errorf("%d attempts shown, want 24", shown)
	}
	if shown := strings.Count(told(t, Style{All: true}, evictedDaily(100)), "evicted, no checkpoint"); shown != 100 {
		t.Errorf("%d attempts shown with All, want 100", shown)
	}
}

func TestColourMovesNoText(t *testing.T) {
	coloured, plain := told(t, Style{Colour: true}, evictedDaily(3)), told(t, Style{}, evictedDaily(3))
	if coloured == plain || regexp.MustCompile("\x1b\\[\\d+m").ReplaceAllString(coloured, "") != plain {
		t.Errorf("with colour:\n%s\nwithout:\n%s", coloured, plain)
	}
}

func TestControlCharactersFromLogsAreNotPassedOn(t *testing.T) {
	const hostile = "a\x1b[2J\u009b\x7f\u202e\rb"
	job := evictedDaily(3)
	job.JobName, job.Command, job.Reason, job.Attempts[0].Hosts[0] = hostile, hostile, hostile, hostile
	var encoded strings.Builder
	if err := (&Answer{jobs: []*fullJob{job}}).WriteJSON(&encoded); err != nil {
		t.Fatal(err)
	}
	if both := told(t, Style{}, job) + encoded.String(); strings.ContainsAny(both, "\x1b\u009b\x7f\u202e\r") {
		t.Errorf("control characters in %q", both)
	}
	var decoded []map[string]any
	if err := json.Unmarshal([]byte(encoded.String()), &decoded); err != nil || decoded[0]["job_name"] != hostile {
		t.Errorf("JSON does not give the name back: %v, %v", decoded, err)
	}
}

const gib = 1 << 30

func TestAdviceOnFindings(t *testing.T) {
	job := &fullJob{Job: schemas.Job{
		Scheduler: schemas.Slurm, AllocCPUs: schemas.IntOf(16), CPUEfficiency: schemas.FloatOf(0.0625),
		AllocMemoryBytes: schemas.IntOf(64 * gib), PeakMemoryBytes: schemas.IntOf(8 * gib), MemoryEfficiency: schemas.FloatOf(0.125),
		LastWallSeconds: schemas.FloatOf(600), State: schemas.Completed,
	}}
	for finding, phrases := range map[string][]string{
		schemas.FindingAttemptsMissing:   {"they hold 0 attempts", "sacct --duplicates"},
		schemas.FindingOutOfMemory:       {"An earlier attempt ran out of memory", "--mem"},
		schemas.FindingMemoryOverrequest: {"at most 8.00 GiB of its 64.0 GiB", "about 10 GiB"},
		schemas.FindingLowCPUUse:         {"6.2% of the CPU time", "--cpus-per-task"},
	} {
		job.Findings = []string{finding}
		wantPhrases(t, told(t, Style{}, job), phrases...)
	}
	job.Findings, job.PeakMemoryBytes = []string{schemas.FindingAtMemoryLimit}, job.AllocMemoryBytes
	wantPhrases(t, told(t, Style{}, job), "peaked at 64.0 GiB", "about 80 GiB with --mem")
}

func TestEachEndingGetsACauseAndAdvice(t *testing.T) {
	number := schemas.IntOf
	for _, c := range []struct {
		job     schemas.Job
		phrases []string
	}{
		{schemas.Job{State: schemas.Failed, ExitCode: number(127), StderrPath: "/run/7.err"}, []string{"cannot find a command", "Error file /run/7.err"}},
		{schemas.Job{State: schemas.Failed, ExitCode: number(139)}, []string{"139 after signal 11", "SIGSEGV"}},
		{schemas.Job{State: schemas.Timeout, TimeLimitSeconds: schemas.FloatOf(7200)}, []string{"limit of 2 hours", "about 3 hours with --time"}},
		{schemas.Job{State: schemas.Timeout, NativeState: "DEADLINE"}, []string{"by its deadline", "missed deadline", "later deadline with --deadline"}},
		{schemas.Job{State: schemas.Timeout, TimeLimitSeconds: schemas.FloatOf(600), LastWallSeconds: schemas.FloatOf(6)},
			[]string{"after 6 seconds. That was not its own limit of 10 minutes"}},
		{schemas.Job{State: schemas.Timeout, Reason: "JOB_EXEC_KILL_CPUT"}, []string{"limit on CPU time"}},
		{schemas.Job{State: schemas.Held, Reason: "user_env_retrieval_failed_requeued_held"}, []string{"user's environment", "login scripts"}},
		{schemas.Job{State: schemas.Failed, WaitSeconds: schemas.FloatOf(900), WaitReason: "JobArrayTaskLimit", DiskWriteBytes: number(265 * gib)},
			[]string{"15m; the last reason was JobArrayTaskLimit", "written: 265 GiB"}},
		{schemas.Job{State: schemas.Preempted}, []string{"preempted", "Submit it again"}},
		{schemas.Job{State: schemas.NodeFail}, []string{"A node failed under it", "seldom the job's fault"}},
		{schemas.Job{State: schemas.Cancelled, UserName: "ada", CancelledBy: "ada"}, []string{"by its owner"}},
		{schemas.Job{State: schemas.Cancelled, CancelledBy: "5001"}, []string{"with uid 5001", "id -nu 5001"}},
		{schemas.Job{State: schemas.Held, HoldCode: number(13)}, []string{"input transfer failed", "scontrol release"}},
		{schemas.Job{State: schemas.Completed, PostExitCode: number(2)}, []string{"POST script failed, exit code 2", "counts this try of the node as failed"}},
		{schemas.Job{State: schemas.Completed, WaitSeconds: schemas.FloatOf(86400), WaitReason: "QOSMaxJobsPerUserLimit", QOS: "low"},
			[]string{"It waited 1 day", "QOS low", "QOSMaxJobsPerUserLimit"}},
	} {
		c.job.Scheduler = schemas.Slurm
		wantPhrases(t, told(t, Style{}, &fullJob{Job: c.job}), c.phrases...)
	}
}

func outOfMemoryUnder(scheduler string) *fullJob {
	return &fullJob{Job: schemas.Job{
		Scheduler: scheduler, Queue: "short", State: schemas.OutOfMemory, WallSeconds: schemas.FloatOf(3), AllocCPUs: schemas.IntOf(4),
		AllocNodes: schemas.IntOf(2), AllocMemoryBytes: schemas.IntOf(8 * gib), PeakMemoryBytes: schemas.IntOf(8 * gib),
		Findings: []string{schemas.FindingOutOfMemory, schemas.FindingAtMemoryLimit, schemas.FindingInstantFailure},
	}}
}

func TestRunningOutOfMemoryGetsOneMessageWithTheSchedulersOption(t *testing.T) {
	for scheduler, amount := range map[string]string{
		schemas.HTCondor:   "12 GiB with request_memory;",
		schemas.Slurm:      "6 GiB a node with --mem, or 3 GiB a CPU with --mem-per-cpu;",
		schemas.PBS:        "12 GiB with -l mem=;",
		schemas.LSF:        "12 GiB with -R rusage[mem=] and -M;",
		schemas.GridEngine: "3 GiB a slot with -l h_vmem=;",
		"flux":             "12 GiB;",
	} {
		story := told(t, Style{}, outOfMemoryUnder(scheduler))
		wantPhrases(t, story, "Ask for about "+amount)
		if strings.Count(story, " ! ") != 1 || strings.Contains(story, "path") {
			t.Errorf("want one message, and none about paths:\n%s", story)
		}
	}
}

func TestAnUnknownSchedulerGetsNeutralWords(t *testing.T) {
	job := outOfMemoryUnder("flux")
	job.Attempts = evictedDaily(3).Attempts
	job.Findings = append(job.Findings, schemas.FindingRestartLoop, schemas.FindingLowCPUUse, schemas.FindingAttemptsMissing)
	story := told(t, Style{}, job)
	wantPhrases(t, story, "flux job", "Queue short", "ask for fewer CPUs.")
	if foreign := regexp.MustCompile(`(?i)slurm|condor|sacct|partition|--\w|request_`).FindString(story); foreign != "" {
		t.Errorf("%q is in:\n%s", foreign, story)
	}
}

func TestEvictionsThatAllComeLateHintAtALimit(t *testing.T) {
	const hint = "before 24 hours, which is probably a limit of the pool"
	job := evictedDaily(8)
	wantPhrases(t, told(t, Style{}, job), hint)
	job.Attempts[3].WallSeconds = schemas.FloatOf(600)
	job.Attempts[5].WallSeconds = schemas.FloatOf(9000)
	if story := told(t, Style{}, job); strings.Contains(story, "limit") {
		t.Errorf("evictions at any time are taken for a limit:\n%s", story)
	}
}

func TestFailedStartsBlamedHostsAndPartialLosses(t *testing.T) {
	job := evictedDaily(2)
	job.FailedStartCount, job.FailedStartHosts = schemas.IntOf(5), []string{"wn1", "wn2", "wn2", "wn3", "wn2"}
	job.WallSeconds, job.NodeSeconds, job.BillingSeconds = schemas.FloatOf(3600), schemas.FloatOf(7200), schemas.FloatOf(36000)
	job.Attempts[0].Outcome, job.Attempts[0].FailedHost = schemas.NodeFail, "kelp04"
	job.Attempts[1].Checkpointed, job.Attempts[1].LostSeconds = schemas.BoolOf(true), schemas.FloatOf(45)
	wantPhrases(t, told(t, Style{}, job), "failed to start 5 times, on wn2 (3 times), wn1 and 1 more",
		"Node hours 2.0", "Billing hours 10.0", "node failure (kelp04)", "evicted, lost 45s since its checkpoint")
}

func TestAShareOfCPUTimeSaysWhatItLeavesOut(t *testing.T) {
	job := evictedDaily(2)
	job.CPUSeconds, job.CPUEfficiency = schemas.FloatOf(18*3600), schemas.FloatOf(0.75)
	job.CoreSeconds = schemas.FloatOf(48 * 3600)
	job.Attempts[1].CPUSeconds, job.Attempts[1].CoreSeconds = job.CPUSeconds, schemas.FloatOf(24*3600)
	wantPhrases(t, told(t, Style{}, job), "18h (75% of the 24.0 core hours that were measured)")
}

func TestAMissingOutputFileIsNotTheHostsFault(t *testing.T) {
	job := evictedDaily(1)
	job.Findings, job.LostWallSeconds = nil, schemas.FloatOf(0)
	job.Attempts[0].Outcome = schemas.LostContact
	job.Attempts[0].Reason = "Error from slot1@wn1: STARTER at 192.0.2.2 failed to send file(s) to <192.0.2.1:9618>: error reading from out.csv"
	story := told(t, Style{}, job)
	wantPhrases(t, story, "could not send back its output", "transfer_output_files")
	if strings.Contains(story, "administrators") || strings.Contains(story, "of work") {
		t.Errorf("hosts or lost work in:\n%s", story)
	}
}
