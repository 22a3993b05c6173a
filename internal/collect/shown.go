package collect

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// shownJob is the little that the collector reads back of a job in a poll or a dump.
type shownJob struct {
	// id is the plain number.
	id, user string
	isOpen   bool
	// The times are 0 if they are not known. Only a poll says since when a job runs.
	submitUnix, runsSinceUnix int64
}

// finalStates are those of a job that the controller is done with.
var finalStates = strings.Fields(`COMPLETED CANCELLED FAILED TIMEOUT OUT_OF_MEMORY NODE_FAIL
	PREEMPTED BOOT_FAIL DEADLINE REVOKED`)

// readJobs visits the jobs in a poll or dump that a collector has written.
func readJobs(path string, visit func(shownJob)) error {
	err := readFile(path, func(content io.Reader) error {
		r := bufio.NewReaderSize(content, bufferBytes)
		switch first, err := r.Peek(1); {
		case err != nil:
			return err
		case first[0] == '#':
			return readDump(r, visit)
		case first[0] == dateLabel[0]:
			return readTextPoll(r, visit)
		}
		_, err := readJSONPoll(r, func(job []byte) { visit(jobInJSON(job)) })
		return err
	})
	if err != nil {
		return fmt.Errorf("cannot read %s: %w", path, err)
	}
	return nil
}

func readDump(r *bufio.Reader, visit func(shownJob)) error {
	var header []string
	for {
		line, err := r.ReadString('\n')
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		switch id, _, _ := strings.Cut(line, "|"); {
		case line[0] == '#', strings.Contains(id, "."): // The opening or closing line, or a step.
		case id == "JobID":
			header = strings.Split(line, "|")
		default:
			visit(jobInRow(header, strings.Split(line, "|")))
		}
	}
}

func jobInRow(header, values []string) shownJob {
	value := func(column string) string {
		if at := slices.Index(header, column); at >= 0 && at < len(values) {
			return values[at]
		}
		return ""
	}
	job := shownJob{id: value("JobIDRaw"), submitUnix: parseUnix(value("Submit")), isOpen: parseUnix(value("End")) == 0}
	if job.id == "" {
		job.id = values[0]
	}
	return job
}

// polledValue finds the keys that start a line, which [isPlainRecord] has made sure are scontrol's own.
var polledValue = regexp.MustCompile(`(?m)^   (UserId|JobState|SubmitTime|StartTime)=([^ (\n]*)`)

func readTextPoll(r io.Reader, visit func(shownJob)) error {
	text, err := io.ReadAll(r)
	for _, record := range splitRecords(string(text)) {
		values := map[string]string{}
		for _, match := range polledValue.FindAllStringSubmatch(record.text, -1) {
			values[match[1]] = match[2]
		}
		visit(polledJob(record.id, values["UserId"], values["JobState"], values["SubmitTime"], values["StartTime"]))
	}
	return err
}

func jobInJSON(job []byte) shownJob {
	value := func(key string) string { return unwrap(gjson.GetBytes(job, key)) }
	return polledJob(value("job_id"), value("user_name"), value("job_state"), value("submit_time"), value("start_time"))
}

// unwrap undoes the forms of 23.11 and later, where a time is wrapped in an object, and
// the state is the first of a list.
func unwrap(value gjson.Result) string {
	switch {
	case value.IsObject():
		return value.Get("number").String()
	case value.IsArray():
		return value.Get("0").String()
	}
	return value.String()
}

func polledJob(id, user, state, submit, start string) shownJob {
	job := shownJob{id: id, user: user, isOpen: !slices.Contains(finalStates, state), submitUnix: parseUnix(submit)}
	if state == "RUNNING" {
		job.runsSinceUnix = parseUnix(start)
	}
	return job
}

// parseUnix returns 0 for Unknown, None and their like.
func parseUnix(text string) int64 {
	seconds, _ := strconv.ParseInt(text, 10, 64)
	return seconds
}
