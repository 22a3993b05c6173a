package lsf

import (
	"cmp"
	"strings"

	"github.com/joblake/joblake/extract/internal/quantity"
	"github.com/joblake/joblake/schemas"
)

// What an amount is for, as in 4GB/host.
const (
	perJob  = "job"
	perHost = "host"
	perTask = "task"
)

var one = schemas.IntOf(1)

// amount is one value of a rusage section. per is "" if it does not say what it is for.
type amount struct {
	each schemas.Int
	per  string
}

// shape is the tasks and hosts that a request, or one term of it, is for.
type shape struct{ tasks, hosts schemas.Int }

func (s shape) total(a amount, usualPer string) schemas.Int {
	switch cmp.Or(a.per, usualPer) {
	case perHost:
		return quantity.Product(a.each, s.hosts)
	case perTask:
		return quantity.Product(a.each, s.tasks)
	}
	return a.each
}

// setReserved sets the memory and the GPUs of the whole job.
func (j *finish) setReserved() {
	e := j.event
	request := cmp.Or(j.effectiveRequest, j.request)
	whole := shape{tasks: cmp.Or(j.tasks, e.RequestCPUs), hosts: e.AllocNodes}
	var gpuCount schemas.Int
	if strings.Contains(request, "*{") {
		e.RequestMemoryBytes, gpuCount = addUpTerms(request, whole)
		e.RequestGPUs = gpuCount
	} else {
		if !whole.hosts.Valid() {
			whole.hosts = cmp.Or(spannedHosts(request, whole.tasks), spannedHosts(j.request, whole.tasks))
		}
		ownMemory, ownGPUs := parseReserved(j.request)
		memory, gpus := parseReserved(j.effectiveRequest)
		// Only the user's own amount can have a unit.
		memory = amount{cmp.Or(ownMemory.each, memory.each), cmp.Or(ownMemory.per, memory.per)}
		gpus = cmp.Or(gpus, ownGPUs)
		e.RequestMemoryBytes, e.RequestGPUs = whole.total(memory, perJob), whole.total(gpus, perJob)
		// LSF gives a bare number of GPUs on each host.
		gpuCount = whole.total(gpus, perHost)
	}
	if e.StartTime.Valid() {
		e.AllocGPUs = gpuCount
	}
}

// addUpTerms reads a request whose terms are each for a number of tasks, as in
// 1*{select[type == any]} + 8*{rusage[ngpus_physical=4] span[ptile=4]}.
func addUpTerms(request string, whole shape) (memoryBytes, gpuCount schemas.Int) {
	hostsLeft := whole.hosts
	request, _, _ = strings.Cut(request, "} ||")
	terms := strings.Split(strings.TrimRight(request, "} "), "}")
	for i, term := range terms {
		term = strings.TrimLeft(term, " +{")
		part := shape{tasks: cmp.Or(schemas.LeadingNumber(term), whole.tasks)}
		part.hosts = spannedHosts(term, part.tasks)
		if i == len(terms)-1 {
			part.hosts = cmp.Or(part.hosts, hostsLeft)
		}
		if part.hosts.Valid() {
			hostsLeft = quantity.Positive(schemas.IntOf(hostsLeft.Value() - part.hosts.Value()))
		} else {
			hostsLeft = schemas.Int{}
		}
		memory, gpus := parseReserved(term)
		memoryBytes, gpuCount = memoryBytes.Add(part.total(memory, perJob)), gpuCount.Add(part.total(gpus, perHost))
	}
	return memoryBytes, gpuCount
}

// spannedHosts returns how many hosts a request needs, or NULL if it leaves that open.
func spannedHosts(request string, tasks schemas.Int) schemas.Int {
	if tasks == one || strings.Contains(request, "span[hosts=1]") {
		return one
	}
	_, rest, _ := strings.Cut(request, "span[ptile=")
	if tasksEach := schemas.LeadingNumber(rest).Value(); tasksEach > 0 && tasks.Valid() {
		return schemas.IntOf((tasks.Value() + tasksEach - 1) / tasksEach)
	}
	return schemas.Int{}
}

// parseReserved reads the rusage[mem=4GB/task:ngpus_physical=2] sections of a resource
// request. Of alternatives, which "||" parts, it takes the first.
func parseReserved(request string) (memoryBytes, gpus amount) {
	for {
		_, rest, found := strings.Cut(request, "rusage[")
		if !found {
			return memoryBytes, gpus
		}
		var section string
		section, request, _ = strings.Cut(rest, "]")
		section, _, _ = strings.Cut(section, "||")
		for item := range strings.FieldsFuncSeq(section, func(r rune) bool { return r == ':' || r == ',' }) {
			name, value, _ := strings.Cut(item, "=")
			value, per, _ := strings.Cut(strings.TrimSpace(value), "/")
			switch name = strings.TrimSpace(name); {
			case name == "mem" && !memoryBytes.each.Valid():
				memoryBytes = amount{parseMemory(value), per}
			case name == "ngpus" || strings.HasPrefix(name, "ngpus_"):
				if count := quantity.Size(value, 1); count.Max(gpus.each) != gpus.each {
					gpus = amount{count, per}
				}
			}
		}
	}
}

// parseMemory takes a bare number for MiB. The log omits the site's unit, so one
// that would then be a TiB or more is unknown.
func parseMemory(text string) schemas.Int {
	const mebibyte = 1 << 20
	if quantity.Decimal(text).Value() >= mebibyte {
		return schemas.Int{}
	}
	return quantity.Positive(quantity.Size(strings.TrimRight(text, "bB"), mebibyte))
}
