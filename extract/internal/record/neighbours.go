package record

import "github.com/joblake/joblake/schemas"

// Neighbours lets a table that has no times ask about the other records of its
// log. The first question costs a pass over the log, so it must not come from a piece.
type Neighbours interface {
	// AllowTimeless reports whether to read on past a table without times, and not to
	// fail the log for it. That is so if the log has any record with a time of its own.
	AllowTimeless() (bool, error)
	// Dating returns the job's last record above offset, or else its first below.
	// AllowTimeless must have been called.
	Dating(jobID string, offset int64) (Dating, bool)
}

// Dating is what one record says of a job's progress.
type Dating struct {
	// Time is the record's event time.
	Time, Submit, Start, End schemas.Time
	// State is Slurm's own word.
	State string
	// EndOffset is just past the record in the log.
	EndOffset int64
}
