package query

import (
	"cmp"

	"github.com/joblake/joblake/schemas"
)

// FillAttempt gives an attempt the amounts for which the first release had no
// columns, as that release worked them out. Package views does the same.
func FillAttempt(attempt *schemas.Attempt) {
	wall := attempt.WallSeconds
	attempt.BillingSeconds = cmp.Or(attempt.BillingSeconds, product(wall, attempt.Billing))
	attempt.NodeSeconds = cmp.Or(attempt.NodeSeconds, product(wall, floatOf(attempt.AllocNodes)))
	switch {
	case attempt.LostSeconds.Valid() || !attempt.Lost.Valid():
	case attempt.Lost.Value():
		attempt.LostSeconds = wall
	default:
		attempt.LostSeconds = schemas.FloatOf(0)
	}
}

// FillJob is [FillAttempt] for a job and all its attempts.
func FillJob(job *schemas.Job, attempts []schemas.Attempt) {
	var sums attemptSums
	for i := range attempts {
		FillAttempt(&attempts[i])
		sums.used.Add(usageOf(&attempts[i]))
	}
	total := sums.used
	if missing, ok := sums.missing(job); ok {
		total.Add(missing.Usage)
	}
	job.BillingSeconds = cmp.Or(job.BillingSeconds, total.BillingSeconds)
	job.NodeSeconds = cmp.Or(job.NodeSeconds, total.NodeSeconds)
}
