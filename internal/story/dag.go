package story

import (
	"math"
	"slices"
	"strings"
	"time"

	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/internal/base/ranges"
	"github.com/joblake/joblake/internal/query"
	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/schemas"
)

// dags returns a campaign for each DAG whose DAGMan job the id names, even if that
// job is not in the lake. named are the jobs that the id names.
func (s *search) dags(named []*member) (dags []*campaign, err error) {
	number := s.number()
	if s.id.text != number && s.id.text != number+".0" {
		return nil, nil
	}
	candidates := slices.DeleteFunc(slices.Clone(named), func(m *member) bool { return !schedulerNamed(m.scheduler).hasDAGs })
	// A DAGMan job is alone in its cluster.
	if len(named) > 0 && (len(candidates) == 0 || slices.ContainsFunc(candidates, func(m *member) bool { return m.task != "0" })) {
		return nil, nil
	}
	nodes, err := s.members(load.Query{JobRanges: s.laterNumbers(), Match: matching("dag_id", number, number+".0")},
		func(string, *schemas.Job) bool { return true })
	if err != nil {
		return nil, err
	}
	for _, dagman := range candidates {
		own, err := s.jobsOfNodeLog(dagman)
		if err != nil {
			return nil, err
		}
		nodes = slices.DeleteFunc(nodes, func(node *member) bool {
			isOwn := dagman.wasQueued(node.cluster, node.submitted)
			if isOwn {
				own = append(own, node)
			}
			return isOwn
		})
		if len(own) > 0 {
			dagman.dag = newDAG(number, own)
			dags = append(dags, dagman.dag)
		}
	}
	if s.id.key == "" {
		for _, use := range splitByUse(nodes) {
			dags = append(dags, newDAG(number, use))
		}
	}
	return dags, nil
}

func (s *search) laterNumbers() ranges.Set { return ranges.Set{{s.id.number + 1, math.MaxInt64}} }

// wasQueued reports whether the job was in a cluster's queue at some time.
func (m *member) wasQueued(cluster string, at schemas.Time) bool {
	return cluster == m.cluster && !at.Before(m.submitted) && (!m.ended.Valid() || !m.ended.Before(at))
}

// DAGMan keeps its own events in the first of these files, and its nodes' in the second.
const dagmanLogSuffix, nodeLogSuffix = ".dagman.log", ".nodes.log"

// jobsOfNodeLog returns a DAG's jobs for which no ad states a dag_id: those that its
// node log shows to be submitted while DAGMan ran.
func (s *search) jobsOfNodeLog(dagman *member) ([]*member, error) {
	logs, err := s.nodeLogs(dagman)
	if err != nil || len(logs) == 0 {
		return nil, err
	}
	queued := calendar.Days{First: calendar.DayOf(dagman.submitted), Last: calendar.AllDays.Last}
	if dagman.ended.Valid() {
		queued.Last = calendar.DayOf(dagman.ended)
	}
	files := slices.DeleteFunc(s.EventFiles(query.NewPeriod(queued, time.UTC)), func(file load.File) bool {
		return file.Cluster != dagman.cluster
	})
	var numbers []int64
	submissions := load.Query{
		Columns:   []string{"job_number", "event_time", "source_id", "source_copies"},
		JobRanges: s.laterNumbers(), Match: matching("event_type", schemas.TypeSubmit),
	}
	err = scanFiles(&s.reader, schemas.Events, files, submissions, func(cluster string, event *schemas.Event) {
		if dagman.wasQueued(cluster, event.EventTime) && slices.ContainsFunc(logsOf(event), func(id string) bool { return logs[id] }) {
			numbers = append(numbers, event.JobNumber.Value())
		}
	})
	if err != nil || len(numbers) == 0 {
		return nil, err
	}
	return s.members(load.Query{JobRanges: ranges.SetOf(numbers...)}, func(cluster string, job *schemas.Job) bool {
		return job.DAGID == "" && job.DAGNode != "" && dagman.wasQueued(cluster, job.SubmitTime)
	})
}

// nodeLogs returns the source_id of each node log that lies beside a log of the DAGMan job.
func (s *search) nodeLogs(dagman *member) (map[string]bool, error) {
	var ownLogs, prefixes []string
	own := load.Query{Columns: []string{"event_time", "source_id", "source_copies"}, JobRanges: s.ownNumber()}
	err := scan(&s.reader, schemas.Events, own, func(cluster string, event *schemas.Event) {
		if dagman.wasQueued(cluster, event.EventTime) {
			ownLogs = append(ownLogs, logsOf(event)...)
		}
	})
	if err != nil {
		return nil, err
	}
	paths := []string{"source_id", "path"}
	ownPaths := load.Query{Columns: paths, Match: matching("source_id", ownLogs...)}
	err = scan(&s.reader, schemas.Sources, ownPaths, func(_ string, log *schemas.Source) {
		if at := strings.LastIndex(log.Path, dagmanLogSuffix); at >= 0 {
			prefixes = append(prefixes, log.Path[:at]+nodeLogSuffix)
		}
	})
	if err != nil || len(prefixes) == 0 {
		return nil, err
	}
	logs := map[string]bool{}
	return logs, scan(&s.reader, schemas.Sources, load.Query{Columns: paths}, func(_ string, log *schemas.Source) {
		// A compressed log has a further suffix.
		if slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(log.Path, prefix) }) {
			logs[log.SourceID] = true
		}
	})
}
