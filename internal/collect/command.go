package collect

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/joblake/joblake/internal/base/words"
)

const (
	// maxMessageBytes is how much of a command's standard error is kept.
	maxMessageBytes = 4 << 10
	// strayChildWait is how long a command's children may keep its output open after it.
	strayChildWait = 5 * time.Second
)

var errTimeout = errors.New("raise --timeout if it is only slow")

// ignoredVariables are a user's own defaults, such as SACCT_FORMAT, which would filter or reshape
// what the commands print. SLURM_CLUSTERS would turn scontrol and squeue to another cluster, but not sacct.
var ignoredVariables = []string{
	"SACCT_", "SACCTMGR_", "SCONTROL_", "SQUEUE_", "SLURM_JSON=", "SLURM_YAML=", "SLURM_CLUSTERS=",
}

func environment() []string {
	kept := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		return slices.ContainsFunc(ignoredVariables, func(prefix string) bool { return strings.HasPrefix(variable, prefix) })
	})
	// Unix times need no zone, and a length of 0 keeps long lists of array tasks whole.
	return append(kept, "SLURM_TIME_FORMAT=%s", "SLURM_BITSTR_LEN=0")
}

// stream runs a command from PATH and lets read take its output. It returns what the
// command said on standard error, which is also in the error if it failed.
func (c *collector) stream(
	ctx context.Context, read func(*bufio.Reader) error, name string, args ...string,
) (message string, err error) {
	commandCtx, cancel := context.WithCancel(ctx)
	defer cancel()
	if c.Timeout > 0 {
		commandCtx, cancel = context.WithTimeoutCause(commandCtx, c.Timeout, errTimeout)
		defer cancel()
	}
	output, input := io.Pipe()
	var stderr firstBytes
	command := exec.CommandContext(commandCtx, name, args...)
	command.Env = environment()
	command.Stdout, command.Stderr = input, &stderr
	// Sites wrap these commands in scripts, whose children must end too.
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	command.Cancel = func() error { return syscall.Kill(-command.Process.Pid, syscall.SIGKILL) }
	command.WaitDelay = strayChildWait

	ended := make(chan error, 1)
	go func() {
		ended <- command.Run()
		input.Close()
	}()
	readErr := read(bufio.NewReaderSize(output, bufferBytes))
	// The command is left to finish, since its own complaint explains output that cannot be read.
	_, _ = io.Copy(io.Discard, output)
	runErr := <-ended

	message = strings.TrimSpace(string(stderr))
	switch {
	case ctx.Err() != nil:
		return message, ctx.Err()
	case errors.Is(runErr, exec.ErrNotFound):
		return message, fmt.Errorf("%s is not in PATH (%s); add its folder", name, os.Getenv("PATH"))
	case runErr != nil && errors.Is(context.Cause(commandCtx), errTimeout):
		return message, withMessage(fmt.Errorf("%s was stopped after %s; %w", name, words.Span(c.Timeout), errTimeout), message)
	case runErr != nil:
		return message, withMessage(fmt.Errorf("%s failed (%w)", name, runErr), message)
	case readErr != nil:
		return message, withMessage(fmt.Errorf("%s: %w", name, readErr), message)
	}
	return message, nil
}

func withMessage(err error, message string) error {
	if message == "" {
		return err
	}
	return fmt.Errorf("%w: %s", err, message)
}

// output is stream for a command whose output fits in memory.
func (c *collector) output(ctx context.Context, name string, args ...string) (text, message string, err error) {
	var all strings.Builder
	message, err = c.stream(ctx, func(r *bufio.Reader) error {
		_, err := r.WriteTo(&all)
		return err
	}, name, args...)
	return all.String(), message, err
}

// isExit tells a command that ran and failed from one that hung, was stopped or is missing.
func isExit(err error) bool { return errors.As(err, new(*exec.ExitError)) }

// firstBytes keeps the start of what is written to it.
type firstBytes []byte

func (f *firstBytes) Write(data []byte) (int, error) {
	*f = append(*f, data[:min(len(data), maxMessageBytes-len(*f))]...)
	return len(data), nil
}
