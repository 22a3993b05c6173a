package query

import (
	"math"

	"github.com/shopspring/decimal"

	"github.com/joblake/joblake/schemas"
)

const microsPerUnit = 1_000_000

// Total adds up amounts, each to the nearest millionth. Unlike a sum of floats it is
// the same in any order, so rewriting the lake's files shifts no invoice.
type Total struct {
	// One int64 of millionths could overflow on a large machine's billing seconds.
	whole int64
	// micros is from 0 to 999,999.
	micros  int32
	isKnown bool
}

// Add adds an amount, unless it is unknown.
func (t *Total) Add(amount schemas.Float) {
	if !amount.Valid() {
		return
	}
	whole := int64(amount.Value())
	t.whole += whole
	t.isKnown = true
	if fraction := amount.Value() - float64(whole); fraction != 0 {
		t.addMicros(int32(math.Round(fraction * microsPerUnit)))
	}
}

// addMicros adds at most one unit, or takes it away.
func (t *Total) addMicros(micros int32) {
	t.micros += micros
	switch {
	case t.micros >= microsPerUnit:
		t.whole++
		t.micros -= microsPerUnit
	case t.micros < 0:
		t.whole--
		t.micros += microsPerUnit
	}
}

// Merge adds another total.
func (t *Total) Merge(other Total) {
	t.whole += other.whole
	t.isKnown = t.isKnown || other.isKnown
	t.addMicros(other.micros)
}

// Exact returns the total with all its digits, and 0 if it is unknown.
func (t Total) Exact() decimal.Decimal {
	return decimal.New(t.whole, 0).Add(decimal.New(int64(t.micros), -6))
}

// Value returns the total, which is unknown if all its amounts were.
func (t Total) Value() schemas.Float {
	if !t.isKnown {
		return schemas.Float{}
	}
	return schemas.FloatOf(float64(t.whole) + float64(t.micros)/microsPerUnit)
}

// UsageTotal is a [Total] of each figure of [Usage].
type UsageTotal struct{ Wall, Core, GPU, Node, Billing, LostCore Total }

// Add adds some usage.
func (t *UsageTotal) Add(u Usage) {
	t.Wall.Add(u.WallSeconds)
	t.Core.Add(u.CoreSeconds)
	t.GPU.Add(u.GPUSeconds)
	t.Node.Add(u.NodeSeconds)
	t.Billing.Add(u.BillingSeconds)
	t.LostCore.Add(u.LostCoreSeconds)
}

// Merge adds another total.
func (t *UsageTotal) Merge(other *UsageTotal) {
	t.Wall.Merge(other.Wall)
	t.Core.Merge(other.Core)
	t.GPU.Merge(other.GPU)
	t.Node.Merge(other.Node)
	t.Billing.Merge(other.Billing)
	t.LostCore.Merge(other.LostCore)
}

// Value returns the totals.
func (t *UsageTotal) Value() Usage {
	return Usage{t.Wall.Value(), t.Core.Value(), t.GPU.Value(), t.Node.Value(), t.Billing.Value(), t.LostCore.Value()}
}

// JobCount counts the distinct jobs among rows of usage. It need keep no keys, since all rows
// of a job come together, in one part of a scan. Each part needs its own count.
type JobCount struct {
	count      int64
	lastSerial int
}

// Add counts the job of a row.
func (c *JobCount) Add(row *Row) {
	if row.Job.serial != c.lastSerial {
		c.count++
		c.lastSerial = row.Job.serial
	}
}

// Merge adds the count of another part.
func (c *JobCount) Merge(part JobCount) { c.count += part.count }

// Value returns the number of jobs.
func (c *JobCount) Value() int64 { return c.count }
