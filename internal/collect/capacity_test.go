package collect

import (
	"fmt"
	"strings"
	"testing"
)

func TestNoReasonBreaksOrForgesAnEvent(t *testing.T) {
	s := newSlurmSite(t)
	s.write("event", `case $format in
	*TRES) printf 'prairie||1700000000|Unknown||0|cpu=8\nprairie|n1|1741500000|Unknown|DOWN|1|cpu=4\n';;
	*) printf 'prairie||1700000000|\nprairie|n1|1741500000|bad|fan\\\nprairie|n2|1741500000|forged\n';;
	esac`)
	s.askedSpans()
	equal(t, "dump", s.texts("node-events-20250301"), []string{
		`# etl collect: sacctmgr show event of prairie from 2025-03-01T00:00:00Z to 2025-03-10T06:00:00Z at 2025-03-10T06:00:00Z
Cluster|NodeName|TimeStart|TimeEnd|State|StateRaw|TRES|Reason
prairie||1700000000|Unknown||0|cpu=8|
prairie|n1|1741500000|Unknown|DOWN|1|cpu=4|bad\x7cfan\\\nprairie\x7cn2\x7c1741500000\x7cforged
# etl collect: end, rows 2
`,
	})
}

func TestAReleaseWithoutCommentsStillGivesItsReservations(t *testing.T) {
	s := newSlurmSite(t)
	s.write("reservation", `case $format in
	*Comment) echo "Unknown field 'Comment'" >&2; exit 1;;
	*) echo 'prairie|1|1741500000|1741503600|MAINT|n1|cpu=4|a|b';;
	esac`)
	s.askedSpans()
	if dump := s.texts("reservations-20250301")[0]; !strings.Contains(dump, "\nprairie|1|1741500000|1741503600|MAINT|n1|cpu=4|a\\x7cb|\n") {
		t.Errorf("got %s", dump)
	}
}

func TestJobsAreCollectedAlthoughEventsAreNot(t *testing.T) {
	for name, c := range map[string]struct{ private, script, want string }{
		"refused":          {"events", "echo Access/permission denied >&2; exit 1", "PrivateData=events hides them from carol"},
		"silently hidden":  {"events", "", "PrivateData=events hides them from carol"},
		"hidden, unstated": {"none", "", "sacctmgr hides them"},
		"failing":          {"none", "echo sacctmgr: error: lost >&2", "the next call asks again"},
		"cut short":        {"none", "printf prairie", "ends within the row"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSlurmSite(t)
			s.write("database", "SlurmDBD configuration:\nPrivateData = "+c.private+"\n")
			s.write("event", c.script)
			result, err := s.slurm()
			check(t, err)
			if said := fmt.Sprint(result); !strings.Contains(said, c.want) {
				t.Errorf("got %s, want %q", said, c.want)
			}
			equal(t, "dumps of jobs, events and reservations",
				[]int{len(s.texts(jobsPrefix)), len(s.texts("node-events")), len(s.texts("reservations"))}, []int{3, 0, 3})

			s.write("event", onlySize)
			s.now = march(11, 6)
			s.askedSpans()
			equal(t, "dumps of events, a day later", len(s.texts("node-events")), 3)
		})
	}
}

func TestEventsThatSlurmMayHavePurgedAreNotClaimed(t *testing.T) {
	s := newSlurmSite(t)
	s.write("database", "SlurmDBD configuration:\nPrivateData = none\nPurgeEventAfter = 5 days\n")
	s.askedSpans()
	var spans []string
	for _, dump := range s.texts("node-events") {
		words := strings.Fields(dump)
		spans = append(spans, words[9][5:13]+" "+words[11][5:13])
	}
	equal(t, "spans", spans, []string{"02-01T00 02-01T00", "03-01T00 03-01T00", "03-05T06 03-10T06"})
}
