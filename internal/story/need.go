package story

import (
	"cmp"
	"fmt"
	"math"

	"github.com/joblake/joblake/internal/base/words"
	"github.com/joblake/joblake/schemas"
)

const (
	// headroom is added to what was used, and growth to a limit that was not enough.
	headroom, growth = 1.25, 1.5
	// A request is raised if a job has used more of it than tightShare, and cut only to under cutShare.
	tightShare, cutShare = 0.9, 0.75

	mebibyte, gibibyte = 1 << 20, 1 << 30
	secondsPerHour     = 3600
	secondsPerDay      = 24 * secondsPerHour
)

// resource says how memory, disk or time is asked for.
type resource struct {
	// roundUp returns an amount that a person would type, and show puts it in words.
	roundUp func(float64) float64
	show    func(float64) string
	// A use under minUse is no reason to ask for more, nor a saving under minSaving to ask for less.
	minUse, minSaving float64
}

// By default HTCondor asks for about the size of a job's files, and small excesses go unpunished.
var (
	ofMemory = resource{roundUpBytes, showRoundBytes, 32 * mebibyte, gibibyte}
	ofDisk   = resource{roundUpBytes, showRoundBytes, 100 * mebibyte, gibibyte}
	ofTime   = resource{roundUpSeconds, func(seconds float64) string { return words.LongDuration(schemas.FloatOf(seconds)) }, 0, 1800}
)

func roundUpTo(step, amount float64) float64 { return max(1, math.Ceil(amount/step)) * step }

func roundUpBytes(bytes float64) float64 {
	if bytes <= gibibyte {
		return roundUpTo(256*mebibyte, bytes)
	}
	return roundUpTo(gibibyte, bytes)
}

func showRoundBytes(bytes float64) string {
	if bytes < gibibyte {
		return fmt.Sprintf("%.0f MiB", bytes/mebibyte)
	}
	return fmt.Sprintf("%.0f GiB", bytes/gibibyte)
}

func roundUpSeconds(seconds float64) float64 {
	switch {
	case seconds > 7*secondsPerDay:
		return roundUpTo(secondsPerDay, seconds)
	case seconds > 3*secondsPerHour:
		return roundUpTo(secondsPerHour, seconds)
	default:
		return roundUpTo(5*60, seconds)
	}
}

// use is what one job asked for, had and used of a resource.
type use struct {
	asked, had, used schemas.Float
	// isDone says that the job did all its work, and ranOut that it was stopped for lack of this resource.
	isDone, ranOut bool
	// isUnderstated says that it may have used much more than the logs show.
	isUnderstated bool
}

// need is what some jobs show of how much they need of a resource.
type need struct {
	leastAsked, mostAsked schemas.Float
	// used is the largest use of any job, and proven that of one which did all its work.
	used, proven schemas.Float
	// These count jobs, with the most that one of them had.
	shortages, understated int64
	notEnough, mayHaveUsed schemas.Float
}

func (n *need) add(u use) {
	n.mostAsked = n.mostAsked.Max(u.asked)
	if u.asked.Valid() && (!n.leastAsked.Valid() || u.asked.Value() < n.leastAsked.Value()) {
		n.leastAsked = u.asked
	}
	n.used = n.used.Max(u.used)
	switch {
	case u.ranOut:
		n.shortages++
		n.notEnough = n.notEnough.Max(cmp.Or(u.had, u.used))
	case u.isUnderstated:
		n.understated++
		n.mayHaveUsed = n.mayHaveUsed.Max(u.had)
	case u.isDone:
		n.proven = n.proven.Max(u.used)
	}
}

// whyNotLess gives the reason for which the jobs cannot show that less would do, or "".
func (n *need) whyNotLess() string {
	switch {
	case n.shortages > 0:
		return words.Count(n.shortages, "job") + " reached the limit"
	case n.understated > 0:
		return words.Count(n.understated, "job") + " may have used more than the logs show"
	case !n.proven.Valid() || n.used.Value() > n.proven.Value()*headroom:
		return "those that did not finish may need more than they used"
	default:
		return ""
	}
}

// proposal is what to ask for next time.
type proposal struct {
	// amount is enough for every job. It is 0 if the logs give no figure.
	amount float64
	change change
	why    string
}

type change int

const (
	noAdvice change = iota
	asNow
	more
	less
)

// propose asks for less than now only if neither the caller nor the need gives a reason against it.
func (n *need) propose(r resource, whyNotLess string) proposal {
	enough := max(n.used.Value()*headroom, n.notEnough.Value()*growth)
	p := proposal{}
	if safe := max(enough, n.mayHaveUsed.Value(), n.mostAsked.Value()); safe > 0 {
		p.amount = r.roundUp(safe)
	}
	isTight := n.used.Value() >= r.minUse && n.used.Value() > n.leastAsked.Value()*tightShare
	isRoomy := r.roundUp(enough) <= min(n.mostAsked.Value()*cutShare, n.mostAsked.Value()-r.minSaving)
	whyNotLess = cmp.Or(whyNotLess, n.whyNotLess())
	switch {
	case n.shortages > 0:
		p.change, p.why = more, n.whyNotLess()
	case !n.mostAsked.Valid() || !n.used.Valid():
		// There is no request to change, or no use to go by.
	case isRoomy && whyNotLess == "":
		p.change, p.amount = less, r.roundUp(enough)
	case isTight:
		p.change, p.why = more, "the largest use leaves no room"
	case n.used.Value() > n.leastAsked.Value():
		// It is too little to matter, but "as now" would be wrong.
	case isRoomy:
		p.change, p.why = asNow, whyNotLess
	default:
		p.change = asNow
	}
	return p
}
