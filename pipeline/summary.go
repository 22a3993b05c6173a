package pipeline

import (
	"fmt"
	"slices"
	"strings"

	"github.com/joblake/joblake/pipeline/internal/catalog"
	"github.com/joblake/joblake/pipeline/internal/parse"
)

// Summary says what a run did, or with DryRun what it would do.
type Summary struct {
	Lake    string `json:"lake"`
	Cluster string `json:"cluster"`
	DryRun  bool   `json:"dry_run"`

	// Each member of a bundle counts as a file. The four kinds add up to FilesSeen.
	FilesSeen      int   `json:"files_seen"`
	FilesLoaded    int   `json:"files_loaded"`
	FilesUnchanged int   `json:"files_unchanged"`
	FilesSkipped   int   `json:"files_skipped"`
	FilesFailed    int   `json:"files_failed"`
	BytesRead      int64 `json:"bytes_read"`

	// Records counts those that were new in their file. Each either added an
	// event or was a duplicate.
	Records     int64 `json:"records"`
	EventsAdded int64 `json:"events_added"`
	Duplicates  int64 `json:"duplicates"`
	// LeftOut counts the records of other months and other Slurm clusters.
	LeftOut int64 `json:"left_out"`
	// Rejected counts the unreadable records that no earlier run has counted.
	Rejected    int64 `json:"rejected"`
	JobsUpdated int64 `json:"jobs_updated"`
	// JobsRefused has a sentence for each job that was too large to load.
	JobsRefused []string `json:"jobs_refused"`

	// Timezone is the zone for logs that state none and were not loaded before.
	Timezone string `json:"timezone"`
	// Timezones counts the loaded files by the zone of their local times.
	Timezones map[string]int `json:"timezones"`
	// YearsGuessed counts the loaded files whose year came from their
	// modification time.
	YearsGuessed int `json:"years_guessed"`

	Failures []Failure `json:"failures"`
	Warnings []string  `json:"warnings"`
}

// Failure is a file that could not be loaded, or not all of it.
type Failure struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
}

func (s *Summary) addParsed(parsed *parse.Output) {
	s.FilesLoaded, s.FilesUnchanged, s.FilesSkipped, s.FilesFailed = parsed.Loaded, parsed.Unchanged, parsed.Skipped, len(parsed.Failures)
	s.FilesSeen = s.FilesLoaded + s.FilesUnchanged + s.FilesSkipped + s.FilesFailed
	s.BytesRead, s.Records, s.Rejected = parsed.BytesRead, parsed.Records, parsed.Rejected
	s.LeftOut, s.Timezones, s.YearsGuessed = parsed.LeftOut, parsed.Zones, parsed.YearsGuessed
	for _, failure := range parsed.Failures {
		s.Failures = append(s.Failures, Failure(failure))
	}
	if parsed.Rejected > 0 {
		s.warnf("%d of the records in %s could not be read; the rejects table gives each line and reason",
			parsed.Rejected, listSome(parsed.RejectPaths))
	}
	if parsed.RanInWindow > 0 {
		s.warnf("%d of the sacct records that were left out are of jobs that ran in the chosen months and ended later; "+
			"load the later months too before you bill", parsed.RanInWindow)
	}
}

func (s *Summary) addOutcome(done outcome) {
	s.EventsAdded, s.JobsUpdated = s.EventsAdded+done.eventsAdded, s.JobsUpdated+done.jobsUpdated
	if len(done.warnings) > 0 {
		s.warnf("%s", listSome(done.warnings))
	}
	s.addRefusals(done.refusals)
}

func (s *Summary) addRefusals(refusals []catalog.Refusal) {
	for _, refusal := range refusals {
		if !slices.Contains(s.JobsRefused, refusal.Reason) {
			s.JobsRefused = append(s.JobsRefused, refusal.Reason)
		}
	}
}

func (s *Summary) warnf(format string, args ...any) {
	s.Warnings = append(s.Warnings, fmt.Sprintf(format, args...))
}

// listSome joins the first few of many names.
func listSome(names []string) string {
	const most = 5
	if len(names) <= most {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
}
