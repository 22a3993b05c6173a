package pipeline_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/joblake/joblake/pipeline"
)

// BenchmarkYear loads 364 daily dumps, then the 365th, then nothing, and
// reports the two nights as shares of the year.
func BenchmarkYear(b *testing.B) {
	b.Run("ids in order", func(b *testing.B) { benchmarkYear(b, true) })
	b.Run("ids at random", func(b *testing.B) { benchmarkYear(b, false) })
}

func benchmarkYear(b *testing.B, numbersInOrder bool) {
	site := newSite(1, 365)
	site.numbersInOrder = numbersInOrder
	rows, _ := site.slurmLogs(300_000)
	dumps := map[string]string{}
	for day := range 365 {
		dumps[fmt.Sprintf("%03d.txt", day)] = sacctHeader + strings.Join(rows[day*len(rows)/365:(day+1)*len(rows)/365], "")
	}
	lastDay := map[string]string{"364.txt": dumps["364.txt"]}
	archive, options := newArchive(b, dumps), Options{Workers: 1, Hooks: Hooks{Now: tomorrow}}
	var year, night, idle time.Duration
	timed := func(total *time.Duration, lake string) pipeline.Summary {
		began := time.Now()
		defer func() { *total += time.Since(began) }()
		return mustRun(b, lake, archive, options)
	}
	for b.Loop() {
		lake := b.TempDir()
		must(b, os.Remove(filepath.Join(archive, "364.txt")))
		timed(&year, lake)
		writeFiles(b, archive, lastDay)
		timed(&night, lake)
		before := filesUnder(b, lake)
		b.ReportMetric(float64(timed(&idle, lake).BytesRead), "idle-bytes-read")
		b.ReportMetric(float64(strings.Count(strings.Join(rewritten(b, lake, before), " "), ".parquet")), "idle-files-written")
	}
	b.ReportMetric(100*night.Seconds()/year.Seconds(), "%night/year")
	b.ReportMetric(100*idle.Seconds()/year.Seconds(), "%idle/year")
}

// BenchmarkArchive loads the archive that JOBLAKE_ARCHIVE names, for profiling.
func BenchmarkArchive(b *testing.B) {
	archive := os.Getenv("JOBLAKE_ARCHIVE")
	if archive == "" {
		archive = newArchive(b, newSite(1, 60).archive(20_000))
	}
	for b.Loop() {
		b.SetBytes(mustRun(b, b.TempDir(), archive, Options{}).BytesRead)
	}
}
