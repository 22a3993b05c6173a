package story

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/schemas"
)

// ID is what a person typed to name a job, or a whole array or cluster of jobs.
type ID struct {
	number int64
	// text is the id as the lake spells it, but it may name a step.
	text string
	// key is set if a job_key was typed.
	key string
}

// A job_key is cluster:scheduler:job_id:time, and the id of a range can hold a colon.
var jobKey = regexp.MustCompile(`^[^:]+:[a-z]+:(\d+(?:_\[.*\]|[^:]*)):.+$`)

// ParseID reads a job id, a bare array or cluster number, or a job_key.
func ParseID(typed string) (ID, error) {
	id := ID{text: strings.TrimSpace(typed)}
	if parts := jobKey.FindStringSubmatch(id.text); parts != nil {
		id.key, id.text = id.text, parts[1]
	}
	id.text = withoutPadding(id.text)
	number := schemas.LeadingNumber(id.text)
	if !number.Valid() {
		return ID{}, fmt.Errorf("%q is not a job id; give one such as 57400, 123_4, 18[3] or 869997.0", typed)
	}
	id.number = number.Value()
	if strings.TrimLeft(id.text, "0123456789") == "" {
		id.text = strconv.FormatInt(id.number, 10)
	}
	return id, nil
}

func withoutPadding(text string) string {
	for _, name := range slices.Sorted(maps.Keys(schedulers)) {
		if padded := schedulers[name].paddedID; padded != nil && padded.MatchString(text) {
			return strings.Join(padded.FindStringSubmatch(text)[1:], ".")
		}
	}
	return text
}

// jobID returns the id of the job that id names under a scheduler, without any step.
func (id ID) jobID(s scheduler) string {
	text := id.text
	if s.stepSeparator != "" {
		text, _, _ = strings.Cut(text, s.stepSeparator)
	}
	return strings.TrimSuffix(text, s.wholeArraySuffix)
}

// mayBeRaw reports whether the id could be the plain number of an array task or
// of a component, whose job is filed under another number.
func (id ID) mayBeRaw() bool {
	for _, s := range schedulers {
		if id.key == "" && s.hasRawIDs && id.jobID(s) == strconv.FormatInt(id.number, 10) {
			return true
		}
	}
	return false
}

// match keeps at least the jobs that id names, under whichever scheduler.
func (id ID) match() *load.TextMatch {
	if id.key != "" {
		return &load.TextMatch{Columns: []string{"job_key"}, Texts: []string{id.key}}
	}
	texts := []string{id.text}
	for _, s := range schedulers {
		texts = append(texts, id.jobID(s))
	}
	slices.Sort(texts)
	return &load.TextMatch{Columns: []string{"job_id", "parent_job_id", "raw_job_id"}, Texts: slices.Compact(texts)}
}

func (id ID) names(job *schemas.Job) bool {
	if id.key != "" {
		return job.JobKey == id.key
	}
	text := id.jobID(schedulerNamed(job.Scheduler))
	return text == job.JobID || text == job.ParentJobID || text == job.RawJobID
}
