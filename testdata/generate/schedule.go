package main

import (
	"cmp"
	"slices"
)

// job is a single job, or with a task above 0 a task of an array.
type job struct {
	*workload
	number, task int
	submitted    int
}

// attempt is one run of a job.
type attempt struct {
	job
	period
	hosts           []string
	state, exitCode string
	// These are the use of what was asked for.
	usedCPUPercent, usedMemoryPercent int
}

// submissions returns all jobs in order. Demand grows by half over the months.
func submissions() []job {
	example := job{workload: sweep, submitted: at("2025-03-20 09:30")}
	submitted := []job{example}
	end := minuteOf(closing)
	for today := 0; today < end; today += day {
		demandPercent := 90 + 45*today/end
		for _, w := range workloads {
			const hoursPerDay, hoursPerMonth = 10, 300
			for workingHour := range hoursPerDay {
				if random.IntN(hoursPerMonth*100) < w.perMonth*demandPercent {
					submitted = append(submitted, job{workload: w, submitted: today + (8+workingHour)*hour + random.IntN(hour)})
				}
			}
		}
	}
	// Arrays show up a faulty host, since their tasks are alike and spread over the nodes.
	for moment := faultyPeriod.from + 10*hour; moment < faultyPeriod.until; moment += 7 * day {
		submitted = append(submitted, job{workload: sweep, submitted: moment})
	}
	for _, course := range courses {
		for lesson := course.from + 2*hour; lesson < course.until; lesson += 2 * day {
			for range 4 {
				submitted = append(submitted, job{workload: exercise, submitted: lesson + random.IntN(hour)})
			}
		}
	}
	slices.SortStableFunc(submitted, func(a, b job) int { return cmp.Compare(a.submitted, b.submitted) })
	return numbered(submitted, slices.Index(submitted, example))
}

// numbered expands arrays, and numbers the jobs so that the docs' example has exampleJobID.
func numbered(submitted []job, example int) (jobs []job) {
	number := exampleJobID
	for _, j := range submitted[:example] {
		number -= max(j.tasks, 1)
	}
	for _, j := range submitted {
		j.number = number
		number += max(j.tasks, 1)
		for j.task = min(j.tasks, 1); j.task <= j.tasks; j.task++ {
			jobs = append(jobs, j)
		}
	}
	return jobs
}

// machine has the free CPUs of each node in each minute.
type machine map[string][]int

func newMachine() machine {
	const longestBacklog = 30 * day
	m := machine{}
	for _, n := range nodes {
		m[n.name] = make([]int, minuteOf(closing)+longestBacklog)
		m.take(n.name, period{n.installed, len(m[n.name])}, -cpusPerNode)
	}
	for _, o := range outages {
		if o.isPlanned {
			m.take(o.host, o.period, cpusPerNode)
		}
	}
	for _, course := range courses {
		m.take(courseHost, course, cpusPerNode)
	}
	return m
}

func (m machine) take(host string, during period, cpus int) {
	for minute := during.from; minute < during.until; minute++ {
		m[host][minute] -= cpus
	}
}

// findRoom returns the first time from earliest on in which a job fits, and its hosts.
func (m machine) findRoom(w *workload, earliest, minutes int) (period, []string) {
	if w.reservation != "" {
		return period{earliest, earliest + minutes}, []string{courseHost}
	}
	order := random.Perm(len(nodes))
	freeMinutes := make([]int, len(nodes))
	for minute := earliest; ; minute++ {
		var hosts []string
		for _, i := range order {
			freeMinutes[i]++
			if nodes[i].queue != w.queue || m[nodes[i].name][minute] < w.cpus {
				freeMinutes[i] = 0
			}
			if freeMinutes[i] >= minutes && len(hosts) < w.nodes {
				hosts = append(hosts, nodes[i].name)
			}
		}
		if len(hosts) == w.nodes {
			slices.Sort(hosts)
			return period{minute + 1 - minutes, minute + 1}, hosts
		}
	}
}

// schedule runs each job as early as the jobs before it allow.
func schedule(jobs []job) (attempts []attempt) {
	m := newMachine()
	for _, j := range jobs {
		for {
			a := m.run(j)
			attempts = append(attempts, a)
			if a.state != "NODE_FAIL" && a.state != "PREEMPTED" {
				break
			}
			j.submitted = a.until // A requeue resets Slurm's submit time.
		}
	}
	return attempts
}

func (m machine) run(j job) attempt {
	a := attempt{job: j}
	minutes := a.chooseEnd()
	a.period, a.hosts = m.findRoom(j.workload, j.submitted+1, minutes)
	for crash := a.crash(); crash != nil; crash = a.crash() {
		if a.from < crash.from {
			a.until, a.state, a.exitCode = crash.from, "NODE_FAIL", "0:0"
		} else {
			a.period, a.hosts = m.findRoom(j.workload, crash.until, minutes)
		}
	}
	if slices.Contains(a.hosts, faultyHost) && a.overlaps(faultyPeriod) && a.state == "COMPLETED" && chance(75) {
		a.until, a.state, a.exitCode = between((a.from+a.until+1)/2, a.until), "FAILED", "0:7"
	}
	for _, host := range a.hosts {
		m.take(host, a.period, j.cpus)
	}
	return a
}

// chooseEnd decides how an attempt ends on sound nodes, and returns its run time.
func (a *attempt) chooseEnd() (minutes int) {
	minutes = between(a.runHours[0]*hour, a.runHours[1]*hour)
	a.usedCPUPercent = between(a.cpuPercent[0], a.cpuPercent[1])
	a.usedMemoryPercent = between(a.memoryPercent[0], a.memoryPercent[1])
	a.state, a.exitCode = "COMPLETED", "0:0"
	switch {
	case a.usedMemoryPercent >= 100:
		a.state, a.exitCode, a.usedMemoryPercent = "OUT_OF_MEMORY", "0:125", 100
		return minutes / 2
	case chance(a.failPercent):
		a.state, a.exitCode = "FAILED", "1:0"
		return between(1, minutes/4)
	case chance(a.preemptPercent):
		a.state = "PREEMPTED"
		return minutes / 2
	case a.tasks == 0 && chance(3):
		a.state = "CANCELLED"
		return minutes / 3
	case minutes > a.limitHours*hour:
		a.state = "TIMEOUT"
		return a.limitHours * hour
	}
	return minutes
}

// crash returns an outage that the attempt meets, or nil.
func (a *attempt) crash() *outage {
	for i, o := range outages {
		if o.overlaps(a.period) && slices.Contains(a.hosts, o.host) {
			return &outages[i]
		}
	}
	return nil
}
