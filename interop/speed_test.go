//go:build unix

package interop

import (
	"math/rand/v2"
	"syscall"
	"testing"
	"time"
)

// BenchmarkTimeline compares DuckDB's CPU time for two views, on a year of a million jobs.
// The ratio should stay under 3.
//
//	go test -C interop -run '^$' -bench Timeline -benchtime 3x
func BenchmarkTimeline(b *testing.B) {
	const jobs, yearSeconds = 1_000_000, 365 * 24 * 3600
	random := rand.New(rand.NewPCG(1, 2))
	newYear := time.Date(2025, 1, 1, 0, 0, 0, 0, time.UTC).Unix()
	records := []string{randomHeader}
	for i := range jobs {
		records = append(records, newRandomJob(random, newYear+int64(i)*yearSeconds/jobs).record(i+1))
	}
	db := open(b, newLake(b, logFile(b, records...)), "--timezone", "Europe/Berlin")

	var daily, timeline time.Duration
	for b.Loop() {
		daily += cpuTimeOf(db, "usage_daily")
		timeline += cpuTimeOf(db, "timeline")
	}
	b.ReportMetric(timeline.Seconds()/float64(b.N), "cpu-s/timeline")
	b.ReportMetric(timeline.Seconds()/daily.Seconds(), "timeline/usage_daily")
}

// cpuTimeOf has DuckDB work out every column of a view.
func cpuTimeOf(db database, view string) time.Duration {
	used := func() time.Duration {
		var usage syscall.Rusage
		if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
			db.t.Fatal(err)
		}
		return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	}
	before := used()
	db.rows("SELECT max(COLUMNS(*)) FROM " + view)
	return used() - before
}
