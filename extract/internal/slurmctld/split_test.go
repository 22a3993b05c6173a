package slurmctld

import (
	"fmt"
	"testing"
	"time"

	"github.com/joblake/joblake/extract/internal/formattest"
)

func TestPiecesKeepTheClusterTheYearAndTheAutumnHour(t *testing.T) {
	for name, layout := range map[string]string{
		"own":                "[2006-01-02T15:04:05.000] ",
		"short":              "[Jan _2 15:04:05] ",
		"syslog":             "Jan _2 15:04:05 ctl slurmctld[]: ",
		"own time in syslog": "Dec 09 00:00:00 ctl slurmctld[]: [Jan _2 15:04:05] ",
	} {
		t.Run(name, func(t *testing.T) {
			formattest.Pieces(t, Format, formattest.AutumnAndNewYear(func(job int, wall time.Time) string {
				prefix, noise := wall.Format(layout), "error: slurmctld version 25.05.1 started on cluster other"
				if job%7 == 2 {
					noise = fmt.Sprintf("slurmctld version 25.05.1 started on cluster lagoon%d\xff", job)
				}
				return fmt.Sprintf("%s%s\n%sRequeuing JobId=%d\n", prefix, noise, prefix, job)
			}), "Europe/Berlin")
		})
	}
}
