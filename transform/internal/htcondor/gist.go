package htcondor

import (
	"fmt"
	"strings"

	"github.com/joblake/joblake/schemas"
)

// gistOf keeps of a reason only what the rules read in it, in fixed words. "Job has gone over
// memory limit of 2048 megabytes" becomes "out of memory; memory limit of 2048 megabytes".
func gistOf(_ *schemas.Event, reason string) string {
	var parts []string
	switch passed := limitInReason(reason); {
	case passed == memoryLimit:
		parts = append(parts, "out of memory")
	case passed == timeLimit:
		parts = append(parts, "time limit exceeded")
	case limitPassed(schemas.IntOf(holdOutOfResources), reason) == noLimit:
		parts = append(parts, "disk")
	}
	if namesExitPolicy(reason) {
		parts = append(parts, "OnExitHold")
	}
	if strings.Contains(wordsOf(reason), "periodic") {
		parts = append(parts, "periodic")
	}
	limitBytes, peakBytes := memoryInReason(reason)
	if limitBytes.Valid() {
		parts = append(parts, fmt.Sprint(limitWords, limitBytes.Value()/bytesPerMiB, " megabytes"))
	}
	if peakBytes.Valid() {
		parts = append(parts, fmt.Sprint(peakWords, peakBytes.Value()/bytesPerMiB, " megabytes"))
	}
	gist := strings.Join(parts, "; ")
	if host := blamedHost(&schemas.Event{Reason: reason}); host != "" {
		return "Error from " + host + ": " + gist
	}
	return gist
}
