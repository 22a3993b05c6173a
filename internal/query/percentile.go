package query

import "github.com/joblake/joblake/schemas"

// Percentile takes the nearest rank, as DuckDB's quantile_disc does. percent is from 1 to 100.
func Percentile(sorted []float64, percent int) schemas.Float {
	if len(sorted) == 0 {
		return schemas.Float{}
	}
	return schemas.FloatOf(sorted[(len(sorted)*percent+99)/100-1])
}
