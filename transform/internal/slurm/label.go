package slurm

// A label tells which job a moved event belongs to. From the highest bits down, it holds:
//
//	the raw number   130
//	a place          2, for the second job that had that number
//	a role           foldedHere
//
// So labels sort in the order in which jobs with the same job_key get #2, #3 and so on.
// An event with the label 0 has not been given to a job yet.
type label uint64

const (
	roleBits  = 2
	placeBits = 26 // more jobs than the events of one number that fit in memory
	// That leaves 36 bits for the raw number, of which Slurm uses 32.
	rawNumberShift = placeBits + roleBits
)

// A role says why a job's events were sent to a group.
type role uint64

const (
	// foldedHere is a job whose rows this group makes.
	foldedHere role = iota
	// leadsOnly is a job that tasks here may follow, and that is folded elsewhere.
	leadsOnly
	// placeholder is the first event of a job that had this group's number and
	// leads nothing. It keeps tasks from following the job before or after it.
	placeholder
)

func newLabel(rawNumber int64, place int) label {
	return label(rawNumber)<<rawNumberShift | label(place+1)<<roleBits
}

func (l label) as(r role) label { return l | label(r) }

func (l label) role() role { return role(l & (1<<roleBits - 1)) }

func (l label) hasRawNumber(number int64) bool {
	return l != 0 && l>>rawNumberShift == newLabel(number, 0)>>rawNumberShift
}
