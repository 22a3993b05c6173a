package queue

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
)

// local runs processes on this machine, a few at a time.
type local struct {
	workers int
	changed chan struct{}
	stop    context.CancelFunc
	running sync.WaitGroup

	mutex    sync.Mutex
	statuses []Status
}

func newLocal(settings Settings) (Queue, error) {
	if len(settings.SubmitOptions) > 0 {
		return nil, errors.New("--submit-option is for a scheduler, and --spread local uses none")
	}
	return &local{workers: settings.Workers, changed: make(chan struct{}, 1), stop: func() {}}, nil
}

func (*local) IsLocal() bool { return true }

func (l *local) Changed() <-chan struct{} { return l.changed }

func (*local) MaxSize(context.Context) (int, error) { return 0, nil }

func (l *local) Submit(ctx context.Context, array Array) error {
	l.stopAndWait()
	l.statuses = slices.Repeat([]Status{{State: Waiting}}, array.Size)
	ctx, l.stop = context.WithCancel(ctx)
	var started atomic.Int64
	for range min(l.workers, array.Size) {
		l.running.Go(func() {
			for index := int(started.Add(1)) - 1; index < array.Size; index = int(started.Add(1)) - 1 {
				l.set(index, Status{State: Running})
				if err := runProcess(ctx, array, index); err != nil {
					l.set(index, Status{Failed, err.Error()})
				} else {
					l.set(index, Status{State: Ended})
				}
			}
		})
	}
	return nil
}

func runProcess(ctx context.Context, array Array, index int) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	stderr, err := os.Create(filepath.Join(array.Dir, ErrorFile(index)))
	if err != nil {
		return err
	}
	defer stderr.Close()
	process := exec.CommandContext(ctx, array.Command[0], slices.Concat(array.Command[1:], []string{strconv.Itoa(index)})...)
	process.Stderr, process.Env = stderr, append(os.Environ(), "GOMAXPROCS=1")
	return process.Run()
}

func (l *local) set(index int, status Status) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.statuses[index] = status
	select {
	case l.changed <- struct{}{}:
	default:
	}
}

func (l *local) Poll(context.Context) ([]Status, error) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return slices.Clone(l.statuses), nil
}

// Cancel cannot reach the processes of a run that was killed. They end by
// themselves, and no more of them start.
func (l *local) Cancel(context.Context) error {
	l.stopAndWait()
	return nil
}

func (l *local) stopAndWait() {
	l.stop()
	l.running.Wait()
}
