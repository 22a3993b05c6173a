package balance

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/internal/base/words"
	"github.com/joblake/joblake/internal/query"
	"github.com/joblake/joblake/internal/query/laketest"
	"github.com/joblake/joblake/internal/site"
	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/schemas"
)

var march30 = calendar.Date(2025, time.March, 30)

// centre is the rows of a lake, and its site files.
type centre struct {
	jobs                       []*laketest.Job
	inventory                  load.Inventory
	pruned                     load.Pruning
	groups, rates, allocations string
}

func (c *centre) ran(user string, start schemas.Time, hours float64, cpus int64) *laketest.Job {
	job := laketest.Submitted(fmt.Sprint(len(c.jobs)+1), user, start).Ran(start, hours, cpus, schemas.Completed)
	c.jobs = append(c.jobs, job)
	return job
}

func (c *centre) on(t *testing.T, day calendar.Day) (lines []Line, warnings string) {
	t.Helper()
	lake, dir, folder := t.TempDir(), t.TempDir(), fstest.MapFS{}
	laketest.Write(t, lake, "hpc", c.inventory, c.jobs...)
	for name, text := range map[string]string{site.GroupsFile: c.groups, site.RatesFile: c.rates, site.AllocationsFile: c.allocations} {
		if text != "" {
			folder[name] = &fstest.MapFile{Data: []byte(text)}
		}
	}
	must(t, os.CopyFS(dir, folder))
	files, err := site.Open(dir)
	must(t, err)
	source, err := query.Open(lake, "")
	must(t, err)
	defer source.Close()
	source.Policy.Pruned = c.pruned
	lines, all, err := On(t.Context(), source, files, day, time.UTC, laketest.At("2026-01-01T00:00").Value(), Holders{})
	must(t, err)
	return lines, strings.Join(all, "\n")
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// want checks lines that are written as: name, resource, used, left, per day, runs out, caveats.
func want(t *testing.T, lines []Line, want ...string) {
	t.Helper()
	var got []string
	for _, line := range lines {
		got = append(got, fmt.Sprintf("%s %s %s %s %s %v %s", line.Name, line.Resource,
			words.TwoPlaces(line.Used), words.TwoPlaces(line.Left), words.TwoPlaces(line.PerDay), line.RunsOut, line.Caveats))
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestWhenAnAwardRunsOut(t *testing.T) {
	c := &centre{rates: "core_hour\n0.1", allocations: `name,user,from,to,core_hours,charge
		Within a day,ada,2025-01-01,2025-12-31,2010,
		At midnight,ada,2025-01-01,2025-04-19,2000,
		After its end,ada,2025-01-01,2025-04-18,2000,
		Young,ben,2025-03-21,,1000,
		Just used up,cyd,2025-03-01,,,0.3
		Idle,dov,2025-03-01,,5,
		Over,ada,2024-01-01,2024-12-31,5,
		To come,ada,2025-03-31,,5,`}
	c.ran("ada", laketest.At("2025-02-28T14:00"), 16, 100) // 600 of these hours fall in the last 30 days.
	c.ran("ben", laketest.At("2025-03-20T12:00"), 300, 1)
	for range 3 {
		c.ran("cyd", laketest.At("2025-03-02T00:00"), 1, 1)
	}
	c.ran("eve", laketest.At("2025-01-20T00:00"), 1, 1)
	lines, warnings := c.on(t, march30)
	want(t, lines,
		"Within a day core_hours 1,600.00 410.00 20.00 2025-04-20 []",
		"At midnight core_hours 1,600.00 400.00 20.00 2025-04-19 []",
		"After its end core_hours 1,600.00 400.00 20.00 <nil> []",
		"Young core_hours 240.00 760.00 24.00 2025-05-01 []",
		"Just used up charge 0.30 0.00 0.01 2025-03-30 []",
		"Idle core_hours 0.00 5.00 0.00 <nil> []")
	if warnings != "" {
		t.Error(warnings)
	}
}

// The hours are counted here one at a time, against every row.
func TestUsageCountsAgainstEveryRowThatItMatches(t *testing.T) {
	users, kinds := []string{"ada", "abe", "cyd"}, map[string]string{"ada": "in", "abe": "out"}
	for seed := range uint64(4) {
		random := rand.New(rand.NewPCG(seed, 0))
		c := &centre{groups: "user,kind\nada,in\nabe,out", rates: "kind,core_hour\nout,2\n,1", allocations: "name,user,kind,from,core_hours,charge"}
		for range 100 {
			start := (march30 - 80).Start().AddSeconds(3600 * float64(random.IntN(24*90)))
			c.ran(users[random.IntN(3)], start, float64(random.IntN(100)), 1+random.Int64N(8))
		}
		var wanted []float64
		for range 30 {
			user, kind := []string{"", "ada", "cyd", "a*"}[random.IntN(4)], []string{"", "in", "out"}[random.IntN(3)]
			from := march30 - calendar.Day(random.IntN(70))
			c.allocations += fmt.Sprintf("\nname,%s,%s,%s,1,1", user, kind, from)
			var hours, money float64
			for _, job := range c.jobs {
				fits := strings.HasPrefix(job.UserName, strings.TrimSuffix(user, "*")) && (kind == "" || kind == kinds[job.UserName])
				for at := job.StartTime; fits && at.Before(job.EndTime); at = at.AddSeconds(3600) {
					if day := calendar.DayOf(at); day >= from && day <= march30 {
						hours += float64(job.AllocCPUs.Value())
						money += float64(job.AllocCPUs.Value()) * map[string]float64{"ada": 1, "abe": 2, "cyd": 1}[job.UserName]
					}
				}
			}
			wanted = append(wanted, hours, money)
		}
		lines, _ := c.on(t, march30)
		if !slices.EqualFunc(lines, wanted, func(line Line, used float64) bool { return math.Abs(line.Used.Value()-used) < 1e-6 }) {
			t.Errorf("seed %d: got %v, want %v", seed, lines, wanted)
		}
	}
}

func TestAnAwardIsMarkedByWhatItsOwnJobsLack(t *testing.T) {
	c := &centre{rates: "user,core_hour,gpu_hour\nada,1,\ncyd,1,1", allocations: `name,user,from,core_hours,gpu_hours,charge
		A,ada,2025-03-30,9,9,9
		B,ben,2025-03-30,,,9
		C,cyd,2025-03-30,,,9
		D,dov,2025-03-30,9,,
		All,,2025-03-30,,,9`}
	for _, user := range []string{"ada", "ben", "cyd"} {
		c.ran(user, march30.Start(), 1, 1)
	}
	c.ran("dov", march30.Start(), 1, 1).Doubts = []string{schemas.DoubtZoneConflict}
	lines, warnings := c.on(t, march30)
	want(t, lines,
		"A core_hours 1.00 8.00 1.00 2025-04-07 []",
		"A gpu_hours – – – <nil> [no_hours]",
		"A charge 1.00 8.00 1.00 2025-04-07 []",
		"B charge – – – <nil> [no_rate]",
		"C charge 1.00 8.00 1.00 2025-04-07 [no_hours]",
		"D core_hours 1.00 8.00 1.00 2025-04-07 [doubt]",
		"All charge 2.00 7.00 2.00 2025-04-03 [no_hours no_rate doubt]")
	for _, phrase := range []string{"doubt: ", "all hours that count against A, C, All;", "against B, All has no price"} {
		if !strings.Contains(warnings, phrase) {
			t.Errorf("%q is not in %s", phrase, warnings)
		}
	}
}

func TestAnAwardIsMarkedByWhatTheLakeLacksSinceItsStart(t *testing.T) {
	february := load.Span{From: laketest.At("2025-02-10T00:00").Value(), To: laketest.At("2025-02-20T00:00").Value()}
	for word, change := range map[string]func(*centre){
		"pruned": func(c *centre) {
			c.pruned = load.Pruning{Month: "2025-03", Before: laketest.At("2025-03-01T00:00").Value()}
		},
		"not_loaded":  func(c *centre) { c.inventory.NotLoaded = []load.Omission{{Span: february}} },
		"before_logs": func(c *centre) { c.jobs = c.jobs[1:] },
	} {
		c := &centre{allocations: "name,from,to,core_hours\nC,2025-03-01,2025-03-31,9\nA,2025-01-01,2025-03-31,9\nB,2025-02-01,2025-03-31,9"}
		c.ran("ada", laketest.At("2025-01-20T00:00"), 0, 1)
		c.ran("ada", march30.Start(), 3, 1)
		change(c)
		lines, warnings := c.on(t, march30)
		const figures = " core_hours 3.00 6.00 0.10 <nil> "
		want(t, lines, "C"+figures+"[]", "A"+figures+"["+word+"]", "B"+figures+"["+word+"]")
		if !strings.HasPrefix(warnings, word+": ") {
			t.Errorf("%s: got %q", word, warnings)
		}
	}
}

func TestAMistypedCellOrAStaleLakeIsWarnedOf(t *testing.T) {
	for cells, phrase := range map[string]string{
		"Ada,,":    "line 2: the user_name Ada matches nothing, but the logs have ada",
		",HPC,":    "line 2: the lake has no cluster HPC",
		",,Inside": "line 2: the kind Inside matches nothing",
		"ada,,":    "the lake's logs end on 2025-03-05",
	} {
		c := &centre{groups: "user,kind\nada,inside", allocations: "user,cluster,kind,name,from,core_hours\n" + cells + ",A,2025-03-01,9"}
		c.ran("ada", laketest.At("2025-03-05T00:00"), 1, 1)
		lines, warnings := c.on(t, march30)
		if !strings.Contains(warnings, phrase) || slices.Contains(lines[0].Caveats, mistyped) == (cells == "ada,,") {
			t.Errorf("%s: got %q and %q", cells, warnings, lines[0].Caveats)
		}
	}
}
