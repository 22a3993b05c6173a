package pipeline

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"slices"

	"github.com/joblake/joblake/extract"
)

// streams holds copies of standard input and of named pipes. Only this process
// can read those, and only once, so it copies them to where any task can.
type streams struct {
	copies map[string]extract.File // by path
}

// keep puts in place of each stream among files its copy, which it makes in dir
// if there is none yet. The system's temporary folder is "".
func (s *streams) keep(ctx context.Context, files []extract.File, stdin io.Reader, dir string) error {
	for i, file := range files {
		if !file.Stream {
			continue
		}
		if s.copies == nil {
			s.copies = map[string]extract.File{}
		}
		if _, isKept := s.copies[file.Path]; !isKept {
			file.CopyPath, file.Err = extract.CopyStream(ctx, file.Path, stdin, dir)
			s.copies[file.Path] = file
			if errors.Is(file.Err, extract.ErrScratch) || ctx.Err() != nil {
				return cmp.Or(ctx.Err(), file.Err)
			}
		}
		files[i] = s.copies[file.Path]
	}
	return nil
}

// moveTo lets the copies outlast the cluster in whose staging they are.
func (s *streams) moveTo(ctx context.Context, dir string) error {
	for path, kept := range s.copies {
		if kept.Err != nil {
			continue
		}
		movedPath, err := extract.CopyStream(ctx, kept.CopyPath, nil, dir)
		if err != nil {
			return err
		}
		os.Remove(kept.CopyPath)
		kept.CopyPath = movedPath
		s.copies[path] = kept
	}
	return nil
}

func (s *streams) close() {
	for _, kept := range s.copies {
		os.Remove(kept.CopyPath)
	}
}

// keepStreams copies the streams among files to where the cluster's tasks can read them.
func (c *Cluster) keepStreams(ctx context.Context, files []extract.File) error {
	dir := c.Runner.Spills.Dir()
	if c.work.slurm.Sorted != "" {
		dir = c.work.options.Scratch // The next cluster needs them too.
	}
	isOnNodes := c.Runner.Spread != nil && !c.Runner.Spread.Queue.IsLocal()
	if dir == "" && isOnNodes && slices.ContainsFunc(files, func(file extract.File) bool { return file.Stream }) {
		return UsageErrorf("to sort standard input or a pipe into several clusters, the tasks need --scratch with a folder that the nodes share")
	}
	return c.work.run.streams.keep(ctx, files, c.work.options.Stdin, dir)
}
