package story

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/joblake/joblake/internal/base/terminal"
	"github.com/joblake/joblake/internal/base/words"
	"github.com/joblake/joblake/internal/query"
	"github.com/joblake/joblake/schemas"
)

// Style says how stories are shown.
type Style struct {
	Zone   *time.Location
	Colour bool
	// All shows every job, attempt and failed node, however many there are.
	All bool
}

// Write sums up each campaign, and tells the story of each other job.
func (a *Answer) Write(w io.Writer, style Style) error {
	p := &page{Style: style, out: bufio.NewWriter(w), namesClusters: a.namesClusters}
	for _, c := range a.campaigns {
		p.begin()
		p.overview(c)
	}
	if len(a.jobs) > maxStories && !style.All {
		p.begin()
		p.list(a.jobs)
		return p.out.Flush()
	}
	err := a.eachJob(func(job *fullJob) error {
		p.begin()
		p.story(job)
		return p.out.Flush()
	})
	return cmp.Or(err, p.out.Flush())
}

// story puts doubts and advice first, since they are what a reader came for.
func (p *page) story(job *fullJob) {
	ending := words.Ending(job.State, job.ExitCode, job.ExitSignal)
	if job.missedDeadline() {
		ending = words.Label(query.MissedDeadline)
	}
	p.line(cell{fmt.Sprintf("%s job %s%s: ", job.scheduler().name, job.JobID, p.onCluster(job.Cluster)), bold},
		cell{ending, stateInk(job.State)},
		cell{text: words.PostScript(job.PostExitCode) + p.asOf(job)})
	for _, doubt := range doubtsOf(job) {
		p.line()
		p.prose("  ? ", cell{fmt.Sprintf("In doubt (%s): %s", doubt.Doubt, doubt.Says), yellow})
		p.prose("    Try: ", cell{text: doubt.Try})
	}
	for _, one := range adviceFor(job) {
		p.advise(one)
	}
	p.line()
	p.table(p.facts(job))
	p.line()
	p.table(resources(job))
	p.line()
	p.timeline(job)
}

func (p *page) advise(one advice) {
	p.line()
	p.prose("  ! ", cell{one.Says, yellow})
	if one.Try != "" {
		p.prose("    Try: ", cell{text: one.Try})
	}
}

// asOf dates the state of an unfinished job, which may have moved on since.
func (p *page) asOf(job *fullJob) string {
	if schemas.IsOver(job.State) {
		return ""
	}
	return " when last seen, " + p.when(job.LastEventTime)
}

// labelled is a table of facts. It leaves out those that are unknown.
type labelled [][]cell

func (l *labelled) add(label, text string) {
	if text != "" && text != words.Unknown {
		*l = append(*l, []cell{{label, dim}, {text: text}})
	}
}

// addProse wraps text. Paths and commands are not wrapped, so that they can be copied.
func (l *labelled) addProse(label, text string) {
	const labelColumns = 18
	for _, line := range terminal.Wrap(text, proseColumns-labelColumns) {
		l.add(label, line)
		label = ""
	}
}

func (l *labelled) addTotals(job *schemas.Job) {
	if job.LostWallSeconds.Value() > 0 {
		l.add("Run time lost", words.Duration(job.LostWallSeconds))
	}
	l.add("Core hours", words.Hours(job.CoreSeconds))
	if job.GPUSeconds.Value() > 0 {
		l.add("GPU hours", words.Hours(job.GPUSeconds))
	}
	if job.NodeSeconds.Value() > job.WallSeconds.Value() {
		l.add("Node hours", words.Hours(job.NodeSeconds))
	}
	if job.BillingSeconds.Value() > 0 {
		l.add("Billing hours", words.Hours(job.BillingSeconds))
	}
	if job.EnergyJoules.Valid() {
		l.add("Energy", words.Energy(job.EnergyJoules)+", for whole nodes")
	}
}

// addZoneAndYear says how the times are to be read.
func (p *page) addZoneAndYear(rows *labelled, isYearGuessed bool) {
	rows.add("Time zone", p.Zone.String())
	if isYearGuessed {
		rows.addProse("Year", "guessed from the file's date, as the log has none; if it is wrong, load the log with --replace --year YYYY")
	}
}

func (p *page) facts(job *fullJob) [][]cell {
	var rows labelled
	add := rows.add
	add("Name", job.JobName)
	add("DAG node", job.DAGNode+figure(", of DAG ", job.DAGID, ""))
	add("User", job.UserName)
	add("Account", job.Account)
	add(job.scheduler().queueLabel, job.Queue)
	add("Site", job.GridSite)
	add("Command", job.Command)
	if job.State != schemas.Completed || job.PostExitCode.Value() != 0 {
		add("Error file", job.StderrPath)
	}
	// The advice on a long wait gives its reason.
	isWaitTold := longWait(job) != advice{}
	if job.Reason != job.firstWaitReason() || !isWaitTold {
		rows.addProse("Reason", job.Reason)
	}
	add("Submitted", p.when(job.SubmitTime))
	waited := words.Duration(job.WaitSeconds)
	if job.WaitSeconds.Value() >= 1 && !isWaitTold {
		why, _ := explainWait(job.firstWaitReason())
		waited += figure("; the last reason was ", why, "")
	}
	rows.addProse("Waited", waited)
	if job.HoldCount.Value() > 0 {
		add("Held", words.Times(job.HoldCount.Value())+figure(", for ", words.Duration(job.HeldSeconds), ""))
	}
	add("Ended", p.when(job.EndTime))
	add("Transfers", strings.TrimSpace(transferred("in", job.InputBytes, job.InputTransferSeconds)+"  "+
		transferred("out", job.OutputBytes, job.OutputTransferSeconds)))
	add("Disk traffic", strings.TrimSpace(transferred("read", job.DiskReadBytes, schemas.Float{})+"  "+
		transferred("written", job.DiskWriteBytes, schemas.Float{})))
	rows.addTotals(&job.Job)
	p.addZoneAndYear(&rows, job.isYearGuessed())
	return rows
}

// transferred gives "in: 3.00 GiB (2m)", as far as that is known and not nothing.
func transferred(direction string, bytes schemas.Int, seconds schemas.Float) string {
	switch {
	case bytes.Value() > 0:
		return direction + ": " + words.Bytes(bytes) + figure(" (", words.Duration(seconds), ")")
	case seconds.Value() > 0:
		return direction + ": " + words.Duration(seconds)
	default:
		return ""
	}
}

func resources(job *fullJob) [][]cell {
	rows := [][]cell{inked(dim, "", "Asked", "Given", "Used")}
	add := func(label string, figures ...string) {
		rows = append(rows, append(inked(dim, label), inked(plain, figures...)...))
	}
	cpuTime := words.Duration(job.CPUSeconds)
	if seconds := job.CPUSeconds.Value(); seconds > 0 && seconds < 1 {
		cpuTime = "<1s"
	}
	add("CPUs", words.Number(job.RequestCPUs), words.Number(job.AllocCPUs), cpuTime+figure(" (", cpuShare(job), ")"))
	add("Memory", words.Bytes(job.RequestMemoryBytes), words.Bytes(job.AllocMemoryBytes),
		words.Bytes(job.PeakMemoryBytes)+figure(" (", memoryShare(job), ")"))
	if job.RequestDiskBytes.Max(job.PeakDiskBytes).Valid() {
		add("Disk", words.Bytes(job.RequestDiskBytes), "", words.Bytes(job.PeakDiskBytes))
	}
	if job.RequestGPUs.Max(job.AllocGPUs).Value() > 0 {
		mean := figure("", words.Percent(job.GPUEfficiency), " on average")
		peak := figure("", words.Percent(job.PeakGPUUtilization), " at the peak")
		add("GPUs", words.Number(job.RequestGPUs), words.Number(job.AllocGPUs)+figure(" ", job.GPUType, ""), cmp.Or(mean, peak))
	}
	if job.PeakGPUMemoryBytes.Valid() {
		add("GPU memory", "", "", words.Bytes(job.PeakGPUMemoryBytes))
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

// cpuShare is like "78%". It says so if that leaves out attempts whose CPU time is unknown.
func cpuShare(job *fullJob) string {
	var measured schemas.Float
	for i := range job.Attempts {
		if attempt := &job.Attempts[i]; attempt.CPUSeconds.Valid() {
			measured = measured.Add(attempt.CoreSeconds)
		}
	}
	share := words.Percent(job.CPUEfficiency)
	if job.CPUEfficiency.Valid() && measured.Valid() && measured.Value() < 0.99*job.CoreSeconds.Value() {
		share += " of the " + words.Hours(measured) + " core hours that were measured"
	}
	return share
}

func memoryShare(job *fullJob) string {
	if job.PeakMemoryBytes.Valid() && job.steps.hidesMemory {
		return "its largest step or task alone"
	}
	return words.Percent(job.MemoryEfficiency)
}

// figure returns text with its surroundings, or nothing if it is unknown.
func figure(before, text, after string) string {
	if text == "" || text == words.Unknown {
		return ""
	}
	return before + text + after
}
