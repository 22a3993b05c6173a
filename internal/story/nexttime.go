package story

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/joblake/joblake/internal/base/words"
	"github.com/joblake/joblake/schemas"
)

// request is what a job asked for, and of whom.
type request struct {
	shape
	memoryBytes schemas.Int
	seconds     schemas.Float
}

// shape is the part of a request that nobody changes for some tasks of an array.
type shape struct {
	cluster, scheduler, user string
	cpus, nodes, gpus        schemas.Int
}

// A job that states no nodes or GPUs is taken to ask for these.
var usualNodes, usualGPUs = schemas.IntOf(1), schemas.IntOf(0)

// kind is the jobs that made one request.
type kind struct {
	request
	// cpuColumn is the column of jobs that gave its CPUs.
	cpuColumn       string
	jobs, completed int64
	exampleJobID    string
	peakMemoryBytes schemas.Int
	longestSeconds  schemas.Float
}

// kinds groups jobs by their requests, since only like jobs have one answer. Its zero value is ready to use.
type kinds struct {
	list      []*kind
	byRequest map[request]*kind
	// These are of the first job, as it stated them.
	firstNumber                         schemas.Int
	firstShape                          shape
	hasSeveralNumbers, hasSeveralShapes bool
}

// Jobs with further requests are not counted.
const maxKinds = 10_000

func (k *kinds) add(job *fullJob) {
	asked := request{
		shape:       shape{job.Cluster, job.Scheduler, job.UserName, job.RequestCPUs, job.RequestNodes, job.RequestGPUs},
		memoryBytes: job.RequestMemoryBytes, seconds: job.TimeLimitSeconds,
	}
	cpuColumn := "request_cpus"
	if !asked.cpus.Valid() {
		cpuColumn, asked.cpus = "alloc_cpus", job.AllocCPUs
	}
	if k.byRequest == nil {
		k.byRequest, k.firstNumber, k.firstShape = map[request]*kind{}, job.JobNumber, asked.shape
	} else {
		k.hasSeveralNumbers = k.hasSeveralNumbers || job.JobNumber != k.firstNumber
		k.hasSeveralShapes = k.hasSeveralShapes || asked.differsFrom(k.firstShape)
	}
	asked.nodes, asked.gpus = cmp.Or(asked.nodes, usualNodes), cmp.Or(asked.gpus, usualGPUs)
	one := k.byRequest[asked]
	if one == nil {
		if len(k.list) == maxKinds {
			return
		}
		asked.scheduler, asked.user = strings.Clone(asked.scheduler), strings.Clone(asked.user)
		one = &kind{request: asked, cpuColumn: cpuColumn, exampleJobID: strings.Clone(job.JobID)}
		k.list, k.byRequest[asked] = append(k.list, one), one
	}
	one.jobs += job.tasks()
	if job.State == schemas.Completed {
		one.completed++
	}
	one.peakMemoryBytes = one.peakMemoryBytes.Max(job.PeakMemoryBytes)
	one.longestSeconds = one.longestSeconds.Max(job.longestAttemptSeconds())
}

// differsFrom passes over what either does not state, as a job that never ran may not.
func (s shape) differsFrom(other shape) bool {
	differ := func(a, b schemas.Int) bool { return a.Valid() && b.Valid() && a != b }
	return s.cluster != other.cluster || s.scheduler != other.scheduler ||
		differ(s.cpus, other.cpus) || differ(s.nodes, other.nodes) || differ(s.gpus, other.gpus)
}

// areAlike is true for one request, and for the tasks of one array, even if some were given more memory or time.
func (k *kinds) areAlike() bool {
	return len(k.list) <= 1 || !k.hasSeveralNumbers && !k.hasSeveralShapes
}

func (k *kinds) commonestFirst() []*kind {
	return slices.SortedStableFunc(slices.Values(k.list), func(a, b *kind) int { return cmp.Compare(b.jobs, a.jobs) })
}

// String is like "4 CPUs, 32.0 GiB, 8h".
func (r request) String() string {
	var parts []string
	count := func(number schemas.Int, least int64, noun string) {
		if number.Value() >= least {
			parts = append(parts, words.Count(number.Value(), noun))
		}
	}
	count(r.nodes, 2, "node")
	count(r.cpus, 1, "CPU")
	count(r.gpus, 1, "GPU")
	parts = append(parts, words.Bytes(r.memoryBytes), words.Duration(r.seconds))
	parts = slices.DeleteFunc(parts, func(part string) bool { return part == words.Unknown })
	return cmp.Or(strings.Join(parts, ", "), words.Unknown)
}

// conditions returns the values of --where that choose the jobs of this kind.
func (k *kind) conditions() []string {
	number := func(n schemas.Int) string {
		if !n.Valid() {
			return ""
		}
		return n.String()
	}
	orUnstated := func(n, usual schemas.Int) string {
		if n == usual {
			return n.String() + ","
		}
		return n.String()
	}
	seconds := ""
	if k.seconds.Valid() {
		seconds = fmt.Sprintf("%.0f", k.seconds.Value())
	}
	return []string{
		"cluster=" + k.cluster, "scheduler=" + k.scheduler, "user=" + k.user, k.cpuColumn + "=" + number(k.cpus),
		"request_nodes=" + orUnstated(k.nodes, usualNodes), "request_gpus=" + orUnstated(k.gpus, usualGPUs),
		"request_memory_bytes=" + number(k.memoryBytes), "time_limit_seconds=" + seconds,
	}
}

// filtersFor returns the flags that tell one kind from all the others.
func (k *kinds) filtersFor(chosen *kind) string {
	own := chosen.conditions()
	isNeeded := make([]bool, len(own))
	for _, other := range k.list {
		var differences []int
		for i, condition := range other.conditions() {
			if condition != own[i] {
				differences = append(differences, i)
			}
		}
		if len(differences) > 0 && !slices.ContainsFunc(differences, func(i int) bool { return isNeeded[i] }) {
			isNeeded[differences[0]] = true
		}
	}
	var flags []string
	for i, condition := range own {
		if isNeeded[i] {
			flags = append(flags, "--where "+shellWord(condition))
		}
	}
	return strings.Join(flags, " ")
}

// kindTable shows the commonest requests of unlike jobs.
func (p *page) kindTable(c *campaign) {
	const maxShown = 4
	all := c.kinds.commonestFirst()
	rows := [][]cell{inked(dim, "Jobs", "User", "Request", "Completed", "Most memory", "Longest run", "Example")}
	for _, one := range all[:min(len(all), maxShown)] {
		rows = append(rows, inked(plain, words.Comma(one.jobs), cmp.Or(one.user, words.Unknown), one.String(), words.Comma(one.completed),
			words.Bytes(one.peakMemoryBytes), words.Duration(one.longestSeconds), one.exampleJobID))
	}
	if c.user != several {
		for i := range rows {
			rows[i] = slices.Delete(rows[i], 1, 2)
		}
	}
	p.table(rows)
	if len(all) > maxShown {
		others := c.sizing.jobs
		for _, one := range all[:maxShown] {
			others -= one.jobs
		}
		p.line(cell{fmt.Sprintf("  and %s with other requests", words.Count(others, "job")), dim})
	}
}

// whyUnlike says what sets the kinds apart, in words that their table bears out.
func (c *campaign) whyUnlike() string {
	all := c.kinds.list
	askAlike := !slices.ContainsFunc(all, func(one *kind) bool { return one.String() != all[0].String() })
	switch {
	case askAlike && c.user == several:
		return "These jobs are of several users"
	case askAlike && c.cluster == several:
		return "These jobs are of several clusters"
	case len(all) == 2 && (all[0].String() == words.Unknown || all[1].String() == words.Unknown):
		return "The logs lack some jobs' requests"
	default:
		return "These jobs made different requests"
	}
}

// nextTime says what to ask for, as rows of a table.
func (c *campaign) nextTime() (rows labelled) {
	const label = "Next time"
	if !c.kinds.areAlike() {
		rows.add(label, c.whyUnlike()+", so no one answer suits them all.")
		if c.number == "" {
			rows.add("", "For the commonest, add "+c.kinds.filtersFor(c.kinds.commonestFirst()[0]))
		}
		return rows
	}
	s := &c.sizing
	add := func(what string, p proposal, amount string) {
		switch {
		case p.change == noAdvice:
			return
		case p.change == asNow:
			amount = "as now"
		case p.amount == 0:
			amount = "more"
		}
		rows.addProse("", what+" "+amount+figure(": ", p.why, ""))
		rows[0][0].text = label
	}
	plan := s.plan()
	add("CPUs", plan.cpus, fmt.Sprint(plan.cpus.amount)+with(s.scheduler.cpuOption))
	add("Memory", plan.memory, s.showMemory(plan.memory.amount))
	add("Disk", plan.disk, ofDisk.show(plan.disk.amount)+with(s.scheduler.diskOption))
	add("Time", plan.time, ofTime.show(plan.time.amount)+with(s.scheduler.timeOption))
	return rows
}
