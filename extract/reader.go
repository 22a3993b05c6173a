package extract

import (
	"context"
	"io"

	"github.com/joblake/joblake/extract/internal/feed"
	"github.com/joblake/joblake/extract/internal/record"
)

// Reader opens files. It is safe for concurrent use.
type Reader struct {
	// SacctColumns names the columns of sacct dumps that have no header.
	SacctColumns []string
	// ScratchDir takes large logs once they are decompressed. "" is the system's temporary folder.
	ScratchDir string
	// Share is given the members of a bundle, and the ranges and pieces of a large log. It must
	// start the work at once, on this goroutine or another, since shared work may wait for more.
	Share func(work func())
}

// Each calls visit for a plain file, or for each member of a tar or zip bundle. Members may be
// visited concurrently and out of order. Each stops at an error from visit, waits for all
// visits, and returns the error of the earliest member. If the file has vanished, the error
// wraps [fs.ErrNotExist].
func (r *Reader) Each(ctx context.Context, file File, visit func(*Log) error) error {
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case file.Err != nil:
		return file.Err
	case file.SkipReason != "":
		return visit(&Log{Path: file.Path, SkipReason: file.SkipReason})
	}
	handle, err := open(file)
	if err != nil {
		return err
	}
	defer handle.close()
	log := &Log{Path: file.Path, SizeBytes: handle.sizeBytes, Modified: handle.modified}
	if !handle.isRegular {
		log.SkipReason = notRegular
		return visit(log)
	}
	stored := contentInPlace(io.NewSectionReader(handle, 0, log.SizeBytes), io.EOF)
	content := decompress(stored, log.SizeBytes, r.ScratchDir)
	defer content.close()

	v := visitor{Reader: r, visit: visit}
	switch {
	case isTar(content.head):
		m := members{visitor: v, bundle: log}
		return m.wait(m.eachInTar(ctx, content))
	case isZip(content.head) && content.inPlace != nil:
		m := members{visitor: v, bundle: log}
		return m.wait(m.eachInZip(ctx, handle))
	default:
		return v.visitContent(ctx, log, content)
	}
}

// visitor is a call of [Reader.Each].
type visitor struct {
	*Reader
	visit func(*Log) error
}

func (v visitor) visitContent(ctx context.Context, log *Log, content *content) error {
	text := feed.NewSource(content, content.head)
	defer text.Close()
	text.Share = v.Share
	log.content, log.text = content, text
	log.options = record.Options{SacctColumns: v.SacctColumns, Head: text.Head()}
	log.identify(ctx)
	return v.visit(log)
}
