package main

import (
	"math"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

// Each folder of testdata/sreport has the dumps of a real Slurm, and what these printed for all
// of its time up to a midnight:
//
//	sreport -P -t seconds -T cpu,gres/gpu cluster utilization
//	sreport -P -t seconds reservation utilization
func TestUsageEqualsSreportToTheSecond(t *testing.T) {
	for _, capture := range []struct{ folder, zone string }{
		// Requeues, suspension, and reservations with IGNORE_JOBS, in dumps made by hand.
		{"busy-26.05", "Pacific/Chatham"},
	} {
		t.Run(capture.folder, func(t *testing.T) {
			folder := filepath.Join("testdata/sreport", capture.folder)
			cpus, gpus := sreportSums(t, folder, "utilization.txt", "cpu"), sreportSums(t, folder, "utilization.txt", "gres/gpu")
			reserved := sreportSums(t, folder, "reservation.txt", "cpu")
			c := centre{t, filepath.Join(t.TempDir(), "lake")}
			c.run(filepath.Join(folder, "archive"), "--timezone", capture.zone, "--strict")
			got := c.etl("usage --by month --month 2026-12 --format csv")
			for column, wantSeconds := range map[string]float64{
				"core_hours":               cpus["Allocated"],
				"capacity_core_hours":      cpus["Reported"],
				"capacity_gpu_hours":       gpus["Reported"],
				"down_core_hours":          cpus["Down"] + cpus["PLND Down"],
				"idle_reserved_core_hours": reserved["Idle"],
			} {
				hours, err := strconv.ParseFloat(columnsOf(t, got.stdout, column)[0], 64)
				if err != nil || math.Abs(hours*3600-wantSeconds) > 0.01 {
					t.Errorf("%s is %v seconds, want %v; %v %s", column, hours*3600, wantSeconds, err, got.stderr)
				}
			}
		})
	}
}

// sreportSums adds up each column of numbers over the rows of one resource.
func sreportSums(t *testing.T, folder, name, resource string) map[string]float64 {
	t.Helper()
	var header []string
	sums := map[string]float64{}
	for line := range strings.Lines(readFile(t, folder, name)) {
		cells := strings.Split(strings.TrimSpace(line), "|")
		switch {
		case cells[0] == "Cluster":
			header = cells
		case strings.Contains(line, "|"+resource+"|"):
			for i, cell := range cells {
				if number, err := strconv.ParseFloat(cell, 64); err == nil {
					sums[header[i]] += number
				}
			}
		}
	}
	return sums
}
