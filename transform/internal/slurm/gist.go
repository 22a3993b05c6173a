package slurm

import "github.com/joblake/joblake/schemas"

// gistOf keeps a reason only if it is the word that says how a job in cleanup has ended.
func gistOf(e *schemas.Event, reason string) string {
	if isCleanup(e) && stateAfterCleanup(reason) != schemas.Unknown {
		return reason
	}
	return ""
}
