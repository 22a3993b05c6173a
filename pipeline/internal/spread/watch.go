package spread

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"

	"github.com/joblake/joblake/internal/base/words"
	"github.com/joblake/joblake/pipeline/internal/queue"
)

// partState is what the coordinator knows of one process.
type partState struct {
	status queue.Status
	// since is when it was first seen in that state.
	since time.Time
	// result is set once its files are visible too. fault says why one was not accepted.
	result *Result
	fault  string
	failed bool
}

// watch waits until each part has a result or has failed, and then a little for
// the processes to leave the queue, where they count against the user's limits.
//
// Results are looked for in the folder. The scheduler is asked only now and
// then, to learn of processes that will give none.
func (s *submission) watch(ctx context.Context) error {
	began := time.Now()
	polls := poller{timing: s.timing, answered: began}
	polls.restart()
	var settled time.Time
	for {
		s.report()
		isDue := false
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-s.Queue.Changed():
			isDue = true
		case <-time.After(min(max(time.Since(began)/10, s.timing.minListPause), s.timing.maxListPause)):
		}
		if isDue || !time.Now().Before(polls.due) {
			if err := s.poll(ctx, &polls); err != nil {
				return err
			}
		}
		// This follows the poll, so that a process that had ended well has its result.
		s.collectResults()
		if err := s.findFailures(); err != nil {
			return err
		}

		switch {
		case slices.ContainsFunc(s.parts, func(p partState) bool { return p.result == nil && !p.failed }):
			settled = time.Time{}
		case !slices.ContainsFunc(s.parts, func(p partState) bool { return p.status.State == queue.Running || p.status.State == queue.Waiting }),
			!settled.IsZero() && time.Since(settled) > s.timing.maxExit:
			s.report()
			return nil
		case settled.IsZero():
			settled, began = time.Now(), time.Now()
			polls.restart()
		}
	}
}

// poller spaces the questions to a scheduler.
type poller struct {
	timing
	pause         time.Duration
	due, answered time.Time
}

func (p *poller) restart() { p.pause, p.due = p.minPollPause, time.Now().Add(p.minPollPause/2) }

func (s *submission) poll(ctx context.Context, polls *poller) error {
	statuses, err := s.Queue.Poll(ctx)
	now := time.Now()
	polls.due, polls.pause = now.Add(polls.pause), min(2*polls.pause, polls.maxPollPause)
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case err != nil && now.Sub(polls.answered) > polls.maxOutage:
		return fmt.Errorf("the scheduler has not answered for %s: %w", words.Span(polls.maxOutage), err)
	case err != nil:
		for i := range s.parts {
			s.parts[i].status.Reason = err.Error()
		}
		return nil
	}
	polls.answered = now
	for i, status := range statuses {
		if status.State != s.parts[i].status.State {
			s.parts[i].since = now
		}
		s.parts[i].status = status
	}
	return nil
}

// listResults lists the folder, because an NFS client that is asked for a file
// too early goes on saying that there is none.
func listResults(dir string) (indexes []int) {
	entries, _ := os.ReadDir(dir) // Results that cannot be listed count as late.
	for _, entry := range entries {
		name, isResult := strings.CutSuffix(entry.Name(), resultSuffix)
		if index, err := strconv.Atoi(name); isResult && err == nil && index >= 0 {
			indexes = append(indexes, index)
		}
	}
	return indexes
}

func (s *submission) collectResults() {
	for _, index := range listResults(s.dir) {
		if index < len(s.parts) && s.parts[index].result == nil && !s.parts[index].failed {
			s.parts[index].accept(indexedPath(s.dir, index, resultSuffix))
		}
	}
}

func (p *partState) accept(path string) {
	result, err := read[Result](path)
	if err != nil {
		p.fault = err.Error()
		return
	}
	if at := slices.IndexFunc(result.Unseen, File.isVisible); at >= 0 {
		p.fault = fmt.Sprintf("it did not see all of %s; is the archive mounted under that path on every node?", result.Unseen[at].Path)
		p.failed = true
		return
	}
	if missing := invisible(result.Made); len(missing) > 0 {
		p.fault = fmt.Sprintf("it wrote %s, which does not show here; are the lake and the scratch folder shared with every node?", missing[0].Path)
		return
	}
	p.result, p.fault = &result, ""
}

// findFailures marks the parts that will give no result. A hold that lasts ends
// the run, since submitting the part again would go against it.
func (s *submission) findFailures() error {
	for i := range s.parts {
		switch part := &s.parts[i]; {
		case part.result != nil || part.failed:
		case part.status.State == queue.Held && time.Since(part.since) > s.timing.maxHold:
			return fmt.Errorf("a %s task has been held for %s (%s)", s.stage, words.Span(s.timing.maxHold), part.status.Reason)
		case part.status.State == queue.Ended:
			part.failed = time.Since(part.since) >= s.timing.lateness || part.fault == "" && s.errorOutput(i) != ""
		default:
			part.failed = part.status.State == queue.Failed || part.status.State == queue.Stuck
		}
	}
	return nil
}

// endedWell reports whether there is surely nothing to cancel. A scheduler may
// yet requeue a process that it lists as failed.
func (s *submission) endedWell() bool {
	return !slices.ContainsFunc(s.parts, func(p partState) bool { return p.status.State != queue.Ended })
}

func (s *submission) errorPath(index int) string { return filepath.Join(s.dir, queue.ErrorFile(index)) }

// errorOutput returns the start of what a process wrote to standard error.
func (s *submission) errorOutput(index int) string {
	const mostBytes = 1000
	file, err := os.Open(s.errorPath(index))
	if err != nil {
		return ""
	}
	defer file.Close()
	text, _ := io.ReadAll(io.LimitReader(file, mostBytes)) // Some of it is better than none.
	return strings.TrimSpace(string(text))
}

func (s *submission) describeFailure(index, count int) string {
	part := s.parts[index]
	var clues []string
	if part.status.State != queue.Ended {
		clues = append(clues, part.status.Reason)
	}
	if output := s.errorOutput(index); output != "" {
		clues = append(clues, fmt.Sprintf("%s says: %s", s.errorPath(index), output))
	} else if part.fault == "" && !s.Queue.IsLocal() {
		clues = append(clues, "it left no result and no error output; is "+s.Dir+" shared with every node?")
	}
	clues = slices.DeleteFunc(append(clues, part.fault), func(clue string) bool { return clue == "" })
	return fmt.Sprintf("%s failed %d times: %s", english.Plural(count, s.stage+" task", ""), maxTries,
		cmp.Or(strings.Join(clues, "; "), "it gave no result"))
}

// report tells of progress if there is any.
func (s *submission) report() {
	progress := Progress{Number: len(s.Submissions) + 1, Try: s.try, Stage: s.stage, Parts: len(s.parts)}
	for _, part := range s.parts {
		switch {
		case part.result != nil:
			progress.Done++
		case part.status.State == queue.Running:
			progress.Running++
		case part.status.State.IsQueued():
			progress.Reason = cmp.Or(progress.Reason, part.status.Reason)
		}
	}
	if s.Report != nil && progress != s.reported {
		s.Report(progress)
	}
	s.reported = progress
}
