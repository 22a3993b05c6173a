package queue

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// fake puts scripts on PATH in the place of a scheduler's commands. It returns a
// call that gives the command lines so far.
func fake(t *testing.T, scripts map[string]string) (calls func() string) {
	t.Helper()
	dir := t.TempDir()
	for name, script := range scripts {
		text := "#!/bin/sh\n{ printf " + name + "; printf ' <%s>' \"$@\"; echo; } >> " + dir + "/calls\n" + script + "\n"
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("PATH", dir+":/usr/bin:/bin")
	return func() string { return contentOf(t, dir, "calls") }
}

func contentOf(t *testing.T, dir, name string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(dir, name))
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func wantAll(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

// submit starts an array whose processes write their index and their first argument to a file.
func submit(t *testing.T, name string, size int, options ...string) (Queue, Array, error) {
	t.Helper()
	q, err := New(name, Settings{JobName: "etl-test", SubmitOptions: options, Workers: 2})
	if err != nil {
		t.Fatal(err)
	}
	array := Array{Dir: filepath.Join(t.TempDir(), "it's 100% $HOME"), Size: size}
	array.Command = []string{"/bin/sh", "-c", `echo "$1" > "$0/out-$1"`, array.Dir}
	if err := os.Mkdir(array.Dir, 0o700); err != nil {
		t.Fatal(err)
	}
	return q, array, q.Submit(t.Context(), array)
}

func wantStates(t *testing.T, q Queue, want ...State) []Status {
	t.Helper()
	statuses, err := q.Poll(t.Context())
	if err != nil || !slices.EqualFunc(statuses, want, func(status Status, state State) bool { return status.State == state }) {
		t.Fatalf("got %v, %v; want %v", statuses, err, want)
	}
	return statuses
}

func TestSlurmGetsOneArray(t *testing.T) {
	calls := fake(t, map[string]string{
		"sbatch": `SLURM_ARRAY_TASK_ID=5 ./task.sh; echo "your project has 10 hours left"; echo "77;north"`,
		"squeue": `printf '%s\n' '77|0|RUNNING|None' '77|1|PENDING|Resources' '77|2|PENDING|JobHeldAdmin' '77|3|PREEMPTED|None' \
			'77|4|PENDING|launch failed requeued held' '76|5|RUNNING|None'`,
		"scancel": "",
	})
	q, array, err := submit(t, "slurm", 6, "-p short", "--account=hpc")
	if err != nil {
		t.Fatal(err)
	}
	statuses := wantStates(t, q, Running, Waiting, Held, Failed, Stuck, Ended)
	if err := q.Cancel(t.Context()); err != nil || statuses[1].Reason != "Resources" {
		t.Errorf("got %v and %v", err, statuses)
	}
	wantAll(t, calls(), "<-p> <short> <--account=hpc> <--parsable> <--job-name=etl-test> <--array=0-5>", "scancel <--name=etl-test>", "<--clusters=north>")
	wantAll(t, contentOf(t, array.Dir, "out-5"), "5")
}

func TestHTCondorGetsOneCluster(t *testing.T) {
	calls := fake(t, map[string]string{
		"condor_submit": `./task.sh 4; echo "31.0 - 31.4"`,
		"condor_q":      `printf '%s\n' '0 2 undefined undefined' '1 1 undefined no match found' '2 5 1 via condor_hold' '3 5 34 over its memory limit'`,
		"condor_rm":     `echo "Couldn't find/remove all jobs matching constraint" >&2; exit 1`,
	})
	q, array, err := submit(t, "htcondor", 5, "accounting_group = hpc")
	if err != nil {
		t.Fatal(err)
	}
	statuses := wantStates(t, q, Running, Waiting, Held, Stuck, Ended)
	if err := q.Cancel(t.Context()); err != nil || statuses[1].Reason != "no match found" ||
		statuses[3].Reason != "held: over its memory limit" {
		t.Errorf("got %v and %v", err, statuses)
	}
	wantAll(t, calls(), "condor_q <31>", `condor_rm <-constraint> <JobBatchName == "etl-test">`)
	wantAll(t, contentOf(t, array.Dir, "task.sub"), "\naccounting_group = hpc\n", "\nqueue 5\n")
	wantAll(t, contentOf(t, array.Dir, "out-4"), "4")
}

func TestHTCondorAsksForItsOwnDomainOnlyIfASlotIsInIt(t *testing.T) {
	for slots, isAnyDomain := range map[string]bool{"echo slot1@wn1": false, "": true, "exit 1": true} {
		calls := fake(t, map[string]string{
			"condor_config_val": "echo ap1.example.org", "condor_status": slots, "condor_submit": `echo "31.0 - 31.0"`,
		})
		_, array, err := submit(t, "htcondor", 1, "requirements = HasNFS")
		if err != nil {
			t.Fatal(err)
		}
		wantAll(t, calls(), `<FileSystemDomain == "ap1.example.org">`)
		_, afterUsers, _ := strings.Cut(contentOf(t, array.Dir, "task.sub"), "requirements = HasNFS")
		if strings.Contains(afterUsers, "requirements = ($(requirements)) && TARGET.FileSystemDomain") != isAnyDomain {
			t.Errorf("after %q, the submit file ends in:%s", slots, afterUsers)
		}
	}
}

func TestARefusalHasTheSchedulersWords(t *testing.T) {
	fake(t, map[string]string{"sbatch": "echo 'Invalid account' >&2; exit 1", "condor_submit": "echo 'ERROR: Invalid account'; exit 1"})
	for _, name := range []string{"slurm", "htcondor"} {
		if _, _, err := submit(t, name, 1); err == nil || !strings.Contains(err.Error(), "Invalid account") {
			t.Errorf("%s: got %v", name, err)
		}
	}
	t.Setenv("PATH", t.TempDir())
	if _, _, err := submit(t, "slurm", 1); err == nil || !strings.Contains(err.Error(), "sbatch is not in PATH") {
		t.Errorf("got %v", err)
	}
}

func TestAnArrayKeepsToSlurmsLimits(t *testing.T) {
	for config, want := range map[string]int{
		"MaxArraySize            = 1001":                                            1001,
		"MaxArraySize = 1001\nSchedulerParameters = bf_continue,max_array_tasks=20": 20,
		"ClusterName = hpc": 0,
		"MaxArraySize = 0":  -1,
	} {
		fake(t, map[string]string{"scontrol": "echo '" + config + "'"})
		if got, err := new(slurm).MaxSize(t.Context()); got != max(want, 0) || (err != nil) != (want < 0) {
			t.Errorf("%q: got %d, %v; want %d", config, got, err, want)
		}
	}
}

func TestLocalProcessesAllRun(t *testing.T) {
	q, array, err := submit(t, "local", 3)
	for isQueued := err == nil; isQueued; {
		<-q.Changed()
		statuses, _ := q.Poll(t.Context())
		isQueued = slices.ContainsFunc(statuses, func(status Status) bool { return status.State.IsQueued() })
	}
	if err := errors.Join(err, q.Cancel(t.Context())); err != nil {
		t.Fatal(err)
	}
	wantStates(t, q, Ended, Ended, Ended)
	wantAll(t, contentOf(t, array.Dir, "out-0")+contentOf(t, array.Dir, "out-2"), "0\n2\n")
}
