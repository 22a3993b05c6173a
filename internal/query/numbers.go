package query

import "github.com/joblake/joblake/schemas"

// FloatOf converts a count, and leaves an unknown one unknown.
func FloatOf(n schemas.Int) schemas.Float {
	if !n.Valid() {
		return schemas.Float{}
	}
	return schemas.FloatOf(float64(n.Value()))
}

// Scaled multiplies a value, and leaves an unknown one unknown.
func Scaled(value schemas.Float, factor float64) schemas.Float {
	if !value.Valid() {
		return value
	}
	return schemas.FloatOf(value.Value() * factor)
}

// product is unknown if either factor is.
func product(a, b schemas.Float) schemas.Float {
	if !b.Valid() {
		return b
	}
	return Scaled(a, b.Value())
}

// less subtracts what is known of an amount, and leaves an unknown value unknown.
func less(value, amount schemas.Float) schemas.Float {
	if !value.Valid() {
		return value
	}
	return schemas.FloatOf(value.Value() - amount.Value())
}

// NearestRank returns the index of a percentile among so many sorted values, as DuckDB's
// quantile_disc chooses it. percent is from 1 to 100.
func NearestRank(values, percent int) int { return (values*percent+99)/100 - 1 }

// Percentile returns the value at the [NearestRank].
func Percentile(sorted []float64, percent int) schemas.Float {
	if len(sorted) == 0 {
		return schemas.Float{}
	}
	return schemas.FloatOf(sorted[NearestRank(len(sorted), percent)])
}
