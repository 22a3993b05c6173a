package extract

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/joblake/joblake/extract/internal/record"
	"github.com/joblake/joblake/schemas"
)

// onManyCores returns a Reader that starts a goroutine for all that it shares.
func onManyCores(t *testing.T) *Reader {
	var shared sync.WaitGroup
	t.Cleanup(shared.Wait)
	return &Reader{Share: shared.Go}
}

type eventCount struct {
	record.Discard
	atomic.Int64
}

func (c *eventCount) Event(*schemas.Event, int64) { c.Add(1) }

func TestSharedMembers(t *testing.T) {
	members := []member{{"packed", compress(t, "gzip", largeLog())}, {"large", largeLog()}, {"empty", ""}}
	want := []string{fmt.Sprint("packed ", manyEvents), fmt.Sprint("large ", manyEvents), "empty 0"}
	for events := 1; events <= 20; events++ {
		members = append(members, member{fmt.Sprint("small", events), logOf(events)})
		want = append(want, fmt.Sprint("small", events, " ", events))
	}
	for name, stored := range bundlesOf(t, members...) {
		file := write(t, t.TempDir(), name, stored)
		got := make([]string, len(members))
		check(t, onManyCores(t).Each(t.Context(), file, func(log *Log) (err error) {
			var count eventCount
			if log.Format != "" {
				_, err = log.Parse(t.Context(), into(&count))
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
	err := (&Reader{Share: firstComesLast}).Each(t.Context(), file, func(log *Log) error {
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
		err := onManyCores(t).Each(t.Context(), write(t, t.TempDir(), name, stored), func(log *Log) error {
			scanErr = hashOnly(t.Context(), log)
			return nil
		})
		if !errors.Is(err, ErrTruncated) || !errors.Is(scanErr, ErrTruncated) {
			t.Errorf("%s: the bundle gave %v, and its member %v", name, err, scanErr)
		}
	}
}
