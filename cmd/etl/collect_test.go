package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// fakeSlurm puts only a cluster's commands into PATH. Its one job has a name with a false row in it.
func fakeSlurm(t *testing.T) (bin string) {
	t.Helper()
	bin = t.TempDir()
	for name, script := range map[string]string{
		"squeue":   "",
		"sacctmgr": "echo SlurmDBD configuration:; echo PrivateData = none",
		"scontrol": "echo No jobs in the system",
		"sacct": `for arg; do case $arg in
			--helpformat) echo JobID State Submit JobName Priority; exit;;
			--delimiter=*) d=${arg#*=};;
		esac; done
		echo "JobID${d}State${d}Submit${d}JobName${d}Priority"
		printf '%s\n' "7${d}PENDING${d}1740787200${d}"'a\n|1' "666|PENDING|1740787200|b${d}1"`,
	} {
		if err := os.WriteFile(filepath.Join(bin, name), []byte("#!/bin/sh\n"+script+"\n"), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("PATH", bin)
	return bin
}

func TestWhatIsCollectedIsLoadedAsSacctMeantIt(t *testing.T) {
	fakeSlurm(t)
	archive, lake := t.TempDir(), t.TempDir()
	for _, args := range [][]string{{"collect", "slurm", archive, "--quiet"}, {"run", archive, "--lake", lake, "--strict", "--quiet"}} {
		if got := etl(t, args...); got != (result{}) {
			t.Fatalf("%s: %+v", args[0], got)
		}
	}
	name, _ := json.Marshal("a\\n|1\n666|PENDING|1740787200|b")
	if got := etl(t, "job", "7", "--lake", lake, "--json"); !strings.Contains(got.stdout, string(name)) {
		t.Errorf("the job is not named %s: %+v", name, got)
	}
	if got := etl(t, "job", "666", "--lake", lake); got.exit == exitOK {
		t.Errorf("a name made a job: %+v", got)
	}
}

func TestCollectExitCodes(t *testing.T) {
	bin, archive := fakeSlurm(t), t.TempDir()
	for _, args := range [][]string{
		{"slurm", archive, "--from", "yesterday"}, {"slurm", archive, "--from", "2199-01-01"}, {"slurm", archive, "--timeout", "0s"},
		{"slurm", ""}, {"htcondor", archive, "--from", "2025-01-01"}, {"pbs", archive},
	} {
		if got := etl(t, append([]string{"collect"}, args...)...); got.exit != exitUsage {
			t.Errorf("%q: %+v", args, got)
		}
	}
	if err := os.Remove(filepath.Join(bin, "sacct")); err != nil {
		t.Fatal(err)
	}
	if got := etl(t, "collect", "slurm", archive); got.exit != exitFailed || !strings.Contains(got.stderr, "sacct is not in PATH") {
		t.Errorf("without sacct: %+v", got)
	}
}
