package collect

import (
	"fmt"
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
	--jobs=*) jobs=${arg#*=};;
	--allocations) probe=yes;;
esac; done
if [ "$jobs" ]; then echo $jobs from $from >> asked; elif [ ! "$probe" ]; then echo $from $to >> spans; fi
echo "$d" >> delimiters; echo "$SLURM_TIME_FORMAT $SACCT_FORMAT $*" > call
cat complaint >&2
echo "$format" | sed "s/,/$d/g"
. ./rows`

const scontrolScript = `case "$*" in
	*config) cat config;;
	--json*) cat poll.json 2>/dev/null || { echo "unrecognized option '--json'" >&2; exit 1; };;
	*job) cat poll;;
	*) for id; do :; done; cat job-$id;;
esac`

// sacctmgrScript prints the header of a listing, and leaves its rows to a script.
const sacctmgrScript = `for arg; do case $arg in
	config) cat database; exit;;
	user) cat level; exit;;
	event|reservation) entity=$arg;;
	Start=uts*) from=${arg#*=uts};;
	End=uts*) to=${arg#*=uts};;
	Format=*) format=${arg#*=};;
esac; done
echo "$format" | tr , '|'
. ./$entity`

// onlySize is the script of a cluster whose nodes were never down.
const onlySize = `case $format in *TRES) echo 'prairie||1700000000|Unknown|||cpu=8';; esac`

func newSlurmSite(t *testing.T) *site {
	s := newSite(t)
	s.command("sacct", sacctScript)
	s.command("scontrol", scontrolScript)
	s.command("squeue", "cat listed")
	s.command("sacctmgr", sacctmgrScript)
	s.write("event", onlySize)
	s.command("id", "echo carol")
	s.write("database", "SlurmDBD configuration:\nPrivateData = none\n")
	s.write("columns", "JobID   JobName\nMaxPages   Priority\n")
	s.write("config", "ClusterName = prairie\n")
	s.write("poll", "No jobs in the system\n")
	for _, name := range []string{"rows", "complaint", "listed", "reservation", "level"} {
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

func (s *site) dumpPath(from, to, made time.Time) string {
	return s.options.Dir + "/2025-03/" + dump{span: span{from, to}, made: made}.fileName(jobsPrefix) + extension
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
	if call := s.takeLines("call")[0]; !strings.HasPrefix(call, "%s  --allusers --duplicates --parsable2 --noconvert --local --delimiter=") {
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

func TestAnArchiveIsOneClusters(t *testing.T) {
	s := newSlurmSite(t)
	s.askedSpans()
	s.write("config", "ClusterName = tundra\n")
	result, err := s.slurm()
	mustMention(t, err, "archive of cluster prairie, and this is tundra")
	equal(t, "added", len(result.Added), 0)
}

func TestAllCommandsAskAboutOneCluster(t *testing.T) {
	s := newSlurmSite(t)
	t.Setenv("SLURM_CLUSTERS", "far")
	const note = `case " $* " in *" --local "*) ;; *) echo "$0 $*";; esac >> elsewhere; echo $SLURM_CLUSTERS >> elsewhere; `
	s.command("scontrol", note+scontrolScript)
	s.command("squeue", note+"cat listed")
	s.write("rows", note)
	s.write("listed", "1\n")
	s.write("poll", plainRecord(1)+plainRecord(1))
	s.write("job-1", plainRecord(1))
	s.askedSpans()
	equal(t, "polls", len(s.texts("scontrol")), 1)
	equal(t, "commands that may ask about another", len(s.takeLines("elsewhere")), 0)
}
