package slurm

import "strings"

// SplitID splits an id such as 123, 123_4.batch, 123+1.0 or 123_[5-8%2] into
// its job and step. It is false for anything else.
func SplitID(id string) (job, step string, ok bool) {
	end := CountDigits(id)
	if end == 0 {
		return "", "", false
	}
	if end+1 < len(id) && (id[end] == '_' || id[end] == '+') {
		if id[end] == '_' && id[end+1] == '[' {
			return id, "", isTaskList(strings.TrimSuffix(id[end+2:], "]"))
		}
		if digits := CountDigits(id[end+1:]); digits > 0 {
			end += 1 + digits
		}
	}
	if end == len(id) {
		return id, "", true
	}
	return id[:end], id[end+1:], id[end] == '.' && isStep(id[end+1:])
}

// isTaskList accepts 2-4,9:2%5, which Slurm may have cut short with dots.
func isTaskList(text string) bool {
	return CountDigits(text) > 0 && strings.Trim(text, "0123456789,-:%.") == ""
}

// isStep accepts a name, a number, or a component of a step, as in 0+1.
func isStep(text string) bool {
	for i := range len(text) {
		if c := text[i]; c|0x20-'a' > 'z'-'a' && c-'0' > 9 && (c != '+' || i == len(text)-1) {
			return false
		}
	}
	return text != ""
}

// CountDigits returns how many digits text starts with.
func CountDigits(text string) int {
	digits := 0
	for digits < len(text) && text[digits]-'0' <= 9 {
		digits++
	}
	return digits
}

// IsNumber reports whether text is one or more digits.
func IsNumber(text string) bool { return text != "" && CountDigits(text) == len(text) }

func (r *Record) fillIdentity() {
	event := r.event
	job, step, ok := SplitID(r.take(JobID))
	raw, rawStep, rawOK := SplitID(r.text(RawJobID))
	rawOK = rawOK && IsNumber(raw)
	if rawOK {
		event.RawJobID = raw
		r.take(RawJobID)
	}
	switch {
	case ok:
		event.JobID, event.StepID = job, step
		if !rawOK && IsNumber(job) {
			event.RawJobID = job
		}
	case rawOK && !r.filled.has(JobID):
		event.JobID, event.StepID = r.displayID(raw), rawStep
	}
}

// displayID returns the id that users type for the job with this raw id.
func (r *Record) displayID(raw string) string {
	// Slurm's NO_VAL, which some releases print for a job that is no task.
	const noTask = "4294967294"
	array, tasks := r.text(ArrayJobID), r.text(ArrayTaskID)
	if IsNumber(array) && array != "0" && isTaskList(tasks) && tasks != noTask {
		r.typed |= 1<<ArrayJobID | 1<<ArrayTaskID
		if IsNumber(tasks) {
			return r.Join(array, "_", tasks)
		}
		return r.Join(array, "_[", tasks, "]")
	}
	if leader, offset := r.text(HetJobID), r.text(HetJobOffset); IsNumber(leader) && leader != "0" && IsNumber(offset) {
		r.typed |= 1<<HetJobID | 1<<HetJobOffset
		return r.Join(leader, "+", offset)
	}
	return raw
}
