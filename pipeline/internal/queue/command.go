package queue

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/joblake/joblake/internal/base/words"
)

const (
	commandTimeout = 5 * time.Minute
	// strayChildWait is how long a command's children may keep its output open after it.
	strayChildWait = 5 * time.Second
)

// run runs a scheduler's command in dir, and returns its standard output. If it
// fails, the error has all that it said.
func run(ctx context.Context, dir, name string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, commandTimeout, fmt.Errorf("%s gave no answer in %s", name, words.Span(commandTimeout)))
	defer cancel()
	var stdout, stderr strings.Builder
	command := exec.CommandContext(ctx, name, args...)
	command.Dir, command.Stdout, command.Stderr = dir, &stdout, &stderr
	// A user's own defaults for these two would hide jobs from them.
	command.Env = slices.DeleteFunc(command.Environ(), func(variable string) bool {
		return strings.HasPrefix(variable, "SQUEUE_") || strings.HasPrefix(variable, "SCANCEL_")
	})
	// In a group of its own, Ctrl-C cannot stop it halfway, and a wrapper's children end with it.
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	command.Cancel = func() error { return syscall.Kill(-command.Process.Pid, syscall.SIGKILL) }
	command.WaitDelay = strayChildWait

	switch err := command.Run(); {
	case err == nil:
		return stdout.String(), nil
	case ctx.Err() != nil:
		return "", context.Cause(ctx)
	case errors.Is(err, exec.ErrNotFound):
		return "", fmt.Errorf("%s is not in PATH (%s); add its folder", name, os.Getenv("PATH"))
	default:
		return "", fmt.Errorf("%s failed (%w): %s", name, err, strings.Join(strings.Fields(stderr.String()+" "+stdout.String()), " "))
	}
}

const scriptFile = "task.sh"

// writeScript writes the script that a scheduler runs. index and cores are
// words of the shell. The script reports any exit but 0 on standard error, so
// an empty error file means that the process has not failed by itself.
func writeScript(array Array, index, cores string) error {
	folder, err := os.Stat(array.Dir)
	if err != nil {
		return err
	}
	words := make([]string, len(array.Command))
	for i, word := range array.Command {
		words[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	script := fmt.Sprintf(`#!/bin/sh
umask %03o
GOMAXPROCS=%s %s %s && exit
status=$?
echo "exit status $status on $(uname -n)" >&2
exit $status
`, ^folder.Mode().Perm()&os.ModePerm, cores, strings.Join(words, " "), index)
	return os.WriteFile(filepath.Join(array.Dir, scriptFile), []byte(script), 0o777)
}
