package htcondor_test

import (
	"slices"
	"testing"

	"github.com/joblake/joblake/transform/internal/foldtest"
)

func TestAHostTurnsAWaitingJobAway(t *testing.T) {
	for _, c := range []struct {
		name, events string
		want         int
	}{
		{"each exception", "event 7.0 0 000\nevent 7.0 50 007\nevent 7.0 53 007", 2},
		{"a hold", "event 7.0 0 000\nevent 7.0 50 012", 1},
		{"an exception and its hold", "event 7.0 0 000\nevent 7.0 50 007\nevent 7.0 51 012", 1},
		{"the end of an attempt", "event 7.0 0 001\nevent 7.0 50 007\nevent 7.0 51 007", 0},
		{"the log begins there", "event 7.0 50 007", 0},
	} {
		events := foldtest.Events(c.events)
		for _, e := range events {
			if e.EventCode == "007" || e.EventCode == "012" {
				e.Reason = "Error from slot1@wn1: Could not switch to the slot user"
			}
		}
		job := foldtest.Fold(events)[0].Job
		if job.FailedStartCount.Value() != int64(c.want) || !slices.Equal(job.FailedStartHosts, slices.Repeat([]string{"wn1"}, c.want)) {
			t.Errorf("%s: %v failed starts on %v, want %d on wn1", c.name, job.FailedStartCount, job.FailedStartHosts, c.want)
		}
		foldtest.CheckErasable(t, events)
	}
}
