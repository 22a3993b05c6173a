package story

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/joblake/joblake/internal/query"
	"github.com/joblake/joblake/schemas"
)

// ask is a request, with its memory as the scheduler's option counts it.
type ask struct{ cpus, memoryBytes, seconds float64 }

// program is what a job really needs. The logs show only some of it.
type program struct {
	// fullestBytes is what it needs of the memory that the option counts.
	totalBytes, fullestBytes float64
	// It runs on one CPU for serialSeconds, and shares parallelSeconds of work among all.
	serialSeconds, parallelSeconds, idleSeconds float64
}

func (p program) secondsOn(cpus float64) float64 {
	return p.idleSeconds + p.serialSeconds + p.parallelSeconds/cpus
}

// cluster runs programs under one scheduler, and logs them as that would.
type cluster struct {
	*rand.Rand
	scheduler string
	nodes     float64
}

func (c cluster) memoryParts(cpus float64) float64 {
	return map[string]float64{schemas.Slurm: c.nodes, schemas.GridEngine: cpus, schemas.PBS: 1}[c.scheduler]
}

func (c cluster) newProgram(a ask, scale float64) program {
	parts := c.memoryParts(a.cpus)
	p := program{fullestBytes: a.memoryBytes * scale * (0.2 + c.Float64())}
	p.totalBytes = p.fullestBytes * parts
	if c.scheduler == schemas.Slurm {
		p.totalBytes = p.fullestBytes * (1 + c.Float64()*(parts-1))
	}
	seconds := 120 + a.seconds*scale*(0.2+c.Float64())
	p.parallelSeconds = seconds * c.Float64() * c.Float64() * 3
	p.serialSeconds, p.idleSeconds = seconds*c.Float64()/2, seconds/2
	return p
}

// run returns the job's row. One in oddOneIn fails by itself, and as many are badly measured.
func (c cluster) run(p program, a ask, oddOneIn int) *fullJob {
	whole := func(n float64) schemas.Int { return schemas.IntOf(int64(n)) }
	given, peak, seconds := a.memoryBytes*c.memoryParts(a.cpus), p.totalBytes, p.secondsOn(a.cpus)
	busyCPUs := (p.serialSeconds + p.parallelSeconds) / seconds
	job := &fullJob{Job: schemas.Job{
		Scheduler: c.scheduler, JobID: "1", State: schemas.Completed, RequestCPUs: whole(a.cpus), AllocCPUs: whole(a.cpus),
		AllocNodes: whole(c.nodes), RequestMemoryBytes: whole(given), TimeLimitSeconds: schemas.FloatOf(a.seconds),
	}}
	switch {
	case p.fullestBytes > a.memoryBytes:
		job.State, job.Findings = schemas.OutOfMemory, []string{schemas.FindingOutOfMemory}
		peak, seconds = given*c.Float64(), min(seconds, a.seconds)*c.Float64() // The last sample may be long before the kill.
	case seconds > a.seconds:
		job.State, job.Findings = schemas.Timeout, []string{schemas.FindingOutOfTime}
		seconds = a.seconds
	case c.IntN(oddOneIn) == 0:
		job.State = schemas.Failed
	}
	job.WallSeconds, job.LastWallSeconds = schemas.FloatOf(seconds), schemas.FloatOf(seconds)
	job.CoreSeconds, job.CPUEfficiency = schemas.FloatOf(seconds*a.cpus), schemas.FloatOf(busyCPUs/a.cpus)
	job.PeakMemoryBytes, job.MemoryEfficiency = whole(peak), schemas.FloatOf(peak/given)
	switch c.IntN(3 * oddOneIn) {
	case 0:
		job.PeakMemoryBytes, job.MemoryEfficiency = schemas.Int{}, schemas.Float{}
	case 1:
		job.PeakMemoryBytes, job.MemoryEfficiency = whole(peak/a.cpus), schemas.Float{} // Its largest task's.
	case 2:
		job.CPUEfficiency = schemas.Float{}
	}
	return job
}

func (p proposal) or(now float64) float64 {
	if p.change == more || p.change == less {
		return p.amount
	}
	return now
}

func TestNoJobOfASetWouldHaveBeenKilledByItsAdvice(t *testing.T) {
	cuts := map[string]int{}
	for seed := range uint64(3000) {
		c := cluster{Rand: rand.New(rand.NewPCG(seed, 0)), nodes: 1}
		c.scheduler = []string{schemas.Slurm, schemas.GridEngine, schemas.PBS}[c.IntN(3)]
		now := ask{float64(int(1) << c.IntN(6)), float64(1+c.IntN(64)) * gib, float64(1+c.IntN(48)) * 3600}
		if now.cpus >= 4 && c.IntN(4) == 0 {
			c.nodes = 4
		}
		scale, oddOneIn := []float64{0.02, 0.1, 0.5, 1}[c.IntN(4)], []int{1, 2, 10, 100}[c.IntN(4)]
		var set sizing
		programs, jobs := make([]program, 1+c.IntN(30)), []*fullJob{}
		for i := range programs {
			programs[i] = c.newProgram(now, scale)
			jobs = append(jobs, c.run(programs[i], now, oddOneIn))
			set.add(jobs[i])
		}
		plan := set.plan()
		next := ask{plan.cpus.or(now.cpus), plan.memory.or(now.memoryBytes), plan.time.or(now.seconds)}
		for name, isCut := range map[string]bool{
			"CPUs": next.cpus < now.cpus, "memory": plan.memory.change == less, "time": next.seconds < now.seconds,
		} {
			if isCut {
				cuts[name]++
			}
			if isCut && set.completed*5 < set.jobs {
				t.Errorf("seed %d: %s cut, though %d of %d jobs completed", seed, name, set.completed, set.jobs)
			}
		}
		if next.cpus < now.cpus && plan.memory.change != more && plan.memory.change != less {
			t.Errorf("seed %d: fewer CPUs, and no amount of memory", seed)
		}
		for i, p := range programs {
			if harm := c.harm(p, jobs[i], now, next); harm != "" {
				t.Fatalf("seed %d: %s: %+v in place of %+v for %+v, which ended as %s", seed, harm, next, now, p, jobs[i].State)
			}
		}
	}
	if min(cuts["CPUs"], cuts["memory"], cuts["time"]) < 100 {
		t.Errorf("the advice is seldom a saving: %v", cuts)
	}
}

// harm says how a job would fare worse with the next request. One that was killed needs more than it had.
func (c cluster) harm(p program, job *fullJob, now, next ask) string {
	hadBytes, neededBytes := now.memoryBytes, p.fullestBytes
	if c.scheduler == schemas.GridEngine {
		hadBytes, neededBytes = hadBytes*now.cpus/next.cpus, p.totalBytes/next.cpus
	}
	switch {
	case job.State == schemas.OutOfMemory && next.memoryBytes <= hadBytes:
		return "no more memory"
	case job.State == schemas.Timeout && (next.seconds <= now.seconds || next.cpus < now.cpus):
		return "no more time"
	case job.State != schemas.OutOfMemory && next.memoryBytes < neededBytes:
		return "too little memory"
	case job.State != schemas.OutOfMemory && job.State != schemas.Timeout && next.seconds < p.secondsOn(next.cpus):
		return "too little time"
	case next.seconds < job.WallSeconds.Value():
		return "less time than it used"
	default:
		return ""
	}
}

// task asked for 16 CPUs, 32 GiB and 8 hours.
func task(state string, usedGiB, hours, busyCPUs float64) *fullJob {
	job := &fullJob{Job: schemas.Job{
		Scheduler: schemas.Slurm, State: state, RequestCPUs: schemas.IntOf(16), AllocCPUs: schemas.IntOf(16), AllocNodes: schemas.IntOf(1),
		RequestMemoryBytes: schemas.IntOf(32 * gib), TimeLimitSeconds: schemas.FloatOf(8 * 3600),
		PeakMemoryBytes: schemas.IntOf(int64(usedGiB * gib)), MemoryEfficiency: schemas.FloatOf(usedGiB / 32),
		WallSeconds: schemas.FloatOf(hours * 3600), CPUEfficiency: schemas.FloatOf(busyCPUs / 16),
	}}
	job.LastWallSeconds, job.CoreSeconds = job.WallSeconds, query.Scaled(job.WallSeconds, 16)
	return job
}

func changed(job *fullJob, change func(*fullJob)) *fullJob {
	change(job)
	return job
}

func TestWhatToAskForNextTime(t *testing.T) {
	done := task(schemas.Completed, 4, 1, 16)
	for _, c := range []struct {
		first, nineOthers *fullJob
		want              string
	}{
		{done, done, "CPUs as now Memory 5 GiB with --mem Time 1 hour 15 minutes with --time"},
		{done, task(schemas.Failed, 20, 3, 16), "Memory as now Time as now: under a fifth of the jobs completed"},
		{task(schemas.Running, 4, 3, 16), done, "Time as now: those that did not finish may need more"},
		{task(schemas.Completed, 4, 1, 1), task(schemas.Completed, 4, 1, 0.5),
			"CPUs 1 with --cpus-per-task or --ntasks: the busiest job used 1.0 of 16 on average Memory 5 GiB with --mem Time 2 hours 30 minutes"},
		{changed(task(schemas.OutOfMemory, 9, 1, 16), func(j *fullJob) { j.Findings = []string{schemas.FindingOutOfMemory} }), done,
			"Memory 48 GiB with --mem: 1 job reached the limit"},
		{task(schemas.Timeout, 4, 8, 16), done, "Time 12 hours with --time: 1 job reached the limit"},
		{changed(task(schemas.Timeout, 4, 1, 16), func(j *fullJob) { j.NativeState = "DEADLINE" }), done, "Time as now"},
		{changed(task(schemas.Completed, 4, 1, 16), func(j *fullJob) { j.steps.hidesMemory = true }), done,
			"Memory as now: 1 job may have used more than the logs show"},
		{changed(task(schemas.Completed, 4, 1, 16), func(j *fullJob) { j.RequestCPUs = schemas.IntOf(2) }), done, "no one answer"},
	} {
		set := newCampaign("7", nil)
		set.add(c.first)
		for range 9 {
			set.add(c.nineOthers)
		}
		var said strings.Builder
		for _, row := range set.nextTime() {
			fmt.Fprintln(&said, row[1].text)
		}
		wantPhrases(t, said.String(), c.want)
	}
}

func TestATinyUseOfDiskGetsNoAdvice(t *testing.T) {
	var disk need
	disk.add(use{asked: schemas.FloatOf(1 << 10), used: schemas.FloatOf(14 << 10), isDone: true})
	if got := disk.propose(ofDisk, ""); got.change != noAdvice {
		t.Errorf("got %+v", got)
	}
}
