package collect

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

const queueAd = "ClusterId = 9\nProcId = 0\n\n"

// newPool has an event log and a history, and no epoch file.
func newPool(t *testing.T) *site {
	s := newSite(t)
	s.command("condor_config_val", `cat "setting-$1" 2>/dev/null || { echo "Not defined: $1" >&2; exit 1; }`)
	s.command("condor_q", "cat queue")
	s.command("condor_history", "true")
	s.write("queue", queueAd)
	s.write("setting-EVENT_LOG", s.path("EventLog")+"\n")
	s.write("setting-HISTORY", s.path("history")+"\n")
	return s
}

func header(sizeBytes int) string {
	return fmt.Sprintf("008 (-01.-01.-01) 2025-03-01 00:00:00 Global JobLog: sequence=1 size=%d\n...\n", sizeBytes)
}

func event(job int) string {
	return fmt.Sprintf("000 (%03d.000.000) 03/01 00:00:00 Job submitted from host: <192.0.2.10:9618>\n...\n", job)
}

func longAd(job int) string {
	return fmt.Sprintf("ClusterId = %d\nProcId = 3\nEnteredCurrentStatus = 174078720%[1]d\n", job)
}

func ad(job int) string { return longAd(job) + fmt.Sprintf("*** ClusterId = %d ProcId = 3\n", job) }

// htcondor collects, and returns also the text of the new files other than the queue's.
func (s *site) htcondor() (result Result, added []string) {
	s.t.Helper()
	result, err := HTCondor(s.t.Context(), s.options)
	check(s.t, err)
	for _, path := range result.Added {
		if !strings.Contains(path, "/condor_q-") {
			added = append(added, unzip(s.t, path))
		}
	}
	return result, added
}

func TestEachRecordIsCopiedOnce(t *testing.T) {
	s := newPool(t)
	for _, c := range []struct {
		what  string
		files map[string]string
		added []string
	}{
		{"only a header", map[string]string{"EventLog": header(0), "history": ""}, nil},
		{
			"records being written", map[string]string{"EventLog": header(0) + event(1) + event(2)[:20], "history": ad(1) + longAd(2)},
			[]string{event(1), ad(1)},
		},
		{"grown", map[string]string{"EventLog": header(0) + event(1) + event(2), "history": ad(1) + ad(2)}, []string{event(2), ad(2)}},
		{"nothing new", map[string]string{"history.bak": ad(7), "EventLog.lock": ""}, nil},
		{"rotated", map[string]string{
			"EventLog.old": header(12345) + event(1) + event(2) + event(3), "EventLog": header(0) + event(4),
			"history.20250301T000000": ad(1) + ad(2), "history.20250302T000000": ad(3), "history": ad(4),
		}, []string{event(4), event(3), ad(4), ad(3)}},
		{"one file under two names", map[string]string{"EventLog": event(4) + event(5), "EventLog.1": event(4) + event(5)}, []string{event(5)}},
	} {
		for name, content := range c.files {
			s.write(name, content)
		}
		result, added := s.htcondor()
		equal(t, c.what, added, c.added)
		equal(t, c.what+": warnings", len(result.Warnings), 0)
	}
}

func TestEventLogsInXMLAndJSON(t *testing.T) {
	for _, record := range []string{"<c>\n    <a n=\"ToE\"><c>\n    </c></a>\n</c>\n", "{\n  \"ToE\": {\n  }\n}\n"} {
		t.Run("", func(t *testing.T) {
			s := newPool(t)
			s.write("EventLog", record+record[:len(record)-2])
			_, added := s.htcondor()
			equal(t, "added", added, []string{record})
		})
	}
}

func TestACopyKeepsTheTimeThatGivesItsYear(t *testing.T) {
	s := newPool(t)
	s.write("queue", "")
	s.write("EventLog", event(1))
	modified := march(1, 0).AddDate(-3, 0, 0)
	check(t, os.Chtimes(s.path("EventLog"), modified, modified))
	result, _ := s.htcondor()
	info, err := os.Stat(result.Added[0])
	check(t, err)
	equal(t, "modified", info.ModTime(), modified)
}

func TestWhatIsOffOrLostIsNamed(t *testing.T) {
	s := newPool(t)
	s.write("EventLog", event(1))
	s.write("history", ad(1))
	result, _ := s.htcondor()
	if len(result.Advice) != 1 || !strings.Contains(result.Advice[0], "set JOB_EPOCH_HISTORY = $(SPOOL)/epoch_history") {
		t.Errorf("advice %q", result.Advice)
	}
	s.write("history", ad(5))
	check(t, os.Remove(s.path("EventLog")))
	result, _ = s.htcondor()
	if len(result.Warnings) != 2 || !strings.Contains(result.Warnings[0], "EVENT_LOG cannot be read") ||
		!strings.Contains(result.Warnings[1], "raise MAX_HISTORY_LOG") {
		t.Errorf("warnings %q", result.Warnings)
	}
}

func TestCondorHistoryStandsInForTheFile(t *testing.T) {
	s := newPool(t)
	s.write("setting-FULL_HOSTNAME", "ap1.pool.example\n")
	s.write("setting-HISTORY_HELPER_MAX_HISTORY", "2\n")
	s.command("condor_history", `case "$*" in *-name*) echo "$*" >> calls; cat ads;; *) echo Permission denied >&2; exit 1;; esac`)
	ads := longAd(2) + "\n" + longAd(1) + "\n"
	s.write("ads", ads)
	result, added := s.htcondor()
	equal(t, "added", added, []string{ads})
	if len(result.Warnings) != 1 || !strings.Contains(result.Warnings[0], "limit of 2 ads") {
		t.Errorf("warnings %q", result.Warnings)
	}
	s.write("ads", "")
	_, added = s.htcondor()
	equal(t, "files with nothing new", len(added), 0)
	equal(t, "calls", s.takeLines("calls"), []string{
		"-long -name ap1.pool.example",
		"-long -since ClusterId == 2 && ProcId == 3 && EnteredCurrentStatus == 1740787202 -name ap1.pool.example",
	})
}

func TestLogsAreCopiedAlthoughTheScheddIsDown(t *testing.T) {
	s := newPool(t)
	s.command("condor_q", "cat queue; echo Failed to fetch ads >&2; exit 1")
	s.write("history", ad(1))
	_, err := HTCondor(t.Context(), s.options)
	mustMention(t, err, "Failed to fetch ads")
	equal(t, "files", s.texts(""), []string{ad(1)})
}
