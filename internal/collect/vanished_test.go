package collect

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"
)

func newVanishingSite(t *testing.T) *site {
	s := newSlurmSite(t)
	s.write("columns", "JobID JobIDRaw Submit End")
	s.write("rows", `if [ "$jobs" ]; then cat by-number; else cat by-span; fi | sed "s/|/$d/g"`)
	s.write("by-number", "")
	s.write("by-span", "")
	return s
}

// askedJobs collects some time later, and returns the jobs that sacct was asked for.
func (s *site) askedJobs(after time.Duration) string {
	s.t.Helper()
	s.now = s.now.Add(after)
	s.askedSpans()
	return strings.Join(s.takeLines("asked"), "; ")
}

func TestAMendedRunawayIsAskedForOnce(t *testing.T) {
	s := newVanishingSite(t)
	s.write("by-span", "5_1|7|1740000000|Unknown|1\n5_1.0|7.0|1740000000|Unknown|\n8|8|1740000009|Unknown|1\n")
	equal(t, "at first", s.askedJobs(0), "")
	equal(t, "while the dumps have it", s.askedJobs(day), "")

	s.write("by-span", "8|8|1740000009|1741700000|1\n")
	s.write("by-number", "5_1|7|1740000000|1740000005|1\n")
	equal(t, "once they have not", s.askedJobs(day), "7 from 1740000000")
	equal(t, "file", s.texts("sacct-jobs"), []string{`# etl collect: sacct of single jobs at 2025-03-12T06:00:00Z
JobID|JobIDRaw|Submit|End|Priority
5_1|7|1740000000|1740000005|1
# etl collect: end, rows 1
`})
	equal(t, "after its end", s.askedJobs(time.Hour), "")
	check(t, os.WriteFile(s.options.Dir+"/"+privateFolder+"/"+openJobsFile, []byte("1741700000\n7 17"), 0o666))
	equal(t, "with a damaged note", s.askedJobs(time.Hour), "")
}

func TestAHeldJobIsAskedForUntilSacctHasItsEnd(t *testing.T) {
	for _, release := range releases {
		s := newVanishingSite(t)
		s.showPoll(release, 7, "dave", "PENDING", march(1, 0))
		equal(t, "while it is polled", s.askedJobs(0)+s.askedJobs(time.Hour), "")

		// A call that fails between the poll and sacct must not lose track of it.
		s.showPoll(release, 8, "dave", "COMPLETED", march(2, 0))
		s.command("sacctmgr", "exit 1")
		s.now = s.now.Add(time.Hour)
		_, err := s.slurm()
		mustMention(t, err, "sacctmgr failed")
		s.command("sacctmgr", "cat database")

		want := fmt.Sprint("7 from ", march(1, 0).Unix())
		equal(t, "without a row", s.askedJobs(time.Hour), want)
		s.write("by-number", "7|7|1740787200|Unknown|1\n")
		equal(t, "with an open row", s.askedJobs(day), want)
		s.write("by-number", "7|7|1740787200|1741600000|1\n")
		equal(t, "with its end", s.askedJobs(day), want)
		equal(t, "after that", s.askedJobs(day), "")
	}
}

func TestAJobThatSacctNeverHasIsGivenUp(t *testing.T) {
	s := newVanishingSite(t)
	s.write("by-span", "7|7|1740000000|Unknown|1\n")
	s.askedJobs(0)
	s.write("by-span", "")
	equal(t, "asked", []string{s.askedJobs(day), s.askedJobs(day)}, []string{"7 from 1740000000", ""})
	equal(t, "files", len(s.texts("sacct-jobs")), 0)
}

func TestAFailedQuestionIsRepeated(t *testing.T) {
	s := newVanishingSite(t)
	s.addEarlierDump(march(8, 0), march(9, 0), "JobID|Submit|End|Priority\n7|1740000000|Unknown|1\n")
	s.write("rows", `[ ! "$jobs" ]`)
	_, err := s.slurm()
	mustMention(t, err, "cannot ask how 1 of the jobs ended, such as 7")
	s.takeLines("asked")
	s.write("rows", "")
	equal(t, "next call", s.askedJobs(day), "7 from 1740000000")
}

func TestAnEarlierReleasesArchiveIsSearchedForOpenJobs(t *testing.T) {
	s := newVanishingSite(t)
	const header = "JobID|Submit|End|Priority\n"
	var many strings.Builder
	for number := 1000; number < 2000; number++ {
		fmt.Fprintf(&many, "%d|1740000099|Unknown|1\n", number)
	}
	s.addEarlierDump(march(1, 0), march(2, 0), header+"5|1740000000|Unknown|1\n6|1740000001|Unknown|1\n7|1740000050|Unknown|1\n")
	// The end of 7 is that of its attempt before a requeue.
	s.addEarlierDump(march(2, 0), march(3, 0), header+"5|1740000000|1740900000|1\n7|1740000002|1740000050|1\n"+many.String())
	asked := s.askedJobs(0)
	if !strings.HasPrefix(asked, "6,7,1000,") || !strings.HasSuffix(asked, ",1997 from 1740000001; 1998,1999 from 1740000099") {
		t.Errorf("asked for %s", asked)
	}
}
