package zones_test

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform"
	"github.com/joblake/joblake/transform/internal/foldtest"
)

// epoch is the Unix second from which the notation of events counts.
const epoch = 1_700_000_000

// trueRun is one attempt, in seconds after the epoch.
type trueRun struct{ submit, start, end int64 }

// writers has, for each format, the records of the n-th run of a job, of which it is the last or not.
var writers = map[string]func(id string, n int, r trueRun, isLast bool) string{
	"sacct": func(id string, n int, r trueRun, isLast bool) string {
		return fmt.Sprintf("sacct %[1]s %[5]d %[2]s submit=%[3]d start=%[4]d end=%[5]d restart_count=%[6]d alloc_cpus=4 host=cn1\n"+
			"sacct %[1]s/batch %[5]d CANCELLED start=%[4]d end=%[5]d cpu=7\n", id, either(isLast, "COMPLETED", "REQUEUED"), r.submit, r.start, r.end, n)
	},
	"jobcomp": func(id string, _ int, r trueRun, isLast bool) string {
		return fmt.Sprintf("jobcomp %[1]s %[5]d %[2]s submit=%[3]d start=%[4]d end=%[5]d alloc_cpus=4 host=cn1\n",
			id, either(isLast, "COMPLETED", "PENDING"), r.submit, r.start, r.end)
	},
	"controller": func(id string, n int, r trueRun, isLast bool) string {
		return either(n == 0, fmt.Sprintf("controller %s %d.3 submit\n", id, r.submit), "") +
			fmt.Sprintf("controller %[1]s %[2]d.6 start\ncontroller %[1]s %[3]d.2 %[4]s\n", id, r.start, r.end, either(isLast, "end state=completed", "requeue"))
	},
	"snapshot": func(id string, n int, r trueRun, _ bool) string {
		return fmt.Sprintf("snapshot %[1]s %[2]d PENDING submit=%[2]d restart_count=%[5]d\n"+
			"snapshot %[1]s %[4]d RUNNING submit=%[2]d start=%[3]d restart_count=%[5]d\n", id, r.submit, r.start, r.start+20, n)
	},
	"event": func(id string, n int, r trueRun, isLast bool) string {
		return either(n == 0, fmt.Sprintf("event %s %d 000\n", id, r.submit), "") +
			fmt.Sprintf("event %[1]s %[2]d 001\nevent %[1]s %[3]d 006\nevent %[1]s %[4]d %[5]s\n", id, r.start, r.start+9, r.end, either(isLast, "005", "004"))
	},
	"job_ad": func(id string, n int, r trueRun, isLast bool) string {
		return fmt.Sprintf("job_ad %[1]s %[4]d %[5]s submit=%[2]d start=%[3]d end=%[4]d start_count=%[6]d\n",
			id, r.submit, r.start, r.end, either(isLast, "4", "2 event_subtype=epoch state=pending"), n+1)
	},
}

func either(isFirst bool, first, second string) string {
	if isFirst {
		return first
	}
	return second
}

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

func zoneNamed(t *testing.T, name string) *time.Location {
	zone, err := time.LoadLocation(name)
	if err != nil {
		t.Fatal(err)
	}
	return zone
}

// misreading is how a log was written and read.
type misreading struct {
	written, read *time.Location
	years         int
}

func (m misreading) of(t schemas.Time) schemas.Time {
	wall := t.Value().In(m.written)
	return schemas.TimeOf(time.Date(wall.Year()+m.years, wall.Month(), wall.Day(), wall.Hour(), wall.Minute(), wall.Second(), wall.Nanosecond(), m.read))
}

// apply reports whether it changed any time.
func (m misreading) apply(events []*schemas.Event) (changed bool) {
	for _, e := range events {
		for _, t := range []*schemas.Time{&e.EventTime, &e.SubmitTime, &e.StartTime, &e.EndTime} {
			if t.Valid() {
				changed = changed || m.of(*t) != *t
				*t = m.of(*t)
			}
		}
		_, offsetSeconds := e.EventTime.Value().In(m.read).Zone()
		e.UTCOffsetSeconds = schemas.IntOf(int64(offsetSeconds))
		if m.years != 0 {
			e.SourceYearFrom = schemas.FromMtime
		}
	}
	return changed
}

// randomJob begins a few hours before one of the moments, each of which is a change of clocks somewhere.
func randomJob(random *rand.Rand, moments ...string) (runs []trueRun) {
	moment, _ := time.Parse(time.RFC3339, pick(random, moments...))
	now := moment.Unix() - epoch - random.Int64N(pick[int64](random, 20_000, 400_000))
	for range pick(random, 1, 1, 1, 2, 3) {
		r := trueRun{submit: now}
		r.start = now + 5 + random.Int64N(pick[int64](random, 60, 9000))
		r.end = r.start + 30 + random.Int64N(pick[int64](random, 900, 40_000))
		runs, now = append(runs, r), r.end
	}
	return runs
}

// meetsAChange reports whether one of the job's own moments is so near a change of clocks that a reader would list two readings.
func meetsAChange(runs []trueRun, m misreading) bool {
	isNear := func(second int64) bool {
		t := schemas.Unix(epoch + second)
		return changesNear(t, m.written) || changesNear(m.of(t), m.read)
	}
	return slices.ContainsFunc(runs, func(r trueRun) bool { return isNear(r.submit) || isNear(r.start) || isNear(r.end) })
}

func changesNear(t schemas.Time, zone *time.Location) bool {
	_, before := t.Value().Add(-61 * time.Minute).In(zone).Zone()
	_, after := t.Value().Add(61 * time.Minute).In(zone).Zone()
	return before != after
}

func write(format, id string, runs []trueRun) []*schemas.Event {
	var text strings.Builder
	for n, r := range runs {
		if format == "job_ad" {
			r.submit = runs[0].submit
		}
		text.WriteString(writers[format](id, n, r, n == len(runs)-1))
	}
	return foldtest.Events(text.String())
}

func TestMisreadLogsBesideExactRecordsGiveTheTrueAttempts(t *testing.T) {
	random := rand.New(rand.NewPCG(19, 19))
	var zones []*time.Location
	for name := range strings.FieldsSeq("UTC UTC America/Chicago Europe/Berlin Europe/London Asia/Kathmandu Pacific/Chatham") {
		zones = append(zones, zoneNamed(t, name))
	}
	for tried := 0; tried < 2500; {
		// One id for two jobs, in spring and in autumn.
		jobs := [][]trueRun{
			randomJob(random, "2025-03-09T08:00:00Z", "2025-03-30T01:00:00Z", "2025-04-05T14:00:00Z"),
			randomJob(random, "2025-09-27T14:00:00Z", "2025-10-26T01:00:00Z", "2025-11-02T07:00:00Z"),
		}
		m := misreading{written: pick(random, zones...), read: pick(random, zones...)}
		id, exact, local := pick(random, "7", "7_1(9)"), "sacct", []string{"sacct", "jobcomp", "controller", "snapshot"}
		if random.IntN(3) == 0 {
			id, exact, local = "7.0", pick(random, "event", "job_ad"), []string{"event"}
			m.years = pick(random, 0, 0, 1, -2)
		}
		if meetsAChange(jobs[0], m) || meetsAChange(jobs[1], m) {
			continue
		}
		tried++
		random.Shuffle(len(local), reflect.Swapper(local))
		local = local[:1+random.IntN(len(local))]
		var events []*schemas.Event
		var want []string
		for _, runs := range jobs {
			events = append(events, write(exact, id, runs)...)
			wasMisread := false
			for _, format := range local {
				// Some formats name a task by its raw number alone.
				misread := write(format, either(id == "7_1(9)" && format != "sacct" && random.IntN(2) == 0, "9", id), runs)
				wasMisread = m.apply(misread) || wasMisread
				events = append(events, misread...)
			}
			want = append(want, describeTruth(runs, wasMisread && m.years == 0))
		}
		events = foldtest.Merge(events)
		random.Shuffle(len(events), reflect.Swapper(events))
		if got := describeFold(t, events, m.years == 0); !slices.Equal(got, want) {
			t.Errorf("%s beside %v of %s, read in %s and %+d years:\ngot  %q\nwant %q", exact, local, m.written, m.read, m.years, got, want)
		}
	}
}

func describeTruth(runs []trueRun, isInDoubt bool) string {
	text := fmt.Sprint("submitted ", runs[0].submit, " doubt ", isInDoubt)
	for _, r := range runs {
		text += fmt.Sprint(", ", r.start, "-", r.end)
	}
	return text
}

// describeFold also checks that the jobs lead to every stored event.
func describeFold(t *testing.T, events []*schemas.Event, showsDoubt bool) (jobs []string) {
	t.Helper()
	unclaimed := map[transform.Identity]bool{}
	for _, e := range events {
		identity, _ := transform.IdentityOf(e)
		unclaimed[identity] = true
	}
	var folder transform.Folder
	var counted int64
	foldtest.AddGroups(&folder, foldtest.GroupsOf(events), func(result *transform.Result) {
		foldtest.CheckSound(t, result)
		for _, e := range folder.Counted() {
			identity, _ := transform.IdentityOf(e)
			delete(unclaimed, identity)
		}
		counted += result.Job.EventCount.Value()
		var runs []trueRun
		for _, a := range result.Attempts {
			runs = append(runs, trueRun{result.Job.SubmitTime.Unix() - epoch, a.StartTime.Unix() - epoch, a.EndTime.Unix() - epoch})
		}
		if runs == nil {
			runs = []trueRun{{}}
		}
		jobs = append(jobs, describeTruth(runs, showsDoubt && slices.Equal(result.Job.Doubts, []string{schemas.DoubtZoneConflict})))
	})
	if len(unclaimed) > 0 || counted != int64(len(events)) {
		t.Errorf("jobs count %d of %d events, and none leads to %v", counted, len(events), unclaimed)
	}
	return jobs
}

// Logs in their true zone that each have other attempts of a job must stay as they are.
func TestAttemptsThatOnlyOneLogHasAreNotTakenForOthers(t *testing.T) {
	random := rand.New(rand.NewPCG(20, 20))
	berlin := zoneNamed(t, "Europe/Berlin")
	for range 1500 {
		periodSeconds := pick[int64](random, 300, 900, 3600, 6*3600)
		jitterSeconds := pick[int64](random, 1, 3, 200)
		// The notation's epoch is 800 s after the hour.
		now := 2800 + 3600*random.Int64N(2000)
		runs := make([]trueRun, 4+random.IntN(12))
		for n := range runs {
			start := now + int64(n)*periodSeconds
			runs[n] = trueRun{start - 77, start, start + 50 + random.Int64N(jitterSeconds)}
			if n > 0 {
				runs[n].submit = runs[n-1].end
			}
		}
		exactUntil := 1 + random.IntN(len(runs)-1)
		localFrom := random.IntN(exactUntil + 1)
		format := pick(random, "sacct", "jobcomp", "controller")
		var exact, local strings.Builder
		for n, r := range runs {
			if n < exactUntil {
				exact.WriteString(writers["sacct"]("7", n, r, false))
			}
			if n >= localFrom {
				local.WriteString(writers[format]("7", n, r, n == len(runs)-1))
			}
		}
		inBerlin := foldtest.Events(local.String())
		misreading{written: berlin, read: berlin}.apply(inBerlin)
		got := describeFold(t, foldtest.Merge(append(foldtest.Events(exact.String()), inBerlin...)), true)
		if want := []string{describeTruth(runs, false)}; !slices.Equal(got, want) {
			t.Errorf("sacct until run %d, %s from run %d:\ngot  %q\nwant %q", exactUntil, format, localFrom, got, want)
		}
	}
}
