package story

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/joblake/joblake/schemas"
)

// ID is what a person typed to name a job, or a whole array or cluster of jobs.
type ID struct {
	number int64
	// text is the id as the lake spells it, and slurmText the same without a step.
	text, slurmText string
	// key is set if a job_key was typed.
	key string
}

var (
	// HTCondor's logs pad ids, as in (869997.000.000).
	paddedID = regexp.MustCompile(`^\(?0*(\d+)\.0*(\d+)(?:\.\d+)?\)?$`)
	// A job_key is cluster:scheduler:job_id:time, and the id of a range can hold a colon.
	jobKey = regexp.MustCompile(`^[^:]+:[a-z]+:(\d+(?:_\[.*\]|[^:]*)):.+$`)
)

// ParseID reads a job id, a bare array or cluster number, or a job_key.
func ParseID(typed string) (ID, error) {
	id := ID{text: strings.TrimSpace(typed)}
	if parts := jobKey.FindStringSubmatch(id.text); parts != nil {
		id.key, id.text = id.text, parts[1]
	}
	id.text = paddedID.ReplaceAllString(id.text, "$1.$2")
	number := schemas.LeadingNumber(id.text)
	if !number.Valid() {
		return ID{}, fmt.Errorf("%q is not a job id; give one such as 57400, 123_4 or 869997.0", typed)
	}
	id.number = number.Value()
	if strings.TrimLeft(id.text, "0123456789") == "" {
		id.text = strconv.FormatInt(id.number, 10)
	}
	id.slurmText, _, _ = strings.Cut(id.text, ".")
	return id, nil
}

// mayBeRaw reports whether the id could be Slurm's plain number of an array
// task or of a component, whose job is filed under another number.
func (id ID) mayBeRaw() bool {
	return id.key == "" && id.slurmText == strconv.FormatInt(id.number, 10)
}

func (id ID) names(job *schemas.Job) bool {
	if id.key != "" {
		return job.JobKey == id.key
	}
	text := id.text
	if job.Scheduler == schemas.Slurm {
		text = id.slurmText
	}
	return text == job.JobID || text == job.ParentJobID || text == job.RawJobID
}
