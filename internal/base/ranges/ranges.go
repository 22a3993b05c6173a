// Package ranges reads lists of numbers as Slurm writes them, in node lists and in
// the ids of arrays, and keeps sets of numbers as ranges.
package ranges

import (
	"errors"
	"slices"
	"strconv"
	"strings"
)

// Range is "7", "01-12" or, among array tasks, "1-99:2".
type Range struct {
	First, Last, Step int64
	// Width is the number of digits that First was written with.
	Width int
}

// Len returns how many numbers the range has.
func (r Range) Len() int64 { return (r.Last-r.First)/r.Step + 1 }

// List is several ranges.
type List []Range

// Parse reads "1,3-5,7-99:2". It returns nil if any of it is unreadable.
func Parse(text string) (list List) {
	for item := range strings.SplitSeq(text, ",") {
		item, stepText, stepped := strings.Cut(item, ":")
		firstText, lastText, ranged := strings.Cut(item, "-")
		if !ranged {
			lastText = firstText
		}
		if !stepped {
			stepText = "1"
		}
		const bits = 40
		first, firstErr := strconv.ParseUint(firstText, 10, bits)
		last, lastErr := strconv.ParseUint(lastText, 10, bits)
		step, stepErr := strconv.ParseUint(stepText, 10, bits)
		if errors.Join(firstErr, lastErr, stepErr) != nil || last < first || step == 0 {
			return nil
		}
		list = append(list, Range{int64(first), int64(last), int64(step), len(firstText)})
	}
	return list
}

// MaxArrayTasks is Slurm's largest MaxArraySize.
const MaxArrayTasks = 4_000_001

// ParseTasks is [Parse] for the tasks of an array, as in "[2-4,9%2]". What follows
// the % only limits how many run at once.
func ParseTasks(text string) List {
	numbers, _, _ := strings.Cut(strings.Trim(text, "[]"), "%")
	return Parse(numbers)
}

// Contains reports whether any of the ranges has n.
func (l List) Contains(n int64) bool {
	return slices.ContainsFunc(l, func(r Range) bool { return r.First <= n && n <= r.Last && (n-r.First)%r.Step == 0 })
}

// Len returns how many numbers the ranges have together.
func (l List) Len() (count int64) {
	for _, r := range l {
		count += r.Len()
	}
	return count
}
