package report

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/joblake/joblake/internal/base/words"
	"github.com/joblake/joblake/internal/query"
	"github.com/joblake/joblake/schemas"
)

// finding is something that the reader should know, with the hours that it is about.
type finding struct {
	Figure, Unit string
	Colour       colour
	// Says is a sentence that can stand alone, and Detail says who or why.
	Says, Detail string
	seconds      float64
}

const (
	maxFindings = 5
	// A smaller share of the hours is not worth the reader's first look.
	minTroubleShare = 0.01
	// Usage varies by less than this from one period to the next, and no machine is quite full.
	minLargeShare = 0.1
)

// findings returns the largest in hours first.
func (p *page) findings() []*finding {
	all := slices.Concat(p.capacityFindings(), []*finding{
		p.changeFinding(), p.failureFinding(), p.lostWorkFinding(), p.idleFinding(idleCores, coreHours, "CPUs"),
		p.idleFinding(idleGPUs, gpuHours, "GPUs"), p.waitFinding(), p.awardFinding(),
	})
	all = slices.DeleteFunc(all, func(f *finding) bool { return f == nil })
	slices.SortStableFunc(all, func(a, b *finding) int { return cmp.Compare(b.seconds, a.seconds) })
	return all[:min(len(all), maxFindings)]
}

func newFinding(seconds schemas.Float, m measure, colour colour) *finding {
	return &finding{Figure: hours(seconds).Text, Unit: m.name, Colour: colour, seconds: seconds.Value()}
}

func (p *page) capacityFindings() (found []*finding) {
	s := splitOf(&p.total)
	add := func(seconds schemas.Float, minShare float64, colour colour, says, detail string) {
		if share := ratio(seconds, s.all); share.Value() >= minShare {
			f := newFinding(seconds, coreHours, colour)
			f.Says, f.Detail = fmt.Sprintf(says, percent(share).Text), detail
			found = append(found, f)
		}
	}
	allocated := fmt.Sprintf("Jobs held %s of it.", percent(ratio(s.allocated, s.all)).Text)
	if rest := ratio(s.down.Add(s.reserved), s.all); rest.Value() >= minTroubleShare {
		allocated += fmt.Sprintf(" Another %s was down, or reserved and idle.", percent(rest).Text)
	}
	add(s.free, minLargeShare, neutral, "%s of the capacity was "+s.freeLabel()+".", allocated)
	add(s.down, minTroubleShare, bad, "%s of the capacity was down.", "Nodes were down, drained or in maintenance.")
	add(s.reserved, minTroubleShare, bad, "%s of the capacity stood idle in reservations.", "Other jobs could not use those CPUs.")
	return found
}

// changeFinding names whoever added most to the change.
func (p *page) changeFinding() *finding {
	// If the logs begin late in the earlier period, the change is theirs.
	if p.compared == nil || float64(p.loggedPart(p.compared.days).Count()) < (1-minLargeShare/2)*float64(p.compared.days.Count()) {
		return nil
	}
	before := p.compared.of(p.group)
	beforeSeconds := p.measure.seconds(before.total.Usage())
	change := p.seconds.Value() - beforeSeconds.Value()
	if beforeSeconds.Value() <= 0 || p.seconds.Value() <= 0 || math.Abs(change) < minLargeShare*beforeSeconds.Value() {
		return nil
	}
	direction, higher, verb, more := 1.0, "higher", "grew", "more"
	if change < 0 {
		direction, higher, verb, more = -1, "lower", "fell", "fewer"
	}
	f := newFinding(schemas.FloatOf(math.Abs(change)), p.measure, plain)
	f.Unit = more + " " + f.Unit
	f.Says = fmt.Sprintf("Usage was %s %s than in %s.",
		percent(ratio(schemas.FloatOf(f.seconds), beforeSeconds)).Text, higher, p.compared.name())

	changes := map[named]float64{}
	for _, used := range p.breakdown.uses(p.figures) {
		changes[used.named] += direction * p.measure.seconds(used.Usage).Value()
	}
	for _, used := range p.breakdown.uses(before) {
		changes[used.named] -= direction * p.measure.seconds(used.Usage).Value()
	}
	most := slices.MaxFunc(slices.Collect(maps.Keys(changes)), func(a, b named) int {
		return cmp.Or(cmp.Compare(changes[a], changes[b]), b.compare(a))
	})
	if len(changes) > 1 && most.name != "" && !p.breakdown.isByTime {
		f.Detail = fmt.Sprintf("%s %s %s most, by %s %s.", sentence(p.breakdown.noun), p.nameOf(use{named: most}).Text, verb,
			hours(schemas.FloatOf(changes[most])).Text, p.measure.name)
	}
	for _, edge := range p.logEdges(p.clustersOf(p.group), p.compared.days) {
		f.Detail = strings.TrimSpace(f.Detail + " " + sentence(edge) + ".")
	}
	return f
}

func (p *page) failureFinding() *finding {
	sum := p.sumOf(wentWrong)
	ofHours, ofJobs := ratio(sum.seconds.Value(), p.total.Usage().CoreSeconds), share(sum.jobs, p.jobs)
	if ofHours.Value() < minTroubleShare && ofJobs.Value() < minLargeShare {
		return p.hostFinding()
	}
	f := newFinding(sum.seconds.Value(), coreHours, bad)
	f.Says = fmt.Sprintf("%s of %s went wrong, with %s of the core hours.",
		words.Comma(sum.jobs), words.Count(p.jobs, "job"), percent(ofHours).Text)
	// Whose hours they are comes before any cause, or they would seem to be that cause's.
	whose := p.whose(wentWrong)
	if ofHours.Value() < minTroubleShare {
		whose = ""
		f.Figure, f.Unit = words.Comma(sum.jobs), words.Plural(sum.jobs, "job", "jobs")
		f.Says = fmt.Sprintf("%s of the jobs went wrong.", percent(ofJobs).Text)
	}
	causes := p.sortedCauses()
	cause := fmt.Sprintf(" The %s: %s.", words.Plural(len(causes), "cause", "costliest cause"), text(causes[0].String()).Text)
	f.Detail = strings.TrimSpace(whose + cause)
	byJobs := func(a, b query.Cause) int { return cmp.Compare(p.causes[a].jobs, p.causes[b].jobs) }
	if hosts := p.hostFinding(); hosts != nil {
		f.Detail += " " + hosts.Says
	} else if most := slices.MaxFunc(causes, byJobs); most != causes[0] {
		f.Detail += fmt.Sprintf(" The most frequent cause: %s.", text(most.String()).Text)
	}
	return f
}

func (p *page) lostWorkFinding() *finding {
	lost := p.total.Usage().LostCoreSeconds
	share := ratio(lost, p.total.Usage().CoreSeconds)
	if share.Value() < minTroubleShare {
		return p.loopFinding()
	}
	f := newFinding(lost, coreHours, bad)
	f.Says = fmt.Sprintf("%s of the core hours were lost to interruptions.", percent(share).Text)
	f.Detail = "The work had to be done again." + p.whose(lostWork)
	if loop := p.loopFinding(); loop != nil {
		f.Detail = loop.Says + " " + loop.Detail
	}
	return f
}

// loopFinding also serves logs that state no CPUs, and so no core hours.
func (p *page) loopFinding() *finding {
	if p.loops.jobs == 0 {
		return nil
	}
	worst := p.loops.worst[0]
	f := &finding{Figure: words.Comma(p.loops.jobs), Unit: words.Plural(p.loops.jobs, "job", "jobs"), Colour: bad}
	f.Says = fmt.Sprintf("%s kept restarting with no checkpoint.", words.Count(p.loops.jobs, "job"))
	if !p.NoNames {
		f.Detail = fmt.Sprintf("Job %s lost %s in %s.", p.label(worst.id).Text,
			words.LongDuration(worst.lostSeconds), words.Count(worst.attempts, "attempt"))
	}
	return f
}

func (p *page) idleFinding(kind trouble, m measure, what string) *finding {
	sum := p.sumOf(kind)
	share := ratio(sum.seconds.Value(), m.seconds(p.total.Usage()))
	if share.Value() < minTroubleShare {
		return nil
	}
	f := newFinding(sum.seconds.Value(), m, bad)
	f.Says = fmt.Sprintf("%s of the %s were held but idle.", percent(share).Text, m.name)
	f.Detail = fmt.Sprintf("%s used under a quarter of %s %s.", words.Count(sum.jobs, "job"), words.Plural(sum.jobs, "its", "their"), what)
	f.Detail += p.whose(kind)
	return f
}

// whose names the one job with a trouble, or the user with most of its hours, if one has a third.
func (p *page) whose(kind trouble) string {
	users, all := p.usersBy(kind), p.sumOf(kind)
	if p.NoNames || len(users) == 0 {
		return ""
	}
	if all.jobs == 1 {
		return fmt.Sprintf(" That is job %s.", p.label(all.largest).Text)
	}
	name, own := p.label(users[0]).Text, &p.users[users[0]][kind]
	switch ofHours := ratio(own.seconds.Value(), all.seconds.Value()); {
	case users[0].name == "" || len(p.measure.largestFirst(p.byUser)) < 2:
		return ""
	case len(users) == 1:
		return fmt.Sprintf(" All belong to %s.", name)
	case ofHours.Value() < 1.0/3:
		return ""
	case own.jobs == 1:
		return fmt.Sprintf(" Job %s of %s has %s of these hours.", text(own.largest.name).Text, name, percent(ofHours).Text)
	default:
		return fmt.Sprintf(" User %s has %s of these hours, in %s.", name, percent(ofHours).Text, words.Count(own.jobs, "job"))
	}
}

// waitFinding is ranked by the hours for which jobs asked while they waited.
func (p *page) waitFinding() *finding {
	ninetieth := p.allWaits.percentile(90)
	if len(p.allWaits) < minWaits || ninetieth.Value() < secondsPerHour {
		return nil
	}
	var waited query.Total
	for _, seconds := range p.waitingCoreSeconds {
		waited.Merge(*seconds)
	}
	f := newFinding(waited.Value(), coreHours, waiting)
	f.Unit += " in the queue"
	if !waited.Value().Valid() {
		f.Figure, f.Unit = duration(ninetieth).Text, "of waiting"
	}
	f.Says = fmt.Sprintf("One job in ten waited %s or more.", words.LongDuration(ninetieth))
	if before := p.waitsBefore.percentile(90); before.Valid() {
		f.Detail = fmt.Sprintf("In %s that was %s. ", p.compared.name(), words.LongDuration(before))
	}
	queues := slices.DeleteFunc(slices.Collect(maps.Keys(p.queueWaits)), func(queue named) bool { return len(p.queueWaits[queue]) < minWaits })
	if len(queues) > 1 {
		ninetiethOf := func(queue named) schemas.Float { return p.queueWaits[queue].percentile(90) }
		slowest := slices.MaxFunc(queues, func(a, b named) int {
			return cmp.Or(cmp.Compare(ninetiethOf(a).Value(), ninetiethOf(b).Value()), b.compare(a))
		})
		if longest := words.LongDuration(ninetiethOf(slowest)); longest != words.LongDuration(ninetieth) {
			f.Detail += fmt.Sprintf("It is longest in queue %s, at %s.", p.nameOf(use{named: slowest}).Text, longest)
		}
	}
	return f
}

func (p *page) hostFinding() *finding {
	hosts := p.current.hosts.Outliers()
	if len(hosts) == 0 {
		return nil
	}
	f := &finding{Figure: words.Comma(len(hosts)), Unit: words.Plural(len(hosts), "host", "hosts"), Colour: bad}
	worst, name, which := hosts[0], "the worst", words.Count(len(hosts), "host")
	if !p.NoNames {
		name = p.label(named{worst.Cluster, worst.Name}).Text
		which = words.Plural(len(hosts), "host "+name, which)
	}
	f.Says = fmt.Sprintf("Jobs fail on %s more than chance explains.", which)
	f.Detail = fmt.Sprintf("On %s, %s of starts failed, against %s of the same users' starts elsewhere.", name,
		percent(share(worst.Compared.Failures, worst.Compared.Starts)).Text, percent(worst.RateElsewhere()).Text)
	return f
}
