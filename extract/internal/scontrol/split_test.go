package scontrol

import (
	"fmt"
	"testing"
	"time"

	"github.com/joblake/joblake/extract/internal/formattest"
)

func TestPiecesOfOnePoll(t *testing.T) {
	const date, banner = "Sun Oct 25 02:30:00 CET 2026\n", "JOB DETAILS FOR JOB %[1]d\nMaxRAM=1.5G\n"
	const job = "JobId=%[1]d JobName=fit\n   JobState=PENDING Reason=None\n   SubmitTime=%[2]s\n\n"
	for name, test := range map[string]struct{ top, each string }{
		"bare":             {"", job},
		"dated":            {date, job},
		"hard blanks":      {"\u00a0" + date, job},
		"one line":         {date, "JobId=%d JobName=fit UserId=ann(1) GroupId=lab(1) JobState=PENDING SubmitTime=%s\n"},
		"banners":          {"", banner + job},
		"date and banners": {date, banner + job},
	} {
		t.Run(name, func(t *testing.T) {
			jobs := formattest.AutumnAndNewYear(func(id int, wall time.Time) string {
				return fmt.Sprintf(test.each, id, wall.Format("2006-01-02T15:04:05"))
			})
			formattest.Pieces(t, Format, test.top+jobs+test.top+jobs, "UTC")
		})
	}
}
