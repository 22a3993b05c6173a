package extract

import (
	"context"
	"io"
	"os"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"github.com/joblake/joblake/extract/internal/record"
)

// Reader opens files. It is safe for concurrent use, and must not be copied.
type Reader struct {
	// SacctColumns names the columns of sacct dumps that have no header.
	SacctColumns []string
	// Stdin is what "-" reads. If it is nil, that is [os.Stdin].
	Stdin io.Reader
	// SpoolDir takes copies of streams, and of large logs once they are
	// decompressed, since a log is read more than once. If it is empty, that is
	// the system's temporary folder.
	SpoolDir string

	mutex  sync.Mutex
	spools map[string]*spool
}

// Each calls visit for a plain file, or for each member of a tar or zip bundle.
// It stops at an error from visit and returns it. If the file has vanished, the
// error wraps [fs.ErrNotExist].
func (r *Reader) Each(ctx context.Context, file File, visit func(*Log) error) error {
	return r.EachShared(ctx, file, nil, visit)
}

// EachShared is like [Reader.Each], but hands the members of a bundle to share, so
// that visit may be called concurrently and out of order. share must call work
// exactly once, now or on another goroutine, and should queue little, since each
// member that waits may hold 4 MiB. EachShared waits for all visits, and of several
// errors returns that of the earliest member.
//
// A visit may pass its pieces to the same share. Members of 4 MiB or more are
// visited on the calling goroutine, and only they are cut into pieces, so no work
// that was given to share ever waits for other work.
func (r *Reader) EachShared(ctx context.Context, file File, share func(work func()), visit func(*Log) error) error {
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case file.Err != nil:
		return file.Err
	case file.SkipReason != "":
		return visit(&Log{Path: file.Path, SkipReason: file.SkipReason})
	}
	handle, err := r.open(ctx, file)
	if err != nil {
		return err
	}
	defer handle.Close()
	info, err := handle.Stat()
	if err != nil {
		return err
	}
	log := &Log{Path: file.Path, SizeBytes: info.Size(), Modified: info.ModTime()}
	if !info.Mode().IsRegular() {
		log.SkipReason = notRegular
		return visit(log)
	}
	content := peekInPlace(place{file: handle, sizeBytes: toFileEnd}, log.SizeBytes)
	defer content.release()

	v := visitor{reader: r, visit: visit}
	switch {
	case isTar(content.held):
		m := members{visitor: v, bundle: log, share: share}
		return m.wait(m.eachInTar(ctx, content))
	case isZip(content.held) && content.place != nil:
		m := members{visitor: v, bundle: log, share: share}
		return m.wait(m.eachInZip(ctx, handle))
	default:
		return v.visitContent(ctx, log, content)
	}
}

func (r *Reader) open(ctx context.Context, file File) (*os.File, error) {
	file, err := r.Keep(ctx, file)
	if err != nil {
		return nil, err
	}
	if file.CopyPath != "" {
		handle, err := os.Open(file.CopyPath)
		return handle, scratchError(err)
	}
	// Without O_NONBLOCK, a pipe that has taken the file's place would hang the run.
	return os.OpenFile(file.Path, os.O_RDONLY|unix.O_NONBLOCK, 0)
}

type visitor struct {
	reader *Reader
	visit  func(*Log) error
}

func (v visitor) visitContent(ctx context.Context, log *Log, content *content) error {
	log.content, log.spoolDir = content, v.reader.SpoolDir
	log.now = time.Now
	log.options = record.Options{SacctColumns: v.reader.SacctColumns}
	log.identify(ctx)
	return v.visit(log)
}
