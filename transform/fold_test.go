package transform_test

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform"
	"github.com/joblake/joblake/transform/internal/foldtest"
)

func pick(random *rand.Rand, choices ...string) string { return choices[random.IntN(len(choices))] }

// randomEvents returns events that no scheduler would write, of one HTCondor family and
// one Slurm family that use the given number and the next.
func randomEvents(random *rand.Rand, number int) (text string, events []*schemas.Event) {
	isMisread := random.IntN(3) == 0
	marks := []string{""}
	if random.IntN(8) == 0 {
		marks = append(marks, "", "?")
	}
	moment := func() string {
		shift := 0
		if isMisread {
			shift = []int{0, 0, 3600, 366 * 86400}[random.IntN(4)]
		}
		return fmt.Sprint(shift+random.IntN(3)/2*200_000+random.IntN(4)*20+random.IntN(4)) + pick(random, "", "", ".5") + pick(random, marks...)
	}
	maybe := func(column, value string) string { return pick(random, "", " "+column+"="+value) }
	for range 1 + random.IntN(14) {
		id := fmt.Sprintf(pick(random, "%[1]d", "%[1]d", "%[1]d", "%[2]d", "%[1]d_1", "%[1]d_1(%[2]d)", "%[1]d_2(%[1]d)", "%[1]d+1(%[2]d)", "%[1]d_[1-3]"), number, number+1)
		values := maybe("cpu", "5") + maybe("alloc_cpus", "2") + maybe("exit_code", "1") + maybe("host", pick(random, "a", "b[1-2]", "["))
		if isMisread {
			values += maybe("utc_offset", pick(random, "0", "3600")) + maybe("source_year_from", "mtime") + maybe("exit_time", moment())
		}
		record := maybe("submit", moment()) + maybe("start", moment()) + maybe("end", moment()) + maybe("suspended", "30") +
			maybe("elapsed", pick(random, "0", "9")) + maybe("user", pick(random, "ann", "ann", "bob"))
		switch random.IntN(6) {
		case 0, 1:
			code := pick(random, "000", "001", "001", "004", "005", "006", "007", "009", "010", "011", "012", "013", "014", "024")
			text += fmt.Sprintf("event %d.0 %s %s%s\n", number, moment(), code, values)
		case 2:
			text += fmt.Sprintf("job_ad %d.0 %s %s%s\n", number, moment(), pick(random, "1", "2", "3", "4", "5"),
				values+record+maybe("event_subtype", pick(random, "epoch", "spawn"))+maybe("start_count", "2")+maybe("total_wall", "50"))
		case 3:
			message := pick(random, "submit", "start", "end", "end state=failed", "end state=cancelled", "requeue", "cancel", "suspend", "resume", "hold", "release", "other")
			text += fmt.Sprintf("controller %s %s %s\n", id, moment(), message)
		default:
			word := pick(random, "PENDING", "RUNNING", "SUSPENDED", "COMPLETING", "CONFIGURING", "RESIZING", "REQUEUED", "FAILED", "CANCELLED", "FOO")
			text += fmt.Sprintf("%s %s %s %s%s\n", pick(random, "sacct", "snapshot", "jobcomp"), id+pick(random, "", "", "", "/0"), moment(), word,
				values+record+maybe("restart_count", pick(random, "0", "1")))
		}
	}
	return text, foldtest.Merge(foldtest.Events(text))
}

func TestAnyEventsFoldIntoSoundRows(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for range 5000 {
		text, events := randomEvents(random, 7)
		results, counted := foldtest.Fold(events), 0
		for i := range results {
			foldtest.CheckSound(t, &results[i])
			counted += int(results[i].Job.EventCount.Value())
			if i > 0 && results[i].Job.JobKey == results[i-1].Job.JobKey {
				t.Errorf("job_key %s repeats", results[i].Job.JobKey)
			}
		}
		if counted > len(events) {
			t.Errorf("jobs count %d of %d events", counted, len(events))
		}
		if t.Failed() {
			t.Fatalf("in the fold of\n%s", text)
		}
	}
}

func TestRowsDependOnNeitherOrderNorOtherFamilies(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	for range 2000 {
		text, events := randomEvents(random, 3)
		otherText, others := randomEvents(random, 7)
		apart := append(foldtest.Fold(events), foldtest.Fold(others)...)
		slices.SortFunc(apart, func(a, b transform.Result) int { return strings.Compare(a.Job.JobKey, b.Job.JobKey) })
		events = append(events, others...)
		random.Shuffle(len(events), reflect.Swapper(events))
		if !reflect.DeepEqual(foldtest.Fold(events), apart) {
			t.Fatalf("these fold differently when shuffled together:\n%s%s", text, otherText)
		}
	}
}

// Typical jobs. %[1]d is the job's number.
const (
	htcondorJobText = `
		event %[1]d.0 0 000 submit_host=ap
		event %[1]d.0 50 040 event_subtype=input_started
		event %[1]d.0 59 040 event_subtype=input_finished
		event %[1]d.0 60 001 host=wn1 alloc_cpus=2
		event %[1]d.0 70 006 memory=500
		event %[1]d.0 370 006 memory=600
		event %[1]d.0 900 040 event_subtype=output_finished
		event %[1]d.0 900 005 exit_code=0 cpu=1500 memory=600 alloc_cpus=2 alloc_memory=1000`
	sacctJobText = `
		sacct %[1]d 900 COMPLETED submit=0 start=60 end=900 host=cn1 alloc_cpus=2 cpu=1500 user=ann exit_code=0
		sacct %[1]d/batch 900 COMPLETED start=60 end=900 cpu=1500 max_rss=500
		sacct %[1]d/extern 900 COMPLETED start=60 end=900`
	polledJobText = `
		snapshot %[1]d 30 PENDING submit=0 elapsed=0 restart_count=0 user=ann
		snapshot %[1]d 300 RUNNING submit=0 start=60 restart_count=0 user=ann host=cn1 memory=500
		snapshot %[1]d 600 RUNNING submit=0 start=60 restart_count=0 user=ann host=cn1 memory=600
		snapshot %[1]d 910 COMPLETED submit=0 start=60 end=900 restart_count=0 user=ann host=cn1 exit_code=0`
	evictedJobText = `
		event %[1]d.0 0 000 utc_offset=3600
		event %[1]d.0 60 001 host=wn1 utc_offset=3600
		event %[1]d.0 370 004 utc_offset=3600
		event %[1]d.0 500 001 host=wn2 utc_offset=3600
		event %[1]d.0 900 005 exit_code=0 utc_offset=3600
		job_ad %[1]d.0 900 4 submit=0 start=500 end=900 start_count=2`
	arrayTaskText = `
		sacct 1_%[1]d(%[1]d) 900 COMPLETED submit=0 start=60 end=900 host=cn1 alloc_cpus=2 cpu=1500 user=ann exit_code=0
		sacct 1_%[1]d(%[1]d)/batch 900 COMPLETED start=60 end=900 cpu=1500 max_rss=500
		sacct 1_%[1]d(%[1]d)/extern 900 COMPLETED start=60 end=900`
)

func manyJobs(text string, count int) []foldtest.Group {
	var events []*schemas.Event
	for number := 1; number <= count; number++ {
		events = append(events, foldtest.Events(fmt.Sprintf(text, number))...)
	}
	return foldtest.GroupsOf(foldtest.Merge(events))
}

func discard(*transform.Result) {}

func TestAPlainJobAllocatesOnlyItsKeyAndHosts(t *testing.T) {
	for _, text := range []string{htcondorJobText, sacctJobText, polledJobText} {
		var folder transform.Folder
		groups := manyJobs(text, 1)
		if got := testing.AllocsPerRun(10, func() { foldtest.AddGroups(&folder, groups, discard) }); got > 2 {
			t.Errorf("%v allocations for%s", got, text)
		}
	}
}

func BenchmarkFold(b *testing.B) {
	for _, c := range []struct {
		name, text string
		jobs       int
	}{
		{"htcondor", htcondorJobText, 200},
		{"sacct", sacctJobText, 200},
		{"snapshots", polledJobText, 200},
		{"log-and-ad", evictedJobText, 200},
		{"array", arrayTaskText, 200},
		{"huge-array", arrayTaskText, 100_000},
	} {
		b.Run(c.name, func(b *testing.B) {
			var folder transform.Folder
			groups := manyJobs(c.text, c.jobs)
			b.ReportAllocs()
			for b.Loop() {
				foldtest.AddGroups(&folder, groups, discard)
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*c.jobs), "ns/job")
		})
	}
}
