package pipeline

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"syscall"

	"github.com/joblake/joblake/internal/base/words"
	"github.com/joblake/joblake/pipeline/internal/catalog"
	"github.com/joblake/joblake/pipeline/internal/parse"
)

// warnf gives each warning once, however many commits meet its cause.
func (s *Summary) warnf(format string, args ...any) {
	if warning := fmt.Sprintf(format, args...); !slices.Contains(s.Warnings, warning) {
		s.Warnings = append(s.Warnings, warning)
	}
}

// warnOfOmissions gives one line, since each of a million jobs may have its own.
func (s *Summary) warnOfOmissions(omissions []string) {
	switch others := len(omissions) - 1; {
	case others == 0:
		s.warnf("%s", omissions[0])
	case others > 0:
		s.warnf("%s (and %s more like this)", omissions[0], words.Comma(others))
	}
}

func (s *Summary) warnOfDoubts() {
	if s.JobsInDoubt > 0 {
		s.warnf("%s %s; see the column jobs.doubts, and etl job for what to do",
			words.Count(s.JobsInDoubt, "job")+words.Plural(s.JobsInDoubt, " is in doubt:", " are in doubt, such as"), s.doubtExample)
	}
}

// warnOfRenaming names the logs whose records stay although the cluster has
// given up their Slurm cluster's name.
func (s *Summary) warnOfRenaming(known *catalog.Catalog, heldBefore string, changes catalog.Changes) {
	if heldBefore == "" || heldBefore == known.SlurmCluster {
		return
	}
	wasParsed := map[*catalog.Log]bool{}
	for _, change := range changes {
		wasParsed[change.Log] = true
	}
	var paths []string
	for _, log := range known.Logs {
		if !wasParsed[log] && log.Records > 0 && slices.Contains(strings.Split(log.SlurmClusters, ","), heldBefore) {
			paths = append(paths, log.Path)
		}
	}
	if len(paths) > 0 {
		s.warnf("cluster %s now holds %s, but still has records of %s from %s; give those logs with --replace to take them out",
			s.Cluster, known.SlurmCluster, heldBefore, words.Some(paths))
	}
}

// warnOfEmptyArchives names a mount that is lost while others are not.
func (s *Summary) warnOfEmptyArchives(archives []string) {
	for _, archive := range archives {
		// O_DIRECTORY, because opening a pipe would wait for a writer.
		folder, err := os.OpenFile(archive, os.O_RDONLY|syscall.O_DIRECTORY, 0)
		if err != nil {
			continue
		}
		if names, _ := folder.Readdirnames(1); len(names) == 0 {
			s.warnf("%s is empty; is it mounted?", archive)
		}
		folder.Close()
	}
}

// noLogsError says why there is no log, given one of the files that were skipped.
func noLogsError(options *Options, filesSeen int, skipped parse.Failure) error {
	archives := words.Some(options.Archives)
	switch {
	case filesSeen == 1:
		return fmt.Errorf("%w; %s: %s", ErrNoLogs, skipped.Path, skipped.Reason)
	case filesSeen > 1:
		return fmt.Errorf("%w among the %s in %s; %s: %s", ErrNoLogs, words.Count(filesSeen, "file"), archives, skipped.Path, skipped.Reason)
	case len(options.Include)+len(options.Exclude) > 0:
		return fmt.Errorf("%w in %s; do --include and --exclude let its logs through?", ErrNoLogs, archives)
	default:
		return fmt.Errorf("%w in %s, which holds no file; is the archive mounted?", ErrNoLogs, archives)
	}
}
