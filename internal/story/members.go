package story

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/joblake/joblake/internal/base/ranges"
	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/schemas"
)

// member is the little that a search keeps of every job that it finds.
type member struct {
	cluster, scheduler, key, id, task string
	// isUnderNumber says that it is one of the jobs of the array whose number was typed.
	isUnderNumber bool
	// hasArraysRawID marks the last task to leave its array's waiting range, which Slurm
	// gives the array's own number as a raw id.
	hasArraysRawID             bool
	submitted, lastSeen, ended schemas.Time

	// campaign is the one that counts it, and dag the one that it is the DAGMan job of.
	campaign, dag *campaign
	// job is set if it is told alone.
	job *fullJob
}

var memberColumns = []string{
	"scheduler", "job_key", "job_id", "raw_job_id", "parent_job_id", "task_id", "dag_id", "dag_node",
	"submit_time", "end_time", "first_event_time", "last_event_time",
}

// members returns the jobs among rows that keep accepts, oldest first.
func (s *search) members(rows load.Query, keep func(cluster string, job *schemas.Job) bool) (found []*member, err error) {
	rows.Columns = memberColumns
	err = scan(&s.reader, schemas.Jobs, rows, func(cluster string, job *schemas.Job) {
		if keep(cluster, job) {
			found = append(found, &member{
				cluster: cluster, scheduler: job.Scheduler, key: job.JobKey, id: job.JobID, task: job.TaskID,
				isUnderNumber:  s.id.key == "" && job.ParentJobID == s.id.jobID(schedulerNamed(job.Scheduler)),
				hasArraysRawID: job.TaskID != "" && job.RawJobID == job.ParentJobID,
				submitted:      job.SubmitTime.Min(job.FirstEventTime), lastSeen: job.LastEventTime, ended: job.EndTime,
			})
		}
	})
	slices.SortFunc(found, func(a, b *member) int {
		return cmp.Or(a.submitted.Compare(b.submitted),
			cmp.Compare(schemas.LeadingNumber(a.task).Value(), schemas.LeadingNumber(b.task).Value()), cmp.Compare(a.key, b.key))
	})
	return found, err
}

// namedMembers returns the jobs that the id names. A task that has no row may lie
// in a range that ended as a whole, and then that is its job.
func (s *search) namedMembers() ([]*member, error) {
	numbers, err := s.jobNumbers()
	if err != nil {
		return nil, err
	}
	found, err := s.members(load.Query{JobRanges: numbers, Match: s.id.match()},
		func(_ string, job *schemas.Job) bool { return s.id.names(job) })
	if err != nil || len(found) > 0 || !s.taskAsked().Valid() {
		return found, err
	}
	return s.members(load.Query{JobRanges: numbers}, func(_ string, job *schemas.Job) bool {
		return rangeOf(job.JobID).Contains(s.taskAsked().Value())
	})
}

// jobNumbers returns the id's own number, and that of any array which has a task
// with this raw id.
func (s *search) jobNumbers() (ranges.Set, error) {
	if !s.id.mayBeRaw() {
		return s.ownNumber(), nil
	}
	numbers := s.ownNumber()
	err := scan(&s.reader, schemas.Events, load.Query{Columns: []string{"job_number"}, JobRanges: s.ownNumber()},
		func(_ string, event *schemas.Event) { numbers.Add(event.JobNumber.Value(), event.JobNumber.Value()) })
	return numbers.Joined(), err
}

func (s *search) ownNumber() ranges.Set { return ranges.SetOf(s.id.number) }

func (s *search) number() string { return strconv.FormatInt(s.id.number, 10) }

// taskAsked returns the 4 of 123_4, if such an id was typed.
func (s *search) taskAsked() schemas.Int {
	task, isTask := strings.CutPrefix(s.id.text, s.number()+"_")
	if !isTask || s.id.key != "" {
		return schemas.Int{}
	}
	return schemas.LeadingNumber(task)
}

// largeArrays returns a campaign for each use of the typed number that has many
// jobs, or tasks that still wait.
func (s *search) largeArrays(members []*member, waiting []*waitingTasks) (campaigns []*campaign) {
	uses := splitByUse(slices.DeleteFunc(slices.Clone(members), func(m *member) bool { return !m.isUnderNumber }))
	for _, use := range uses {
		at := slices.IndexFunc(waiting, func(tasks *waitingTasks) bool { return slices.Contains(use, tasks.sibling) })
		if len(use) <= maxStories && at < 0 {
			continue
		}
		c := newCampaign(s.number(), use)
		c.isNumberReused = slices.ContainsFunc(uses, func(other []*member) bool {
			return other[0] != use[0] && other[0].cluster == use[0].cluster
		})
		if at >= 0 {
			c.waiting = waiting[at]
			c.sizing.jobs += c.waiting.count.Value()
		}
		campaigns = append(campaigns, c)
	}
	return campaigns
}

// A number whose jobs have been silent for this long is taken to have been given out again.
const reuseSilenceSeconds = 30 * 86400

// splitByUse parts members, which are in order, into the arrays or DAGs that had one
// number in different clusters or at different times.
func splitByUse(members []*member) (uses [][]*member) {
	type use struct {
		at       int
		ids      map[string]bool
		lastSeen schemas.Time
	}
	latest := map[inCluster]*use{}
	for len(members) > 0 {
		// Jobs that were submitted together belong together, even if only some repeat an id.
		first, count := members[0], 1
		for count < len(members) && members[count].submitted == first.submitted {
			count++
		}
		together := members[:count]
		members = members[count:]
		for _, m := range together {
			place := inCluster{m.cluster, m.scheduler}
			if u := latest[place]; u != nil && (u.ids[m.id] || m.submitted.SecondsSince(u.lastSeen).Value() > reuseSilenceSeconds) {
				delete(latest, place)
			}
		}
		for _, m := range together {
			place := inCluster{m.cluster, m.scheduler}
			if latest[place] == nil {
				latest[place] = &use{at: len(uses), ids: map[string]bool{}}
				uses = append(uses, nil)
			}
			u := latest[place]
			u.ids[m.id], u.lastSeen = true, u.lastSeen.Max(m.lastSeen)
			uses[u.at] = append(uses[u.at], m)
		}
	}
	return uses
}
