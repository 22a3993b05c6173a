package story

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"unicode"

	"github.com/joblake/joblake/schemas"
)

// WriteJSON prints an array with one object per job: the columns of jobs, its
// cluster, its attempts, and the advice on each finding and each doubt.
func WriteJSON(w io.Writer, jobs []*Job) error {
	objects := make([]map[string]any, len(jobs))
	for i, job := range jobs {
		attempts := make([]map[string]any, len(job.Attempts))
		for j := range job.Attempts {
			attempts[j] = schemas.Attempts.Values(&job.Attempts[j])
		}
		objects[i] = schemas.Jobs.Values(&job.Job)
		objects[i]["cluster"] = job.Cluster
		objects[i]["attempts"] = attempts
		objects[i]["advice"] = adviceFor(job)
		objects[i]["doubt_advice"] = doubtsOf(job)
	}
	encoded, err := json.MarshalIndent(objects, "", "  ")
	if err != nil {
		return err
	}
	_, err = fmt.Fprintln(w, escapeControls(string(encoded)))
	return err
}

// escapeControls escapes what JSON allows raw but a terminal would obey.
func escapeControls(encoded string) string {
	var escaped strings.Builder
	for _, r := range encoded {
		if r != '\n' && unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) {
			fmt.Fprintf(&escaped, `\u%04x`, r)
		} else {
			escaped.WriteRune(r)
		}
	}
	return escaped.String()
}
