// Package spill carries rows from the tasks of one wave to those of the next.
// A task adds rows under keys, in any order, and gets a file's name. A later
// task loads a range of keys from any number of such files.
package spill

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
)

// Name names a spill file in a [Store]. The empty name stands for no rows.
type Name string

// Store is a scratch folder of spill files.
//
// As a shortcut it keeps some rows in memory, where only this Store finds them.
// A Store that is given no memory writes files that any other can read.
type Store struct {
	// Written, if set, is told the path of each file that the store has finished.
	Written func(path string)
	// KeepFiles has Remove leave the files in the folder, for a run that is started again.
	KeepFiles bool

	dir          string
	segmentBytes int
	freeBytes    atomic.Int64

	mutex sync.Mutex
	files map[Name]*file
}

// NewStore returns a store in dir that may keep memoryBytes of rows in memory.
// Its writers sort segmentBytes at a time.
func NewStore(dir string, memoryBytes int64, segmentBytes int) *Store {
	store := &Store{dir: dir, segmentBytes: segmentBytes, files: map[Name]*file{}}
	store.freeBytes.Store(memoryBytes)
	return store
}

// Dir returns the store's folder.
func (s *Store) Dir() string { return s.dir }

// Reopened returns the store as another process would see it: the same folder,
// and nothing in memory.
func (s *Store) Reopened() *Store { return NewStore(s.dir, 0, s.segmentBytes) }

func (s *Store) path(name Name) string { return filepath.Join(s.dir, "spill-"+string(name)) }

// Withhold takes memory away from the store, for good.
func (s *Store) Withhold(sizeBytes int64) { s.freeBytes.Add(-sizeBytes) }

func (s *Store) reserve(sizeBytes int) bool {
	if s.freeBytes.Add(-int64(sizeBytes)) >= 0 {
		return true
	}
	s.freeBytes.Add(int64(sizeBytes))
	return false
}

func (s *Store) remember(name Name, f *file) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.files[name] = f
	if s.Written != nil {
		s.Written(f.path)
	}
}

// Open returns the named files, to be read as one.
func (s *Store) Open(names ...Name) (Set, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	set := make(Set, 0, len(names))
	for _, name := range names {
		if name == "" {
			continue
		}
		if s.files[name] == nil {
			opened, err := readIndex(s.path(name))
			if err != nil {
				return nil, readError(err)
			}
			s.files[name] = opened
		}
		set = append(set, s.files[name])
	}
	return set, nil
}

func readError(cause error) error {
	return fmt.Errorf("cannot read rows back from the scratch folder: %w", cause)
}

// Remove frees the memory and the disk that the named files take.
func (s *Store) Remove(names ...Name) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for _, name := range names {
		if known := s.files[name]; known != nil {
			for _, segment := range known.segments {
				s.freeBytes.Add(int64(len(segment.memory)))
			}
			delete(s.files, name)
		}
		if name != "" && !s.KeepFiles {
			_ = os.Remove(s.path(name)) // Whoever made the folder removes what is left in it.
		}
	}
}

// Put stores bytes that are no rows, as a file that only [Store.Get] can read.
func (s *Store) Put(content []byte) (Name, error) {
	output, marks := newOutput(s), []mark{{}, {At: int64(len(content))}}
	if s.reserve(len(content)) {
		output.keep(slices.Clone(content), marks)
	} else {
		output.write(content, marks)
	}
	return output.close()
}

// Get returns what [Store.Put] was given. It is valid until loader's next use.
func (s *Store) Get(name Name, loader *Loader) ([]byte, error) {
	set, err := s.Open(name)
	if err != nil {
		return nil, err
	}
	only := set[0].segments[0]
	if only.memory != nil {
		return only.memory, nil
	}
	handle, err := os.Open(set[0].path)
	if err != nil {
		return nil, readError(err)
	}
	defer handle.Close()
	loader.buffer = slices.Grow(loader.buffer[:0], int(only.marks[1].At))[:only.marks[1].At]
	if _, err := io.ReadFull(handle, loader.buffer); err != nil {
		return nil, readError(err)
	}
	return loader.buffer, nil
}

// Write makes a file of the entries that fill adds.
func (s *Store) Write(fill func(*Writer) error) (Name, error) {
	writer := s.NewWriter()
	err := fill(writer)
	name, closeErr := writer.Close()
	return name, cmp.Or(err, closeErr)
}
