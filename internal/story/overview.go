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
	for _, one := range slices.Concat(c.adviceOnCauses(causes), c.adviceOnPlaces(), c.otherAdvice()) {
		p.advise(one)
	}
	p.line()
	p.table(c.useTable())
	p.line()
	p.table(p.campaignFacts(c))
	p.line()
	p.prose("  ", cell{"Give one job's id for its story.", dim})
	if command := p.listCommand(c, causes); command != "" {
		p.line(cell{"  To list those that went wrong: " + command, dim})
	}
}

func (p *page) heading(c *campaign, causes []query.CauseGroup) {
	label, noun := cmp.Or(c.scheduler.arrayLabel, "Array"), "job"
	counts := map[string]int64{}
	if c.nodes != nil {
		label, noun = "DAG", "node"
		for _, node := range c.nodes.List() {
			counts[node.Result()]++
		}
	} else {
		for _, group := range causes {
			counts[group.State] += group.Jobs
		}
		if c.waiting != nil && c.waiting.count.Valid() {
			counts[c.waiting.record.State] += c.waiting.count.Value()
		}
	}
	p.line(cell{fmt.Sprintf("%s %s on %s (%s), ", label, c.number, c.cluster, c.scheduler.name), bold}, cell{text: tally(noun, counts)})
	if dagman := c.dagman; dagman != nil {
		p.line(cell{text: "DAGMan itself: "}, cell{query.CauseOf(&dagman.Job).String(), stateInk(dagman.State)}, cell{text: p.asOf(dagman)})
	}
}

// tally gives "3 jobs: 2 completed, 1 failed".
func tally(noun string, counts map[string]int64) string {
	names := slices.SortedFunc(maps.Keys(counts), func(a, b string) int {
		return cmp.Or(cmp.Compare(counts[b], counts[a]), cmp.Compare(a, b))
	})
	var total int64
	for i, name := range names {
		total += counts[name]
		names[i] = words.Number(schemas.IntOf(counts[name])) + " " + words.Label(name)
	}
	return words.Count(total, noun) + ": " + strings.Join(names, ", ")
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
	add := func(label string, m *measure, u unit) {
		if len(m.used) == 0 && !m.mostAsked.Valid() {
			return
		}
		slices.Sort(m.used)
		row := []cell{{label, dim}, {text: figure("", m.asked(u), "")}}
		for _, percent := range []int{50, 95, 100} {
			row = append(row, cell{text: u.show(query.Percentile(m.used, percent))})
		}
		rows = append(rows, row)
	}
	add("Memory", &c.memory, inBytes)
	add("Disk", &c.disk, inBytes)
	add("Run time", &c.runTime, inSeconds)
	add("Wait", &c.wait, inSeconds)
	add("CPU use", &c.cpuUse, asShare)
	add("GPU use", &c.gpuUse, asShare)
	if len(rows) == 1 {
		return [][]cell{inked(plain, "The logs show no requests and no use.")}
	}
	return rows
}

func (p *page) campaignFacts(c *campaign) [][]cell {
	var rows labelled
	label := "Next time"
	ask := func(what, option string, m *measure, u unit) {
		if amounts := m.nextTime(u); len(amounts) > 0 {
			rows.add(label, what+" "+strings.Join(amounts, "; ")+figure(" (", option, ")"))
			label = ""
		}
	}
	memoryOption := c.scheduler.memoryOption
	if per := c.scheduler.memoryPer; per.countIn(&c.total) > 1 {
		memoryOption = fmt.Sprintf("for all %ss together; %s is for each", per, memoryOption)
	}
	ask("Memory", memoryOption, &c.memory, inBytes)
	ask("Disk", c.scheduler.diskOption, &c.disk, inBytes)
	ask("Time", c.scheduler.timeOption, &c.runTime, inSeconds)

	rows.add("Transfers", c.transfers.String())
	rows.addTotals(&c.total)
	for _, finding := range []string{schemas.FindingRestartLoop, schemas.FindingLowCPUUse, schemas.FindingAttemptsMissing} {
		if found := c.findings[finding]; found != nil {
			rows.add(findingLabels[finding], words.Count(found.jobs, "job")+", such as "+found.exampleJobID)
		}
	}
	isYearGuessed := slices.ContainsFunc(slices.Collect(maps.Values(c.examples)), func(job *Job) bool { return job.isYearGuessed })
	rows.add("Submitted", p.when(c.total.SubmitTime))
	rows.add("Last seen", p.when(c.total.LastEventTime))
	p.addZoneAndYear(&rows, isYearGuessed)
	return rows
}

var findingLabels = map[string]string{
	schemas.FindingRestartLoop: "Restart loops", schemas.FindingLowCPUUse: "Low CPU use",
	schemas.FindingAttemptsMissing: "Attempts missing",
}

// listCommand returns the command that prints the ids of an array's jobs that went wrong, if any did.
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
	command := "etl jobs"
	if c.isInSeveralClusters {
		command += " --cluster " + c.cluster
	}
	if c.isNumberReused {
		month := func(t schemas.Time) calendar.Month { return calendar.LocalMonth(t.Value().In(p.Zone)) }
		command += fmt.Sprintf(" --from %s --to %s", month(c.members[0].submitted), month(c.total.LastEventTime))
	}
	return fmt.Sprintf("%s --where parent_job_id=%s --where state=%s --format ids", command, c.number, strings.Join(states, ","))
}

// list gives a line to each of many jobs that have only their id in common.
func (p *page) list(jobs []*Job) {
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
