// Package export writes chosen jobs of a lake as files that can be handed to others.
package export

import (
	"context"
	"fmt"

	"github.com/joblake/joblake/internal/query"
	"github.com/joblake/joblake/internal/site"
)

// SWF is the Standard Workload Format. The other formats are those of package tabular.
const SWF = "swf"

// Request describes an export.
type Request struct {
	Question query.Question
	Dir      string
	Format   string
	// Key turns names into pseudonyms. With a nil key they stay.
	Key Key
	// Capacity, which may be nil, helps [SWF] to state the size of the machine.
	Capacity *site.Capacity
}

// Result says what was written.
type Result struct {
	// Files and OtherFiles are names in the folder: those written, and those that were there.
	Files, OtherFiles []string
	// Removed holds the files that a pseudonymized export removed, because an earlier export wrote names in them.
	Removed []string
	// Attempts is 0 for [SWF], which has none.
	Jobs, Attempts int64
}

// Write makes the export. If it fails, the folder's files stay as they were.
func Write(ctx context.Context, r Request) (result Result, err error) {
	// One reader keeps the one writer busy. More would only hold more rows in memory.
	r.Question.Workers = 1
	result.Files = []string{"jobs." + r.Format, "attempts." + r.Format}
	if r.Format == SWF {
		result.Files = result.Files[:1]
	}
	out, err := openFolder(r.Dir, result.Files, r.Key != nil || r.Format == SWF)
	if err != nil {
		return result, err
	}
	defer out.discard()
	if r.Format == SWF {
		err = writeSWF(ctx, r, out.files[0], &result)
	} else {
		err = writeTables(ctx, r, out.files[0], out.files[1], &result)
	}
	if err != nil {
		return result, err
	}
	if r.Key != nil {
		if result.Removed, err = out.removeFilesWithNames(); err != nil {
			return result, cannotWrite(r.Dir, err)
		}
	}
	result.OtherFiles, err = out.install()
	return result, cannotWrite(r.Dir, err)
}

// cannotWrite is nil if cause is.
func cannotWrite(dir string, cause error) error {
	if cause == nil {
		return nil
	}
	return fmt.Errorf("cannot write the export in %s: %w", dir, cause)
}
