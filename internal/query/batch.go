package query

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/schemas"
)

// month is the jobs that one cluster has filed under one month, with their attempts.
type month struct {
	cluster        string
	jobs, attempts []load.File
}

func (s Source) months() []*month {
	jobs, attempts := s.Files(schemas.Jobs.Table), s.Files(schemas.Attempts.Table)
	type folder struct{ cluster, month string }
	var months []*month
	byFolder := map[folder]*month{}
	for _, file := range jobs {
		filed := byFolder[folder{file.Cluster, file.Month}]
		if filed == nil {
			filed = &month{cluster: file.Cluster}
			byFolder[folder{file.Cluster, file.Month}] = filed
			months = append(months, filed)
		}
		filed.jobs = append(filed.jobs, file)
	}
	for _, file := range attempts {
		if filed := byFolder[folder{file.Cluster, file.Month}]; filed != nil {
			filed.attempts = append(filed.attempts, file)
		}
	}
	return months
}

// batch is some files of jobs, and those that hold their attempts. A join keeps the
// jobs of one batch in memory at a time.
type batch struct{ jobs, attempts []load.File }

// batches returns the files that may hold jobs of a period. A batch is as few months as
// will keep the workers busy.
func (s Source) batches(period Period) (all []batch) {
	for _, month := range s.months() {
		jobs := period.filesOf(month.jobs)
		if len(jobs) == 0 {
			continue
		}
		if len(all) == 0 || len(all[len(all)-1].jobs) >= 2*s.Workers {
			all = append(all, batch{})
		}
		last := &all[len(all)-1]
		last.jobs, last.attempts = append(last.jobs, jobs...), append(last.attempts, month.attempts...)
	}
	return all
}

// filesOf goes by times and not by folders, since a job may run long after its submission.
func (p Period) filesOf(jobs []load.File) (chosen []load.File) {
	for _, file := range jobs {
		if p.MayHold(file) {
			chosen = append(chosen, file)
		}
	}
	return chosen
}

// jobNumbers gathers the numbers of some jobs, by which the attempts of others are
// passed over unread.
type jobNumbers struct {
	ranges [][2]int64
	// anyIsNull says that numbers cannot choose these jobs.
	anyIsNull bool
}

func (n *jobNumbers) add(number schemas.Int) {
	n.anyIsNull = n.anyIsNull || !number.Valid()
	n.addRange([2]int64{number.Value(), number.Value()})
}

func (n *jobNumbers) addRange(next [2]int64) {
	if last := len(n.ranges) - 1; last >= 0 && n.ranges[last][0] <= next[0] && next[0]-1 <= n.ranges[last][1] {
		n.ranges[last][1] = max(n.ranges[last][1], next[1])
	} else {
		n.ranges = append(n.ranges, next)
	}
}

func (n *jobNumbers) merge(part jobNumbers) {
	n.ranges, n.anyIsNull = append(n.ranges, part.ranges...), n.anyIsNull || part.anyIsNull
}

// jobRanges returns the numbers for a load.Query.
func (n *jobNumbers) jobRanges() [][2]int64 {
	if n.anyIsNull {
		return nil
	}
	slices.SortFunc(n.ranges, func(a, b [2]int64) int { return cmp.Compare(a[0], b[0]) })
	joined := jobNumbers{ranges: [][2]int64{}}
	for _, next := range n.ranges {
		joined.addRange(next)
	}
	return joined.ranges
}

// Stamps returns a text for each period that changes whenever its usage may have: a hash
// of the names and checksums of the files that a scan of it would read.
func (s Source) Stamps(periods []Period) []string {
	hashes := make([]xxh3.Hasher, len(periods))
	for _, month := range s.months() {
		for i, period := range periods {
			if len(period.filesOf(month.jobs)) == 0 {
				continue
			}
			for _, file := range slices.Concat(month.jobs, month.attempts) {
				fmt.Fprintln(&hashes[i], file.Stamp())
			}
		}
	}
	stamps := make([]string, len(periods))
	for i := range hashes {
		stamps[i] = fmt.Sprintf("%x", hashes[i].Sum128().Bytes())
	}
	return stamps
}
