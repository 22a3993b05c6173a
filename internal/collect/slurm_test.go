package collect

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"
)

// sacctScript notes each span and delimiter, prints a header, and leaves the rows to a script.
const sacctScript = `for arg; do case $arg in
	--helpformat) cat columns; cat complaint >&2; exit;;
	--help) echo "  --expand-patterns:"; exit;;
	--delimiter=*) d=${arg#*=};;
	--format=*) format=${arg#*=};;
	--starttime=uts*) from=${arg#*=uts};;
	--endtime=uts*) to=${arg#*=uts};;
esac; done
echo $from $to >> spans; echo "$d" >> delimiters; echo "$SLURM_TIME_FORMAT $SACCT_FORMAT $*" > call
cat complaint >&2
echo "$format" | sed "s/,/$d/g"
. ./rows`

const scontrolScript = `case "$*" in
	*config) cat config;;
	--json*) cat poll.json 2>/dev/null || { echo "unrecognized option '--json'" >&2; exit 1; };;
	*job) cat poll;;
	*) for id; do :; done; cat job-$id;;
esac`

func newSlurmSite(t *testing.T) *site {
	s := newSite(t)
	s.command("sacct", sacctScript)
	s.command("scontrol", scontrolScript)
	s.command("squeue", "cat listed")
	s.write("columns", "JobID   JobName\nMaxPages   Priority\n")
	s.write("config", "ClusterName = prairie\n")
	s.write("poll", "No jobs in the system\n")
	for _, name := range []string{"rows", "complaint", "listed"} {
		s.write(name, "")
	}
	return s
}

func (s *site) slurm() (Result, error) { return Slurm(s.t.Context(), s.options) }

// askedSpans collects, and returns what sacct was asked for in days and hours of March.
func (s *site) askedSpans() string {
	s.t.Helper()
	s.takeLines("spans")
	_, err := s.slurm()
	check(s.t, err)
	var spans []string
	for _, line := range s.takeLines("spans") {
		var from, to int64
		_, err := fmt.Sscan(line, &from, &to)
		check(s.t, err)
		spans = append(spans, time.Unix(from, 0).UTC().Format("2T15")+"-"+time.Unix(to, 0).UTC().Format("2T15"))
	}
	return strings.Join(spans, " ")
}

func (s *site) dumpPath(from, to time.Time) string {
	return s.options.Dir + "/2025-03/" + span{from, to}.fileName() + extension
}

func TestSlurmGoesOnWhereTheArchiveEnds(t *testing.T) {
	s := newSlurmSite(t)
	equal(t, "an empty archive", s.askedSpans(), "8T06-9T00 9T00-10T00 10T00-10T06")
	s.now = march(12, 2)
	equal(t, "after a missed night", s.askedSpans(), "10T05-11T00 11T00-12T00 12T00-12T02")

	check(t, os.Remove(s.dumpPath(march(9, 0), march(10, 0))))
	check(t, os.Truncate(s.dumpPath(march(11, 0), march(12, 0)), 30))
	s.now = march(12, 3)
	equal(t, "holes without From", s.askedSpans(), "12T01-12T03")
	s.options.From = march(7, 0)
	equal(t, "holes with From", s.askedSpans(), "12T02-12T03 7T00-8T00 8T00-8T06 9T00-10T00 11T00-12T00")
	equal(t, "no holes with From", s.askedSpans(), "12T02-12T03")

	seen := map[string]bool{}
	for _, delimiter := range s.takeLines("delimiters") {
		if seen[delimiter] {
			t.Errorf("the delimiter %s is used twice", delimiter)
		}
		seen[delimiter] = true
	}
}

func TestSlurmDoesNotGoOnFromTheFuture(t *testing.T) {
	s := newSlurmSite(t)
	s.askedSpans()
	s.now = march(9, 3)
	equal(t, "spans", s.askedSpans(), "8T23-9T00 9T00-9T03")
}

func TestNoValueBreaksARow(t *testing.T) {
	s := newSlurmSite(t)
	t.Setenv("SACCT_FORMAT", "JobID")
	s.write("rows", `printf '7%sa|b\n666|x|1\r\\n\n%s50\n8%s%s\n' "$d" "$d" "$d" "$d"`)
	s.askedSpans()
	equal(t, "dump", s.texts("sacct-20250310"), []string{`# etl collect: sacct from 2025-03-10T00:00:00Z to 2025-03-10T06:00:00Z
JobID|JobName|Priority
7|a\x7cb\n666\x7cx\x7c1\r\\n\n|50
8||
# etl collect: end, rows 2
`})
	if call := s.takeLines("call")[0]; !strings.HasPrefix(call, "%s  --allusers --duplicates --parsable2 --noconvert --delimiter=") {
		t.Errorf("sacct was called as %s", call)
	}
}

func TestANewerSacctIsAskedForMore(t *testing.T) {
	s := newSlurmSite(t)
	s.write("columns", "ConsumedEnergyRaw FailedNode JobID Priority Reason Reservation Restarts StdErr TRESUsageInTot WCKey")
	s.askedSpans()
	call := s.takeLines("call")[0]
	for _, want := range []string{" --expand-patterns ", "=JobID,Reservation,WCKey,Reason,FailedNode,Restarts,TRESUsageInTot,ConsumedEnergyRaw,StdErr,Priority "} {
		if !strings.Contains(call, want) {
			t.Errorf("%s lacks %s", call, want)
		}
	}
}

func TestTheNextCallMakesUpForAFailedDump(t *testing.T) {
	for name, c := range map[string]struct{ script, message string }{
		"exit 1":          {`echo "sacct: error: Connection refused" >&2; exit 1`, "Connection refused"},
		"error, exit 0":   {`echo "sacct: error: Too wide of a date range" >&2`, "Too wide"},
		"killed":          {`kill -9 $$`, "killed"},
		"half a row":      {`printf "9${d}x"`, "ends within the row"},
		"too many values": {`echo "9${d}x${d}y${d}1"`, "4 values for 3 columns"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSlurmSite(t)
			s.write("rows", fmt.Sprintf(`if [ $from = %d ]; then echo "7${d}partial${d}1"; %s; fi`, march(9, 0).Unix(), c.script))
			result, err := s.slurm()
			mustMention(t, err, c.message)
			equal(t, "added", result.Added, []string{s.dumpPath(march(8, 6), march(9, 0))})
			equal(t, "files", len(s.texts("")), 1)
			s.write("rows", "")
			equal(t, "next call", s.askedSpans(), "8T23-9T00 9T00-10T00 10T00-10T06")
		})
	}
}

func TestAComplaintThatSacctAlwaysMakesIsNoFailure(t *testing.T) {
	s := newSlurmSite(t)
	s.write("complaint", "sacct: error: Ignoring obsolete FastSchedule=1 option.\n")
	s.write("rows", "echo sacct: warning: something else >&2")
	result, err := s.slurm()
	check(t, err)
	equal(t, "warnings", result.Warnings, []string{"sacct: warning: something else"})
}

func TestSacctIsAskedAlthoughTheControllerIsDown(t *testing.T) {
	s := newSlurmSite(t)
	for _, name := range []string{"scontrol", "squeue"} {
		s.command(name, "echo Unable to contact slurm controller >&2; exit 1")
	}
	result, err := s.slurm()
	mustMention(t, err, "Unable to contact")
	equal(t, "dumps", len(result.Added), 3)
}

func TestAUserWhoSeesOnlyOwnJobsIsRefused(t *testing.T) {
	for _, c := range []struct {
		user, level string
		refused     bool
	}{{"carol", "None", true}, {"carol", "", true}, {"carol", "Operator", false}, {"slurm", "", false}, {"root", "", false}} {
		t.Run(c.user+c.level, func(t *testing.T) {
			s := newSlurmSite(t)
			s.write("config", "AccountingStorageType = accounting_storage/slurmdbd\nPrivateData = none\n")
			s.command("id", "echo "+c.user)
			s.command("sacctmgr", `case "$*" in
				*config) printf 'PrivateData = none\nSlurmDBD configuration:\nPrivateData = jobs,usage\nSlurmUser = slurm(64030)\n';;
				*) echo `+c.level+`;; esac`)
			result, err := s.slurm()
			if c.refused {
				mustMention(t, err, "AdminLevel=Operator")
			}
			equal(t, "added nothing", len(result.Added) == 0, c.refused)
		})
	}
}

func TestAnArchiveIsOneClusters(t *testing.T) {
	s := newSlurmSite(t)
	s.askedSpans()
	s.write("config", "ClusterName = tundra\n")
	result, err := s.slurm()
	mustMention(t, err, "archive of cluster prairie, and this is tundra")
	equal(t, "added", len(result.Added), 0)
}
