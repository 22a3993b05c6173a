package queue

import (
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// slurm submits job arrays.
type slurm struct {
	Settings
	// These describe the last array. cluster is set if an option sent it to another.
	jobID, cluster string
	size           int
}

func (*slurm) IsLocal() bool { return false }

func (*slurm) Changed() <-chan struct{} { return nil }

var arrayLimit = regexp.MustCompile(`(?i)\b(?:MaxArraySize *= *|max_array_tasks=)(\d+)`)

func (*slurm) MaxSize(ctx context.Context) (int, error) {
	config, _ := run(ctx, "", "scontrol", "show", "config") // Where this is barred, sbatch names the limit.
	var limits []int
	for _, match := range arrayLimit.FindAllStringSubmatch(config, -1) {
		if limit, err := strconv.Atoi(match[1]); err == nil {
			limits = append(limits, limit)
		}
	}
	switch {
	case len(limits) == 0:
		return 0, ctx.Err()
	case slices.Contains(limits, 0):
		return 0, errors.New("this Slurm allows no job arrays (MaxArraySize is 0); use --spread local, or none, inside one large job")
	default:
		return slices.Min(limits), nil
	}
}

var (
	// optionAndValue matches two arguments that were given as one, such as "-p short".
	optionAndValue = regexp.MustCompile(`^(--?[A-Za-z][A-Za-z-]*)\s+(.*)$`)
	// A site's submit filter may print other lines around this one.
	slurmSubmitted = regexp.MustCompile(`(?m)^(\d+)(?:;(\S+))?$`)
)

func (s *slurm) Submit(ctx context.Context, array Array) error {
	if err := writeScript(array, `"$SLURM_ARRAY_TASK_ID"`, `"${SLURM_CPUS_PER_TASK:-1}"`); err != nil {
		return err
	}
	// Of two equal options the later wins, so the user's stand between our defaults and our needs.
	args := []string{"--nodes=1", "--ntasks=1"}
	for _, option := range s.SubmitOptions {
		if match := optionAndValue.FindStringSubmatch(option); match != nil {
			args = append(args, match[1:]...)
		} else {
			args = append(args, option)
		}
	}
	args = append(args, "--parsable", "--job-name="+s.JobName, fmt.Sprintf("--array=0-%d", array.Size-1),
		"--chdir="+array.Dir, "--output=/dev/null", "--error=%a"+errorSuffix, "--open-mode=append", scriptFile)
	answer, err := run(ctx, array.Dir, "sbatch", args...)
	if err != nil {
		return err
	}
	match := slurmSubmitted.FindStringSubmatch(answer)
	if match == nil {
		return fmt.Errorf("sbatch gave no job id, but %q", answer)
	}
	s.jobID, s.cluster, s.size = match[1], match[2], array.Size
	return nil
}

// selection chooses the jobs by name, since asking for an id that Slurm has forgotten is an error.
func (s *slurm) selection() []string {
	args := []string{"--name=" + s.JobName, fmt.Sprint("--user=", os.Getuid())}
	if s.cluster != "" {
		args = append(args, "--clusters="+s.cluster)
	}
	return args
}

func (s *slurm) Poll(ctx context.Context) ([]Status, error) {
	answer, err := run(ctx, "", "squeue", append(s.selection(), "--noheader", "--all", "--array", "--states=all", "--format=%F|%K|%T|%r")...)
	if err != nil {
		return nil, err
	}
	statuses := make([]Status, s.size)
	for line := range strings.Lines(answer) {
		fields := strings.SplitN(strings.TrimSpace(line), "|", 4)
		if len(fields) < 4 || fields[0] != s.jobID {
			continue
		}
		status := slurmStatus(fields[2], fields[3])
		if index, err := strconv.Atoi(fields[1]); err == nil && index >= 0 && index < s.size {
			statuses[index] = status
			continue
		}
		// Tasks that were cancelled before they started share a line, which has no index.
		for i := range statuses {
			if statuses[i] == (Status{}) && status.State == Failed {
				statuses[i] = status
			}
		}
	}
	return statuses, nil
}

func slurmStatus(state, reason string) Status {
	switch state {
	case "COMPLETED":
		return Status{Ended, state}
	case "FAILED", "CANCELLED", "TIMEOUT", "OUT_OF_MEMORY", "NODE_FAIL", "BOOT_FAIL", "DEADLINE", "PREEMPTED":
		return Status{Failed, state}
	case "REQUEUE_HOLD", "SPECIAL_EXIT", "RESV_DEL_HOLD":
		return Status{Stuck, state}
	case "PENDING":
	default:
		return Status{State: Running}
	}
	switch {
	case reason == "JobHeldUser" || reason == "JobHeldAdmin":
		return Status{Held, reason}
	case strings.Contains(reason, "held") || reason == "JobHoldMaxRequeue" || reason == "DependencyNeverSatisfied" || reason == "BadConstraints":
		return Status{Stuck, reason}
	case reason == "None":
		return Status{State: Waiting}
	default:
		return Status{Waiting, reason}
	}
}

func (s *slurm) Cancel(ctx context.Context) error {
	_, err := run(ctx, "", "scancel", append(s.selection(), "--quiet")...)
	return err
}
