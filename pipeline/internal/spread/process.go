package spread

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"
)

// Work is one part of a wave, as its process gets it.
type Work struct {
	Kind          string
	Common, Tasks []byte
	// ScratchDir is the run's scratch folder.
	ScratchDir string
}

// Do does some work, and returns its output and the files that it made. It may be called again.
type Do func(ctx context.Context, work Work) (output []byte, made []string, err error)

// Serve is the whole life of a process: it does the part with the given index of
// the submission in dir, and leaves the result there.
func Serve(ctx context.Context, dir string, index int, do Do) error {
	var shared header
	var part Part
	err := retry(ctx, defaultTiming.lateness, func() (err error) {
		shared, err = read[header](filepath.Join(dir, headerFile))
		if err == nil {
			part, err = read[Part](indexedPath(dir, index, partSuffix))
		}
		return err
	})
	if err != nil {
		return err
	}
	if err := shared.adopt(); err != nil {
		return err
	}

	// The coordinator can tell whether an input that does not show up is really gone.
	result := Result{Keys: part.Keys, Unseen: part.Inputs}
	_ = retry(ctx, shared.Lateness, func() error {
		result.Unseen = invisible(result.Unseen)
		if len(result.Unseen) > 0 {
			return fs.ErrNotExist
		}
		return nil
	})
	var made []string
	err = retry(ctx, shared.Lateness, func() (err error) {
		result.Output, made, err = do(ctx, Work{Kind: shared.Kind, Common: shared.Common, Tasks: part.Tasks, ScratchDir: filepath.Dir(dir)})
		return err
	})
	if err != nil {
		return err
	}
	result.Made, err = syncFiles(made)
	if err != nil {
		return err
	}
	result.CPUSeconds = CPUSeconds()
	return save(indexedPath(dir, index, resultSuffix), result)
}

// adopt makes this process read logs as the coordinator would, or fails.
func (h header) adopt() error {
	program, err := os.Executable()
	if err != nil {
		return err
	}
	stamp, err := programStamp(program)
	if err != nil {
		return err
	}
	if stamp != h.Program {
		return fmt.Errorf("%s was replaced during the run; start the run again", program)
	}
	if h.LocalZone != nil {
		time.Local, err = time.LoadLocationFromTZData(localZoneName, h.LocalZone)
	}
	return err
}

// retry calls attempt again while it misses a file, for as long as a new file may take to show.
func retry(ctx context.Context, lateness time.Duration, attempt func() error) error {
	err := attempt()
	for pause, waited := 100*time.Millisecond, time.Duration(0); errors.Is(err, fs.ErrNotExist) && waited < lateness; pause *= 2 {
		pause = min(pause, lateness-waited)
		if err := sleep(ctx, pause); err != nil {
			return err
		}
		err, waited = attempt(), waited+pause
	}
	return err
}

// syncFiles makes the files outlast a crash of this machine, as their result will.
func syncFiles(paths []string) ([]File, error) {
	files := make([]File, len(paths))
	for i, path := range paths {
		handle, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err != nil {
			return nil, err
		}
		info, err := handle.Stat()
		if err := errors.Join(err, handle.Sync(), handle.Close()); err != nil {
			return nil, err
		}
		files[i] = File{Path: path, SizeBytes: info.Size()}
	}
	return files, nil
}

// CPUSeconds returns the user and system time of this process so far.
func CPUSeconds() float64 {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // It fails only for bad arguments.
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano()).Seconds()
}
