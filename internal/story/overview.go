package story

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/internal/base/words"
	"github.com/joblake/joblake/internal/query"
	"github.com/joblake/joblake/schemas"
)

// These keep a campaign to one screen.
const (
	maxCauses       = 8
	maxCausesTold   = 3
	maxOutliers     = 2
	maxBursts       = 2
	maxFailedNodes  = 10
	maxReasonLength = 240
)

// overview tells of a campaign: what went wrong and why, and then what it used.
func (p *page) overview(c *campaign) {
	causes := c.causes.List()
	p.heading(c, causes)
	if c.nodes != nil {
		p.failedNodes(c)
	}
	p.line()
	p.causeTable(c, causes)
	bursts := c.failures.bursts(c.total.LastEventTime.SecondsSince(c.total.StartTime).Value())
	for _, b := range bursts[:min(len(bursts), maxBursts)] {
		p.line()
		p.line(cell{"  ! A burst: " + p.describeBurst(b, c.user == several), yellow})
	}
	for _, one := range slices.Concat(c.adviceOnCauses(causes), c.adviceOnPlaces(), c.otherAdvice()) {
		p.advise(one)
	}
	p.line()
	p.table(c.useTable())
	if longest := c.longestAttemptSeconds; longest.Value() > c.runTime.need.used.Value() {
		p.prose("  ", cell{"Run times are of last attempts that have ended. The longest attempt ran " + words.Duration(longest) + ".", dim})
	}
	if !c.kinds.areAlike() {
		p.line()
		p.kindTable(c)
	}
	p.line()
	p.table(slices.Concat(c.nextTime(), p.campaignFacts(c)))
	p.line()
	p.prose("  ", cell{"Give one job's id for its story.", dim})
	if command := p.listCommand(c, causes); command != "" {
		p.line(cell{"  To list those that went wrong: " + command, dim})
	}
}

func (p *page) heading(c *campaign, causes []query.CauseGroup) {
	label, noun := cmp.Or(c.scheduler().arrayLabel, "array"), "job"
	if strings.Contains(causes[0].ExampleJobID, "+") {
		label, noun = "job", "component"
	}
	counts := map[string]int64{}
	if c.nodes != nil {
		label, noun = "DAG", "node"
		for _, node := range c.nodes.List() {
			counts[node.Result()]++
		}
	} else {
		for _, group := range causes {
			if group.Limit == query.MissedDeadline {
				group.State = group.Limit
			}
			counts[group.State] += group.Jobs
		}
		if c.waiting != nil && c.waiting.count.Valid() {
			counts[c.waiting.record.State] += c.waiting.count.Value()
		}
	}
	total, parts := tally(noun, counts)
	title := fmt.Sprintf("%s %s %s%s, %s", c.scheduler().name, label, c.number, p.onCluster(c.cluster), total)
	if c.number == "" {
		title = total + p.onCluster(c.cluster)
		if c.user != several {
			title = total + figure(" of ", c.user, "") + p.onCluster(c.cluster)
		}
	}
	p.line(cell{title + ": ", bold}, cell{text: parts})
	if dagman := c.dagman; dagman != nil {
		p.line(cell{text: "DAGMan itself: "}, cell{query.CauseOf(&dagman.Job).String(), stateInk(dagman.State)}, cell{text: p.asOf(dagman)})
	}
}

// tally gives "3 jobs" and "2 completed, 1 failed".
func tally(noun string, counts map[string]int64) (all, parts string) {
	names := slices.SortedFunc(maps.Keys(counts), func(a, b string) int {
		return cmp.Or(cmp.Compare(counts[b], counts[a]), cmp.Compare(a, b))
	})
	var total int64
	for i, name := range names {
		total += counts[name]
		names[i] = words.Comma(counts[name]) + " " + words.Label(name)
	}
	return words.Count(total, noun), strings.Join(names, ", ")
}

func (p *page) failedNodes(c *campaign) {
	failed := slices.DeleteFunc(c.nodes.List(), func(node query.DAGNode) bool { return node.Result() != query.NodeFailed })
	if len(failed) == 0 {
		if c.dagman != nil && c.dagman.State == schemas.Failed {
			p.advise(advice{Says: "The DAG failed, but no node that submitted a job did.",
				Try: "Look in its dagman.out file for a PRE script that failed, or a job that could not be submitted."})
		}
		return
	}
	shown := failed
	if !p.All {
		shown = failed[:min(len(failed), maxFailedNodes)]
	}
	rows := [][]cell{inked(dim, "Failed node", "Tries", "Last job", "Result")}
	for _, node := range shown {
		last := c.lastTries[node.Name]
		last.cause.PostExitCode = node.PostExitCode
		rows = append(rows, append(inked(plain, node.Name, fmt.Sprint(len(node.Tries)), last.id), cell{last.cause.String(), red}))
	}
	p.line()
	p.table(rows)
	if len(shown) < len(failed) {
		p.line(cell{fmt.Sprintf("  --all shows the other %s.", words.Count(int64(len(failed)-len(shown)), "node")), dim})
	}
}

func (p *page) causeTable(c *campaign, causes []query.CauseGroup) {
	rows := [][]cell{inked(dim, "Jobs", "Cause", "Example")}
	if c.nodes != nil {
		rows[0][1].text = "Cause, in all tries"
	}
	add := func(jobs schemas.Int, cause cell, example string) {
		rows = append(rows, []cell{{text: words.Number(jobs)}, cause, {text: example}})
	}
	shown := causes
	if len(causes) > maxCauses+1 && !p.All {
		shown = causes[:maxCauses]
	}
	for _, group := range shown {
		add(schemas.IntOf(group.Jobs), cell{group.String(), stateInk(group.State)}, group.ExampleJobID)
	}
	if others := causes[len(shown):]; len(others) > 0 {
		var jobs int64
		for _, group := range others {
			jobs += group.Jobs
		}
		add(schemas.IntOf(jobs), cell{words.Count(int64(len(others)), "other cause"), dim}, others[0].ExampleJobID)
	}
	if c.waiting != nil {
		add(c.waiting.count, cell{text: words.Label(c.waiting.record.State) + ", not yet started"}, c.waiting.id)
	}
	p.table(rows)
}

func (c *campaign) useTable() [][]cell {
	rows := [][]cell{inked(dim, "", "Asked", "Median", "95%", "Largest")}
	add := func(label string, s *spread, show func(schemas.Float) string) {
		if len(s.used) == 0 && !s.need.mostAsked.Valid() {
			return
		}
		asked := strings.Join(slices.Compact([]string{show(s.need.leastAsked), show(s.need.mostAsked)}), " to ")
		row := []cell{{label, dim}, {text: figure("", asked, "")}}
		slices.Sort(s.used)
		for _, percent := range []int{50, 95, 100} {
			row = append(row, cell{text: show(query.Percentile(s.used, percent))})
		}
		rows = append(rows, row)
	}
	add("Memory", &c.memory, showBytes)
	add("Disk", &c.disk, showBytes)
	add("Run time", &c.runTime, words.Duration)
	add("Wait", &c.wait, words.Duration)
	add("CPU use", &c.cpuUse, words.Percent)
	add("GPU use", &c.gpuUse, words.Percent)
	if len(rows) == 1 {
		return [][]cell{inked(plain, "The logs show no requests and no use.")}
	}
	return rows
}

func showBytes(n schemas.Float) string {
	if !n.Valid() {
		return words.Unknown
	}
	return words.Bytes(schemas.IntOf(int64(n.Value())))
}

func (p *page) campaignFacts(c *campaign) (rows labelled) {
	rows.add("Transfers", c.transfers.String())
	rows.addTotals(&c.total)
	if c.hasPeriod && c.total.CoreSeconds.Value() > 0 {
		rows.add("", "These are of whole jobs; etl usage gives the hours within the period.")
	}
	for _, finding := range []string{schemas.FindingRestartLoop, schemas.FindingLowCPUUse, schemas.FindingAttemptsMissing} {
		if found := c.findings[finding]; found != nil {
			rows.add(findingLabels[finding], found.String())
		}
	}
	if found := c.findings[markRange]; found != nil {
		rows.addProse("Ranges", "The tasks of a range such as "+found.example.JobID+" each count as a job here, and have one row in etl jobs.")
	}
	rows.add("First submitted", p.when(c.total.SubmitTime))
	rows.add("Last seen", p.when(c.total.LastEventTime))
	p.addZoneAndYear(&rows, c.isYearGuessed)
	return rows
}

var findingLabels = map[string]string{
	schemas.FindingRestartLoop: "Restart loops", schemas.FindingLowCPUUse: "Low CPU use",
	schemas.FindingAttemptsMissing: "Attempts missing",
}

// listCommand returns the command that prints the ids of the jobs that went wrong, if any did.
func (p *page) listCommand(c *campaign, causes []query.CauseGroup) string {
	var states []string
	for _, group := range causes {
		if group.WentWrong() && group.State != schemas.Completed && !slices.Contains(states, group.State) {
			states = append(states, group.State)
		}
	}
	if len(states) == 0 || c.nodes != nil {
		return ""
	}
	wrong := "--where state=" + strings.Join(states, ",")
	if c.number == "" {
		return "etl jobs with the same filters and " + wrong
	}
	command := "etl jobs"
	if p.namesClusters {
		command += " --cluster " + c.cluster
	}
	if c.isNumberReused {
		month := func(t schemas.Time) calendar.Month { return calendar.LocalMonth(t.Value().In(p.Zone)) }
		command += fmt.Sprintf(" --from %s --to %s", month(c.members[0].submitted), month(c.total.LastEventTime))
	}
	return fmt.Sprintf("%s --where parent_job_id=%s %s --format ids", command, c.number, wrong)
}

// list gives a line to each of many jobs that have only their id in common.
func (p *page) list(jobs []*fullJob) {
	p.line(cell{words.Count(int64(len(jobs)), "job") + " had this id", bold})
	p.line()
	rows := [][]cell{inked(dim, "Submitted", "State", "Key")}
	for _, job := range jobs[max(0, len(jobs)-maxTableRows):] {
		cause := cell{query.CauseOf(&job.Job).String(), stateInk(job.State)}
		rows = append(rows, []cell{{text: p.when(job.SubmitTime)}, cause, {text: job.JobKey}})
	}
	p.table(rows)
	p.line()
	const hint = "These are the latest, with times in %s. Give a key for that job's story, or --all for every story."
	p.prose("  ", cell{fmt.Sprintf(hint, p.Zone), dim})
}
