package queue

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// htcondor submits clusters of jobs.
type htcondor struct {
	Settings
	// These describe the last cluster.
	clusterID string
	size      int
}

var queueStatement = regexp.MustCompile(`(?im)^\s*queue\b`)

func newHTCondor(settings Settings) (Queue, error) {
	if at := slices.IndexFunc(settings.SubmitOptions, queueStatement.MatchString); at >= 0 {
		return nil, fmt.Errorf("--submit-option %q would submit jobs of its own; set their number with --tasks", settings.SubmitOptions[at])
	}
	return &htcondor{Settings: settings}, nil
}

func (*htcondor) IsLocal() bool { return false }

func (*htcondor) Changed() <-chan struct{} { return nil }

func (*htcondor) MaxSize(ctx context.Context) (int, error) {
	answer, _ := run(ctx, "", "condor_config_val", "MAX_JOBS_PER_SUBMISSION") // Without it, condor_submit names the limit.
	limit, _ := strconv.Atoi(strings.TrimSpace(answer))
	return max(limit, 0), ctx.Err()
}

// Of two equal keys the later wins, so the user's lines stand between our defaults
// and our needs. Names are relative to the array's folder, which spares quoting.
// The blank line ends a last line of the user's that has a backslash at its end.
const submitFile = `request_memory = 1024
should_transfer_files = NO
transfer_executable = false
requirements = true
%s

%s
initialdir = .
executable = ` + scriptFile + `
arguments = $(Process)
error = $(Process)` + errorSuffix + `
batch_name = %s
queue %d
`

// anyDomain keeps condor_submit from demanding the access point's file system domain,
// which it does unless the requirements mention that.
const anyDomain = `requirements = ($(requirements)) && TARGET.FileSystemDomain =!= undefined`

// domainLine returns anyDomain if no slot is in the access point's file system domain. By
// default each machine is a domain of its own, whatever it mounts, and the tasks would
// wait for ever. On a node that does lack the files, a task fails and says so.
func domainLine(ctx context.Context) string {
	domain, err := run(ctx, "", "condor_config_val", "FILESYSTEM_DOMAIN")
	if err != nil {
		return anyDomain
	}
	inDomain := fmt.Sprintf("FileSystemDomain == %q", strings.TrimSpace(domain))
	slots, err := run(ctx, "", "condor_status", "-limit", "1", "-constraint", inDomain, "-af", "Name")
	if err == nil && strings.TrimSpace(slots) != "" {
		return ""
	}
	return anyDomain
}

var condorSubmitted = regexp.MustCompile(`(?m)^(\d+)\.\d+ - `)

func (h *htcondor) Submit(ctx context.Context, array Array) error {
	// HTCondor sets this variable to the job's number of cores.
	if err := writeScript(array, `"$1"`, `"${OMP_NUM_THREADS:-1}"`); err != nil {
		return err
	}
	const name = "task.sub"
	text := fmt.Sprintf(submitFile, strings.Join(h.SubmitOptions, "\n"), domainLine(ctx), h.JobName, array.Size)
	if err := os.WriteFile(filepath.Join(array.Dir, name), []byte(text), 0o666); err != nil {
		return err
	}
	answer, err := run(ctx, array.Dir, "condor_submit", "-terse", name)
	if err != nil {
		return err
	}
	match := condorSubmitted.FindStringSubmatch(answer)
	if match == nil {
		return fmt.Errorf("condor_submit gave no job id, but %q", answer)
	}
	h.clusterID, h.size = match[1], array.Size
	return nil
}

func (h *htcondor) Poll(ctx context.Context) ([]Status, error) {
	const reason = "ifThenElse(JobStatus == 1, LastRejMatchReason, HoldReason)"
	answer, err := run(ctx, "", "condor_q", h.clusterID, "-af", "ProcId", "JobStatus", "HoldReasonCode", reason)
	if err != nil {
		return nil, err
	}
	statuses := make([]Status, h.size)
	for line := range strings.Lines(answer) {
		fields := strings.SplitN(strings.TrimSpace(line), " ", 4)
		if index, err := strconv.Atoi(fields[0]); err == nil && len(fields) == 4 && index >= 0 && index < h.size {
			statuses[index] = condorStatus(fields[1], fields[2], fields[3])
		}
	}
	return statuses, nil
}

func condorStatus(jobStatus, holdCode, reason string) Status {
	const (
		idle, removed, completed, held = "1", "3", "4", "5"
		byUser, submittedOnHold        = "1", "15"
	)
	switch {
	case jobStatus == idle && reason == "undefined":
		return Status{State: Waiting}
	case jobStatus == idle:
		return Status{Waiting, reason}
	case jobStatus == removed:
		return Status{Failed, "removed"}
	case jobStatus == completed:
		return Status{State: Ended}
	case jobStatus != held:
		return Status{State: Running}
	case holdCode == byUser || holdCode == submittedOnHold:
		return Status{Held, reason}
	default:
		return Status{Stuck, "held: " + reason}
	}
}

func (h *htcondor) Cancel(ctx context.Context) error {
	_, err := run(ctx, "", "condor_rm", "-constraint", fmt.Sprintf("JobBatchName == %q", h.JobName))
	if err != nil && strings.Contains(err.Error(), "Couldn't find") {
		return nil // condor_rm counts it as a failure that there is nothing to remove.
	}
	return err
}
