package parse

import (
	"sync"

	"github.com/joblake/joblake/pipeline/internal/catalog"
)

// logPosition orders the logs of a task.
type logPosition struct{ file, member int }

// copies spares a task the parsing of a content that it has parsed under an earlier path.
// Copies in different tasks are each parsed, and all but the first are then dropped.
type copies struct {
	mutex sync.Mutex
	// parsed says where each content was parsed, by its hash.
	parsed map[string]logPosition
	heads  map[int64]bool
}

func newCopies() *copies { return &copies{parsed: map[string]logPosition{}, heads: map[int64]bool{}} }

// meetHead takes note of a log's head, and reports whether another log had it.
func (c *copies) meetHead(headHash int64) bool {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	wasMet := c.heads[headHash]
	c.heads[headHash] = true
	return wasMet
}

func (c *copies) noteParsed(content catalog.Content, at logPosition) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.parsed[content.Hash] = at
}

func (c *copies) wasParsedBefore(content catalog.Content, at logPosition) bool {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	first, ok := c.parsed[content.Hash]
	return ok && (first.file < at.file || first.member < at.member)
}
