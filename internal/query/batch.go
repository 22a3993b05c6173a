package query

import "github.com/joblake/joblake/schemas"

// batch is some files of jobs, and those that hold their attempts. A join keeps the
// jobs of one batch in memory at a time.
type batch struct{ jobs, attempts []File }

// batches returns the files that may hold jobs of a period. A batch is as few whole
// months as will keep the workers busy.
func (s Source) batches(_ Period) ([]batch, error) {
	months, err := s.listMonths()
	if err != nil {
		return nil, err
	}
	var all []batch
	for _, month := range months {
		if len(all) == 0 || len(all[len(all)-1].jobs) >= 2*s.Workers {
			all = append(all, batch{})
		}
		last := &all[len(all)-1]
		last.jobs, last.attempts = append(last.jobs, month.Jobs...), append(last.attempts, month.Attempts...)
	}
	return all, nil
}

// jobFiles returns the files that may hold jobs of a period.
func (s Source) jobFiles(_ Period) ([]File, error) { return s.Files(schemas.Jobs.Table) }
