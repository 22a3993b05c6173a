package usage

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/joblake/joblake/internal/base/words"
	"github.com/joblake/joblake/internal/query"
	"github.com/joblake/joblake/internal/site"
	"github.com/joblake/joblake/schemas"
)

// Jobs counts the jobs that share some trouble, and keeps the first as an example.
type Jobs struct {
	query.JobCount
	Example string
}

// Add counts the job of a row. detail is called only for the example.
func (j *Jobs) Add(row *query.Row, detail func() string) {
	if j.Example == "" {
		j.Example = fmt.Sprintf("%s in %s (%s)", row.Attempt.JobID, row.Job.Cluster, detail())
	}
	j.JobCount.Add(row)
}

// Merge adds the jobs of a part.
func (j *Jobs) Merge(part *Jobs) {
	j.Example = cmp.Or(j.Example, part.Example)
	j.JobCount.Merge(part.JobCount)
}

// String returns words such as "2 jobs, such as 57400 in hpc (queue gpu)".
func (j *Jobs) String() string { return words.Count(j.Value(), "job") + ", such as " + j.Example }

// Unpriced is the usage that rates cannot price.
type Unpriced struct{ NoRate, NoHours Jobs }

// PriceColumns returns the columns of attempts that [Unpriced.Rate] needs.
func PriceColumns(rates *site.Rates) []string {
	return slices.Concat(rates.Columns(), []string{"job_id"})
}

// Rate returns the rate of a row, or nil, and counts the row if it cannot be priced in full.
func (u *Unpriced) Rate(rates *site.Rates, row *query.Row) *site.Rate {
	rate := rates.Of(row.Traits(), row.Day)
	if rate == nil {
		if row.WallSeconds != schemas.FloatOf(0) {
			u.NoRate.Add(row, func() string { return describe(row, rates.Columns()) })
		}
		return nil
	}
	if resource, lacks := rate.Lacks(row.Usage); lacks {
		u.NoHours.Add(row, func() string { return resource })
	}
	return rate
}

// chargeTimes3600 is unknown for a row without a rate, and if rates is nil.
func (u *Unpriced) chargeTimes3600(rates *site.Rates, row *query.Row) schemas.Float {
	if rates != nil {
		if rate := u.Rate(rates, row); rate != nil {
			return rate.ChargeTimes3600(row.Usage)
		}
	}
	return schemas.Float{}
}

// describe gives the day of a row, and what it has in some match columns.
func describe(row *query.Row, columns []string) string {
	facts := []string{row.Day.String()}
	for i, value := range row.Traits() {
		if name := query.TraitNames[i]; slices.Contains(columns, name) {
			facts = append(facts, name+" "+cmp.Or(value, "unknown"))
		}
	}
	return strings.Join(facts, ", ")
}

// Merge adds that of a part.
func (u *Unpriced) Merge(part *Unpriced) {
	u.NoRate.Merge(&part.NoRate)
	u.NoHours.Merge(&part.NoHours)
}

// Warnings returns a sentence for each kind of usage that has no charge.
func (u *Unpriced) Warnings(withExamples bool) (warnings []string) {
	jobs := (*Jobs).String
	if !withExamples {
		jobs = func(j *Jobs) string { return words.Count(j.Value(), "job") }
	}
	if u.NoRate.Value() > 0 {
		warnings = append(warnings, fmt.Sprintf("no row of %s matches usage of %s; add a row, with empty prices if it is free",
			site.RatesFile, jobs(&u.NoRate)))
	}
	if u.NoHours.Value() > 0 {
		warnings = append(warnings, fmt.Sprintf("a price needs hours that the logs do not state for %s; "+
			"load logs that state them, or give such jobs a rate of their own", jobs(&u.NoHours)))
	}
	return warnings
}
