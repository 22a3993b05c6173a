package transform

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/joblake/joblake/schemas"
)

// Tests write an event as one line, with times in seconds after epoch:
//
//	KIND ID TIME CODE column=value ...
//
// ID is "7.0", "7", "7_1", "7_1(9)" with a raw id, or "7/batch" with a step. A
// controller line's CODE is its type. Other columns follow from the code as
// they do in the parsers, unless the line sets them.
const epoch = 1_700_000_000

var impliedStates = map[string]string{
	"000": "pending", "001": "running", "004": "pending", "005": "completed", "007": "pending", "009": "cancelled",
	"010": "suspended", "011": "running", "012": "held", "013": "pending", "024": "pending",
	"1": "pending", "2": "running", "3": "cancelled", "4": "completed", "5": "held",
	"PENDING": "pending", "REQUEUED": "pending", "RUNNING": "running", "CONFIGURING": "running", "RESIZING": "running",
	"COMPLETING": "running", "SUSPENDED": "suspended", "COMPLETED": "completed", "FAILED": "failed",
	"CANCELLED": "cancelled", "TIMEOUT": "timeout", "NODE_FAIL": "node_fail", "PREEMPTED": "preempted",
	"OUT_OF_MEMORY": "out_of_memory", "FOO": "unknown",
	"submit": "pending", "start": "running", "requeue": "pending", "suspend": "suspended", "resume": "running",
}

func parseEvents(text string) (events []*schemas.Event) {
	for line := range strings.Lines(text) {
		if strings.TrimSpace(line) == "" {
			continue
		}
		e, place := parseEvent(line), 0
		for _, earlier := range events {
			if CompareRecords(earlier, e) == 0 {
				place++
			}
		}
		e.EventSeq = Sequence(e, place)
		events = append(events, e)
	}
	return events
}

func parseEvent(line string) *schemas.Event {
	words := strings.Fields(line)
	e := &schemas.Event{
		Scheduler: schemas.Slurm, RecordKind: words[0], EventTime: parseTime(words[2]),
		EventCode: words[3], State: impliedStates[words[3]],
	}
	id, step, _ := strings.Cut(words[1], "/")
	e.JobID, e.RawJobID, _ = strings.Cut(strings.TrimSuffix(id, ")"), "(")
	e.StepID = step
	switch shape, _, _ := parseID(e.JobID); {
	case e.RecordKind == schemas.KindEvent || e.RecordKind == schemas.KindJobAd:
		e.Scheduler = schemas.HTCondor
	case shape == plainID:
		e.RawJobID = e.JobID
	}
	e.JobNumber, e.RawJobNumber = schemas.LeadingNumber(e.JobID), schemas.LeadingNumber(e.RawJobID)
	for _, word := range words[4:] {
		column, value, _ := strings.Cut(word, "=")
		setColumn(e, column, value)
	}
	if isLine(e) {
		e.EventType, e.EventSubtype, e.EventCode = e.EventCode, e.EventCode, strings.ToUpper(e.State)
		switch e.EventType {
		case schemas.TypeSubmit:
			e.SubmitTime = e.EventTime
		case schemas.TypeStart:
			e.StartTime = e.EventTime
		case schemas.TypeCancel:
			e.EventSubtype = schemas.SubtypeKillRequest
		}
	}
	return e
}

func parseTime(seconds string) schemas.Time {
	return schemas.Unix(epoch).AddSeconds(parseNumber(seconds))
}

// parseNumber reads a number that may end in d for days or G for GiB.
func parseNumber(text string) float64 {
	unit := cmp.Or(map[byte]float64{'d': 86400, 'G': 1 << 30}[text[len(text)-1]], 1)
	number, err := strconv.ParseFloat(strings.TrimRight(text, "dG"), 64)
	if err != nil {
		panic(err)
	}
	return number * unit
}

// columnOf finds a row's field by its column's name, which may lack its unit.
func columnOf(table *schemas.Table, row any, name string) any {
	for _, unit := range []string{"", "_time", "_seconds", "_bytes", "_name"} {
		if i := table.Index(name + unit); i >= 0 {
			return reflect.ValueOf(row).Elem().Field(i).Addr().Interface()
		}
	}
	panic("no column " + name + " in " + table.Name)
}

func setColumn(e *schemas.Event, column, value string) {
	switch field := columnOf(schemas.Events.Table, e, column).(type) {
	case *string:
		*field = value
	case *schemas.Int:
		*field = schemas.IntOf(int64(parseNumber(value)))
	case *schemas.Float:
		*field = schemas.FloatOf(parseNumber(value))
	case *schemas.Time:
		*field = parseTime(value)
	case *schemas.Bool:
		*field = schemas.BoolOf(value == "true")
	}
}

func formatColumn(table *schemas.Table, row any, column string) string {
	switch field := columnOf(table, row, column).(type) {
	case *string:
		return cmp.Or(*field, "NULL")
	case *[]string:
		if *field == nil {
			return "NULL"
		}
		return strings.Join(*field, ",")
	case *schemas.Time:
		return field.SecondsSince(schemas.Unix(epoch)).String()
	default:
		return fmt.Sprint(field)
	}
}

func foldAll(events []*schemas.Event) (results []Result) {
	folder := Folder{Cluster: "lab"}
	folder.Fold(slices.Clone(events), func(r *Result) {
		results = append(results, Result{r.Job, append([]schemas.Attempt(nil), r.Attempts...), append([]string(nil), r.Warnings...)})
	})
	slices.SortFunc(results, func(a, b Result) int { return strings.Compare(a.Job.JobKey, b.Job.JobKey) })
	return results
}

// foldCase is events and all the rows that they fold into: a line for each job
// in the order of their keys, each followed by a line for each of its attempts.
type foldCase struct{ name, events, rows string }

func checkFolds(t *testing.T, cases []foldCase) {
	t.Helper()
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			var want, got []string
			for line := range strings.Lines(strings.TrimSpace(c.rows)) {
				want = append(want, strings.TrimSpace(line))
			}
			show := func(kind string, table *schemas.Table, row any) {
				words := []string{kind}
				if n := len(got); n < len(want) && strings.HasPrefix(want[n], kind) {
					for _, word := range strings.Fields(want[n])[1:] {
						column, _, _ := strings.Cut(word, "=")
						words = append(words, column+"="+formatColumn(table, row, column))
					}
				}
				got = append(got, strings.Join(words, " "))
			}
			for _, result := range foldAll(parseEvents(c.events)) {
				checkSound(t, &result)
				show("job", schemas.Jobs.Table, &result.Job)
				for _, attempt := range result.Attempts {
					show("attempt", schemas.Attempts.Table, &attempt)
				}
			}
			if !slices.Equal(got, want) {
				t.Errorf("got\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
			}
		})
	}
}

// checkSound checks what holds of every job, whatever its events.
func checkSound(t *testing.T, result *Result) {
	t.Helper()
	job := &result.Job
	must := func(holds bool, rule string) {
		t.Helper()
		if !holds {
			t.Errorf("job %s: %s", job.JobKey, rule)
		}
	}
	must(job.AttemptCount.Value() == int64(len(result.Attempts)), "attempt_count counts the attempts")
	must(job.State != "" && job.Findings != nil, "state and findings are never NULL")
	must(!job.EndTime.Valid() || !isWaiting(job.State) && !isExecuting(job.State), "an open job has no end")
	must(!laterBy(job.StartTime, job.EndTime, 0), "the job does not end before it starts")
	must(!job.ExitCode.Valid() || exited(job.State) && !job.ExitSignal.Valid(), "only a job that exited has an exit code")
	durations := []schemas.Float{job.WaitSeconds, job.EligibleWaitSeconds, job.HeldSeconds, job.WallSeconds, job.CoreSeconds}
	var wallSeconds float64
	for i, attempt := range result.Attempts {
		durations = append(durations, attempt.WallSeconds, attempt.SuspendedSeconds, attempt.CoreSeconds)
		wallSeconds += attempt.WallSeconds.Value()
		must(attempt.JobKey == job.JobKey && attempt.Attempt.Value() == int64(i+1), "attempts are keyed and numbered")
		must(attempt.StartTime.Valid() && !laterBy(attempt.StartTime, attempt.EndTime, 0), "an attempt starts, then ends")
		if attempt.Outcome == schemas.Running {
			must(i == len(result.Attempts)-1 && !attempt.EndTime.Valid(), "only the last attempt runs, and has no end")
			must(!schemas.IsOver(job.State) && !isWaiting(job.State), "a running attempt has a running job")
		}
	}
	must(job.WallSeconds.Value() >= wallSeconds, "the job's wall time covers its attempts")
	must(!slices.ContainsFunc(durations, func(f schemas.Float) bool { return f.Value() < 0 }), "no duration is negative")
}
