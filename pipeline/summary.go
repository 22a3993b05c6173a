package pipeline

import (
	"cmp"
	"slices"
	"strings"

	"github.com/joblake/joblake/internal/base/words"
	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/pipeline/internal/merge"
	"github.com/joblake/joblake/pipeline/internal/parse"
	"github.com/joblake/joblake/pipeline/internal/resolve"
	"github.com/joblake/joblake/pipeline/internal/rewrite"
)

// Summary says what a run did, or with DryRun what it would do.
type Summary struct {
	Lake string `json:"lake"`
	// Clusters holds the clusters that were loaded, and Cluster the same joined by commas.
	Cluster  string   `json:"cluster"`
	Clusters []string `json:"clusters"`
	DryRun   bool     `json:"dry_run"`

	// Each member of a bundle counts as a file. The four kinds add up to FilesSeen.
	FilesSeen      int   `json:"files_seen"`
	FilesLoaded    int   `json:"files_loaded"`
	FilesUnchanged int   `json:"files_unchanged"`
	FilesSkipped   int   `json:"files_skipped"`
	FilesFailed    int   `json:"files_failed"`
	BytesRead      int64 `json:"bytes_read"`
	// FilesReadAgain counts the loaded files whose events were replaced, because
	// an older reader had loaded them.
	FilesReadAgain int `json:"files_read_again"`

	// Records counts those that were new in their file. Each either added an
	// event or was a duplicate.
	Records     int64 `json:"records"`
	EventsAdded int64 `json:"events_added"`
	Duplicates  int64 `json:"duplicates"`
	// CapacityRecords counts the sizes, node events and reservations that were new in their file.
	CapacityRecords int64 `json:"capacity_records"`
	// LeftOut counts the records of other months and other Slurm clusters.
	LeftOut int64 `json:"left_out"`
	// Rejected counts the unreadable records that no earlier run has counted.
	Rejected    int64 `json:"rejected"`
	JobsUpdated int64 `json:"jobs_updated"`
	// JobsInDoubt counts the updated jobs that have doubts.
	JobsInDoubt int64 `json:"jobs_in_doubt"`
	// MonthsChanged lists the months, in UTC, whose events or hours have changed.
	MonthsChanged []string `json:"months_changed"`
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

	// Only a spread run has these. TasksKept counts those that an earlier run had finished.
	CoordinatorCPUSeconds float64 `json:"coordinator_cpu_seconds,omitzero"`
	Waves                 []Wave  `json:"waves,omitzero"`
	TasksKept             int     `json:"tasks_kept,omitzero"`

	// doubtExample describes the first job in doubt.
	doubtExample string
}

func newSummary(lake *load.Lake, dryRun bool) Summary {
	return Summary{
		Lake: lake.Dir(), DryRun: dryRun, Clusters: []string{}, Timezones: map[string]int{},
		MonthsChanged: []string{}, JobsRefused: []string{}, Failures: []Failure{}, Warnings: []string{},
	}
}

// Failure is a file that could not be loaded, or not all of it.
type Failure struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
}

func (s *Summary) addParsed(parsed *parse.Output) {
	s.FilesLoaded = parsed.Loaded
	s.FilesUnchanged = parsed.Unchanged
	s.FilesSkipped = parsed.Skipped
	s.FilesFailed = len(parsed.Failures)
	s.FilesSeen = s.FilesLoaded + s.FilesUnchanged + s.FilesSkipped + s.FilesFailed
	s.FilesReadAgain, s.BytesRead = parsed.ReadAgain, parsed.BytesRead
	s.Records, s.Rejected = parsed.Records, parsed.Rejected
	s.CapacityRecords, s.LeftOut = parsed.CapacityRecords, parsed.LeftOut
	s.Timezones, s.YearsGuessed = parsed.Zones, parsed.YearsGuessed
	for _, failure := range parsed.Failures {
		s.Failures = append(s.Failures, Failure(failure))
	}
	if parsed.Rejected > 0 {
		records := words.Count(parsed.Rejected, "record")
		if len(parsed.RejectPaths) > 1 {
			records += " in " + words.Some(parsed.RejectPaths)
		}
		s.warnf("%s could not be read, %s %s line %d; the rejects table gives each line and reason",
			records, words.Plural(parsed.Rejected, "at", "the first at"), parsed.RejectPaths[0], parsed.FirstRejectLine)
	}
	if parsed.RanInWindow > 0 {
		s.warnf("%s of the sacct records that were left out %s that ran in the chosen months and ended later; "+
			"load the later months too before you bill",
			words.Comma(parsed.RanInWindow), words.Plural(parsed.RanInWindow, "is of a job", "are of jobs"))
	}
}

func (s *Summary) addCommit(merged *merge.Output, resolved *resolve.Output, staged *rewrite.Output, replaces bool) {
	if replaces {
		s.EventsAdded += merged.Added - merged.Provisional // All that is loaded afresh counts.
	} else {
		s.EventsAdded += merged.Added - merged.Removed
	}
	s.JobsUpdated += staged.JobsUpdated
	s.JobsInDoubt += staged.JobsInDoubt
	s.doubtExample = cmp.Or(s.doubtExample, staged.DoubtExample)
	for _, warning := range resolved.Warnings {
		s.warnf("%s", warning)
	}
	s.warnOfOmissions(resolved.Omissions)
	for _, month := range slices.Concat(merged.MonthsChanged, staged.MonthsChanged()) {
		s.MonthsChanged = sortedUnion(s.MonthsChanged, month.String())
	}
	for _, refusal := range slices.Concat(merged.Refusals, resolved.Refusals) {
		s.JobsRefused = sortedUnion(s.JobsRefused, refusal.Reason)
	}
}

// finish follows the last commit. It returns an error if there was no log, given one of the skipped files.
func (s *Summary) finish(options *Options, skipped parse.Failure) error {
	s.EventsAdded = max(s.EventsAdded, 0)
	s.Duplicates = max(s.Records-s.EventsAdded, 0)
	if s.FilesSeen == s.FilesSkipped {
		return noLogsError(options, s.FilesSeen, skipped)
	}
	s.warnOfEmptyArchives(options.Archives)
	return nil
}

// addCluster adds the summary of one of several clusters. Each was given the
// same files, which count once.
func (s *Summary) addCluster(one Summary) {
	s.Clusters = sortedUnion(s.Clusters, one.Cluster)
	s.Cluster, s.Timezone = strings.Join(s.Clusters, ","), cmp.Or(s.Timezone, one.Timezone)
	for _, failure := range one.Failures {
		if !slices.ContainsFunc(s.Failures, func(known Failure) bool { return known.Path == failure.Path }) {
			s.Failures = append(s.Failures, failure)
		}
	}
	s.FilesSeen = max(s.FilesSeen, one.FilesSeen)
	s.FilesSkipped = max(s.FilesSkipped, one.FilesSkipped)
	s.FilesFailed = len(s.Failures)
	s.FilesLoaded = min(max(s.FilesLoaded, one.FilesLoaded), s.FilesSeen-s.FilesSkipped-s.FilesFailed)
	s.FilesUnchanged = s.FilesSeen - s.FilesSkipped - s.FilesFailed - s.FilesLoaded
	s.FilesReadAgain, s.BytesRead = max(s.FilesReadAgain, one.FilesReadAgain), max(s.BytesRead, one.BytesRead)
	s.Rejected, s.YearsGuessed = max(s.Rejected, one.Rejected), max(s.YearsGuessed, one.YearsGuessed)
	for zone, files := range one.Timezones {
		s.Timezones[zone] = max(s.Timezones[zone], files)
	}

	s.Records += one.Records
	s.EventsAdded += one.EventsAdded
	s.Duplicates += one.Duplicates
	s.CapacityRecords += one.CapacityRecords
	s.LeftOut += one.LeftOut
	s.JobsUpdated += one.JobsUpdated
	s.JobsInDoubt += one.JobsInDoubt
	s.MonthsChanged = sortedUnion(s.MonthsChanged, one.MonthsChanged...)
	s.JobsRefused = sortedUnion(s.JobsRefused, one.JobsRefused...)
	for _, warning := range one.Warnings {
		s.warnf("%s", warning)
	}
}

func sortedUnion(sorted []string, more ...string) []string {
	sorted = append(sorted, more...)
	slices.Sort(sorted)
	return slices.Compact(sorted)
}
