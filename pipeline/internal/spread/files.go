package spread

import (
	"bufio"
	"context"
	"crypto/rand"
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/joblake/joblake/load"
)

// Each submission has a folder of its own in the scratch folder. It holds the
// header, and for each index a part, an error file and in the end a result.
const (
	headerFile   = "header"
	partSuffix   = ".part"
	resultSuffix = ".result"
)

func indexedPath(dir string, index int, suffix string) string {
	return filepath.Join(dir, fmt.Sprint(index, suffix))
}

// header is what all processes of a submission are told.
type header struct {
	Kind   string
	Common []byte
	// Program is the stamp that the process's own program must have.
	Program string
	// LocalZone is the submitting machine's zone file, if its zone has no name.
	LocalZone []byte
	Lateness  time.Duration
}

// File is a file that one machine has seen and another needs.
type File struct {
	Path      string
	SizeBytes int64
}

// isVisible reports whether the file is here, and no shorter. It opens the file,
// because only that makes an NFS client ask the server.
func (f File) isVisible() bool {
	handle, err := os.Open(f.Path)
	if err != nil {
		return errors.Is(err, os.ErrPermission) // Whoever reads it reports that.
	}
	defer handle.Close()
	info, err := handle.Stat()
	return err == nil && info.Size() >= f.SizeBytes
}

func invisible(files []File) []File { return slices.DeleteFunc(slices.Clone(files), File.isVisible) }

// save writes a file that is whole or absent, also if two processes write it at once.
func save(path string, value any) error {
	draft, err := load.NewDraft(load.ScratchDisk{}, filepath.Join(filepath.Dir(path), "new-"+rand.Text()))
	if err != nil {
		return err
	}
	defer draft.Discard()
	if err := gob.NewEncoder(draft).Encode(value); err != nil {
		return err
	}
	return draft.Install(path)
}

func read[T any](path string) (value T, err error) {
	file, err := os.Open(path)
	if err != nil {
		return value, err
	}
	defer file.Close()
	if err := gob.NewDecoder(bufio.NewReader(file)).Decode(&value); err != nil {
		return value, fmt.Errorf("read %s: %w", path, err)
	}
	return value, nil
}

// programStamp tells one build of a program from another that took its place.
func programStamp(path string) (string, error) {
	info, err := os.Stat(path)
	if err != nil {
		return "", err
	}
	return fmt.Sprint(info.Size(), " ", info.ModTime().Unix()), nil
}

// sleep returns early, with an error, if ctx ends.
func sleep(ctx context.Context, duration time.Duration) error {
	select {
	case <-ctx.Done():
	case <-time.After(duration):
	}
	return ctx.Err()
}
