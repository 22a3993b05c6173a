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
	noteKeys    func([]spill.Key)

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
	writer.FindRepeats, writer.NoteKeys = p.findRepeats, p.noteKeys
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

// findRepeats saves the merge from holding a record that a log repeats without end.
func findRepeats(entries []spill.Entry) (isRepeat []bool) {
	var rows []schemas.Row
	for i, entry := range entries {
		rows = append(rows, entry.Row)
		if isLastOfPass := i+1 == len(entries) || entries[i+1].Number != entry.Number; isLastOfPass {
			isRepeat, rows = append(isRepeat, transform.Repeats(rows)...), rows[:0]
		}
	}
	return isRepeat
}
