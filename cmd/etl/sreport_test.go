package main

import (
	"math"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

// Each folder of testdata/sreport has the dumps of a real Slurm, and what these printed for all
// of its time up to the end of 2026 in the given zone:
//
//	sreport -P -t seconds -T cpu,gres/gpu cluster utilization
//	sreport -P -t seconds reservation utilization
func TestUsageEqualsSreportToTheSecond(t *testing.T) {
	for _, capture := range []struct {
		folder, zone string
		// idleIsAllocated is true if no reservation has IGNORE_JOBS.
		idleIsAllocated bool
		// reservedLaterSeconds is the CPU time of a reservation after that, which sreport includes.
		reservedLaterSeconds float64
	}{
		// Requeues, suspension, and reservations with IGNORE_JOBS, in dumps made by hand.
		{"busy-26.05", "Pacific/Chatham", false, 0},
		// Plain and maintenance reservations, nodes that go down, and a node that is added, from etl collect.
		{"changing-22.05", "Europe/Istanbul", true, 32 * (14*60 + 44)},
		{"changing-26.05", "Europe/Istanbul", true, 32 * (17*60 + 51)},
	} {
		t.Run(capture.folder, func(t *testing.T) {
			folder := filepath.Join("testdata/sreport", capture.folder)
			cpus, gpus := sreportSums(t, folder, "utilization.txt", "cpu"), sreportSums(t, folder, "utilization.txt", "gres/gpu")
			idleSeconds := sreportSums(t, folder, "reservation.txt", "cpu")["Idle"] - capture.reservedLaterSeconds
			coreSeconds := cpus["Allocated"]
			if capture.idleIsAllocated {
				coreSeconds -= idleSeconds - cpus["PLND Down"]
			}
			c := centre{t, filepath.Join(t.TempDir(), "lake")}
			c.run(filepath.Join(folder, "archive"), "--timezone", capture.zone, "--strict")
			got := c.etl("usage --by month --month 2026-12 --format csv")
			for column, wantSeconds := range map[string]float64{
				"core_hours":               coreSeconds,
				"capacity_core_hours":      cpus["Reported"],
				"capacity_gpu_hours":       gpus["Reported"],
				"down_core_hours":          cpus["Down"] + cpus["PLND Down"],
				"idle_reserved_core_hours": idleSeconds,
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
