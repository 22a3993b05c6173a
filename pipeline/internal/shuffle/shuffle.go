// Package shuffle regroups more rows than fit in memory. Workers add rows under
// keys in any order; later, workers load them by ranges of keys.
package shuffle

import (
	"encoding/binary"
	"fmt"
	"os"
	"sync"
	"sync/atomic"

	"github.com/joblake/joblake/schemas"
)

// GroupShift splits a key into a group, its top bits, and a rest. Ranges that
// end between groups are measured and read exactly.
const GroupShift = 47

// Entry is a row with what it was added under.
type Entry struct {
	Key uint64
	Tag uint32
	Row schemas.Row
}

// A stored entry is its key, its tag, the row's length and the row.
const headerBytes = 16

func putHeader(entry []byte, key uint64, tag uint32) {
	binary.LittleEndian.PutUint64(entry, key)
	binary.LittleEndian.PutUint64(entry[8:], uint64(tag)<<32|uint64(len(entry)-headerBytes))
}

func cutEntry(stored schemas.Row) (Entry, schemas.Row) {
	key, word := binary.LittleEndian.Uint64([]byte(stored[:8])), binary.LittleEndian.Uint64([]byte(stored[8:16]))
	end := headerBytes + int(uint32(word))
	return Entry{Key: key, Tag: uint32(word >> 32), Row: stored[headerBytes:end]}, stored[end:]
}

// Space is the memory and the scratch folder that a run's shuffles share.
type Space struct {
	dir       string
	runBytes  int
	freeBytes atomic.Int64
	writers   sync.Pool
}

// NewSpace returns a space that keeps memoryBytes of rows in memory and spills
// the rest to dir. Each writer sorts runBytes at a time.
func NewSpace(dir string, memoryBytes int64, runBytes int) *Space {
	space := &Space{dir: dir, runBytes: runBytes}
	space.freeBytes.Store(memoryBytes)
	return space
}

func (s *Space) reserve(sizeBytes int) bool {
	if s.freeBytes.Add(-int64(sizeBytes)) >= 0 {
		return true
	}
	s.freeBytes.Add(int64(sizeBytes))
	return false
}

// Shuffle holds rows as sorted runs. It is filled through writers, sealed, and
// then read.
type Shuffle struct {
	space *Space

	mutex      sync.Mutex
	idle       []*Writer
	runs       []run
	spill      *os.File
	spillBytes int64
	err        error
}

// run is entries sorted by key, in memory or at an offset of the spill file.
type run struct {
	memory schemas.Row
	offset int64
	// marks cut the run where the key changes. The last one is its end.
	marks []mark
}

type mark struct {
	key uint64
	at  int
}

// New returns an empty shuffle.
func (s *Space) New() *Shuffle { return &Shuffle{space: s} }

// Seal ends the writing. Every writer must have been released.
func (s *Shuffle) Seal() error {
	var flushes sync.WaitGroup
	for _, writer := range s.idle {
		flushes.Go(func() {
			writer.flush()
			writer.shuffle = nil
			s.space.writers.Put(writer)
		})
	}
	flushes.Wait()
	s.idle = nil
	return s.Err()
}

// Err returns the first error met in spilling.
func (s *Shuffle) Err() error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.err
}

// Close frees the shuffle's memory and disk.
func (s *Shuffle) Close() {
	for _, run := range s.runs {
		s.space.freeBytes.Add(int64(len(run.memory)))
	}
	if s.spill != nil {
		s.spill.Close()
		os.Remove(s.spill.Name())
	}
	s.runs, s.idle, s.spill = nil, nil, nil
}

func (s *Shuffle) spillRun(sorted []byte, marks []mark) {
	offset, err := s.allot(len(sorted))
	if err == nil {
		_, err = s.spill.WriteAt(sorted, offset)
	}
	s.addRun(run{offset: offset, marks: marks}, err)
}

func (s *Shuffle) addRun(stored run, err error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.runs = append(s.runs, stored)
	if s.err == nil && err != nil {
		s.err = fmt.Errorf("cannot spill rows to staging: %w", err)
	}
}

func (s *Shuffle) allot(sizeBytes int) (offset int64, err error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.spill == nil {
		if s.spill, err = os.CreateTemp(s.space.dir, "spill-"); err != nil {
			return 0, err
		}
	}
	s.spillBytes += int64(sizeBytes)
	return s.spillBytes - int64(sizeBytes), nil
}
