package task

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"sync"

	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/pipeline/internal/spill"
	"github.com/joblake/joblake/pipeline/internal/spread"
)

// kind is a type of task that another process can be given.
type kind struct {
	stage   string
	answers []error
	// do decodes the tasks of a part, runs them, and encodes their results.
	do func(ctx context.Context, runner Runner, work spread.Work) ([]byte, error)
}

var kinds = map[string]kind{}

// Register lets other processes run tasks of the type T, which is a struct. Call
// it from init. answers are the errors of T that are no failure to be tried
// again, but an answer that the caller of [Wave] tests for.
func Register[T Task[R], R any](stage string, answers ...error) {
	kinds[kindName[T]()] = kind{stage, answers, func(ctx context.Context, runner Runner, work spread.Work) ([]byte, error) {
		tasks, err := decodePart[T](work)
		if err != nil {
			return nil, err
		}
		results, err := Wave(ctx, runner, tasks)
		if at := slices.IndexFunc(answers, func(answer error) bool { return errors.Is(err, answer) }); at >= 0 {
			return encode(partOutput[R]{Answer: at + 1})
		}
		if err != nil {
			return nil, err
		}
		return encode(partOutput[R]{Results: results})
	}}
}

func kindName[T any]() string { return reflect.TypeFor[T]().String() }

func kindNamed(name string) (kind, error) {
	found, ok := kinds[name]
	if !ok {
		return found, fmt.Errorf("cannot send a %s, since its package has not passed it to task.Register", name)
	}
	return found, nil
}

// partOutput is the results of a part's tasks, or else which of the kind's answers they gave, from 1.
type partOutput[R any] struct {
	Results []R
	Answer  int
}

// Serve is the life of a process that a spread run has started: it runs the part
// with the given index of the submission in dir.
func Serve(ctx context.Context, dir string, index, workers, segmentBytes int) error {
	return spread.Serve(ctx, dir, index, func(ctx context.Context, work spread.Work) ([]byte, []string, error) {
		found, err := kindNamed(work.Kind)
		if err != nil {
			return nil, nil, err
		}
		disk, spills := new(notingDisk), spill.NewStore(work.ScratchDir, 0, segmentBytes)
		spills.Written = disk.note
		output, err := found.do(ctx, Runner{Spills: spills, Disk: disk, Workers: workers}, work)
		return output, disk.paths, err
	})
}

// notingDisk lists the files that a process makes.
type notingDisk struct {
	load.SystemDisk
	mutex sync.Mutex
	paths []string
}

func (d *notingDisk) note(path string) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	d.paths = append(d.paths, path)
}

func (d *notingDisk) Create(path string) (load.DiskFile, error) {
	d.note(path)
	return d.SystemDisk.Create(path)
}
