package main

import (
	"strings"
	"testing"
)

func TestCompletion(t *testing.T) {
	for line, want := range map[string]string{
		"etl co":                             "collect completion",
		"etl ta":                             "", // It is hidden.
		"etl collect ":                       "slurm htcondor",
		"etl collect slurm archive --fr":     "--from",
		"etl run --timez":                    "--timezone",
		"etl run --he":                       "--help",
		"etl run -q":                         "-q",
		"etl export out --format ":           "parquet csv swf",
		"etl export out --format=c":          "csv",
		"etl export --lake collect --form":   "--format",
		"etl export --pseudonymize --key":    "--key-file",
		"etl completion ":                    "bash zsh fish",
		"etl completion bash ":               "",
		"etl run ":                           "", // The shell then offers files.
		"etl run --lake ":                    "",
		"etl run --lake=":                    "",
		"etl unknown --format ":              "",
		"/usr/bin/etl   export --format  sw": "swf",
	} {
		t.Setenv("COMP_LINE", line)
		answer := etl(t)
		if got := strings.Join(strings.Fields(answer.stdout), " "); got != want || answer.exit != 0 {
			t.Errorf("%q: got %q and exit %d, want %q", line, got, answer.exit, want)
		}
	}
}

func TestCompletionStopsAtTheCursor(t *testing.T) {
	t.Setenv("COMP_LINE", "etl run tâche --timez --lake x")
	t.Setenv("COMP_POINT", "21")
	etl(t).want(t, 0, "--timezone\n", "")
}
