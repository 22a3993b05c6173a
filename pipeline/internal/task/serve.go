package task

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/joblake/joblake/internal/base/machine"
	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/pipeline/internal/spill"
	"github.com/joblake/joblake/pipeline/internal/spread"
)

// servers holds [Kind.serve] of each kind, by name.
var servers = map[string]func(context.Context, Runner, spread.Work) ([]byte, error){}

// serve decodes the tasks of a part, runs them, and encodes their results.
func (k *Kind[S, T, R]) serve(ctx context.Context, runner Runner, work spread.Work) ([]byte, error) {
	shared, sharedErr := decode[common[S]](work.Common)
	tasks, tasksErr := decode[[]T](work.Tasks)
	if err := cmp.Or(sharedErr, tasksErr); err != nil {
		return nil, err
	}
	runner.Sizes = shared.Sizes
	results, err := k.Wave(ctx, runner, shared.Settings, tasks)
	if at := slices.IndexFunc(k.answers, func(answer error) bool { return errors.Is(err, answer) }); at >= 0 {
		return encode(partOutput[R]{Answer: at + 1})
	}
	if err != nil {
		return nil, err
	}
	return encode(partOutput[R]{Results: results})
}

// common is what every process of a wave is sent.
type common[S any] struct {
	Sizes    Sizes
	Settings *S
}

// partOutput is the results of a part's tasks, or else which of the kind's answers they gave, from 1.
type partOutput[R any] struct {
	Results []R
	Answer  int
}

// Serve is the life of a process that a spread run has started: it runs the part
// with the given index of the submission in dir.
func Serve(ctx context.Context, dir string, index int) error {
	return spread.Serve(ctx, dir, index, func(ctx context.Context, work spread.Work) ([]byte, []string, error) {
		serve, isKnown := servers[work.Kind]
		if !isKnown {
			return nil, nil, fmt.Errorf("this program has no tasks of the kind %q", work.Kind)
		}
		disk, spills := new(notingDisk), spill.NewStore(work.ScratchDir, 0, DefaultSizes.SegmentBytes)
		spills.Written = disk.note
		output, err := serve(ctx, Runner{Spills: spills, Disk: disk, Workers: machine.Workers()}, work)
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
