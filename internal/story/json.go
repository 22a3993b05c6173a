package story

import (
	"encoding/json"
	"io"
	"slices"

	"github.com/joblake/joblake/internal/base/terminal"
	"github.com/joblake/joblake/schemas"
)

// WriteJSON prints an array with one object per job: the columns of jobs, its
// cluster, its attempts, and its advice. The answer must be one of every job.
func (a *Answer) WriteJSON(w io.Writer) error {
	// Tasks that wait in a range are left out, unless they are all that was asked for.
	hasRows := slices.ContainsFunc(a.jobs, func(job *fullJob) bool { return job.waiting == nil })
	before, after := "[\n  ", "[]\n"
	err := a.eachJob(func(job *fullJob) error {
		if hasRows && job.waiting != nil {
			return nil
		}
		encoded, err := json.MarshalIndent(objectOf(job), "  ", "  ")
		if err != nil {
			return err
		}
		_, err = io.WriteString(w, before+terminal.PrintableJSON(string(encoded)))
		before, after = ",\n  ", "\n]\n"
		return err
	})
	if err == nil {
		_, err = io.WriteString(w, after)
	}
	return err
}

func objectOf(job *fullJob) map[string]any {
	attempts := make([]map[string]any, len(job.Attempts))
	for i := range job.Attempts {
		attempts[i] = schemas.Attempts.Values(&job.Attempts[i])
	}
	object := schemas.Jobs.Values(&job.Job)
	object["cluster"] = job.Cluster
	object["attempts"] = attempts
	object["advice"] = adviceFor(job)
	object["doubt_advice"] = doubtsOf(job)
	object["year_guessed"] = job.isYearGuessed()
	return object
}
