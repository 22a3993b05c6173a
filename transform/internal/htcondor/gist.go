package htcondor

import (
	"strings"

	"github.com/joblake/joblake/schemas"
)

// gistOf returns fixed words, figures and a host that tell the fold all that it reads in a reason.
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
	for _, figure := range [...]string{statedLimit.FindString(reason), statedPeak.FindString(reason)} {
		if figure != "" {
			parts = append(parts, figure)
		}
	}
	gist := strings.Join(parts, "; ")
	if host := blamedHost(&schemas.Event{Reason: reason}); host != "" {
		return "Error from " + host + ": " + gist
	}
	return gist
}
