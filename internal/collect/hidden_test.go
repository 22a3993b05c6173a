package collect

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

const privateDatabase = "PrivateData = none\nSlurmDBD configuration:\nPrivateData = jobs,usage\nSlurmUser = slurm(64030)\n"

func TestAUserWhoSeesOnlyOwnJobsIsRefused(t *testing.T) {
	for _, c := range []struct {
		user, level string
		refused     bool
	}{{"carol", "None", true}, {"carol", "", true}, {"carol", "Operator", false}, {"slurm", "", false}, {"root", "", false}} {
		for _, controller := range []string{scontrolScript, "exit 1"} {
			s := newSlurmSite(t)
			s.write("config", "AccountingStorageType = accounting_storage/slurmdbd\nPrivateData = none\n")
			s.write("database", privateDatabase)
			s.command("scontrol", controller)
			s.command("id", "echo "+c.user)
			s.command("sacctmgr", `case "$*" in *config) cat database;; *) echo `+c.level+`;; esac`)
			result, err := s.slurm()
			if c.refused {
				mustMention(t, err, "AdminLevel=Operator")
			}
			equal(t, fmt.Sprint(c, " added nothing"), len(result.Added) == 0, c.refused)
		}
	}
}

func TestWithoutTheDatabasesSettingsOnlyRootDumps(t *testing.T) {
	for _, sacctmgr := range []string{"exit 1", "echo PrivateData = none"} {
		s := newSlurmSite(t)
		s.write("poll.json", `{"jobs": []}`)
		s.command("sacctmgr", sacctmgr)
		_, err := s.slurm()
		mustMention(t, err, "not known whether sacct shows everyone's jobs")
		equal(t, "polls and dumps", []int{len(s.texts("scontrol")), len(s.texts("sacct"))}, []int{1, 0})

		s.command("id", "echo root")
		equal(t, "root's spans", s.askedSpans(), "8T06-9T00 9T00-10T00 10T00-10T06")
	}
}

func TestWhereSlurmDoesNotTellItsSettingADumpNeedsAPoll(t *testing.T) {
	for level, dumpsWithoutPoll := range map[string]int{"None": 0, "Operator": 3} {
		s := newSlurmSite(t)
		s.write("database", "SlurmDBD configuration:\nPrivateData = none\nStorageType = accounting_storage/slurmdbd\n")
		s.command("sacctmgr", `case "$*" in *config) cat database;; *) echo `+level+`;; esac`)
		s.command("squeue", "echo Unable to contact slurm controller >&2; exit 1")
		result, err := s.slurm()
		mustMention(t, err, "Unable to contact")
		equal(t, level+": dumps without a poll", len(result.Added), dumpsWithoutPoll)

		s.command("squeue", "")
		s.askedSpans()
		equal(t, level+": gaps after a poll", len(s.gaps()), 0)
	}
}

// showPoll makes scontrol show one job, in the way of a release.
func (s *site) showPoll(release string, id int, user, state string, since time.Time) {
	const json = `{"jobs": [{"job_id": %d, "user_name": %q, "job_state": %s, "submit_time": %[4]s, "start_time": %[4]s}]}`
	switch unix := fmt.Sprint(since.Unix()); release {
	case "22.05":
		s.write("listed", fmt.Sprintln(id))
		s.write("poll", strings.NewReplacer("UserId=carol", "UserId="+user, "JobState=RUNNING", "JobState="+state,
			"   NumNodes", "   SubmitTime="+unix+" EligibleTime=Unknown\n   StartTime="+unix+"\n   NumNodes").Replace(plainRecord(id)))
	case "23.02":
		s.write("poll.json", fmt.Sprintf(json, id, user, `"`+state+`"`, unix))
	default:
		s.write("poll.json", fmt.Sprintf(json, id, user, `["`+state+`"]`, `{"set": true, "number": `+unix+`}`))
	}
}

var releases = []string{"22.05", "23.02", "26.05"}

func TestADumpThatLacksWhatThePollShowsIsRefused(t *testing.T) {
	const own, others = `echo "1${d}carol${d}1"; echo "1.0${d}${d}1"; `, `echo "2${d}erin${d}1"`
	for name, c := range map[string]struct {
		user, state string
		since       time.Time
		rows        string
		dumps       int
	}{
		"hidden":              {"dave", "RUNNING", march(10, 4), own, 0},
		"others are shown":    {"dave", "RUNNING", march(7, 0), own + others, 3},
		"begun within 1 hour": {"dave", "RUNNING", march(10, 5), own, 3},
		"the user's own":      {"carol", "RUNNING", march(7, 0), own, 3},
		"a forecast":          {"dave", "PENDING", march(7, 0), own, 3},
		"missing on one day":  {"dave", "RUNNING", march(9, 3), own + fmt.Sprintf("[ $to -le %d ] || ", march(10, 0).Unix()) + others, 2},
	} {
		for _, release := range releases {
			t.Run(name+" "+release, func(t *testing.T) {
				s := newSlurmSite(t)
				s.write("columns", "JobID User")
				s.write("rows", c.rows)
				s.showPoll(release, 9, c.user, c.state, c.since)
				_, err := s.slurm()
				if c.dumps < 3 {
					mustMention(t, err, "shows carol no job of another user, though the controller has run job 9")
				} else {
					check(t, err)
				}
				equal(t, "dumps", len(s.texts("sacct")), c.dumps)
			})
		}
	}
}
