package htcondor

import (
	"slices"
	"strings"

	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform/internal/fold"
)

// placeOnHost gives an attempt the hosts, the allocation and the site in its 001 or its ad.
func placeOnHost(attempt *schemas.Attempt, e *schemas.Event) {
	fold.AllocationIn(e).FillAttempt(attempt)
	if e.Host != "" && attempt.Hosts == nil {
		attempt.Hosts = strings.Split(e.Host, ",")
		fold.Fill(&attempt.AllocNodes, schemas.IntOf(int64(len(attempt.Hosts))))
	}
	if describesMatch(e) {
		fold.Fill(&attempt.GridSite, e.GridSite)
	}
}

// noteSite takes the site of a 028 that was written during the latest attempt or
// as it ended. At other times its attributes may be left from an earlier match.
func (r *replay) noteSite(e *schemas.Event) {
	attempt := r.out.LastAttempt()
	if attempt != nil && !r.match.seen && (r.open || fold.Within(e.EventTime, attempt.EndTime, fold.SameMomentSeconds)) {
		fold.Fill(&attempt.GridSite, e.GridSite)
	}
}

// placeOnNodes gives a parallel attempt the hosts and the summed allocation of
// the first count nodes.
func (r *replay) placeOnNodes(count int) {
	if count == 0 {
		return
	}
	attempt := r.out.LastAttempt()
	var hosts []string
	var cpus, gpus, memoryBytes schemas.Int
	for _, node := range r.nodes[:count] {
		if node.Host != "" {
			hosts = append(hosts, node.Host)
		}
		fold.Fill(&attempt.GridSite, node.GridSite)
		cpus = cpus.Add(node.AllocCPUs)
		gpus = gpus.Add(node.AllocGPUs)
		memoryBytes = memoryBytes.Add(node.AllocMemoryBytes)
	}
	if hosts != nil {
		slices.Sort(hosts)
		attempt.Hosts = slices.Compact(hosts)
		attempt.AllocNodes = schemas.IntOf(int64(len(attempt.Hosts)))
	}
	fold.Update(&attempt.AllocCPUs, cpus)
	fold.Update(&attempt.AllocGPUs, gpus)
	fold.Update(&attempt.AllocMemoryBytes, memoryBytes)
	r.nodes = slices.Delete(r.nodes, 0, count)
}
