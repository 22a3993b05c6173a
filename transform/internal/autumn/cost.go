package autumn

import "slices"

// objection is a kind of thing that speaks against a reading, the gravest first.
type objection int

const (
	// impossible counts a start before the submission, a start after the job's end, and a
	// record that cannot be read in the hour which was chosen for its mark.
	impossible objection = iota
	// againstDuration counts runs that do not fit their stated run time or their limit.
	againstDuration
	// againstOrder counts records that do not fit their place in their file.
	againstOrder
	// unpaired counts starts with no end, ends with no start, and other records that
	// are out of place. Logs with holes have those too.
	unpaired
	// againstLaterStepBack counts records that are put into the second hour, though their
	// log's times step back only after them.
	againstLaterStepBack

	// The rest are no evidence. They only pick one of the readings that are left.

	// lateSubmissions counts those just after a start or end, which would begin another job.
	lateSubmissions
	// joinedHours counts marks that a file has in both hours, and that are taken as one.
	joinedHours
	// The shorter run wins, then the shorter life of the job, then the earlier times.
	runSeconds
	lifeSeconds
	lateMarks
	objections
)

// cost has an amount of each objection. Costs compare like words in a dictionary: one
// record against its file's order weighs more than any number of unpaired starts.
type cost [objections]int64

func (c *cost) countIf(o objection, holds bool) {
	if holds {
		c[o]++
	}
}

func (c *cost) add(other *cost) {
	for o := range c {
		c[o] += other[o]
	}
}

func (c *cost) less(other *cost) bool { return slices.Compare(c[:], other[:]) < 0 }

// sameEvidence reports whether two costs differ at most in what only breaks ties.
func (c *cost) sameEvidence(other *cost) bool {
	return slices.Equal(c[:lateSubmissions], other[:lateSubmissions])
}
