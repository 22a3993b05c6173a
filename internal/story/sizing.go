package story

import (
	"fmt"
	"math"

	"github.com/joblake/joblake/internal/base/words"
	"github.com/joblake/joblake/schemas"
)

const (
	// headroom is added to what was used, and growth to a limit that was not enough.
	headroom, growth = 1.25, 1.5

	mebibyte, gibibyte = 1 << 20, 1 << 30
	secondsPerHour     = 3600
)

// unit says how the amounts of a resource are shown and asked for.
type unit struct {
	show func(schemas.Float) string
	// roundUp returns an amount that a person would type, and that amount in words.
	roundUp func(float64) (float64, string)
}

var (
	inBytes   = unit{showBytes, roundUpBytes}
	inSeconds = unit{words.Duration, roundUpSeconds}
	asShare   = unit{show: words.Percent}
)

func showBytes(n schemas.Float) string {
	if !n.Valid() {
		return words.Unknown
	}
	return words.Bytes(schemas.IntOf(int64(n.Value())))
}

func roundUpTo(step, amount float64) float64 { return max(1, math.Ceil(amount/step)) * step }

func roundUpBytes(bytes float64) (float64, string) {
	if rounded := roundUpTo(256*mebibyte, bytes); rounded < gibibyte {
		return rounded, fmt.Sprintf("%.0f MiB", rounded/mebibyte)
	}
	rounded := roundUpTo(gibibyte, bytes)
	return rounded, fmt.Sprintf("%.0f GiB", rounded/gibibyte)
}

func roundUpSeconds(seconds float64) (float64, string) {
	rounded := roundUpTo(5*60, seconds)
	if seconds > 3*secondsPerHour {
		rounded = roundUpTo(secondsPerHour, seconds)
	}
	return rounded, words.LongDuration(schemas.FloatOf(rounded))
}

// measure is what the jobs of a campaign asked for and used of one resource.
type measure struct {
	used []float64
	// leastAsked and mostAsked are NULL if no request is known.
	leastAsked, mostAsked schemas.Float
	// mostNeeded is the largest use of a job that completed.
	mostNeeded schemas.Float
	// shortages counts the jobs that ran out, and notEnough is the most that one of them had.
	shortages int64
	notEnough schemas.Float
}

func (m *measure) addUse(used schemas.Float) {
	if used.Valid() {
		m.used = append(m.used, used.Value())
	}
}

func (m *measure) add(asked, used schemas.Float, isDone bool) {
	m.addUse(used)
	m.mostAsked = m.mostAsked.Max(asked)
	if asked.Valid() && (!m.leastAsked.Valid() || asked.Value() < m.leastAsked.Value()) {
		m.leastAsked = asked
	}
	if isDone {
		m.mostNeeded = m.mostNeeded.Max(used)
	}
}

func (m *measure) addShortage(had schemas.Float) {
	m.shortages++
	m.notEnough = m.notEnough.Max(had)
}

func (m *measure) asked(u unit) string {
	least, most := u.show(m.leastAsked), u.show(m.mostAsked)
	if least != most {
		return least + " to " + most
	}
	return most
}

// nextTime returns what to ask for, or nothing if the jobs give no ground for advice. It
// advises on nothing that was not asked for, unless that ran out.
func (m *measure) nextTime(u unit) (advice []string) {
	if m.mostNeeded.Valid() && m.mostAsked.Valid() {
		enough := m.mostNeeded.Value() * headroom
		rounded, text := u.roundUp(enough)
		// A request that is enough and at most a third too high is not worth a change.
		if m.leastAsked.Value() >= enough && rounded*4/3 >= m.mostAsked.Value() {
			text = "as now"
		}
		advice = append(advice, text)
	}
	if m.notEnough.Valid() {
		_, text := u.roundUp(m.notEnough.Value() * growth)
		advice = append(advice, fmt.Sprintf("%s for the %s that ran out", text, words.Count(m.shortages, "job")))
	}
	return advice
}

// askForMemory says to ask for at least an amount, for the whole of a job.
func (s scheduler) askForMemory(bytes float64, job *schemas.Job) string {
	if parts := s.memoryPer.countIn(job); parts > 1 {
		_, amount := roundUpBytes(bytes / float64(parts))
		return fmt.Sprintf("Ask for about %s a %s%s", amount, s.memoryPer, with(s.memoryOption))
	}
	_, amount := roundUpBytes(bytes)
	return "Ask for about " + amount + with(s.memoryOption)
}

// transfers is the time that some jobs took to move their files.
type transfers struct {
	inputSeconds, outputSeconds schemas.Float
	// wallSeconds is the run time of those jobs. It includes their output, but not their input.
	wallSeconds float64
}

func (t *transfers) add(job *schemas.Job) {
	if job.InputTransferSeconds.Valid() || job.OutputTransferSeconds.Valid() {
		t.inputSeconds, t.outputSeconds = t.inputSeconds.Add(job.InputTransferSeconds), t.outputSeconds.Add(job.OutputTransferSeconds)
		t.wallSeconds += job.WallSeconds.Value()
	}
}

func (t *transfers) seconds() float64 { return t.inputSeconds.Value() + t.outputSeconds.Value() }

// share is of all the time that the jobs held a host.
func (t *transfers) share() schemas.Float {
	return schemas.FloatOf(t.seconds() / (t.wallSeconds + t.inputSeconds.Value()))
}

// String is "" if no time is on record.
func (t *transfers) String() string {
	if t.seconds() == 0 {
		return ""
	}
	text := fmt.Sprintf("%s of the time on hosts: input %s, output %s",
		words.Percent(t.share()), words.Duration(t.inputSeconds), words.Duration(t.outputSeconds))
	if t.outputSeconds.Value() > 0 && t.wallSeconds > 0 {
		text += " (" + words.Percent(schemas.FloatOf(t.outputSeconds.Value()/t.wallSeconds)) + " of the run time)"
	}
	return text
}

func (t *transfers) advice() advice {
	const minSeconds, minShare = 300, 0.25
	if t.seconds() < minSeconds || t.share().Value() < minShare {
		return advice{}
	}
	mostly := "input"
	if t.outputSeconds.Value() > t.inputSeconds.Value() {
		mostly = "output"
	}
	return advice{"slow_transfers",
		fmt.Sprintf("Moving files, mostly %s, took %s of the time on hosts.", mostly, words.Percent(t.share())),
		"Do more work in each job, or move fewer and smaller files."}
}
