package parse

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/joblake/joblake/extract"
	"github.com/joblake/joblake/pipeline/internal/catalog"
	"github.com/joblake/joblake/pipeline/internal/plan"
	"github.com/joblake/joblake/pipeline/internal/policy"
	"github.com/joblake/joblake/pipeline/internal/spill"
	"github.com/joblake/joblake/pipeline/internal/spread"
	"github.com/joblake/joblake/pipeline/internal/task"
	"github.com/joblake/joblake/schemas"
)

var parseKind = task.Define("parse", "parse", (*settings).parse, ErrUnnamedRecords)

// parseTask opens some files.
type parseTask struct {
	// Number is unique within the run.
	Number int
	Files  []extract.File
	// A spread run that is started again keeps the results of tasks that are described alike.
	// FoundAtNanos prevents that if a file may yet change without its stamp showing it.
	FoundAtNanos int64
}

// Inputs names the files that a node must see before it starts. Otherwise one that has not
// mounted the archive would report that they have all vanished.
func (t parseTask) Inputs() (inputs []spread.File) {
	for _, file := range t.Files {
		if file.SkipReason == "" {
			inputs = append(inputs, spread.File{Path: cmp.Or(file.CopyPath, file.Path), SizeBytes: file.Stamp.SizeBytes})
		}
	}
	return inputs
}

// settings is what the tasks of a wave have in common.
type settings struct {
	plan.Request
	SacctColumns  []string
	SortsClusters bool
	Known         *catalog.Index
	Hints         hints
	Policy        policy.Rules

	foundAt time.Time
}

type taskResult struct {
	Files                     []fileResult
	Events, Capacity, Rejects []spill.Name
	Groups                    GroupIndex
	Passes                    int
}

// taskState is a task at work. The members of a bundle and the pieces of a log
// may be on several goroutines.
type taskState struct {
	*settings
	number                    int
	worker                    *task.Worker
	events, capacity, rejects writerPool
	groups                    groupIndexer
	passes                    atomic.Int64
	copies                    *copies

	mutex sync.Mutex
	// err fails the run, and not only a file.
	err error
}

func (s *settings) parse(ctx context.Context, worker *task.Worker, t parseTask) (taskResult, error) {
	state := &taskState{settings: s, number: t.Number, worker: worker, copies: newCopies()}
	state.groups.days = worker.Spills.NewWriter()
	state.events = writerPool{store: worker.Spills, findRepeats: findRepeats, noteKeys: state.groups.addDays}
	state.capacity = writerPool{store: worker.Spills}
	state.rejects = writerPool{store: worker.Spills}
	reader := &extract.Reader{SacctColumns: s.SacctColumns, ScratchDir: worker.Spills.Dir(), Share: worker.Share}

	files := make([]fileResult, len(t.Files))
	for i := 0; i < len(t.Files) && ctx.Err() == nil && state.err == nil; i++ {
		files[i] = state.open(ctx, reader, t.Files[i], i)
	}
	events, eventsErr := state.events.close()
	capacity, capacityErr := state.capacity.close()
	rejects, rejectsErr := state.rejects.close()
	groups, groupsErr := state.groups.close()
	result := taskResult{
		Files: files, Events: events, Capacity: capacity, Rejects: rejects, Groups: groups, Passes: int(state.passes.Load()),
	}
	return result, cmp.Or(ctx.Err(), state.err, eventsErr, capacityErr, rejectsErr, groupsErr)
}

func (t *taskState) fail(err error) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.err = cmp.Or(t.err, err)
}

// reasonFor returns why a file failed. If the scratch folder is to blame, it fails the task.
func (t *taskState) reasonFor(err error) string {
	if errors.Is(err, extract.ErrScratch) {
		t.fail(err)
	}
	return schemas.CleanText(err.Error())
}
