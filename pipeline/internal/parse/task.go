package parse

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"slices"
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
	// FoundAtNanos is set if a file may yet change without its stamp showing it,
	// so that no later run takes the result for its own.
	FoundAtNanos int64
}

// Inputs keeps a machine that lacks the archive from reporting that its files have vanished.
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
	Files           []fileResult
	Events, Rejects []spill.Name
	Groups          GroupIndex
	Passes          int
}

// fileResult is what was found at one path. It is empty if the path has vanished.
type fileResult struct {
	Logs      []logResult
	Others    []catalog.Other
	BytesRead int64
	Exists    bool
}

// taskState is a task at work. The members of a bundle and the pieces of a log
// may be on several goroutines.
type taskState struct {
	*settings
	number          int
	worker          *task.Worker
	events, rejects writerPool
	groups          groupIndexer
	passes          atomic.Int64
	copies          *copies

	mutex sync.Mutex
	// err fails the run, and not only a file.
	err error
}

func (s *settings) parse(ctx context.Context, worker *task.Worker, t parseTask) (taskResult, error) {
	state := &taskState{settings: s, number: t.Number, worker: worker, copies: newCopies()}
	state.groups.days = worker.Spills.NewWriter()
	state.events = writerPool{store: worker.Spills, findRepeats: findRepeats, noteKeys: state.groups.addDays}
	state.rejects = writerPool{store: worker.Spills}
	reader := &extract.Reader{SacctColumns: s.SacctColumns, ScratchDir: worker.Spills.Dir(), Share: worker.Share}

	result := taskResult{Files: make([]fileResult, len(t.Files))}
	for i := 0; i < len(t.Files) && ctx.Err() == nil && state.err == nil; i++ {
		result.Files[i] = state.open(ctx, reader, t.Files[i], i)
	}
	events, eventsErr := state.events.close()
	rejects, rejectsErr := state.rejects.close()
	groups, groupsErr := state.groups.close()
	result.Events, result.Rejects, result.Groups, result.Passes = events, rejects, groups, int(state.passes.Load())
	return result, cmp.Or(ctx.Err(), state.err, eventsErr, rejectsErr, groupsErr)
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

// member is what a plain file, or one member of a bundle, turned out to be.
type member struct {
	position  int
	bytesRead int64
	log       logResult
	other     catalog.Other
}

func (t *taskState) open(ctx context.Context, reader *extract.Reader, file extract.File, position int) fileResult {
	progress := newProgress(t.worker.ReportRead, file.Stamp.SizeBytes)
	defer progress.add(file.Stamp.SizeBytes)

	var members []member
	err := reader.Each(ctx, file, func(log *extract.Log) error {
		found := member{position: log.Member}
		switch {
		case log.Err != nil:
			found.other = newOther(log.Path, schemas.SourceFailed, t.reasonFor(log.Err), log.SizeBytes)
		case log.Format == "":
			found.other = newOther(log.Path, schemas.SourceSkipped, log.SkipReason, log.SizeBytes)
		default:
			found.log = t.readLog(ctx, log, logPosition{position, log.Member}, progress)
		}
		found.bytesRead = log.BytesRead()
		t.mutex.Lock()
		defer t.mutex.Unlock()
		members = append(members, found)
		return cmp.Or(ctx.Err(), t.err)
	})

	result := fileResult{Exists: true}
	slices.SortFunc(members, func(a, b member) int { return cmp.Compare(a.position, b.position) })
	for _, found := range members {
		result.BytesRead += found.bytesRead
		if found.log.Log != nil {
			result.Logs = append(result.Logs, found.log)
		} else {
			result.Others = append(result.Others, found.other)
		}
	}
	switch {
	case err == nil:
	case errors.Is(err, fs.ErrNotExist) && !errors.Is(err, extract.ErrScratch) && len(result.Logs) == 0:
		return fileResult{}
	default:
		result.Others = append(result.Others, newOther(file.Path, schemas.SourceFailed, t.reasonFor(err), file.Stamp.SizeBytes))
	}
	return result
}

func newOther(path, status, reason string, sizeBytes int64) catalog.Other {
	return catalog.Other{
		Path: schemas.CleanText(path), Status: status, Reason: schemas.CleanText(reason), SizeBytes: sizeBytes, ReaderVersion: extract.ReaderVersion(""),
	}
}

// progress reports the way through one file. Parsers count decompressed text,
// so it stops at the size of the file as stored.
type progress struct {
	report    func(sizeBytes int64)
	leftBytes atomic.Int64
}

func newProgress(report func(int64), sizeBytes int64) *progress {
	p := &progress{report: report}
	p.leftBytes.Store(sizeBytes)
	return p
}

func (p *progress) add(sizeBytes int64) {
	if done := sizeBytes + min(p.leftBytes.Add(-sizeBytes), 0); done > 0 && p.report != nil {
		p.report(done)
	}
}
