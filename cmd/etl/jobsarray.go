package main

import (
	"fmt"
	"io"
	"strings"

	"github.com/joblake/joblake/internal/base/ranges"
	"github.com/joblake/joblake/internal/query"
)

// arrayColumns are those of the rows that an [arrayWriter] takes.
var arrayColumns = []string{"cluster", "job_id", "parent_job_id", "task_id"}

// arrayWriter prints the tasks of one array as sbatch --array takes them: 1,8-10. It prints
// nothing unless all jobs are of that array, since their numbers would rerun the wrong work.
type arrayWriter struct {
	out io.Writer
	// cluster and array are those of the first job.
	cluster, array string
	tasks          ranges.Set
	// isListed holds the tasks that have a row of their own.
	isListed map[int64]bool
}

func (w *arrayWriter) Write(values []any) error {
	var texts [4]string
	for i := range texts {
		texts[i], _ = values[i].(string)
	}
	cluster, id := texts[0], texts[1]
	array, task := texts[2], texts[3]
	if w.array == "" {
		w.cluster, w.array = cluster, array
	}
	const takesOne = "--format array takes the tasks of one array, but "
	switch {
	case task == "" || strings.Contains(id, "+"): // 123+1 is a part of a heterogeneous job.
		return query.AskErrorf(takesOne+"job %s is in none; choose one with --where parent_job_id=NUMBER, or use --format ids", id)
	case cluster != w.cluster:
		return query.AskErrorf(takesOne+"there are jobs in %s and in %s; choose with --cluster and --where parent_job_id=NUMBER",
			w.cluster, cluster)
	case array != w.array:
		return query.AskErrorf(takesOne+"there are jobs of %s and of %s; choose one, as with --where parent_job_id=%[1]s", w.array, array)
	}
	return w.add(id, task)
}

// add takes one task, or a range such as [5-99:2] that was cancelled while it waited.
func (w *arrayWriter) add(id, task string) error {
	list := ranges.ParseTasks(task)
	if list == nil || list.Len() > ranges.MaxArrayTasks {
		return fmt.Errorf("the tasks of %s cannot be read, as when Slurm has cut their list short; use --format ids", id)
	}
	if !strings.HasPrefix(task, "[") {
		if w.isListed[list[0].First] {
			return query.AskErrorf("several arrays have had the number %s; choose one with --from and --to", w.array)
		}
		w.isListed[list[0].First] = true
	}
	for _, r := range list {
		for number := r.First; number <= r.Last; number += r.Step {
			w.tasks.Add(number, number)
		}
	}
	return nil
}

func (w *arrayWriter) Close() (err error) {
	if len(w.tasks) > 0 {
		_, err = fmt.Fprintln(w.out, w.tasks.Joined())
	}
	return err
}
