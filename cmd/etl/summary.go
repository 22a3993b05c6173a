package main

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/joblake/joblake/internal/base/words"
	"github.com/joblake/joblake/pipeline"
	"github.com/joblake/joblake/schemas"
)

func printSummary(env *environment, s pipeline.Summary) {
	if s.DryRun {
		env.printf("Dry run: nothing was written. A run would do this.")
	}
	env.printf("Files    %s seen: %s (%s read)", words.Comma(s.FilesSeen), listCounts(
		count{s.FilesLoaded, "loaded"}, count{s.FilesUnchanged, "unchanged"},
		count{s.FilesSkipped, words.Plural(s.FilesSkipped, "skipped (not a log)", "skipped (not logs)")}, count{s.FilesFailed, "failed"},
	), humanize.Bytes(uint64(s.BytesRead)))
	if s.FilesReadAgain > 0 {
		env.printf("Again    %s read anew, after an upgrade or an unload", files(s.FilesReadAgain))
	}
	env.printf("Records  %s", listCounts(
		count{int(s.EventsAdded), words.Plural(s.EventsAdded, "added as an event", "added as events")},
		count{int(s.Duplicates), "already known"},
		count{int(s.CapacityRecords), "of capacity"},
		count{int(s.Rejected), "rejected"}, count{int(s.LeftOut), "left out (other months or clusters)"},
	))
	env.printf("Jobs     %s", listCounts(count{int(s.JobsUpdated), "added or updated"}, count{int(s.JobsInDoubt), "of them in doubt"}))
	if len(s.MonthsChanged) > 0 {
		env.printf("Months   %s changed", describeMonths(s.MonthsChanged))
	}
	if len(s.Waves) > 0 || s.TasksKept > 0 {
		env.printf("Tasks    %s", describeWaves(s))
	}
	env.printf("Times    %s", describeTimes(s))
	env.printf("Lake     %s, %s %s", s.Lake, words.Plural(len(s.Clusters), "cluster", "clusters"), strings.Join(s.Clusters, ", "))
}

var lineOfReason = regexp.MustCompile(`^line \d+: `)

// describeFailures gives a line to each file, or one to many that failed for the same reason.
func describeFailures(failures []pipeline.Failure, verb string) (lines []string) {
	const mostNamed = 3
	cause := func(f pipeline.Failure) string { return lineOfReason.ReplaceAllString(f.Reason, "") }
	filesWith, isTold := map[string]int{}, map[string]bool{}
	for _, failure := range failures {
		filesWith[cause(failure)]++
	}
	for _, failure := range failures {
		switch alike := filesWith[cause(failure)]; {
		case alike <= mostNamed:
			lines = append(lines, fmt.Sprintf("%s%s: %s", failure.Path, verb, failure.Reason))
		case !isTold[cause(failure)]:
			isTold[cause(failure)] = true
			lines = append(lines, fmt.Sprintf("%s%s, such as %s: %s", files(alike), verb, failure.Path, failure.Reason))
		}
	}
	return lines
}

type count struct {
	number int
	what   string
}

// listCounts lists the counts that are not zero.
func listCounts(counts ...count) string {
	var parts []string
	for _, c := range counts {
		if c.number != 0 {
			parts = append(parts, words.Comma(c.number)+" "+c.what)
		}
	}
	if len(parts) == 0 {
		return "nothing new"
	}
	return strings.Join(parts, ", ")
}

func describeMonths(months []string) string {
	const mostListed = 6
	if len(months) <= mostListed {
		return strings.Join(months, ", ")
	}
	return fmt.Sprintf("%d, from %s to %s,", len(months), months[0], months[len(months)-1])
}

func describeWaves(s pipeline.Summary) string {
	tasks, failed, cpuSeconds := 0, 0, s.CoordinatorCPUSeconds
	for _, wave := range s.Waves {
		tasks, failed, cpuSeconds = tasks+wave.Tasks, failed+wave.TasksFailed, cpuSeconds+wave.CPUSeconds
	}
	return fmt.Sprintf("%s; %s of CPU time", listCounts(
		count{tasks, "in " + words.Count(len(s.Waves), "submission")}, count{failed, "failed and tried again"}, count{s.TasksKept, "kept from an earlier run"},
	), words.Duration(schemas.FloatOf(cpuSeconds)))
}

func describeTimes(s pipeline.Summary) string {
	text := "local times are read as " + s.Timezone
	for _, zone := range slices.Sorted(maps.Keys(s.Timezones)) {
		if zone != s.Timezone {
			text += fmt.Sprintf("; %s as %s", files(s.Timezones[zone]), zone)
		}
	}
	if s.YearsGuessed > 0 {
		text += fmt.Sprintf("; the year of %s was guessed from the modification time (see --year)", files(s.YearsGuessed))
	}
	return text
}

func files(number int) string { return words.Count(number, "file") }
