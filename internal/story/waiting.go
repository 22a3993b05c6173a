package story

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/joblake/joblake/internal/base/ranges"
	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/schemas"
)

// waitingTasks are the tasks of an array that have not left their range. They have
// no rows in jobs, only the range's records in events.
type waitingTasks struct {
	cluster string
	// record is the range's latest.
	record schemas.Event
	// id is the range's, or that of the task in it that was asked for.
	id string
	// count is NULL if the range cannot be read, as when Slurm has cut it short.
	count schemas.Int
	// sibling is a task of the same array that has left the range, or nil.
	sibling *member
}

func isRange(jobID string) bool { return strings.Contains(jobID, "_[") }

// rangeOf returns the tasks of an id such as 123_[5-8], or else nil.
func rangeOf(jobID string) ranges.List {
	_, tasks, _ := strings.Cut(jobID, "_[")
	if tasks == "" {
		return nil
	}
	if list := ranges.ParseTasks(tasks); list.Len() <= ranges.MaxArrayTasks {
		return list
	}
	return nil
}

// waitingTasks returns, for each cluster, those that still wait under the typed number,
// or the typed task if it is among them. named are the jobs that the id names.
func (s *search) waitingTasks(named []*member) (all []*waitingTasks, err error) {
	asked := s.taskAsked()
	isNumber := s.id.key == "" && s.id.text == s.number()
	if !isNumber && (len(named) > 0 || !asked.Valid()) {
		return nil, nil
	}
	latest, err := s.latestRanges()
	if err != nil || len(latest) == 0 {
		return nil, err
	}
	siblings := named
	if !isNumber {
		siblings, err = s.members(load.Query{JobRanges: s.ownNumber(), Match: matching("parent_job_id", s.number())},
			func(string, *schemas.Job) bool { return true })
	}
	for _, cluster := range slices.Sorted(maps.Keys(latest)) {
		tasks := latest[cluster]
		if !tasks.leaveOut(siblings) || !isNumber && !rangeOf(tasks.id).Contains(asked.Value()) {
			continue
		}
		if !isNumber {
			tasks.id = s.id.text
		}
		all = append(all, tasks)
	}
	return all, err
}

func (s *search) latestRanges() (map[string]*waitingTasks, error) {
	latest := map[string]*waitingTasks{}
	rows := load.Query{JobRanges: s.ownNumber(), Match: matching("state", schemas.Pending, schemas.Held)}
	err := scan(&s.reader, schemas.Events, rows, func(cluster string, event *schemas.Event) {
		if !isRange(event.JobID) || event.JobNumber.Value() != s.id.number {
			return
		}
		// sacct dates every record of a range by its submission, and a range only shrinks.
		if known := latest[cluster]; known == nil || cmp.Or(event.EventTime.Compare(known.record.EventTime),
			cmp.Compare(rangeOf(known.id).Len(), rangeOf(event.JobID).Len())) >= 0 {
			latest[cluster] = &waitingTasks{cluster: cluster, record: *event, id: event.JobID}
		}
	})
	return latest, err
}

// leaveOut counts the range's tasks, without those that have become jobs since its
// record. It reports whether any may be left.
func (w *waitingTasks) leaveOut(jobs []*member) bool {
	gone, goneRanges := map[int64]bool{}, ranges.List{}
	submitted := cmp.Or(w.record.SubmitTime, w.record.EventTime)
	for _, m := range jobs {
		isSameArray := m.cluster == w.cluster && m.scheduler == w.record.Scheduler && !m.lastSeen.Before(submitted) &&
			m.submitted.SecondsSince(w.record.EventTime).Value() <= reuseSilenceSeconds
		switch {
		case !isSameArray || m.task == "":
			continue
		case isRange(m.id) && rangeOf(m.id) == nil, !isRange(m.id) && m.hasArraysRawID:
			return false
		case isRange(m.id):
			goneRanges = append(goneRanges, rangeOf(m.id)...)
		default:
			gone[schemas.LeadingNumber(m.task).Value()] = true
		}
		w.sibling = cmp.Or(w.sibling, m)
	}
	list := rangeOf(w.record.JobID)
	if list == nil {
		return len(goneRanges) == 0
	}
	var count int64
	for _, r := range list {
		for task := r.First; task <= r.Last; task += r.Step {
			if !gone[task] && !goneRanges.Contains(task) {
				count++
			}
		}
	}
	w.count = schemas.IntOf(count)
	return count > 0
}

// reason is a poll's, or sacct's.
func (w *waitingTasks) reason() string { return cmp.Or(w.record.Reason, w.record.WaitReason) }

// asJob returns what the range's record says, in the form of a job that has no key.
func (w *waitingTasks) asJob() *fullJob {
	e := &w.record
	parent, task, _ := strings.Cut(w.id, "_")
	return &fullJob{Cluster: w.cluster, waiting: w, Job: schemas.Job{
		Scheduler: e.Scheduler, JobID: w.id, JobNumber: e.JobNumber, ParentJobID: parent, TaskID: task, JobName: e.JobName,
		UserName: e.UserName, Account: e.Account, Queue: e.Queue, QOS: e.QOS, Command: e.Command,
		State: e.State, WaitReason: w.reason(), Findings: []string{}, Doubts: []string{},
		SubmitTime: e.SubmitTime, LastEventTime: e.EventTime,
		RequestCPUs: e.RequestCPUs, RequestGPUs: e.RequestGPUs, RequestNodes: e.RequestNodes,
		RequestMemoryBytes: e.RequestMemoryBytes, TimeLimitSeconds: e.TimeLimitSeconds,
	}}
}
