package story

import (
	"encoding/json"
	"io"
	"slices"

	"github.com/joblake/joblake/internal/base/terminal"
	"github.com/joblake/joblake/schemas"
)

// WriteJSON prints an array with one object per job: the columns of jobs, its
// cluster, its attempts, and its advice. The answer must hold every job.
func (a *Answer) WriteJSON(w io.Writer) error {
	jobs := slices.DeleteFunc(slices.Clone(a.Jobs), func(job *Job) bool { return job.waiting != nil })
	if len(jobs) == 0 {
		jobs = a.Jobs // Tasks that wait in a range are all that was asked for.
	}
	before, after := "[\n  ", "[]\n"
	for _, job := range jobs {
		encoded, err := json.MarshalIndent(objectOf(job), "  ", "  ")
		if err != nil {
			return err
		}
		if _, err := io.WriteString(w, before+terminal.PrintableJSON(string(encoded))); err != nil {
			return err
		}
		before, after = ",\n  ", "\n]\n"
	}
	_, err := io.WriteString(w, after)
	return err
}

func objectOf(job *Job) map[string]any {
	attempts := make([]map[string]any, len(job.Attempts))
	for i := range job.Attempts {
		attempts[i] = schemas.Attempts.Values(&job.Attempts[i])
	}
	object := schemas.Jobs.Values(&job.Job)
	object["cluster"] = job.Cluster
	object["attempts"] = attempts
	object["advice"] = adviceFor(job)
	object["doubt_advice"] = doubtsOf(job)
	object["year_guessed"] = job.isYearGuessed
	return object
}
