package spread

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/joblake/joblake/pipeline/internal/queue"
)

func TestMain(m *testing.M) {
	// The processes here are goroutines, which must not each adopt the machine's zone.
	time.Local = time.UTC
	goleak.VerifyTestMain(m)
}

// fakeQueue lets a test play each process when it is submitted.
type fakeQueue struct {
	play      func(array queue.Array, index, try int) queue.Status
	refusal   error
	outages   int
	statuses  []queue.Status
	sizes     []int
	cancelled bool
}

func (*fakeQueue) IsLocal() bool                        { return false }
func (*fakeQueue) MaxSize(context.Context) (int, error) { return 7, nil }
func (*fakeQueue) Changed() <-chan struct{}             { return nil }

func (q *fakeQueue) Submit(_ context.Context, array queue.Array) error {
	q.sizes, q.statuses, q.cancelled = append(q.sizes, array.Size), nil, false
	for index := 0; index < array.Size && q.refusal == nil; index++ {
		q.statuses = append(q.statuses, q.play(array, index, len(q.sizes)))
	}
	return q.refusal
}

func (q *fakeQueue) Poll(context.Context) ([]queue.Status, error) {
	if q.outages > 0 {
		q.outages--
		return nil, errors.New("the controller is down")
	}
	return q.statuses, nil
}

func (q *fakeQueue) Cancel(context.Context) error {
	q.cancelled = true
	return nil
}

// serve is a process that gives its tasks back in capitals.
func serve(t *testing.T, array queue.Array, index int) queue.Status {
	err := Serve(t.Context(), array.Dir, index, func(_ context.Context, work Work) ([]byte, []string, error) {
		return []byte(strings.ToUpper(string(work.Tasks))), nil, nil
	})
	if err != nil {
		t.Error(err)
	}
	return queue.Status{State: queue.Ended}
}

func newCoordinator(t *testing.T, q *fakeQueue, dir string) *Coordinator {
	t.Helper()
	const brief, long = time.Millisecond, time.Minute
	program, err := os.Executable()
	c := &Coordinator{Queue: q, Dir: dir, MaxParts: 100, program: program, timing: timing{
		lateness: 20 * brief, minListPause: brief, maxListPause: brief, minPollPause: brief, maxPollPause: brief, maxOutage: long, maxHold: brief, maxExit: brief,
	}}
	if err := errors.Join(err, c.Start(t.Context())); err != nil || c.MaxParts != 7 {
		t.Fatalf("got %v and %d parts, want the queue's limit", err, c.MaxParts)
	}
	return c
}

var threeParts = Wave{Stage: "parse", Kind: "test", Parts: []Part{{Tasks: []byte("a")}, {Tasks: []byte("b")}, {Tasks: []byte("c")}}}

func wantOutputs(t *testing.T, c *Coordinator) {
	t.Helper()
	results, err := c.Run(t.Context(), threeParts)
	var outputs []string
	for _, result := range results {
		outputs = append(outputs, string(result.Output))
	}
	slices.Sort(outputs)
	if err != nil || !slices.Equal(outputs, []string{"A", "B", "C"}) {
		t.Errorf("got %q, %v; want each output once", outputs, err)
	}
}

func wantFailure(t *testing.T, q *fakeQueue, wave Wave, words string) {
	t.Helper()
	if _, err := newCoordinator(t, q, t.TempDir()).Run(t.Context(), wave); err == nil || !strings.Contains(err.Error(), words) {
		t.Errorf("got %v, want %q", err, words)
	}
}

func TestOnlyThePartsThatFailedAreTriedAgain(t *testing.T) {
	q := &fakeQueue{outages: 3, play: func(array queue.Array, index, try int) queue.Status {
		switch {
		case try == 1 && index == 0:
			return queue.Status{State: queue.Failed, Reason: "PREEMPTED"}
		case try < 3 && index == 1:
			return queue.Status{State: queue.Ended} // Its node died, and it left nothing.
		default:
			return serve(t, array, index)
		}
	}}
	wantOutputs(t, newCoordinator(t, q, t.TempDir()))
	if !slices.Equal(q.sizes, []int{3, 2, 1}) {
		t.Errorf("the arrays had %v processes, want 3, 2 and 1", q.sizes)
	}
}

func TestAPartThatRunsTwiceAtOnceCountsOnce(t *testing.T) {
	q := &fakeQueue{play: func(array queue.Array, index, _ int) queue.Status {
		var both sync.WaitGroup
		for range 2 {
			both.Go(func() { serve(t, array, index) })
		}
		both.Wait()
		return queue.Status{State: queue.Running}
	}}
	wantOutputs(t, newCoordinator(t, q, t.TempDir()))
	if !q.cancelled {
		t.Error("processes that still run were left in the queue")
	}
}

func TestAResultThatShowsLateIsWaitedFor(t *testing.T) {
	var late sync.WaitGroup
	defer late.Wait()
	q := &fakeQueue{play: func(array queue.Array, index, _ int) queue.Status {
		late.Go(func() {
			time.Sleep(20 * time.Millisecond)
			serve(t, array, index)
		})
		return queue.Status{State: queue.Ended}
	}}
	c := newCoordinator(t, q, t.TempDir())
	c.timing.lateness = time.Minute
	wantOutputs(t, c)
	if len(q.sizes) != 1 {
		t.Errorf("%d arrays, want 1", len(q.sizes))
	}
}

func TestTheThirdFailureGivesTheErrorOutput(t *testing.T) {
	q := &fakeQueue{play: func(array queue.Array, index, _ int) queue.Status {
		if err := os.WriteFile(filepath.Join(array.Dir, queue.ErrorFile(index)), []byte("disk quota exceeded\n"), 0o600); err != nil {
			t.Error(err)
		}
		return queue.Status{State: queue.Ended}
	}}
	wantFailure(t, q, threeParts, "says: disk quota exceeded")
	if len(q.sizes) != 3 {
		t.Errorf("%d tries, want 3", len(q.sizes))
	}
}

func TestARefusalOrAHoldLeavesNothingInTheQueue(t *testing.T) {
	for words, q := range map[string]*fakeQueue{
		"cannot submit the parse tasks: no such account": {refusal: errors.New("no such account")},
		"(JobHeldAdmin)": {play: func(queue.Array, int, int) queue.Status {
			return queue.Status{State: queue.Held, Reason: "JobHeldAdmin"}
		}},
	} {
		wantFailure(t, q, threeParts, words)
		if !q.cancelled || len(q.sizes) != 1 {
			t.Errorf("%s: %d arrays, cancelled: %v", words, len(q.sizes), q.cancelled)
		}
	}
}

func TestANodeThatDoesNotSeeTheArchiveLosesNoLog(t *testing.T) {
	log := filepath.Join(t.TempDir(), "log")
	q := &fakeQueue{play: func(array queue.Array, index, _ int) queue.Status {
		os.Remove(log)
		status := serve(t, array, index)
		if err := os.WriteFile(log, nil, 0o600); err != nil {
			t.Error(err)
		}
		return status
	}}
	wantFailure(t, q, Wave{Parts: []Part{{Inputs: []File{{Path: log}}}}}, "is the archive mounted under that path on every node?")
}

func TestCancellingEndsTheProcessesAndKeepsTheResults(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	q, dir := &fakeQueue{play: func(array queue.Array, index, _ int) queue.Status {
		if index == 1 {
			return serve(t, array, index)
		}
		cancel()
		return queue.Status{State: queue.Waiting}
	}}, t.TempDir()
	if _, err := newCoordinator(t, q, dir).Run(ctx, threeParts); !errors.Is(err, context.Canceled) || !q.cancelled {
		t.Errorf("got %v, cancelled: %v", err, q.cancelled)
	}
	kept := ""
	newCoordinator(t, q, dir).Kept(threeParts.Kind, func(result Result) bool {
		kept += string(result.Output)
		return true
	})
	if kept != "B" {
		t.Errorf("the next run keeps %q, want B", kept)
	}
}
