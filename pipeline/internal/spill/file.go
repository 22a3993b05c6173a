package spill

import (
	"crypto/rand"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"sort"
)

// A spill file is segments, then an index, then the index's offset. A segment
// is entries in the order of their keys. The index has, for each segment, its
// offset, the number of its marks, and the marks. Numbers are little-endian.
//
// Spill files last for one run, so the format may change with any build.
type file struct {
	path     string
	segments []segment
}

type segment struct {
	// memory holds the entries, unless they are in the file at offset.
	memory []byte
	offset int64
	// marks cut the segment at some of the places where the key changes, and
	// wherever the bucket does. The last one is its end.
	marks []mark
}

type mark struct {
	Key Key
	At  int64
}

// firstMark returns the position of the first mark at or after key, or else of the last.
func (s *segment) firstMark(key Key) int {
	return sort.Search(len(s.marks)-1, func(i int) bool { return !s.marks[i].Key.Less(key) })
}

// span returns the bytes of the segment that may hold keys.
func (s *segment) span(keys Range) (start, end int64) {
	if !keys.From.Less(s.marks[len(s.marks)-1].Key) || !s.marks[0].Key.Less(keys.Until) {
		return 0, 0
	}
	first := s.firstMark(keys.From)
	if first > 0 && keys.From.Less(s.marks[first].Key) && s.marks[first-1].Key.Bucket() == keys.From.Bucket() {
		first--
	}
	return s.marks[first].At, s.marks[s.firstMark(keys.Until)].At
}

// output writes one spill file. It keeps its first error for close.
type output struct {
	store *Store
	name  Name
	file
	handle       *os.File
	writtenBytes int64
	inMemory     bool
	err          error
}

func newOutput(store *Store) *output {
	name := Name(rand.Text())
	return &output{store: store, name: name, file: file{path: store.path(name)}}
}

// keep adds a segment for which the store has reserved memory.
func (o *output) keep(sorted []byte, marks []mark) {
	o.segments, o.inMemory = append(o.segments, segment{memory: sorted, marks: marks}), true
}

func (o *output) write(sorted []byte, marks []mark) {
	o.segments = append(o.segments, segment{offset: o.writtenBytes, marks: marks})
	if o.handle == nil && o.err == nil {
		o.handle, o.err = os.Create(o.path)
	}
	if o.err == nil {
		_, o.err = o.handle.Write(sorted)
	}
	o.writtenBytes += int64(len(sorted))
}

func (o *output) close() (Name, error) {
	if len(o.segments) == 0 {
		return "", nil
	}
	if o.err == nil && !o.inMemory {
		_, o.err = o.handle.Write(o.index())
	}
	if o.handle != nil {
		o.err = errors.Join(o.err, o.handle.Close())
	}
	o.store.remember(o.name, &o.file)
	return o.name, o.failure()
}

func (o *output) failure() error {
	if o.err == nil {
		return nil
	}
	return fmt.Errorf("cannot write rows to the scratch folder: %w", o.err)
}

func (o *output) index() (index []byte) {
	add := func(words ...uint64) {
		for _, word := range words {
			index = binary.LittleEndian.AppendUint64(index, word)
		}
	}
	for _, segment := range o.segments {
		add(uint64(segment.offset), uint64(len(segment.marks)))
		for _, mark := range segment.marks {
			add(mark.Key.High, mark.Key.Low, uint64(mark.At))
		}
	}
	add(uint64(o.writtenBytes))
	return index
}

func readIndex(path string) (*file, error) {
	handle, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer handle.Close()
	end, err := handle.Seek(-8, io.SeekEnd)
	if err != nil {
		return nil, err
	}
	var start int64
	if err := binary.Read(handle, binary.LittleEndian, &start); err != nil {
		return nil, err
	}
	damaged := fmt.Errorf("%s has a damaged index", path)
	if start < 0 || start >= end {
		return nil, damaged
	}
	index := make([]byte, end-start)
	if _, err := handle.ReadAt(index, start); err != nil {
		return nil, err
	}

	opened := &file{path: path}
	for len(index) > 0 {
		var header struct{ Offset, Marks int64 }
		headerSize, err := binary.Decode(index, binary.LittleEndian, &header)
		if err != nil || header.Marks < 2 || header.Marks > int64(len(index)) {
			return nil, damaged
		}
		marks := make([]mark, header.Marks)
		marksSize, err := binary.Decode(index[headerSize:], binary.LittleEndian, marks)
		if err != nil {
			return nil, damaged
		}
		opened.segments, index = append(opened.segments, segment{offset: header.Offset, marks: marks}), index[headerSize+marksSize:]
	}
	return opened, nil
}
