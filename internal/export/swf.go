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
	"sync"
	"time"

	"github.com/lanrat/extsort"

	"github.com/joblake/joblake/internal/base/terminal"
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

	// linesPerSort is how many lines are sorted in memory at a time.
	linesPerSort = 50_000
)

var swfColumns = []string{
	"wait_seconds", "wall_seconds", "alloc_cpus", "cpu_seconds", "peak_memory_bytes", "request_cpus", "time_limit_seconds",
	"request_memory_bytes", "state", "user_name", "group_name", "queue",
}

// swfJob is a job before its names are numbered.
type swfJob struct {
	submit, last time.Time
	// figures is fields 3 to 11.
	figures                     string
	user, group, queue, cluster string
}

// trace is what the header and the numbering need to know of all jobs.
type trace struct {
	jobs                            int64
	first, last                     time.Time
	users, groups, queues, clusters numbering
}

func writeSWF(ctx context.Context, r Request, file io.Writer, result *Result) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	unsorted := make(chan string, 1024)
	config := extsort.DefaultConfig()
	config.ChunkSize, config.NumWorkers, config.TempFilesDir = linesPerSort, 1, r.Dir
	sorter, sorted, sortErr := extsort.Strings(unsorted, config)
	var sorting sync.WaitGroup
	sorting.Go(func() {
		sorter.Sort(ctx)
		// If the sort failed, the scan must still be able to end.
		for range unsorted { //nolint:revive // The lines are of no use then.
		}
	})

	var all trace
	err := query.JobScan[[]swfJob]{Columns: swfColumns, Read: readSWFJobs, Collect: func(jobs []swfJob) {
		for i := range jobs {
			result.Jobs++
			unsorted <- all.add(&jobs[i])
		}
	}}.Run(ctx, r.Question)
	close(unsorted)
	sorting.Wait()
	if err != nil {
		return err
	}

	// The file keeps the first error of writing, and returns it when it is flushed.
	all.writeHeader(file, r.Question.Period.Zone)
	number := 0
	for line := range sorted {
		number++
		submit, fields := splitSortable(line)
		fmt.Fprintln(file, number, submit.Unix()-all.first.Unix(), fields)
	}
	return cmp.Or(ctx.Err(), cannotWrite(r.Dir, <-sortErr))
}

func readSWFJobs(rows iter.Seq[*query.Row[schemas.Job]]) (jobs []swfJob) {
	for row := range rows {
		job := row.Stored
		jobs = append(jobs, swfJob{
			submit: cmp.Or(job.SubmitTime, job.StartTime, job.FirstEventTime).Value(), last: cmp.Or(job.EndTime, job.LastEventTime).Value(),
			figures: swfFigures(job),
			user:    job.UserName, group: job.GroupName, queue: job.Queue, cluster: row.Cluster,
		})
	}
	return jobs
}

func swfFigures(job *schemas.Job) string {
	const kib = 1024
	wall := job.WallSeconds
	if !job.StartTime.Valid() && wall.Value() == 0 {
		wall = schemas.Float{} // In the format, 0 is a run of under half a second.
	}
	one := schemas.IntOf(1)
	var text []byte
	for _, figure := range [...]float64{
		per(job.WaitSeconds, one), per(wall, one), per(job.AllocCPUs, one), per(job.CPUSeconds, job.AllocCPUs),
		per(job.PeakMemoryBytes, job.AllocCPUs) / kib, per(job.RequestCPUs, one), per(job.TimeLimitSeconds, one),
		per(job.RequestMemoryBytes, cmp.Or(job.RequestCPUs, job.AllocCPUs)) / kib,
	} {
		if math.IsNaN(figure) || figure < 0 {
			figure = swfUnknown
		}
		text = append(strconv.AppendInt(text, int64(math.Round(figure)), 10), ' ')
	}
	return string(strconv.AppendInt(text, swfStatus(job.State), 10))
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

// add returns a job's fields from the third on, behind a prefix that sorts by
// submission and then in the order of the lake.
func (t *trace) add(job *swfJob) (sortable string) {
	if t.jobs == 0 || job.submit.Before(t.first) {
		t.first = job.submit
	}
	if job.last.After(t.last) {
		t.last = job.last
	}
	t.jobs++
	// Logs state no dependencies, and the lake tells no application from a job's name.
	const executable, precedingJob, thinkTime = swfUnknown, swfUnknown, swfUnknown
	return fmt.Sprintf("%016x%016x%s %d %d %d %d %d %d %d", job.submit.UnixMicro(), t.jobs, job.figures, t.users.of(job.user),
		t.groups.of(job.group), executable, t.queues.of(job.queue), t.clusters.of(job.cluster), precedingJob, thinkTime)
}

func splitSortable(line string) (submit time.Time, fields string) {
	micros, _ := strconv.ParseInt(line[:16], 16, 64) // add wrote it.
	return time.UnixMicro(micros), line[32:]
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
		comment("StartTime", t.first.In(zone).Format(time.UnixDate))
		comment("EndTime", t.last.In(zone).Format(time.UnixDate))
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
	comment("Note", "A job that ran several times has one line, with the wait for its first start and the run time of all its attempts.")
	comment("Note", "Status -1 is a job that had not ended, or whose end is not known.")
}

// numbering numbers names from 1, in the order in which they come.
type numbering struct {
	names   []string
	numbers map[string]int
}

func (n *numbering) of(name string) int {
	if name == "" {
		return swfUnknown
	}
	if n.numbers == nil {
		n.numbers = map[string]int{}
	}
	if n.numbers[name] == 0 {
		name = strings.Clone(name) // It would keep its file's rows in memory.
		n.names = append(n.names, name)
		n.numbers[name] = len(n.names)
	}
	return n.numbers[name]
}
