package transform_test

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform"
	"github.com/joblake/joblake/transform/internal/foldtest"
	"github.com/joblake/joblake/transform/internal/notation"
)

type labelledEvent struct {
	event *schemas.Event
	label uint64
}

type groups map[transform.Group][]labelledEvent

func (gs groups) inOrder() []transform.Group {
	return slices.SortedFunc(maps.Keys(gs), func(a, b transform.Group) int {
		return cmp.Or(cmp.Compare(a.Scheduler, b.Scheduler), cmp.Compare(a.Number, b.Number), cmp.Compare(a.Part, b.Part))
	})
}

// engine follows the steps of [transform.Folder] as awkwardly as they allow: it
// shuffles each group, links numbers at random, and overwrites expired events.
type engine struct {
	t      *testing.T
	random *rand.Rand
	folder transform.Folder
	// lossPercent is the chance that a group is lost before each step.
	lossPercent int
}

func (n *engine) fold(events []*schemas.Event) []transform.Result {
	n.folder.Cluster = "lab"
	grouped, linked := groups{}, map[int64]bool{}
	for _, e := range events {
		g, err := transform.GroupOf(e.Scheduler, e.JobID, e.JobNumber)
		if err != nil {
			n.t.Fatal(err)
		}
		grouped[g] = append(grouped[g], labelledEvent{event: e})
		if raw, ok := transform.Link(e); ok {
			linked[raw], linked[g.Number] = true, true
		} else if n.random.IntN(20) == 0 {
			linked[g.Number] = true
		}
	}
	for round := range transform.RegroupRounds {
		grouped = n.regroup(round, grouped, linked)
	}
	return foldtest.Collect(func(emit func(*transform.Result)) { n.addGroups(grouped, emit) })
}

func (n *engine) shuffled(group []labelledEvent) (events []*schemas.Event, labels []uint64) {
	if n.random.IntN(100) < n.lossPercent {
		return nil, nil
	}
	for _, i := range n.random.Perm(len(group)) {
		events, labels = append(events, group[i].event), append(labels, group[i].label)
	}
	return events, labels
}

func (n *engine) regroup(round int, grouped groups, linked map[int64]bool) groups {
	moved := groups{}
	for _, g := range grouped.inOrder() {
		if !linked[g.Number] {
			moved[g] = grouped[g]
			continue
		}
		events, _ := n.shuffled(grouped[g])
		before := slices.Clone(events)
		n.folder.Regroup(round, g, events, func(index int, to transform.Group, label uint64) {
			if !linked[to.Number] {
				n.t.Errorf("round %d moves an event to %v, which is not linked", round, to)
			}
			moved[to] = append(moved[to], labelledEvent{events[index], label})
		})
		if !slices.Equal(events, before) {
			n.t.Errorf("round %d reorders %v", round, g)
		}
	}
	return moved
}

func (n *engine) addGroups(grouped groups, emit func(*transform.Result)) {
	order, startsFamily := grouped.inOrder(), true
	for i, g := range order {
		events, labels := n.shuffled(grouped[g])
		copies := make([]schemas.Event, len(events))
		for k, e := range events {
			copies[k], events[k] = *e, &copies[k]
		}
		n.folder.AddGroup(g, events, labels, emit)
		clear(events)
		clear(labels)
		if !startsFamily {
			clear(copies)
		}
		first, _ := g.Family()
		next, _ := order[(i+1)%len(order)].Family()
		startsFamily = i+1 == len(order) || next != first
		if startsFamily {
			n.folder.EndFamily(emit)
		}
	}
}

func TestRowsDependOnNeitherOrderNorExtraLinks(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 4))
	n := engine{t: t, random: random}
	for i := range 3000 {
		text, events := randomHistory(random)
		if i%3 == 0 {
			text, events = randomEvents(random, 7)
		}
		results := n.fold(events)
		for k := 1; k < len(results); k++ {
			if key := results[k].Job.JobKey; key == results[k-1].Job.JobKey {
				t.Errorf("job_key %s repeats", key)
			}
		}
		if !reflect.DeepEqual(results, foldtest.Fold(events)) || t.Failed() {
			t.Fatalf("these fold differently group by group:\n%s", text)
		}
	}
}

func TestPartialFamiliesFoldIntoSoundRows(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 5))
	n := engine{t: t, random: random, lossPercent: 20}
	for range 1000 {
		text, events := randomHistory(random)
		for _, result := range n.fold(events) {
			foldtest.CheckSound(t, &result)
		}
		if t.Failed() {
			t.Fatalf("in the fold of a part of\n%s", text)
		}
	}
}

func TestAFolderDoesNotGrowWithAnArray(t *testing.T) {
	const tasks = 50_000
	heapBytes := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	var folder transform.Folder
	withSubmitTime := 0
	emit := func(r *transform.Result) {
		if r.Job.SubmitTime.Valid() {
			withSubmitTime++
		}
	}
	add := func(e *schemas.Event) {
		g, _ := transform.GroupOf(e.Scheduler, e.JobID, e.JobNumber)
		folder.AddGroup(g, []*schemas.Event{e}, nil, emit)
	}
	add(notation.Event("controller 7 0 submit"))
	task, before := notation.Event("sacct 7_0 60 COMPLETED start=10 end=60"), heapBytes()
	for i := range tasks {
		task.JobID = fmt.Sprint("7_", i)
		add(task)
	}
	grownBytes := heapBytes() - before
	folder.EndFamily(emit)
	if grownBytes > 4*tasks || withSubmitTime != tasks {
		t.Errorf("%d of %d tasks have the array's submit time, and the heap grew by %d bytes", withSubmitTime, tasks, grownBytes)
	}
}

func TestGroups(t *testing.T) {
	for _, c := range []struct {
		event          string
		part, lastPart uint32
		linksTo        int64
	}{
		{"event 7.3 0 000", 3, 3, 0},
		{"sacct 7 0 RUNNING", 0, math.MaxUint32, 0},
		{"sacct 7_[1-3](7) 0 PENDING", 0, math.MaxUint32, 0},
		{"sacct 7+0(7) 0 RUNNING", 0, math.MaxUint32, 0},
		{"sacct 7+1(8) 0 RUNNING", 2, math.MaxUint32, 8},
		{"sacct 7_0 0 RUNNING", 1, math.MaxUint32, 0},
		{"sacct 7_0(7) 0 RUNNING", 1, math.MaxUint32, 7},
		{"sacct 7_4294967295(9) 0 RUNNING", 1, math.MaxUint32, 9},
	} {
		e := notation.Event(c.event)
		var g transform.Group
		var err error
		allocations := testing.AllocsPerRun(1, func() { g, err = transform.GroupOf(e.Scheduler, e.JobID, e.JobNumber) })
		if _, last := g.Family(); err != nil || allocations > 0 || g.Number != 7 || g.Part != c.part || last.Part != c.lastPart {
			t.Errorf("%s: group %v, family up to %v, %v allocations, error %v", c.event, g, last, allocations, err)
		}
		if raw, ok := transform.Link(e); raw != c.linksTo || ok != (c.linksTo != 0) {
			t.Errorf("%s: Link gives %d, %v", c.event, raw, ok)
		}
	}
}

func TestAnUnknownSchedulerIsAnError(t *testing.T) {
	if _, err := transform.GroupOf("cron", "7", schemas.IntOf(7)); err == nil || !strings.Contains(err.Error(), "cron") {
		t.Errorf("GroupOf gives the error %v", err)
	}
	var folder transform.Folder
	folder.AddGroup(transform.Group{Scheduler: 127, Number: 7}, foldtest.Events("sacct 7 0 RUNNING"), nil, nil)
	if folder.Err() == nil {
		t.Error("the folder has no error")
	}
}
