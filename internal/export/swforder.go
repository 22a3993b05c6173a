package export

import (
	"context"
	"errors"
	"iter"
	"maps"
	"slices"

	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/internal/query"
	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/schemas"
)

// linesPerPass bounds the memory of a trace: at most twice as many lines are held. Only a test changes it.
var linesPerPass = 200_000

// swfLine is a job's fields from the third on.
type swfLine struct {
	submit schemas.Time
	fields string
}

// cursor is a place in the order of a trace, which is by submission and then that of the
// lake. It lies after all jobs submitted before from, and after the first skip of those
// submitted at that moment, as the tasks of a large array are.
type cursor struct {
	from schemas.Time
	skip int
}

func (c *cursor) advance(past swfLine) {
	if past.submit != c.from {
		*c = cursor{from: past.submit}
	}
	c.skip++
}

// eachLine visits the trace's lines in order. The lake is filed by day, so each pass reads
// and sorts the jobs of a few days, and nothing has to be sorted on disk.
func (t *trace) eachLine(ctx context.Context, q query.Question, visit func(swfLine)) error {
	at := cursor{from: t.first}
	for left := t.jobs; left > 0; {
		lines, err := t.linesAfter(ctx, q, at)
		if err != nil {
			return err
		}
		if len(lines) == 0 {
			return errors.New("nothing was exported, because jobs were missing when the lake was read again; see etl verify")
		}
		for _, line := range lines {
			visit(line)
			at.advance(line)
		}
		left -= int64(len(lines))
	}
	return nil
}

// linesAfter returns the next lines, in order.
func (t *trace) linesAfter(ctx context.Context, q query.Question, at cursor) (lines []swfLine, _ error) {
	from, end := at.from, t.endOfPass(at.from)
	until := end
	sortLines := func() {
		slices.SortStableFunc(lines, func(a, b swfLine) int { return a.submit.Compare(b.submit) })
	}
	err := query.JobScan[[]swfLine]{
		Columns: slices.Concat(swfNameColumns, swfFigureColumns),
		MayMatter: func(file load.File) bool {
			first, last, isKnown := file.Times()
			return !isKnown || first.Before(end) && !last.Before(from)
		},
		Read: func(rows iter.Seq[*query.Job]) (read []swfLine) {
			for row := range rows {
				if submit := submission(&row.Job); !submit.Before(from) && submit.Before(end) {
					read = append(read, swfLine{submit, t.fieldsOf(row.Cluster, &row.Job)})
				}
			}
			return read
		},
		Collect: func(read []swfLine) {
			for _, line := range read {
				if line.submit == from && at.skip > 0 {
					at.skip--
				} else if line.submit.Before(until) {
					lines = append(lines, line)
				}
				if len(lines) == 2*linesPerPass {
					// The later half is left to the next pass.
					sortLines()
					lines = lines[:linesPerPass]
					until = lines[linesPerPass-1].submit
				}
			}
		},
	}.Run(ctx, q)
	sortLines()
	return lines, err
}

// endOfPass returns the midnight by which the days after that of from have enough jobs for a pass.
func (t *trace) endOfPass(from schemas.Time) schemas.Time {
	last, jobs := calendar.DayOf(from), 0
	for _, day := range slices.Sorted(maps.Keys(t.jobsByDay)) {
		if day > last && jobs < linesPerPass {
			last = day
			jobs += t.jobsByDay[day]
		}
	}
	return (last + 1).Start()
}
