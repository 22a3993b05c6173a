package query

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/joblake/joblake/schemas"
)

// month is the jobs that one cluster has filed under one month, with their attempts.
type month struct {
	cluster        string
	jobs, attempts []File
}

func (s Source) listMonths() ([]*month, error) {
	jobs, err := s.Files(schemas.Jobs.Table)
	if err != nil {
		return nil, err
	}
	attempts, err := s.Files(schemas.Attempts.Table)
	if err != nil {
		return nil, err
	}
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
	return months, nil
}

// Listed returns the source with its files of jobs and attempts listed once, for several
// scans in quick succession.
func (s Source) Listed() (_ Source, err error) {
	s.listed, err = s.listMonths()
	return s, err
}

func (s Source) months() ([]*month, error) {
	if s.listed != nil {
		return s.listed, nil
	}
	return s.listMonths()
}

// batch is some files of jobs, and those that hold their attempts. A join keeps the
// jobs of one batch in memory at a time.
type batch struct{ jobs, attempts []File }

// batches returns the files that may hold jobs of a period. A batch is as few months as
// will keep the workers busy.
func (s Source) batches(period Period) ([]batch, error) {
	months, err := s.months()
	if err != nil {
		return nil, err
	}
	var all []batch
	for _, month := range months {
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
	return all, nil
}

// jobFiles returns the files that may hold jobs of a period.
func (s Source) jobFiles(period Period) ([]File, error) {
	files, err := s.Files(schemas.Jobs.Table)
	return period.filesOf(files), err
}

// filesOf goes by times and not by folders, since a job may run long after its submission.
func (p Period) filesOf(jobs []File) (chosen []File) {
	for _, file := range jobs {
		if first, last, isKnown := file.Times(); !isKnown || p.Overlaps(first, last) {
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
// of the names, sizes and times of the files that a scan of it would read.
func (s Source) Stamps(periods []Period) ([]string, error) {
	months, err := s.months()
	if err != nil {
		return nil, err
	}
	sums := make([]xxh3.Uint128, len(periods))
	for _, month := range months {
		var described []byte
		for _, file := range slices.Concat(month.jobs, month.attempts) {
			info, err := os.Stat(file.Path)
			if err != nil {
				return nil, err
			}
			described = fmt.Appendln(described, file.Cluster, file.Name, info.Size(), info.ModTime().UnixNano())
		}
		for i, period := range periods {
			if len(period.filesOf(month.jobs)) > 0 {
				soFar := sums[i].Bytes()
				sums[i] = xxh3.Hash128(append(soFar[:], described...))
			}
		}
	}
	stamps := make([]string, len(periods))
	for i, sum := range sums {
		stamps[i] = fmt.Sprintf("%x", sum.Bytes())
	}
	return stamps, nil
}

// Flaws says why the files of jobs and attempts may lack rows, or have some twice.
func (s Source) Flaws() (flaws []string, _ error) {
	months, err := s.months()
	if err != nil {
		return nil, err
	}
	for _, name := range s.Clusters {
		if isAsCommitted(months, name) {
			continue
		}
		cluster, err := s.Lake.Inspect(name, false)
		if err != nil {
			return nil, err
		}
		at := slices.IndexFunc(cluster.Flaws(), func(flaw string) bool {
			return strings.HasPrefix(flaw, filepath.Join(s.Lake.Dir(), schemas.Jobs.Name)) ||
				strings.HasPrefix(flaw, filepath.Join(s.Lake.Dir(), schemas.Attempts.Name))
		})
		if cluster.Interrupted() {
			flaws = append(flaws, fmt.Sprintf("a commit to %s is under way or was interrupted, so rows may be missing until a run finishes it", name))
		} else if at >= 0 {
			flaws = append(flaws, cluster.Flaws()[at]+", so the hours may be wrong; etl verify says how to mend the lake")
		}
		cluster.Close()
	}
	return flaws, nil
}

// isAsCommitted spares a survey: a table's files have times only if the manifest describes them all.
func isAsCommitted(months []*month, cluster string) bool {
	return slices.ContainsFunc(months, func(month *month) bool {
		if month.cluster != cluster || len(month.attempts) == 0 {
			return false
		}
		_, _, jobsAreKnown := month.jobs[0].Times()
		_, _, attemptsAreKnown := month.attempts[0].Times()
		return jobsAreKnown && attemptsAreKnown
	})
}
