package export

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"iter"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/internal/base/terminal"
	"github.com/joblake/joblake/internal/capacity"
	"github.com/joblake/joblake/internal/query"
	"github.com/joblake/joblake/schemas"
)

// The Standard Workload Format, version 2.2, is defined by the Parallel Workloads
// Archive: https://www.cs.huji.ac.il/labs/parallel/workload/swf.html

const (
	swfUnknown   = -1
	swfFailed    = 0
	swfCompleted = 1
	swfCancelled = 5
)

var (
	swfNameColumns   = []string{"user_name", "group_name", "queue"}
	swfFigureColumns = []string{
		"wait_seconds", "wall_seconds", "alloc_cpus", "cpu_seconds", "peak_memory_bytes",
		"request_cpus", "time_limit_seconds", "request_memory_bytes", "state",
	}
)

// trace is what the header, the numbering and the sorting need to know of all jobs.
type trace struct {
	jobs                            int64
	jobsByDay                       map[calendar.Day]int
	first, last                     schemas.Time
	users, groups, queues, clusters numbering
	// maxProcs and maxNodes are NULL unless the size of each cluster is known.
	maxProcs, maxNodes schemas.Int
}

func writeSWF(ctx context.Context, r Request, file io.Writer, result *Result) error {
	all, err := surveyTrace(ctx, r.Question)
	if err != nil {
		return err
	}
	if err := all.measureClusters(r); err != nil {
		return err
	}
	// The file keeps the first error of writing, and returns it when it is flushed.
	all.writeHeader(file, r.Question.Period.Zone)
	return all.eachLine(ctx, r.Question, func(line swfLine) {
		result.Jobs++
		fmt.Fprintln(file, result.Jobs, line.submit.Unix()-all.first.Unix(), line.fields)
	})
}

func submission(job *schemas.Job) schemas.Time {
	return cmp.Or(job.SubmitTime, job.StartTime, job.FirstEventTime)
}

// surveyedJob is what one job adds to a trace.
type surveyedJob struct {
	submit, last                schemas.Time
	user, group, queue, cluster string
}

func surveyTrace(ctx context.Context, q query.Question) (*trace, error) {
	t := &trace{jobsByDay: map[calendar.Day]int{}}
	return t, query.JobScan[[]surveyedJob]{
		Columns: swfNameColumns,
		Read: func(rows iter.Seq[*query.Job]) (jobs []surveyedJob) {
			for row := range rows {
				job := &row.Job
				jobs = append(jobs, surveyedJob{
					submit: submission(job), last: cmp.Or(job.EndTime, job.LastEventTime),
					user: job.UserName, group: job.GroupName, queue: job.Queue, cluster: row.Cluster,
				})
			}
			return jobs
		},
		Collect: t.add,
	}.Run(ctx, q)
}

func (t *trace) add(jobs []surveyedJob) {
	for _, job := range jobs {
		t.jobs++
		t.jobsByDay[calendar.DayOf(job.submit)]++
		t.first, t.last = t.first.Min(job.submit), t.last.Max(job.last)
		t.users.add(job.user)
		t.groups.add(job.group)
		t.queues.add(job.queue)
		t.clusters.add(job.cluster)
	}
}

// measureClusters adds up the largest sizes that the trace's clusters had in its time.
func (t *trace) measureClusters(r Request) error {
	clusters, err := capacity.Read(r.Question, r.Capacity)
	if clusters == nil {
		return err
	}
	knowsProcs, knowsNodes := true, true
	var procs, nodes schemas.Int
	for _, name := range t.clusters.names {
		ownProcs, ownNodes := clusters.Largest(name, t.first, t.last.AddSeconds(1))
		procs, knowsProcs = procs.Add(ownProcs), knowsProcs && ownProcs.Valid()
		nodes, knowsNodes = nodes.Add(ownNodes), knowsNodes && ownNodes.Valid()
	}
	if knowsProcs {
		t.maxProcs = procs
	}
	if knowsNodes {
		t.maxNodes = nodes
	}
	return nil
}

// fieldsOf returns fields 3 to 18 of a job's line.
func (t *trace) fieldsOf(cluster string, job *schemas.Job) string {
	const kib = 1024
	// Logs state no dependencies, and the lake tells no application from a job's name.
	const executable, precedingJob, thinkTime = swfUnknown, swfUnknown, swfUnknown
	wall := job.WallSeconds
	if !job.StartTime.Valid() && wall.Value() == 0 {
		wall = schemas.Float{} // In the format, 0 is a run of under half a second.
	}
	one := schemas.IntOf(1)
	text := make([]byte, 0, 128)
	for _, field := range [...]int64{
		whole(per(job.WaitSeconds, one)),
		whole(per(wall, one)),
		whole(per(job.AllocCPUs, one)),
		whole(per(job.CPUSeconds, job.AllocCPUs)),
		whole(per(job.PeakMemoryBytes, job.AllocCPUs) / kib),
		whole(per(job.RequestCPUs, one)),
		whole(per(job.TimeLimitSeconds, one)),
		whole(per(job.RequestMemoryBytes, cmp.Or(job.RequestCPUs, job.AllocCPUs)) / kib),
		swfStatus(job.State),
		t.users.of(job.UserName), t.groups.of(job.GroupName), executable,
		t.queues.of(job.Queue), t.clusters.of(cluster), precedingJob, thinkTime,
	} {
		text = strconv.AppendInt(append(text, ' '), field, 10)
	}
	return string(text[1:])
}

func whole(figure float64) int64 {
	if math.IsNaN(figure) || figure < 0 {
		return swfUnknown
	}
	return int64(math.Round(figure))
}

type nullable[N any] interface {
	Valid() bool
	Value() N
}

// per divides an amount by a count, and returns NaN if either is unknown.
func per[N int64 | float64](amount nullable[N], count schemas.Int) float64 {
	if !amount.Valid() || count.Value() <= 0 {
		return math.NaN()
	}
	return float64(amount.Value()) / float64(count.Value())
}

func swfStatus(state string) int64 {
	switch state {
	case schemas.Completed:
		return swfCompleted
	case schemas.Cancelled:
		return swfCancelled
	case schemas.Pending, schemas.Held, schemas.Running, schemas.Suspended, schemas.Unknown:
		return swfUnknown
	default:
		return swfFailed
	}
}

func (t *trace) writeHeader(file io.Writer, zone *time.Location) {
	comment := func(label string, value any) {
		fmt.Fprintf(file, "; %s: %s\n", label, terminal.Printable(fmt.Sprint(value)))
	}
	comment("Version", "2.2")
	comment("Conversion", "joblake (etl export)")
	comment("MaxJobs", t.jobs)
	comment("MaxRecords", t.jobs)
	comment("Preemption", "No")
	if t.jobs > 0 {
		comment("UnixStartTime", t.first.Unix())
		comment("TimeZoneString", zone)
		comment("StartTime", t.first.Value().In(zone).Format(time.UnixDate))
		comment("EndTime", t.last.Value().In(zone).Format(time.UnixDate))
	}
	if t.maxNodes.Valid() {
		comment("MaxNodes", t.maxNodes)
	}
	if t.maxProcs.Valid() {
		comment("MaxProcs", t.maxProcs)
	}
	comment("MaxQueues", len(t.queues.names))
	comment("Queues", "the scheduler's queues, which Slurm calls partitions")
	for i, name := range t.queues.names {
		comment("Queue", fmt.Sprint(i+1, " ", name))
	}
	comment("MaxPartitions", len(t.clusters.names))
	comment("Partitions", "clusters, each with a scheduler of its own")
	for i, name := range t.clusters.names {
		comment("Partition", fmt.Sprint(i+1, " ", name))
	}
	comment("Note", "A job that ran several times has one line, "+
		"with the wait for its first start and the run time of all its attempts.")
	comment("Note", "Status -1 is a job that had not ended, or whose end is not known.")
}

// numbering numbers names from 1, in the order in which they come.
type numbering struct {
	names   []string
	numbers map[string]int64
}

func (n *numbering) add(name string) {
	if name == "" || n.numbers[name] != 0 {
		return
	}
	if n.numbers == nil {
		n.numbers = map[string]int64{}
	}
	name = strings.Clone(name) // It would keep its file's other names in memory.
	n.names = append(n.names, name)
	n.numbers[name] = int64(len(n.names))
}

func (n *numbering) of(name string) int64 { return cmp.Or(n.numbers[name], swfUnknown) }
