package task

import (
	"context"
	"errors"
	"slices"
	"sync"
	"testing"

	"github.com/joblake/joblake/pipeline/internal/spill"
)

func init() { Register[squareTask]("test", errNegative) }

var errNegative = errors.New("negative")

// squareTask squares Number, in a piece of a piece.
type squareTask struct {
	Number int
	// hidden does not survive being sent.
	hidden int
}

func (s squareTask) Do(_ context.Context, worker *Worker) (square int, err error) {
	if s.Number < 0 {
		return 0, errNegative
	}
	shareAndWait := func(piece func()) {
		var done sync.WaitGroup
		done.Add(1)
		worker.Share(func() {
			defer done.Done()
			piece()
		})
		done.Wait()
	}
	shareAndWait(func() { shareAndWait(func() { square = s.Number*s.Number + s.hidden }) })
	return square, nil
}

func TestResultsComeInTheOrderOfTheTasks(t *testing.T) {
	for _, workers := range []int{1, 2, 9} {
		got, err := Wave(t.Context(), Runner{Workers: workers}, []squareTask{{Number: 3}, {Number: 1}, {Number: 2}})
		if err != nil || !slices.Equal(got, []int{9, 1, 4}) {
			t.Errorf("%d workers: got %v, %v", workers, got, err)
		}
	}
}

func TestAnIsolatedTaskGetsOnlyWhatIsSent(t *testing.T) {
	runner := Runner{Workers: 1, Isolate: true, Spills: spill.NewStore(t.TempDir(), 0, 1)}
	if got, err := Wave(t.Context(), runner, []squareTask{{Number: 3, hidden: 100}}); err != nil || got[0] != 9 {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestAWaveStopsAtAnErrorOrWhenCancelled(t *testing.T) {
	if got, err := Wave(t.Context(), Runner{Workers: 1}, []squareTask{{Number: -1}, {Number: 2}}); !errors.Is(err, errNegative) || got[1] != 0 {
		t.Errorf("got %v, %v", got, err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if got, err := Wave(ctx, Runner{Workers: 1}, []squareTask{{Number: 2}}); !errors.Is(err, context.Canceled) || got[0] != 0 {
		t.Errorf("got %v, %v", got, err)
	}
}
