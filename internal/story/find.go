// Package story tells what happened to a job, or to many: an array, a DAG, or any set that
// filters choose.
//
// [Find] and [Choose] decide which jobs are meant, and read.go reads them. A few jobs are
// told one by one (tell.go). More are added up in a campaign, which is told on one screen
// (overview.go). Both take their amounts for the next submission from sizing.go.
package story

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/joblake/joblake/internal/base/ranges"
	"github.com/joblake/joblake/internal/query"
	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/schemas"
)

// Answer is what there is to tell. It may read the lake while it is written.
type Answer struct {
	campaigns []*campaign
	// jobs are told one by one, oldest first.
	jobs []*fullJob
	// readJobs, if set, takes the place of jobs where they may be too many to hold.
	readJobs func(visit func(*fullJob) error) error
	// namesClusters says that the lake has several.
	namesClusters bool
}

func (a *Answer) eachJob(visit func(*fullJob) error) error {
	if a.readJobs != nil {
		return a.readJobs(visit)
	}
	for _, job := range a.jobs {
		if err := visit(job); err != nil {
			return err
		}
	}
	return nil
}

// More jobs than this are summed up.
const maxStories = 3

var errNoMatch = errors.New("no job matches; etl status lists the lake's clusters and months")

// Choose returns the jobs of a question, summed up unless they are few or everyJob is set.
// It is an error if there are none.
func Choose(ctx context.Context, q query.Question, everyJob bool) (*Answer, error) {
	r, answer := &reader{Source: q.Source, ctx: ctx}, &Answer{namesClusters: len(q.All) > 1}
	readJobs := func(visit func(*fullJob) error) error {
		ifNone := errNoMatch
		err := r.eachJob(q, load.Query{}, func(job *fullJob) error {
			ifNone = nil
			return visit(job)
		})
		return cmp.Or(err, ifNone)
	}
	if everyJob {
		answer.readJobs = readJobs
		return answer, nil
	}
	c := newCampaign("", nil)
	c.hasPeriod = q.Period.HasBeginning() || q.Period.HasEnd()
	err := readJobs(func(job *fullJob) error {
		if len(answer.jobs) <= maxStories {
			answer.jobs = append(answer.jobs, job)
		}
		c.add(job)
		return nil
	})
	if len(answer.jobs) > maxStories {
		answer.campaigns, answer.jobs = []*campaign{c}, nil
	}
	return answer, err
}

// Find returns what id names. It is an error if that is nothing. With everyJob it
// holds each job whole; otherwise a large array takes little memory.
func Find(ctx context.Context, source query.Source, id ID, everyJob bool) (*Answer, error) {
	s := &search{reader{Source: source, ctx: ctx}, id}
	members, err := s.namedMembers()
	if err != nil {
		return nil, err
	}
	waiting, err := s.waitingTasks(members)
	if err != nil {
		return nil, err
	}
	dags, err := s.dags(members)
	if err != nil {
		return nil, err
	}
	campaigns := dags
	if !everyJob {
		campaigns = append(campaigns, s.largeArrays(members, waiting)...)
	}
	jobs, err := s.read(members, campaigns)
	if err != nil {
		return nil, err
	}
	if !everyJob {
		jobs = slices.DeleteFunc(jobs, func(job *fullJob) bool {
			return slices.ContainsFunc(dags, func(dag *campaign) bool { return dag.dagman == job })
		})
	}
	for _, tasks := range waiting {
		if !slices.ContainsFunc(campaigns, func(c *campaign) bool { return c.waiting == tasks }) {
			jobs = append(jobs, tasks.asJob())
		}
	}
	if len(jobs)+len(campaigns) == 0 {
		return nil, fmt.Errorf("there is no job %s in the lake at %s; etl status shows which months it holds",
			cmp.Or(id.key, id.text), source.Lake.Dir())
	}
	return &Answer{campaigns: campaigns, jobs: jobs, namesClusters: len(source.All) > 1}, nil
}

// search is one call of [Find]. Nearly every scan names job numbers, so that
// statistics rule out most of the lake.
type search struct {
	reader
	id ID
}

// read adds the members of each campaign to it, and returns the other named jobs.
func (s *search) read(named []*member, campaigns []*campaign) (alone []*fullJob, _ error) {
	members := slices.Clone(named)
	for _, c := range campaigns {
		members = append(members, c.members...)
	}
	if len(members) == 0 {
		return nil, nil
	}
	byKey, rows := index(members)
	err := s.eachJob(query.Question{Source: s.Source, Period: always}, rows, func(job *fullJob) error {
		switch m := byKey[inCluster{job.Cluster, job.JobKey}]; {
		case m == nil:
		case m.campaign != nil:
			m.campaign.add(job)
		default:
			m.job = job
		}
		return nil
	})
	for _, m := range named {
		if m.job != nil {
			alone = append(alone, m.job)
		}
		if m.dag != nil {
			m.dag.dagman = m.job
		}
	}
	return alone, err
}

// index returns the members by key, and the query for their rows.
func index(members []*member) (map[inCluster]*member, load.Query) {
	byKey := make(map[inCluster]*member, len(members))
	keys, numbers := make([]string, len(members)), make([]int64, len(members))
	for i, m := range members {
		byKey[inCluster{m.cluster, m.key}] = m
		keys[i], numbers[i] = m.key, schemas.LeadingNumber(m.id).Value()
	}
	return byKey, load.Query{JobRanges: ranges.SetOf(numbers...), Match: matching("job_key", keys...)}
}
