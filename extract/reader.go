package extract

import (
	"context"
	"io"
	"math"
	"os"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/joblake/joblake/extract/internal/record"
)

// Reader opens files. It is safe for concurrent use, and must not be copied.
type Reader struct {
	// SacctColumns names the columns of sacct dumps that have no header.
	SacctColumns []string
	// Stdin is what "-" reads. If it is nil, that is [os.Stdin].
	Stdin io.Reader
	// SpoolDir is where streams are kept, since a log is read more than once.
	// If it is empty, that is the system's temporary folder.
	SpoolDir string

	mutex  sync.Mutex
	spools map[string]*spool
}

// Each calls visit for a plain file, or for each member of a tar or zip bundle.
// It stops at an error from visit and returns it. If the file has vanished, the
// error wraps [fs.ErrNotExist].
func (r *Reader) Each(ctx context.Context, file File, visit func(*Log) error) error {
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case file.Err != nil:
		return file.Err
	case file.skipReason != "":
		return visit(&Log{Path: file.Path, SkipReason: file.skipReason})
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
	reopen := func() (io.ReadCloser, error) { return section{io.NewSectionReader(handle, 0, math.MaxInt64)}, nil }
	content := peek(handle, reopen)
	defer content.release()

	v := visitor{options: record.Options{SacctColumns: r.SacctColumns}, visit: visit}
	switch {
	case isTar(content.held):
		return v.eachInTar(ctx, log, content)
	case isZip(content.held) && !content.compressed:
		return v.eachInZip(ctx, log, handle)
	default:
		return v.one(log, content)
	}
}

func (r *Reader) open(ctx context.Context, file File) (*os.File, error) {
	if file.Stream {
		return r.openSpool(ctx, file.Path)
	}
	// Without O_NONBLOCK, a pipe that has taken the file's place would hang the run.
	return os.OpenFile(file.Path, os.O_RDONLY|unix.O_NONBLOCK, 0)
}

// section reads an open file from its start, and can seek, which lets a tar
// reader jump over members.
type section struct{ *io.SectionReader }

func (section) Close() error { return nil }

type visitor struct {
	options record.Options
	visit   func(*Log) error
}

func (v visitor) one(log *Log, content *content) error {
	log.content, log.options = content, v.options
	log.identify()
	return v.visit(log)
}
