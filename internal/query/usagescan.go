package query

import (
	"context"
	"iter"
	"slices"
	"strings"

	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/schemas"
)

// UsageRow is a row of the view usage_detail: what one attempt used on one day.
// What a job used in attempts that no log shows is a row too, with the job's own
// names and no outcome.
type UsageRow struct {
	Row[schemas.Attempt]
	Usage
	// Doubts are those of its job, if the scan is an audit.
	Doubts []string

	// joined is nil for a job of one attempt. serial tells those apart within a part.
	joined *joinedJob
	serial int
}

// UsageScan is a [Scan] of the usage in a question's period. A condition holds for
// each attempt and day by itself, unless only jobs have its column.
type UsageScan[Result any] struct {
	// Only what Fields and Columns name is sure to be read.
	Fields  Fields[schemas.Attempt]
	Columns []string
	// Audit adds what tells whether hours can be trusted: doubts, and a row of unknown
	// usage for each job that ended with no start on record.
	Audit   bool
	Read    func(rows iter.Seq[*UsageRow]) Result
	Collect func(Result)
}

// Run reads the usage, in an order that does not depend on the workers.
func (s UsageScan[Result]) Run(ctx context.Context, q Question) error {
	attemptFields, jobFields := q.attemptFields(), q.JobFields()
	where, others, err := newFilter(attemptFields, q.Where)
	if err != nil {
		return err
	}
	jobWhere, unknown, err := newFilter(jobFields, others)
	if err != nil {
		return err
	}
	if len(unknown) > 0 {
		onlyOfJobs := slices.DeleteFunc(jobFields, func(f Field[schemas.Job]) bool { return attemptFields.index(f.Name) >= 0 })
		return unknownName(unknown[0].Name, append(attemptFields.Names(), onlyOfJobs.Names()...))
	}
	reader := usageReader[Result]{UsageScan: s, q: q, where: where, jobWhere: jobWhere, outdated: q.IsOutdated()}
	for _, batch := range q.batches(q.Period) {
		if err := reader.readBatch(ctx, batch); err != nil {
			return err
		}
	}
	return nil
}

type usageReader[Result any] struct {
	UsageScan[Result]
	q        Question
	where    filter[schemas.Attempt]
	jobWhere filter[schemas.Job]
	outdated bool

	// Of the batch in hand. chosen is nil if no condition is about jobs.
	chosen  jobSet
	joined  map[string]*joinedJob
	numbers jobNumbers
}

// joinedJob is a job whose attempts need something of it, or it of them.
type joinedJob struct {
	attemptSums
	key                                  string
	wallSeconds, coreSeconds, gpuSeconds schemas.Float
	doubts                               []string
	isUnknown                            bool
	countedIn                            []*JobCount
}

func (r *usageReader[Result]) readBatch(ctx context.Context, b batch) (err error) {
	if len(r.jobWhere.fields) > 0 {
		if r.chosen, err = r.q.chooseJobs(ctx, r.jobWhere, b.jobs); err != nil {
			return err
		}
	}
	// Each step needs all that the one before has collected.
	r.joined, r.numbers = map[string]*joinedJob{}, jobNumbers{}
	if err := r.q.Execute(ctx, r.joinScan(b.jobs)); err != nil {
		return err
	}
	if err := r.q.Execute(ctx, r.attemptScan(b.attempts)); err != nil {
		return err
	}
	keys := r.jobsBeyondAttempts()
	if len(keys) == 0 {
		return nil
	}
	return r.q.Execute(ctx, r.restScan(b.jobs, keys))
}

func (r *usageReader[Result]) joinScan(files []load.File) AnyScan {
	columns := slices.Concat(jobColumns, []string{"job_number", "core_seconds", "gpu_seconds"})
	if r.Audit {
		columns = append(columns, "doubts")
	}
	type part struct {
		joined  []*joinedJob
		numbers jobNumbers
	}
	return JobScan[part]{
		Columns: columns,
		Read: func(jobs iter.Seq[*Row[schemas.Job]]) (p part) {
			for row := range jobs {
				job := row.Stored
				p.numbers.add(job.JobNumber)
				isUnknown := r.Audit && job.AttemptCount.Value() == 0 && !job.WallSeconds.Valid()
				if needsJoin(job) || isUnknown || len(job.Doubts) > 0 {
					p.joined = append(p.joined, newJoinedJob(job, isUnknown))
				}
			}
			return p
		},
		Collect: func(p part) {
			r.numbers.merge(p.numbers)
			for _, job := range p.joined {
				r.joined[job.key] = job
			}
		},
	}.of(r.q, filter[schemas.Job]{}, files)
}

// newJoinedJob copies its texts, since those of a row share memory with thousands of others.
func newJoinedJob(job *schemas.Job, isUnknown bool) *joinedJob {
	joined := &joinedJob{
		attemptSums: attemptSums{lastEventTime: job.LastEventTime}, key: strings.Clone(job.JobKey), isUnknown: isUnknown,
		wallSeconds: job.WallSeconds, coreSeconds: job.CoreSeconds, gpuSeconds: job.GPUSeconds,
	}
	for _, doubt := range job.Doubts {
		joined.doubts = append(joined.doubts, strings.Clone(doubt))
	}
	return joined
}

func (r *usageReader[Result]) columns() []string {
	return slices.Concat(r.Columns, r.Fields.columns(), r.where.fields.columns())
}

func (r *usageReader[Result]) attemptScan(files []load.File) AnyScan {
	type joinedAttempt struct {
		job  *joinedJob
		used Usage
	}
	type part struct {
		result   Result
		attempts []joinedAttempt
	}
	return Scan[schemas.Attempt, *part]{
		Table: schemas.Attempts, Files: files,
		Query: load.Query{Columns: slices.Concat(attemptColumns, r.columns()), JobRanges: r.numbers.jobRanges()},
		Read: func(cluster string, attempts iter.Seq[*schemas.Attempt]) *part {
			p := new(part)
			p.result = r.Read(func(yield func(*UsageRow) bool) {
				split := r.newSplit(cluster, yield)
				for attempt := range attempts {
					if r.outdated {
						FillAttempt(attempt)
					}
					job, span := r.joined[attempt.JobKey], spanOf(attempt, nil)
					if job != nil {
						span = spanOf(attempt, &job.attemptSums)
						p.attempts = append(p.attempts, joinedAttempt{job, span.Usage})
					}
					if !split(attempt, job, span) {
						return
					}
				}
			})
			return p
		},
		Collect: func(p *part) {
			for _, attempt := range p.attempts {
				attempt.job.used.Add(attempt.used)
			}
			r.Collect(p.result)
		},
	}
}

// jobsBeyondAttempts returns, sorted, the keys of the jobs that need a row of their own.
func (r *usageReader[Result]) jobsBeyondAttempts() (keys []string) {
	var totals schemas.Job
	for key, job := range r.joined {
		totals.WallSeconds, totals.CoreSeconds, totals.GPUSeconds = job.wallSeconds, job.coreSeconds, job.gpuSeconds
		if _, isMissing := job.missing(&totals); isMissing || job.isUnknown {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	return keys
}

// restScan reads the given jobs again, since keeping their rows would take memory.
func (r *usageReader[Result]) restScan(files []load.File, keys []string) AnyScan {
	return Scan[schemas.Job, Result]{
		Table: schemas.Jobs, Files: files, Collect: r.Collect,
		Query: load.Query{
			Columns: slices.Concat(jobColumns, missingColumns, r.columns()),
			Match:   &load.TextMatch{Columns: []string{"job_key"}, Texts: keys},
		},
		Read: func(cluster string, jobs iter.Seq[*schemas.Job]) Result {
			return r.Read(func(yield func(*UsageRow) bool) {
				split := r.newSplit(cluster, yield)
				for job := range jobs {
					joined := r.joined[job.JobKey]
					span, _ := joined.missing(job)
					if joined.isUnknown {
						span.Start, span.End = job.LastEventTime, job.LastEventTime
					}
					if !split(unseenAttempt(job), joined, span) {
						return
					}
				}
			})
		},
	}
}

// unseenAttempt stands for the attempts of a job that no log shows.
func unseenAttempt(j *schemas.Job) *schemas.Attempt {
	return &schemas.Attempt{
		JobKey: j.JobKey, Scheduler: j.Scheduler, JobID: j.JobID, JobNumber: j.JobNumber, UserName: j.UserName, GroupName: j.GroupName,
		Account: j.Account, Queue: j.Queue, QOS: j.QOS, Reservation: j.Reservation, WCKey: j.WCKey, GridSite: j.GridSite, GPUType: j.GPUType,
	}
}

// newSplit returns the call that yields a part's rows for one span, and reports
// whether more are wanted.
func (r *usageReader[Result]) newSplit(cluster string, yield func(*UsageRow) bool) func(*schemas.Attempt, *joinedJob, Span) bool {
	row, splitter, traits := &UsageRow{Row: Row[schemas.Attempt]{Cluster: cluster}}, NewSplitter(r.q.Period), new(Traits)
	needsLabels := r.Fields.hasLabel() || r.where.fields.hasLabel()
	return func(attempt *schemas.Attempt, job *joinedJob, span Span) bool {
		if r.chosen != nil && !r.chosen.has(attempt.JobKey) {
			return true
		}
		row.Stored, row.joined, row.Doubts = attempt, job, nil
		row.serial++
		if job != nil {
			row.Doubts = job.doubts
		}
		for row.Day, row.Usage = range splitter.Split(span) {
			if needsLabels {
				*traits = TraitsOf(cluster, attempt)
				row.Labels = r.q.Labels.Of(traits, row.Day)
			}
			if r.where.keeps(&row.Row) && !yield(row) {
				return false
			}
		}
		return true
	}
}
