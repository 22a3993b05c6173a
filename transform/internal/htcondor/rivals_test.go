package htcondor_test

import (
	"testing"

	"github.com/joblake/joblake/transform/internal/foldtest"
)

func TestTwoAccessPointsWithOneID(t *testing.T) {
	const inDoubt, sound = "job doubts=sources_disagree\n", "job doubts=\n"
	foldtest.Check(t, []foldtest.Case{
		{"at one time", `
			event 7.0 0 000 submit_host=192.0.2.1
			event 7.0 50 000 submit_host=192.0.2.2
			event 7.0 90 009`, inDoubt + inDoubt},
		{"the first is silent for days", `
			event 7.0 0 000 submit_host=ap1
			event 7.0 5d 000 submit_host=ap2
			event 7.0 6d 009
			event 7.0 9d 009`, inDoubt + inDoubt},
		{"the first one's log breaks off", `
			event 7.0 0 000 submit_host=ap1
			event 7.0 5d 000 submit_host=ap2
			event 7.0 6d 009`, sound + sound},
		{"one after the other", `
			event 7.0 0 000 submit_host=ap1
			event 7.0 10 009
			event 7.0 50 000 submit_host=ap2`, sound + sound},
		{"one host", `
			event 7.0 0 000 submit_host=ap1
			event 7.0 50 000 submit_host=AP1.example.org`, sound + sound},
		{"ads", `
			job_ad 7.0 90 3 submit=0 submit_host=ap1
			job_ad 7.0 70 3 submit=50 submit_host=ap2`, inDoubt + inDoubt},
		{"one host's log and the other's ad", `
			event 7.0 0 000 submit_host=ap1
			job_ad 7.0 900 4 submit=500 start=600 end=900 submit_host=ap2`, inDoubt + "attempt"},
		{"a schedd with a name of its own", `
			event 7.0 0 000 submit_host=ap1
			job_ad 7.0 900 4 submit=0 start=600 end=900 submit_host=schedd`, sound + "attempt"},
	})
}

func TestTwoEndsInFinalAds(t *testing.T) {
	const ad = "job_ad 7.0 90 4 submit=0 start=10 end=90\n"
	foldtest.Check(t, []foldtest.Case{
		{"an edited end", ad + "job_ad 7.0 20 4 submit=0 start=10 end=20", "job doubts=sources_disagree\nattempt"},
		{"an epoch ad", ad + "job_ad 7.0 20 2 submit=0 start=10 end=20 event_subtype=epoch", "job doubts=\nattempt"},
	})
}
