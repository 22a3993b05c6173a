package transform

import (
	"fmt"
	"testing"

	"github.com/joblake/joblake/transform/internal/notation"
)

func TestWhichRecordsCorrectEachOther(t *testing.T) {
	const (
		sacct = "sacct 7 %s event_type=accounting"
		ad    = "job_ad 7.0 %s event_type=accounting"
	)
	for _, c := range []struct {
		name, form, a, b string
		want             bool
	}{
		{"another end and state", sacct, "90 COMPLETED start=10 end=90", "20 FAILED start=10 end=20", true},
		{"another start", sacct, "90 COMPLETED start=10 end=90", "90 COMPLETED start=11 end=90", false},
		{"a requeued attempt", sacct, "90 REQUEUED start=10 end=90", "20 REQUEUED start=10 end=20", true},
		{"a live record", sacct, "90 RUNNING start=10", "20 RUNNING start=10", false},
		{"parts of a resize", sacct, "50 RESIZING start=10 end=50", "90 COMPLETED start=10 end=90", false},
		{"two resizes", sacct, "50 RESIZING start=10 end=50", "70 RESIZING start=10 end=70", false},
		{"a step and its job", sacct, "90 COMPLETED start=10 end=90 step_id=0", "90 COMPLETED start=10 end=90", false},
		{"no start", sacct, "90 CANCELLED submit=0 end=90", "20 CANCELLED submit=0 end=20", true},
		{"no start, two submissions", sacct, "90 CANCELLED submit=30 end=90", "20 CANCELLED submit=0 end=20", false},
		{"lines", "controller 7 %s", "90 end state=completed", "20 end state=completed", false},
		{"events", "event 7.0 %s event_type=end", "90 005", "20 005", false},
		{"ads", ad, "90 4 start=10 end=90", "20 4 start=10 end=20", true},
		{"an epoch and the job", ad, "90 4 start=10 end=90 event_subtype=epoch", "91 4 start=10 end=91", false},
		{"two E", "pbs_accounting 7 %s", "90 E start=10", "20 E start=10", true},
		{"R and E", "pbs_accounting 7 %s", "10 R start=10 end=10", "20 E start=10", false},
		{"failed starts", "ge_accounting 7 %s submit=0 event_subtype=cn1", "10 failed", "20 failed", false},
	} {
		a, aIsFinal := FinalOf(notation.Event(fmt.Sprintf(c.form, c.a)))
		b, bIsFinal := FinalOf(notation.Event(fmt.Sprintf(c.form, c.b)))
		if got := aIsFinal && bIsFinal && a == b; got != c.want {
			t.Errorf("%s: one corrects the other: %v", c.name, got)
		}
	}
}
