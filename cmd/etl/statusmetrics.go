package main

import (
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/joblake/joblake/pipeline/status"
)

// printMetrics writes Prometheus's text format. An unknown figure has no sample.
func printMetrics(w io.Writer, clusters []clusterStatus) error {
	all := gauges{lines: map[string][]string{}}
	for _, cluster := range clusters {
		all.addCluster(cluster)
	}
	var text strings.Builder
	for _, name := range all.names {
		text.WriteString(strings.Join(all.lines[name], ""))
	}
	_, err := io.WriteString(w, text.String())
	return err
}

// gauges gathers samples by name, since the format wants those of one name together.
type gauges struct {
	names []string
	lines map[string][]string
}

func (g *gauges) add(labels, name string, value float64, help string) {
	name = "joblake_" + name
	if g.lines[name] == nil {
		g.names = append(g.names, name)
		g.lines[name] = []string{fmt.Sprintf("# HELP %s %s\n# TYPE %s gauge\n", name, help, name)}
	}
	g.lines[name] = append(g.lines[name], fmt.Sprintf("%s{%s} %s\n", name, labels, strconv.FormatFloat(value, 'f', -1, 64)))
}

func (g *gauges) addTime(labels, name string, moment *time.Time, help string) {
	if moment != nil && !moment.IsZero() {
		g.add(labels, name+"_timestamp_seconds", float64(moment.Unix()), help)
	}
}

func (g *gauges) addCluster(s clusterStatus) {
	labels := label("cluster", s.Cluster)
	if s.LastRun != nil {
		g.addTime(labels, "last_run", &s.LastRun.Finished, "When the last run ended.")
		g.add(labels, "last_run_failed", oneIf(s.LastRun.Error != ""), "1 if the last run failed.")
		g.addTime(labels, "last_success", &s.LastRun.LastSuccess, "When the last successful run ended.")
	}
	g.add(labels, "commit_interrupted", oneIf(s.Interrupted), "1 while a commit waits for the next run to finish it.")
	g.addTime(labels, "newest_event", s.NewestEvent, "The newest event that is not in the future.")
	if s.CoveredUntil != nil {
		var gapSeconds float64
		for _, gap := range s.Gaps {
			gapSeconds += gap.To.Sub(gap.From).Seconds()
		}
		g.addTime(labels, "covered_until", s.CoveredUntil, "The last moment that a dump covers.")
		g.add(labels, "gaps", float64(len(s.Gaps)), "Gaps between the spans that dumps cover.")
		g.add(labels, "gap_seconds", gapSeconds, "The length of all gaps.")
	}
	g.add(labels, "open_jobs", float64(s.OpenJobs), "Jobs whose end the logs do not show.")
	if !s.Outdated {
		g.add(labels, "jobs_in_doubt", float64(s.JobsInDoubt), "Jobs with any doubt.")
	}
	for _, doubt := range s.Doubts {
		g.add(labels+","+label("doubt", doubt.Doubt), "doubts", float64(doubt.Jobs), "Jobs with this doubt.")
	}
	g.add(labels, "rejects", float64(s.Rejects), "Records that could not be read.")
	g.add(labels, "failed_files", float64(len(s.FailedFiles)), "Files that could not be read.")
	g.add(labels, "refused_jobs", float64(len(s.RefusedJobs)), "Jobs that are too large to load.")
	g.add(labels, "guessed_years", float64(len(s.GuessedYears)), "Logs whose year came from their modification time.")
	for _, month := range s.Months {
		if hasRows(month) {
			g.addMonth(labels+","+label("month", month.Month), month, s.Outdated)
		}
	}
}

func (g *gauges) addMonth(labels string, m status.Month, outdated bool) {
	g.add(labels, "month_events", float64(m.Events), "Events of the month.")
	g.add(labels, "month_jobs", float64(m.Jobs), "Jobs submitted in the month.")
	g.add(labels, "month_attempts", float64(m.Attempts), "Attempts of those jobs.")
	g.add(labels, "month_open_jobs", float64(m.OpenJobs), "Those jobs whose end the logs do not show.")
	if !outdated {
		g.add(labels, "month_jobs_in_doubt", float64(m.JobsInDoubt), "Those jobs with any doubt.")
	}
	g.add(labels, "month_days_without_events", float64(len(m.DaysWithoutEvents)), "Days of the month, up to today, without an event.")
	g.add(labels, "month_logs_pending", float64(m.LogsPending), "Logs with records of the month that are not yet loaded.")
	g.add(labels, "month_caveats", float64(len(m.Caveats)), "Kinds of caveat on the month's figures.")
	if m.LongestSilenceSeconds != nil {
		g.add(labels, "month_longest_silence_seconds", *m.LongestSilenceSeconds, "The longest time between two events that begins in the month.")
		g.addTime(labels, "month_longest_silence_from", m.LongestSilenceFrom, "When that silence began.")
	}
}

var labelEscaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)

func label(name, value string) string {
	return name + `="` + labelEscaper.Replace(strings.ToValidUTF8(value, "\uFFFD")) + `"`
}

func oneIf(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}
