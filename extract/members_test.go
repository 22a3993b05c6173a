package extract

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/joblake/joblake/schemas"
)

// oneHelper returns a share with one other goroutine and a queue of one, which
// hangs if shared work waits for other shared work.
func oneHelper(t *testing.T) func(work func()) {
	queue := make(chan func(), 1)
	var helper sync.WaitGroup
	helper.Go(func() {
		for work := range queue {
			work()
		}
	})
	t.Cleanup(func() {
		close(queue)
		helper.Wait()
	})
	return func(work func()) {
		select {
		case queue <- work:
		default:
			work()
		}
	}
}

type eventCount struct{ atomic.Int64 }

func (c *eventCount) Event(*schemas.Event, int64) { c.Add(1) }

func (c *eventCount) Reject(int64, string, string) {}

func TestSharedMembers(t *testing.T) {
	members := []member{{"packed", compress(t, "gzip", largeLog())}, {"large", largeLog()}, {"empty", ""}}
	want := []string{fmt.Sprint("packed ", manyEvents), fmt.Sprint("large ", manyEvents), "empty 0"}
	for events := 1; events <= 20; events++ {
		members = append(members, member{fmt.Sprint("small", events), logOf(events)})
		want = append(want, fmt.Sprint("small", events, " ", events))
	}
	for name, stored := range bundlesOf(t, members...) {
		file, share := write(t, t.TempDir(), name, stored), oneHelper(t)
		got := make([]string, len(members))
		check(t, new(Reader).EachShared(t.Context(), file, share, func(log *Log) (err error) {
			var count eventCount
			if log.Format != "" {
				piece := func(parse func(Sink)) { share(func() { parse(&count) }) }
				_, err = log.Parse(t.Context(), Settings{Sink: &count, Piece: piece})
			}
			got[log.Member] = fmt.Sprint(strings.TrimPrefix(log.Path, file.Path+"!"), " ", count.Load())
			return err
		}))
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

func TestTheEarliestMembersErrorIsReturned(t *testing.T) {
	file := write(t, t.TempDir(), "tar", tarOf(t, member{"a", "1"}, member{"b", "2"}, member{"c", "3"}))
	var first func()
	firstComesLast := func(work func()) {
		if first == nil {
			first = work
			return
		}
		work()
		first()
	}
	var visited []int
	err := new(Reader).EachShared(t.Context(), file, firstComesLast, func(log *Log) error {
		visited = append(visited, log.Member)
		return errors.New(log.Path)
	})
	if err == nil || err.Error() != file.Path+"!a" || !slices.Equal(visited, []int{1, 0}) {
		t.Errorf("visited %v, error %v", visited, err)
	}
}

func TestASharedMemberThatIsCutSaysSo(t *testing.T) {
	cut := tarOf(t, member{"a", logOf(100)})[:5000]
	for name, stored := range map[string]string{"tar": cut, "tar.gz": compress(t, "gzip", cut)} {
		var scanErr error
		err := new(Reader).EachShared(t.Context(), write(t, t.TempDir(), name, stored), oneHelper(t), func(log *Log) error {
			scanErr = log.Scan(t.Context(), io.Discard)
			return nil
		})
		if !errors.Is(err, ErrTruncated) || !errors.Is(scanErr, ErrTruncated) {
			t.Errorf("%s: the bundle gave %v, and its member %v", name, err, scanErr)
		}
	}
}
