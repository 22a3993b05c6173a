package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/internal/base/ranges"
	"github.com/joblake/joblake/internal/base/terminal"
	"github.com/joblake/joblake/internal/base/words"
	"github.com/joblake/joblake/pipeline"
	"github.com/joblake/joblake/pipeline/status"
	"github.com/joblake/joblake/schemas"
)

// Longer lists are cut on the screen; --json has them whole.
const maxListed = 10

func printStatus(env *environment, s clusterStatus) {
	env.printf("Cluster %s", s.Cluster)
	env.printf("  Last run       %s", describeLastRun(s.LastRun))
	if s.Interrupted {
		env.printf("  Commit         interrupted; other programs cannot read the tables until a run finishes it")
	}
	if s.NewestEvent != nil {
		env.printf("  Newest event   %s", describeMoment(*s.NewestEvent))
	}
	if s.Timezone != "" {
		env.printf("  Local times    %s", s.Timezone)
	}
	if s.PrunedBefore != nil {
		env.printf("  Pruned before  %s UTC", s.PrunedBefore.Format(time.DateTime))
	}
	printGaps(env, s)
	printDoubts(env, s)
	env.printf("  Open jobs      %s", words.Comma(s.OpenJobs))
	env.printf("  Rejects        %s", words.Comma(s.Rejects))
	printList(env, "Failed files ", len(s.FailedFiles), describeFailures(s.FailedFiles, ""))
	if len(s.RefusedJobs) > 0 {
		printList(env, "Refused jobs ", len(s.RefusedJobs), s.RefusedJobs)
	}
	printList(env, "Guessed years", len(s.GuessedYears), s.GuessedYears)
	if len(s.Months) > 0 {
		env.printf("")
		printMonths(env, s.Months, s.Outdated)
	}
}

func printGaps(env *environment, s clusterStatus) {
	if s.CoveredUntil == nil {
		env.printf("  Gaps           unknown; only dumps from etl collect slurm state what they cover")
		return
	}
	env.printf("  Covered until  %s", describeMoment(*s.CoveredUntil))
	gaps := make([]string, len(s.Gaps))
	for i, gap := range s.Gaps {
		gaps[i] = fmt.Sprintf("%s to %s UTC (%s)", gap.From.Format(time.DateTime), gap.To.Format(time.DateTime),
			words.Span(gap.To.Sub(gap.From)))
	}
	printList(env, "Gaps         ", len(gaps), gaps)
	if len(gaps) > 0 {
		env.printf("    Try: etl collect slurm DIR --from %s, and then etl run.", s.Gaps[0].From.Format(time.DateOnly))
	}
}

func printDoubts(env *environment, s clusterStatus) {
	if s.Outdated && s.JobsInDoubt == 0 {
		env.printf("  Jobs in doubt  unknown; an earlier etl wrote this cluster, and the next run upgrades it")
		return
	}
	env.printf("  Jobs in doubt  %s", words.Comma(s.JobsInDoubt))
	for _, doubt := range s.Doubts {
		env.printf("    %s: %s; etl job %s explains it", doubt.Doubt, words.Count(doubt.Jobs, "job"), doubt.ExampleJobID)
	}
}

func printMonths(env *environment, months []status.Month, outdated bool) {
	thisMonth := calendar.LocalMonth(time.Now().UTC()).String()
	rows := [][]string{{"Month", "Events", "Jobs", "Attempts", "Open", "In doubt", "Longest silence", "Caveats", "Days without events"}}
	for len(months) > 0 {
		m, emptyMonths := months[0], slices.IndexFunc(months, hasRows)
		if emptyMonths < 0 {
			emptyMonths = len(months)
		}
		remark := describeDays(m.DaysWithoutEvents)
		switch {
		case emptyMonths > 1:
			remark = fmt.Sprintf("all of %s, to %s", words.Count(emptyMonths, "month"), months[emptyMonths-1].Month)
		case m.Month > thisMonth:
			remark = "the month is in the future"
		}
		if m.LogsPending > 0 {
			remark += "; not yet loaded from " + files(m.LogsPending)
		}
		inDoubt := words.Comma(m.JobsInDoubt)
		if outdated {
			inDoubt = words.Unknown
		}
		rows = append(rows, []string{m.Month, words.Comma(m.Events), words.Comma(m.Jobs), words.Comma(m.Attempts),
			words.Comma(m.OpenJobs), inDoubt, describeSilence(m), cmp.Or(strings.Join(m.Caveats, ","), "none"), remark})
		months = months[max(emptyMonths, 1):]
	}
	table := terminal.Table{Indent: 2, AlignsRight: slices.Repeat([]bool{true}, len(rows[0])-1)}
	for _, row := range rows {
		table.Add(row...)
	}
	_ = table.Print(env.stdout) // As with every other line of the status.
}

// hasRows also counts the rows that wait to be loaded.
func hasRows(m status.Month) bool {
	return m.Events > 0 || m.Jobs > 0 || m.Attempts > 0 || m.LogsPending > 0
}

func describeSilence(m status.Month) string {
	if m.LongestSilenceSeconds == nil {
		return words.Unknown
	}
	return words.Duration(schemas.FloatOf(*m.LongestSilenceSeconds)) + " from " + m.LongestSilenceFrom.Format("01-02 15:04")
}

func describeMoment(moment time.Time) string {
	return fmt.Sprintf("%s UTC (%s)", moment.Format(time.DateTime), humanize.Time(moment))
}

func printList(env *environment, label string, count int, items []string) {
	env.printf("  %s  %s", label, words.Comma(count))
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
	when := describeMoment(last.Finished)
	if last.Error != "" {
		return when + ", failed: " + last.Error
	}
	return fmt.Sprintf("%s, %s added", when, words.Count(last.Summary.EventsAdded, "event"))
}

// describeDays writes sorted days as runs, like "1-3, 7".
func describeDays(days []int) string {
	if len(days) == 0 {
		return "none"
	}
	return strings.ReplaceAll(ranges.SetOf(days...).String(), ",", ", ")
}
