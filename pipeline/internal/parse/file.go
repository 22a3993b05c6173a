package parse

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"slices"

	"github.com/joblake/joblake/extract"
	"github.com/joblake/joblake/pipeline/internal/catalog"
	"github.com/joblake/joblake/schemas"
)

// fileResult is what was found at one path. It is empty if the path has vanished.
type fileResult struct {
	Logs      []logResult
	Others    []catalog.Other
	BytesRead int64
	Exists    bool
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
		failure := newOther(file.Path, schemas.SourceFailed, t.reasonFor(err), file.Stamp.SizeBytes)
		result.Others = append(result.Others, failure)
	}
	return result
}

func newOther(path, status, reason string, sizeBytes int64) catalog.Other {
	return catalog.Other{
		Path: schemas.CleanText(path), SizeBytes: sizeBytes,
		Status: status, Reason: schemas.CleanText(reason), ReaderVersion: extract.ReaderVersion(""),
	}
}
