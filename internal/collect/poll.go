package collect

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"strings"
	"time"
)

// maxSecondLooks bounds the requests that one poll makes for single jobs.
const maxSecondLooks = 100

var errNotAPoll = errors.New("its output is not a JSON list of jobs")

// pollController adds the jobs that the controller knows now. Only it shows those that are
// held or wait for another.
func (c *collector) pollController(ctx context.Context) error {
	now := c.now()
	file := newFile{name: "scontrol-" + formatNameTime(now), month: now}
	err := c.archive.add(func(w io.Writer) (newFile, error) {
		_, err := c.stream(ctx, func(r *bufio.Reader) error { return checkJSONPoll(io.TeeReader(r, w)) },
			"scontrol", "--json", "--all", "--details", "show", "job")
		return file, err
	})
	// JSON needs 23.02 and a plugin, and each way to lack it has other words.
	if !isExit(err) && !errors.Is(err, errNotAPoll) {
		return err
	}
	return c.archive.add(func(w io.Writer) (newFile, error) { return file, c.writeTextPoll(ctx, w) })
}

// checkJSONPoll reads scontrol's JSON to its end, one job at a time.
func checkJSONPoll(r io.Reader) error {
	decoder := json.NewDecoder(r)
	if !nextTokenIs(decoder, '{') {
		return errNotAPoll
	}
	hasJobs := false
	for decoder.More() {
		key, err := decoder.Token()
		if err != nil {
			return errNotAPoll
		}
		var ok bool
		switch key {
		case "jobs":
			ok, hasJobs = skipList(decoder), true
		case "errors":
			var reported []json.RawMessage
			ok = decoder.Decode(&reported) == nil && len(reported) == 0
		default:
			ok = decoder.Decode(new(json.RawMessage)) == nil
		}
		if !ok {
			return errNotAPoll
		}
	}
	if !hasJobs || !nextTokenIs(decoder, '}') {
		return errNotAPoll
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return errNotAPoll
	}
	return nil
}

func nextTokenIs(decoder *json.Decoder, want json.Delim) bool {
	token, err := decoder.Token()
	return err == nil && token == want
}

func skipList(decoder *json.Decoder) bool {
	if !nextTokenIs(decoder, '[') {
		return false
	}
	var item json.RawMessage
	for decoder.More() {
		if decoder.Decode(&item) != nil {
			return false
		}
	}
	return nextTokenIs(decoder, ']')
}

// writeTextPoll keeps the records that no job's own text can have made or changed.
func (c *collector) writeTextPoll(ctx context.Context, w io.Writer) error {
	// A job that is listed before and after the poll has a true record in it, so
	// a false one is a second claim to its id.
	listed, err := c.listJobs(ctx)
	if err != nil {
		return err
	}
	polledAt := c.now()
	text, _, err := c.output(ctx, "scontrol", "--all", "--details", "show", "job")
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
		c.advisef("the poll leaves out %d of its jobs, such as %s, since a name, comment or path could be taken for a part of a record; "+
			"sacct has them once they are eligible", len(leftOut), leftOut[0])
	}
	if len(kept) == 0 && len(leftOut) == len(doubted) {
		return errNothing
	}
	return nil
}

// lookAgain asks for each job alone, which frees it of what other jobs' text did to the poll.
func (c *collector) lookAgain(ctx context.Context, w io.Writer, ids []string) (leftOut []string, err error) {
	asked := min(len(ids), maxSecondLooks)
	for _, id := range ids[:asked] {
		polledAt := c.now()
		text, _, err := c.output(ctx, "scontrol", "--all", "--details", "show", "job", id)
		if err != nil && !isExit(err) {
			return nil, err
		}
		kept, _ := siftRecords(text, map[string]bool{id: true})
		// An exit says that the job is gone.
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
	text, _, err := c.output(ctx, "squeue", "--all", "--noheader", "--states=all", "--format=%A")
	listed := map[string]bool{}
	for id := range strings.FieldsSeq(text) {
		listed[id] = true
	}
	return listed, err
}

// writeRecords puts a date above the records, which have no time of their own.
func writeRecords(w io.Writer, polledAt time.Time, records ...polledRecord) error {
	if _, err := fmt.Fprintf(w, "captured %s\n", polledAt.UTC().Format(time.RFC3339)); err != nil {
		return err
	}
	for _, record := range records {
		if _, err := io.WriteString(w, record.text+"\n\n"); err != nil {
			return err
		}
	}
	return nil
}
