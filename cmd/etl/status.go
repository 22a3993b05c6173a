package main

import (
	"fmt"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/joblake/joblake/pipeline"
)

// Longer lists are cut on the screen; --json has them whole.
const maxListed = 10

type statusCommand struct {
	lakeFlag
	Cluster string `placeholder:"NAME" help:"Show only this cluster."`
	MaxAge  age    `placeholder:"AGE" help:"Exit 1 unless each cluster had a successful run within this time, such as 26h or 2d."`
	JSON    bool   `help:"Print JSON."`
}

// age is a duration that may also be given in days.
type age time.Duration

func (a *age) UnmarshalText(text []byte) error {
	spelling, unit := strings.ToLower(string(text)), time.Duration(1)
	if days, ok := strings.CutSuffix(spelling, "d"); ok {
		spelling, unit = days+"h", 24
	}
	duration, err := time.ParseDuration(spelling)
	if err != nil || duration <= 0 {
		return fmt.Errorf("%q is not an age such as 90m, 26h or 2d", text)
	}
	*a = age(duration * unit)
	return nil
}

func (c *statusCommand) Run(env *environment) error {
	clusters, err := pipeline.Status(env.ctx, c.Lake, c.Cluster)
	if err != nil {
		return err
	}
	if c.JSON {
		if err := env.printJSON(map[string]any{"clusters": clusters}); err != nil {
			return err
		}
	}
	var stale []string
	for i, cluster := range clusters {
		if !c.JSON {
			if i > 0 {
				env.printf("")
			}
			printStatus(env, cluster)
		}
		if c.MaxAge > 0 && (cluster.LastRun == nil || time.Since(cluster.LastRun.LastSuccess) > time.Duration(c.MaxAge)) {
			stale = append(stale, cluster.Cluster)
		}
	}
	if len(stale) > 0 {
		return fmt.Errorf("no successful run within %s on cluster %s", time.Duration(c.MaxAge), strings.Join(stale, ", "))
	}
	return nil
}

func printStatus(env *environment, s pipeline.ClusterStatus) {
	env.printf("Cluster %s", s.Cluster)
	env.printf("  Last run       %s", describeLastRun(s.LastRun))
	if s.Interrupted {
		env.printf("  Commit         under way or interrupted; rows may be missing until a run finishes it")
	}
	env.printf("  Open jobs      %s", humanize.Comma(s.OpenJobs))
	env.printf("  Rejects        %s", humanize.Comma(s.Rejects))
	var failed []string
	for _, failure := range s.FailedFiles {
		failed = append(failed, failure.Path+": "+failure.Reason)
	}
	printList(env, "Failed files ", failed)
	if len(s.RefusedJobs) > 0 {
		printList(env, "Refused jobs ", s.RefusedJobs)
	}
	printList(env, "Guessed years", s.GuessedYears)
	if len(s.Months) == 0 {
		return
	}
	env.printf("")
	table := tabwriter.NewWriter(env.stdout, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprintln(table, "Month\tEvents\tJobs\tAttempts\tOpen\t  Days without events")
	for _, m := range s.Months {
		gaps := describeDays(m.DaysWithoutEvents)
		if m.LogsPending > 0 {
			gaps += fmt.Sprintf("; not yet loaded from %s", files(m.LogsPending))
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t  %s\n", m.Month,
			humanize.Comma(m.Events), humanize.Comma(m.Jobs), humanize.Comma(m.Attempts), humanize.Comma(m.OpenJobs), gaps)
	}
	table.Flush()
}

func printList(env *environment, label string, items []string) {
	env.printf("  %s  %s", label, humanize.Comma(int64(len(items))))
	for _, item := range items[:min(len(items), maxListed)] {
		env.printf("    %s", item)
	}
	if len(items) > maxListed {
		env.printf("    and %d more; see --json", len(items)-maxListed)
	}
}

func describeLastRun(last *pipeline.LastRun) string {
	if last == nil {
		return "none on record"
	}
	when := fmt.Sprintf("%s UTC (%s)", last.Finished.Format(time.DateTime), humanize.Time(last.Finished))
	if last.Error != "" {
		return when + ", failed: " + last.Error
	}
	return fmt.Sprintf("%s, %s events added", when, humanize.Comma(last.Summary.EventsAdded))
}

// describeDays writes sorted days as runs, like "1-3, 7".
func describeDays(days []int) string {
	if len(days) == 0 {
		return "none"
	}
	var runs []string
	for len(days) > 0 {
		length := 1
		for length < len(days) && days[length] == days[0]+length {
			length++
		}
		run := strconv.Itoa(days[0])
		if length > 1 {
			run += "-" + strconv.Itoa(days[length-1])
		}
		runs, days = append(runs, run), days[length:]
	}
	return strings.Join(runs, ", ")
}
