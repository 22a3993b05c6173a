package query

import (
	"math"
	"slices"

	"github.com/joblake/joblake/schemas"
)

const microsPerUnit = 1_000_000

// Total adds up amounts, each to the nearest millionth. Unlike a sum of floats it is
// the same in any order, so rewriting the lake's files shifts no invoice.
type Total struct {
	// One int64 of millionths could overflow on a large machine's billing seconds.
	whole, micros int64
	isKnown       bool
}

// Add adds an amount, unless it is unknown.
func (t *Total) Add(amount schemas.Float) {
	if !amount.Valid() {
		return
	}
	whole := int64(amount.Value())
	t.whole, t.isKnown = t.whole+whole, true
	if fraction := amount.Value() - float64(whole); fraction != 0 {
		t.micros += int64(math.Round(fraction * microsPerUnit))
	}
}

// Merge adds another total.
func (t *Total) Merge(other Total) {
	*t = Total{t.whole + other.whole, t.micros + other.micros, t.isKnown || other.isKnown}
}

// Exact returns two numbers that add up to the total: ones and millionths.
func (t Total) Exact() (whole, micros int64) { return t.whole, t.micros }

// Value returns the total, which is unknown if all its amounts were.
func (t Total) Value() schemas.Float {
	if !t.isKnown {
		return schemas.Float{}
	}
	return schemas.FloatOf(float64(t.whole) + float64(t.micros)/microsPerUnit)
}

// UsageTotal is a [Total] of each figure of [Usage].
type UsageTotal struct{ wall, core, gpu, node, billing, lostCore Total }

// Add adds some usage.
func (t *UsageTotal) Add(u Usage) {
	t.wall.Add(u.WallSeconds)
	t.core.Add(u.CoreSeconds)
	t.gpu.Add(u.GPUSeconds)
	t.node.Add(u.NodeSeconds)
	t.billing.Add(u.BillingSeconds)
	t.lostCore.Add(u.LostCoreSeconds)
}

// Merge adds another total.
func (t *UsageTotal) Merge(other *UsageTotal) {
	t.wall.Merge(other.wall)
	t.core.Merge(other.core)
	t.gpu.Merge(other.gpu)
	t.node.Merge(other.node)
	t.billing.Merge(other.billing)
	t.lostCore.Merge(other.lostCore)
}

// Value returns the totals.
func (t *UsageTotal) Value() Usage {
	return Usage{t.wall.Value(), t.core.Value(), t.gpu.Value(), t.node.Value(), t.billing.Value(), t.lostCore.Value()}
}

// JobCount counts the distinct jobs among rows of usage, without keeping their keys.
// A scan's Read adds rows to counts of its own, and Collect merges each into a count
// that stays at one address.
type JobCount struct {
	count      int64
	lastSerial int
	// joined may have rows in other parts too, so only Merge counts them.
	joined []*joinedJob
}

// Add counts the job of a row.
func (c *JobCount) Add(row *UsageRow) {
	switch {
	case row.serial == c.lastSerial:
	case row.joined != nil:
		c.joined = append(c.joined, row.joined)
	default:
		c.count++
	}
	c.lastSerial = row.serial
}

// Merge adds the count of a part.
func (c *JobCount) Merge(part *JobCount) {
	c.count += part.count
	for _, job := range part.joined {
		if !slices.Contains(job.countedIn, c) {
			job.countedIn = append(job.countedIn, c)
			c.count++
		}
	}
}

// Value returns the number of jobs that were merged.
func (c *JobCount) Value() int64 { return c.count }
