package story

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/joblake/joblake/internal/words"
	"github.com/joblake/joblake/schemas"
)

// Style says how stories are shown.
type Style struct {
	Zone   *time.Location
	Colour bool
	// All shows every job and attempt, however many there are.
	All bool
}

const (
	maxStories   = 3
	maxTableRows = 24
	maxHosts     = 2
	barColumns   = 12
)

// Write tells the story of each job, or sums them up if there are many.
func Write(w io.Writer, jobs []*Job, style Style) error {
	p := &page{Style: style}
	if len(jobs) > maxStories && !style.All {
		p.overview(jobs)
	} else {
		for i, job := range jobs {
			if i > 0 {
				p.line()
			}
			p.story(job)
		}
	}
	_, err := io.WriteString(w, p.out.String())
	return err
}

// story puts doubts and findings first, since they are what a reader came for.
func (p *page) story(job *Job) {
	p.line(cell{fmt.Sprintf("Job %s on %s (%s): ", job.JobID, job.Cluster, job.scheduler().name), bold},
		cell{ending(job.State, job.ExitCode, job.ExitSignal), stateInk(job.State)},
		cell{text: p.asOf(job)})
	for _, doubt := range doubtsOf(job) {
		p.line()
		p.prose("  ? ", cell{fmt.Sprintf("In doubt (%s): %s", doubt.Doubt, doubt.Says), yellow})
		p.prose("    Try: ", cell{text: doubt.Try})
	}
	for _, advice := range adviceFor(job) {
		p.line()
		p.prose("  ! ", cell{advice.Says, yellow})
		p.prose("    Try: ", cell{text: advice.Try})
	}
	p.line()
	p.table(p.facts(job))
	p.line()
	p.table(resources(job))
	p.line()
	p.timeline(job)
}

// asOf dates the state of an unfinished job, which may have moved on since.
func (p *page) asOf(job *Job) string {
	if schemas.IsOver(job.State) {
		return ""
	}
	return " when last seen, " + p.when(job.LastEventTime)
}

func ending(state string, exitCode, exitSignal schemas.Int) string {
	text := words.Label(state)
	switch {
	case exitSignal.Valid():
		return text + ", signal " + exitSignal.String()
	case exitCode.Value() != 0:
		return text + ", exit code " + exitCode.String()
	default:
		return text
	}
}

// labelled is a table of facts. It leaves out those that are unknown.
type labelled [][]cell

func (l *labelled) add(label, text string) {
	if text != "" && text != words.Unknown {
		*l = append(*l, []cell{{label, dim}, {text: text}})
	}
}

func (p *page) facts(job *Job) [][]cell {
	var rows labelled
	add := rows.add
	add("Name", job.JobName)
	add("DAG node", job.DAGNode)
	add("User", job.UserName)
	add("Account", job.Account)
	add(job.scheduler().queueLabel, job.Queue)
	add("Command", job.Command)
	add("Reason", job.Reason)
	add("Submitted", p.when(job.SubmitTime))
	add("Waited", words.Duration(job.WaitSeconds))
	if job.HoldCount.Value() > 0 {
		add("Held", words.Times(job.HoldCount.Value())+figure(", for ", words.Duration(job.HeldSeconds), ""))
	}
	if job.FailedStartCount.Value() > 0 {
		add("Failed to start", words.Times(job.FailedStartCount.Value())+figure(", on ", p.failedStartHosts(job), ""))
	}
	add("Ended", p.when(job.EndTime))
	if job.LostWallSeconds.Value() > 0 {
		add("Run time lost", words.Duration(job.LostWallSeconds))
	}
	add("Core hours", words.Hours(job.CoreSeconds))
	if job.GPUSeconds.Value() > 0 {
		add("GPU hours", words.Hours(job.GPUSeconds))
	}
	if job.NodeSeconds.Value() > job.WallSeconds.Value() {
		add("Node hours", words.Hours(job.NodeSeconds))
	}
	if job.BillingSeconds.Value() > 0 {
		add("Billing hours", words.Hours(job.BillingSeconds))
	}
	add("Time zone", p.Zone.String())
	return rows
}

// failedStartHosts names each host once, the one with the most failed starts first.
func (p *page) failedStartHosts(job *Job) string {
	var hosts []string
	counts := map[string]int64{}
	for _, host := range job.FailedStartHosts {
		counts[host]++
		if counts[host] == 1 {
			hosts = append(hosts, host)
		}
	}
	slices.SortStableFunc(hosts, func(a, b string) int { return cmp.Compare(counts[b], counts[a]) })
	for i, host := range hosts {
		if counts[host] > 1 && counts[host] < job.FailedStartCount.Value() {
			hosts[i] += " (" + words.Times(counts[host]) + ")"
		}
	}
	if len(hosts) > maxHosts && !p.All {
		return fmt.Sprintf("%s and %d more", strings.Join(hosts[:maxHosts], ", "), len(hosts)-maxHosts)
	}
	return strings.Join(hosts, ", ")
}

func resources(job *Job) [][]cell {
	rows := [][]cell{inked(dim, "", "Asked", "Given", "Used")}
	add := func(label string, figures ...string) {
		rows = append(rows, append(inked(dim, label), inked(plain, figures...)...))
	}
	add("CPUs", words.Number(job.RequestCPUs), words.Number(job.AllocCPUs),
		words.Duration(job.CPUSeconds)+figure(" (", words.Percent(job.CPUEfficiency), ")"))
	add("Memory", words.Bytes(job.RequestMemoryBytes), words.Bytes(job.AllocMemoryBytes),
		words.Bytes(job.PeakMemoryBytes)+figure(" (", words.Percent(job.MemoryEfficiency), ")"))
	if job.RequestGPUs.Max(job.AllocGPUs).Value() > 0 {
		add("GPUs", words.Number(job.RequestGPUs), words.Number(job.AllocGPUs)+figure(" ", job.GPUType, ""))
	}
	if job.RequestNodes.Max(job.AllocNodes).Value() > 1 {
		add("Nodes", words.Number(job.RequestNodes), words.Number(job.AllocNodes))
	}
	used := words.Duration(job.WallSeconds)
	if len(job.Attempts) > 1 {
		used += figure(" (last attempt ", words.Duration(job.LastWallSeconds), ")")
	}
	add("Run time", words.Duration(job.TimeLimitSeconds), "", used)
	return rows
}

// figure returns text with its surroundings, or nothing if it is unknown.
func figure(before, text, after string) string {
	if text == "" || text == words.Unknown {
		return ""
	}
	return before + text + after
}

func (p *page) timeline(job *Job) {
	if len(job.Attempts) == 0 {
		p.line(cell{text: "  The logs show no start."})
		return
	}
	var longest float64
	for _, attempt := range job.Attempts {
		longest = max(longest, attempt.WallSeconds.Value())
	}
	rows := [][]cell{inked(dim, "#", "Started", "Ran", "", "Host", "Outcome")}
	for _, attempt := range job.Attempts {
		colour := stateInk(attempt.Outcome)
		rows = append(rows, []cell{
			{text: attempt.Attempt.String()},
			{text: p.when(attempt.StartTime)},
			{text: words.Duration(attempt.WallSeconds)},
			{bar(attempt.WallSeconds.Value(), longest), colour},
			{text: hostList(attempt.Hosts)},
			{outcome(&attempt), colour},
		})
	}
	hidden := len(job.Attempts) - maxTableRows
	if hidden <= 0 || p.All {
		p.table(rows)
		return
	}
	first, last := rows[:1+maxTableRows/2], rows[len(rows)-maxTableRows/2:]
	p.table(slices.Concat(first, [][]cell{inked(dim, "…")}, last))
	p.line(cell{fmt.Sprintf("  --all shows the %s in between.", words.Count(int64(hidden), "attempt")), dim})
}

func bar(seconds, longest float64) string {
	if seconds <= 0 {
		return ""
	}
	return strings.Repeat("■", int(math.Ceil(seconds/longest*barColumns)))
}

func hostList(hosts []string) string {
	if len(hosts) > maxHosts {
		return fmt.Sprintf("%s and %d more", hosts[0], len(hosts)-1)
	}
	return cmp.Or(strings.Join(hosts, ","), words.Unknown)
}

func outcome(attempt *schemas.Attempt) string {
	text := ending(attempt.Outcome, attempt.ExitCode, attempt.ExitSignal)
	text += figure(" (", attempt.FailedHost, ")")
	switch {
	case attempt.LostSeconds.Value() > 0 && attempt.LostSeconds.Value() < attempt.WallSeconds.Value():
		text += ", lost " + words.Duration(attempt.LostSeconds) + " since its checkpoint"
	case attempt.Checkpointed.Value():
		text += ", checkpointed"
	case attempt.Lost.Value() && attempt.Checkpointed.Valid():
		text += ", no checkpoint"
	}
	if attempt.Outcome == schemas.Held {
		text += figure(": ", attempt.Reason, "")
	}
	return text
}
