package task

import (
	"context"
	"errors"
	"slices"
	"sync"
	"testing"

	"github.com/joblake/joblake/pipeline/internal/spill"
	"github.com/joblake/joblake/pipeline/internal/spread"
	"github.com/joblake/joblake/schemas"
)

var squareKind = Define("test", "square", (*settings).square, errNegative)

type settings struct{ Added int }

var errNegative = errors.New("negative")

// squareTask squares Number, in a piece of a piece.
type squareTask struct {
	Number int
	// hidden does not survive being sent.
	hidden int
}

func (shared *settings) square(_ context.Context, worker *Worker, s squareTask) (square int, err error) {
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
	shareAndWait(func() { shareAndWait(func() { square = s.Number*s.Number + s.hidden + shared.Added }) })
	return square, nil
}

func TestResultsComeInTheOrderOfTheTasks(t *testing.T) {
	for _, workers := range []int{1, 2, 9} {
		got, err := squareKind.Wave(t.Context(), Runner{Workers: workers}, new(settings), []squareTask{{Number: 3}, {Number: 1}, {Number: 2}})
		if err != nil || !slices.Equal(got, []int{9, 1, 4}) {
			t.Errorf("%d workers: got %v, %v", workers, got, err)
		}
	}
}

func TestAnIsolatedTaskGetsOnlyWhatIsSent(t *testing.T) {
	runner := Runner{Workers: 1, Isolate: true, Spills: spill.NewStore(t.TempDir(), 0, 1)}
	if got, err := squareKind.Wave(t.Context(), runner, &settings{Added: 1}, []squareTask{{Number: 3, hidden: 100}}); err != nil || got[0] != 10 {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestAWaveStopsAtAnErrorOrWhenCancelled(t *testing.T) {
	if got, err := squareKind.Wave(t.Context(), Runner{Workers: 1}, new(settings), []squareTask{{Number: -1}, {Number: 2}}); !errors.Is(err, errNegative) || got[1] != 0 {
		t.Errorf("got %v, %v", got, err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if got, err := squareKind.Wave(ctx, Runner{Workers: 1}, new(settings), []squareTask{{Number: 2}}); !errors.Is(err, context.Canceled) || got[0] != 0 {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestAKeyStandsForTheLakeTheSettingsAndTheTask(t *testing.T) {
	keyOf := func(stamp string, last int64, number int) spread.Key {
		shared := map[[2]int]schemas.Time{{0, 0}: schemas.Unix(last)}
		for i := range 20 {
			shared[[2]int{1, i}] = schemas.Unix(0)
		}
		keys, err := keysOf(stamp, shared, []squareTask{{Number: number}})
		if err != nil {
			t.Fatal(err)
		}
		return keys[0]
	}
	usual := keyOf("a", 1, 1)
	if keyOf("a", 1, 1) != usual || slices.Contains([]spread.Key{keyOf("b", 1, 1), keyOf("a", 2, 1), keyOf("a", 1, 2)}, usual) {
		t.Error("keys must differ just where their tasks do")
	}
}
