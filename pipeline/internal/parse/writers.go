package parse

import (
	"errors"
	"sync"

	"github.com/joblake/joblake/pipeline/internal/spill"
	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform"
)

// writerPool lends a task's spill writers to the pieces that it parses.
type writerPool struct {
	store       *spill.Store
	findRepeats func([]spill.Entry) []bool

	mutex sync.Mutex
	idle  []*spill.Writer
}

func (p *writerPool) borrow() *spill.Writer {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if last := len(p.idle) - 1; last >= 0 {
		writer := p.idle[last]
		p.idle = p.idle[:last]
		return writer
	}
	writer := p.store.NewWriter()
	writer.FindRepeats = p.findRepeats
	return writer
}

// giveBack takes a writer, which may be nil, and returns its error.
func (p *writerPool) giveBack(writer *spill.Writer) error {
	if writer == nil {
		return nil
	}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.idle = append(p.idle, writer)
	return writer.Err()
}

// close ends the files, once every writer is back.
func (p *writerPool) close() (names []spill.Name, err error) {
	for _, writer := range p.idle {
		name, closeErr := writer.Close()
		names, err = append(names, name), errors.Join(err, closeErr)
	}
	return names, err
}

// findRepeats finds the records that say again, word for word, what an earlier
// line of their log said. Merging would drop them too, but would first have to
// hold them all.
func findRepeats(entries []spill.Entry) []bool {
	type record struct {
		pass    uint64
		content schemas.Row
	}
	type firstSeen struct {
		position int
		line     int64
	}
	isRepeat, firsts := make([]bool, len(entries)), map[record]firstSeen{}
	for i, entry := range entries {
		content, line, ok := transform.RepeatableContent(entry.Row)
		if !ok {
			continue
		}
		switch first, isSeen := firsts[record{entry.Tag, content}]; {
		case isSeen && first.line <= line:
			isRepeat[i] = true
			continue
		case isSeen:
			isRepeat[first.position] = true
		}
		firsts[record{entry.Tag, content}] = firstSeen{i, line}
	}
	return isRepeat
}
