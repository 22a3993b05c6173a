package main

import (
	"bytes"
	"os"
	"strings"
	"testing"
)

// sampleArchive is small enough to add up by hand. It holds an HTCondor eviction loop and a Slurm job that ran out of memory.
const sampleArchive = "../../testdata/tiny/archive"

type result struct {
	stdout, stderr string
	exit           int
}

// etl runs a command line in this process.
func etl(t *testing.T, args ...string) result {
	t.Helper()
	return etlWithInput(t, "", args...)
}

func etlWithInput(t *testing.T, stdin string, args ...string) result {
	t.Helper()
	var stdout, stderr bytes.Buffer
	exit := execute(args, &environment{ctx: t.Context(), stdin: strings.NewReader(stdin), stdout: &stdout, stderr: &stderr, getenv: os.Getenv})
	return result{stdout.String(), stderr.String(), exit}
}
