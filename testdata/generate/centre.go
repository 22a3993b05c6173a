package main

import (
	"log"
	"time"
)

// A moment is a number of minutes since the opening.
const (
	hour = 60
	day  = 24 * hour
)

var (
	opening = time.Date(2024, time.January, 1, 0, 0, 0, 0, time.UTC)
	closing = time.Date(2025, time.April, 30, 23, 0, 0, 0, time.UTC)
)

func minuteOf(moment time.Time) int { return int(moment.Sub(opening) / time.Minute) }

func timeOf(minute int) time.Time { return opening.Add(time.Duration(minute) * time.Minute) }

func at(text string) int {
	moment, err := time.Parse("2006-01-02 15:04", text)
	if err != nil {
		log.Fatal(err)
	}
	return minuteOf(moment)
}

// period includes from, but not until.
type period struct{ from, until int }

func (p period) overlaps(other period) bool { return p.from < other.until && other.from < p.until }

const (
	clusterName  = "hpc"
	cpusPerNode  = 32
	gibPerNode   = 256
	courseHost   = "cn01"
	faultyHost   = "cn05"
	gpusPerNode  = 4
	cpusPerGPU   = cpusPerNode / gpusPerNode
	gpuQueue     = "gpu"
	exampleJobID = 17000
)

type node struct {
	name, queue string
	installed   int
}

var extension = at("2024-10-01 00:00")

// testdata/site/capacity.csv states the same sizes, by queue.
var nodes = []node{
	{"cn01", "batch", 0}, {"cn02", "batch", 0}, {"cn03", "batch", 0},
	{"cn04", "batch", 0}, {"cn05", "batch", 0}, {"cn06", "batch", 0},
	{"cn07", "batch", extension}, {"cn08", "batch", extension},
	{"gn01", gpuQueue, 0}, {"gn02", gpuQueue, 0},
}

// faultyPeriod is when faultyHost kills many of its jobs, before anybody notices.
var faultyPeriod = period{at("2025-03-03 00:00"), at("2025-04-25 09:00")}

// outage is a time in which a node is down. One that was not planned kills the node's jobs.
type outage struct {
	period
	host, reason string
	isPlanned    bool
}

var outages = append(powerCut(),
	outage{period{at("2024-03-12 03:17"), at("2024-03-15 11:00")}, "cn03", "Not responding", false},
	outage{period{at("2024-08-05 14:42"), at("2024-08-19 10:00")}, "gn02", "GPU fell off the bus", false},
	outage{period{at("2025-01-21 22:05"), at("2025-01-23 09:30")}, "cn07", "Not responding", false},
	outage{period{faultyPeriod.until, at("2025-04-29 15:00")}, faultyHost, "bad DIMM", true},
)

func powerCut() (all []outage) {
	for _, n := range nodes {
		all = append(all, outage{period{at("2025-03-17 06:12"), at("2025-03-18 16:00")}, n.name, "power cut", false})
	}
	return all
}

// courses are reservations of courseHost, which the students hardly use.
var courses = []period{
	{at("2024-03-04 08:00"), at("2024-03-15 18:00")},
	{at("2024-10-07 08:00"), at("2024-10-18 18:00")},
	{at("2025-03-03 08:00"), at("2025-03-14 18:00")},
}

// workload is the kind of job that one user submits. Sizes are for each node.
type workload struct {
	user, account, name, queue string
	perMonth, tasks            int
	nodes, cpus, memoryGiB     int
	runHours                   [2]int
	limitHours                 int
	// cpuPercent and memoryPercent are the use of what was asked for. Past 100, memory runs out.
	cpuPercent, memoryPercent   [2]int
	failPercent, preemptPercent int
	gpuPercent                  int
	reservation                 string
}

var workloads = []*workload{
	{
		user: "lattice", account: "physics", name: "hmc", queue: "batch", perMonth: 19,
		nodes: 2, cpus: 32, memoryGiB: 64, runHours: [2]int{16, 46}, limitHours: 48,
		cpuPercent: [2]int{93, 99}, memoryPercent: [2]int{50, 70}, failPercent: 3,
	},
	{ // It often runs out of time.
		user: "cosmology", account: "physics", name: "nbody", queue: "batch", perMonth: 9,
		nodes: 3, cpus: 32, memoryGiB: 128, runHours: [2]int{12, 28}, limitHours: 24,
		cpuPercent: [2]int{80, 95}, memoryPercent: [2]int{60, 90}, failPercent: 4,
	},
	{
		user: "catalysis", account: "chem", name: "relax", queue: "batch", perMonth: 30,
		nodes: 1, cpus: 32, memoryGiB: 96, runHours: [2]int{4, 34}, limitHours: 72,
		cpuPercent: [2]int{85, 98}, memoryPercent: [2]int{35, 75}, failPercent: 6,
	},
	{ // It takes a whole node, and uses one core.
		user: "docking", account: "chem", name: "screen", queue: "batch", perMonth: 14,
		nodes: 1, cpus: 32, memoryGiB: 240, runHours: [2]int{12, 40}, limitHours: 96,
		cpuPercent: [2]int{3, 3}, memoryPercent: [2]int{2, 4}, failPercent: 3,
	},
	{
		user: "genomics", account: "bio", name: "assemble", queue: "batch", perMonth: 28,
		nodes: 1, cpus: 16, memoryGiB: 96, runHours: [2]int{6, 44}, limitHours: 48,
		cpuPercent: [2]int{55, 85}, memoryPercent: [2]int{50, 110}, failPercent: 5,
	},
	sweep,
	{
		user: "turbines", account: "fluids", name: "solve", queue: "batch", perMonth: 14,
		nodes: 2, cpus: 32, memoryGiB: 64, runHours: [2]int{8, 34}, limitHours: 36,
		cpuPercent: [2]int{88, 97}, memoryPercent: [2]int{40, 80}, failPercent: 5, preemptPercent: 15,
	},
	{
		user: "vision", account: "ai", name: "train", queue: gpuQueue, perMonth: 24,
		nodes: 1, cpus: 32, memoryGiB: 128, runHours: [2]int{6, 44}, limitHours: 48,
		cpuPercent: [2]int{30, 60}, memoryPercent: [2]int{45, 102}, failPercent: 10, gpuPercent: 95,
	},
	{ // It leaves its GPU idle.
		user: "notebooks", account: "ai", name: "jupyter", queue: gpuQueue, perMonth: 18,
		nodes: 1, cpus: 8, memoryGiB: 32, runHours: [2]int{6, 23}, limitHours: 24,
		cpuPercent: [2]int{1, 8}, memoryPercent: [2]int{10, 60}, gpuPercent: 4,
	},
}

var sweep = &workload{
	user: "ecology", account: "bio", name: "sweep", queue: "batch", perMonth: 1, tasks: 40,
	nodes: 1, cpus: 8, memoryGiB: 16, runHours: [2]int{2, 5}, limitHours: 24,
	cpuPercent: [2]int{85, 97}, memoryPercent: [2]int{62, 106},
}

var exercise = &workload{
	user: "student", account: "teaching", name: "exercise", queue: "batch", reservation: "course",
	nodes: 1, cpus: 4, memoryGiB: 4, runHours: [2]int{1, 2}, limitHours: 4,
	cpuPercent: [2]int{25, 95}, memoryPercent: [2]int{20, 80}, failPercent: 30,
}

// gpus gives a job in the GPU queue its share of the node's GPUs.
func (w *workload) gpus() int {
	if w.queue != gpuQueue {
		return 0
	}
	return w.cpus / cpusPerGPU
}
