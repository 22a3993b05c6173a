package task

import (
	"sync"

	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/pipeline/internal/spill"
	"github.com/joblake/joblake/schemas"
)

// Worker is all that a task may use besides its description. It runs one task at a time.
type Worker struct {
	Spills *spill.Store
	Sizes  Sizes
	Disk   load.Disk
	// Share runs a piece of the task on an idle core, or else at once.
	Share func(piece func())
	// ReportRead, if set, is told of bytes of the archive that are done with, from any goroutine.
	ReportRead func(sizeBytes int64)
	*buffers
}

// buffers outlast a task and its wave, since new memory costs a page fault for each 4 KiB.
type buffers struct {
	Loader       spill.Loader
	encoder      *load.Encoder
	encoderTable *schemas.Table
}

var idleBuffers = sync.Pool{New: func() any { return new(buffers) }}

// Encode stores as one row group the rows that fill appends. If there are none,
// the name is empty.
func (w *Worker) Encode(table *schemas.Table, fill func(rows *load.Encoder)) (spill.Name, error) {
	if w.encoderTable != table {
		w.encoder, w.encoderTable = load.NewEncoder(table), table
	}
	w.encoder.Share = w.Share
	fill(w.encoder)
	encoded, err := w.encoder.Marshal()
	if err != nil || encoded == nil {
		return "", err
	}
	return w.Spills.Put(encoded)
}
