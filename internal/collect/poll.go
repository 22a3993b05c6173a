package collect

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"strings"
	"time"
)

// maxSecondLooks bounds the requests that one poll makes for single jobs.
const maxSecondLooks = 100

// dateLabel starts the line above the records of a text poll.
const dateLabel = "captured "

// pollController adds the jobs that the controller knows now. Only it shows those that are
// held or wait for another. With --local, a federation's other clusters are left out.
func (c *collector) pollController(ctx context.Context) error {
	now := c.now()
	file := newFile{name: "scontrol-" + formatNameTime(now), filedAt: now}
	err := c.archive.add(func(w io.Writer) (newFile, error) {
		_, err := c.stream(ctx, func(r *bufio.Reader) error { return copyJSONPoll(w, r, now) },
			"scontrol", "--json", "--local", "--all", "--details", "show", "job")
		return file, err
	})
	// JSON needs Slurm 23.02 and a plugin. The messages for lacking it vary, so after any
	// failure of scontrol its text is tried.
	if !isExit(err) && !errors.Is(err, errNotAPoll) {
		return err
	}
	return c.archive.add(func(w io.Writer) (newFile, error) { return file, c.writeTextPoll(ctx, w) })
}

// writeTextPoll keeps the records that no job's own text can have made or changed.
func (c *collector) writeTextPoll(ctx context.Context, w io.Writer) error {
	// A job that squeue lists before and after the poll has a true record in it. So if
	// another job's name forges one, the id stands there twice.
	listed, err := c.listJobs(ctx)
	if err != nil {
		return err
	}
	polledAt := c.now()
	text, _, err := c.output(ctx, "scontrol", "--local", "--all", "--details", "show", "job")
	if err != nil {
		return err
	}
	stillListed, err := c.listJobs(ctx)
	if err != nil {
		return err
	}
	maps.DeleteFunc(listed, func(id string, _ bool) bool { return !stillListed[id] })

	kept, doubted := siftRecords(text, listed)
	if err := writeRecords(w, polledAt, kept...); err != nil {
		return err
	}
	leftOut, err := c.lookAgain(ctx, w, doubted)
	if err != nil {
		return err
	}
	if len(leftOut) > 0 {
		c.advisef("the poll leaves out %d of its jobs, such as %s, "+
			"since a name, comment or path could be taken for a part of a record; "+
			"sacct has them once they are eligible", len(leftOut), leftOut[0])
	}
	if len(kept) == 0 && len(leftOut) == len(doubted) {
		return errNothing
	}
	return nil
}

// lookAgain asks for each job alone, so that no other job's text can spoil its record.
func (c *collector) lookAgain(ctx context.Context, w io.Writer, ids []string) (leftOut []string, err error) {
	asked := min(len(ids), maxSecondLooks)
	for _, id := range ids[:asked] {
		polledAt := c.now()
		text, _, err := c.output(ctx, "scontrol", "--local", "--all", "--details", "show", "job", id)
		if err != nil && !isExit(err) {
			return nil, err
		}
		kept, _ := siftRecords(text, map[string]bool{id: true})
		// scontrol fails if the job has gone since the poll.
		if err != nil || len(kept) == 0 {
			leftOut = append(leftOut, id)
			continue
		}
		if err := writeRecords(w, polledAt, kept...); err != nil {
			return nil, err
		}
	}
	return append(leftOut, ids[asked:]...), nil
}

// listJobs returns the raw id of every job that the controller knows.
func (c *collector) listJobs(ctx context.Context) (map[string]bool, error) {
	text, _, err := c.output(ctx, "squeue", "--local", "--all", "--noheader", "--states=all", "--format=%A")
	listed := map[string]bool{}
	for id := range strings.FieldsSeq(text) {
		listed[id] = true
	}
	return listed, err
}

// writeRecords puts a date above the records, which have no time of their own.
func writeRecords(w io.Writer, polledAt time.Time, records ...polledRecord) error {
	if _, err := fmt.Fprintln(w, dateLabel+formatTime(polledAt)); err != nil {
		return err
	}
	for _, record := range records {
		if _, err := io.WriteString(w, record.text+"\n\n"); err != nil {
			return err
		}
	}
	return nil
}
