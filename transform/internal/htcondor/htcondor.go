// Package htcondor folds HTCondor's event log and job ads into jobs.
//
// jobs.go tells apart the jobs that had one id. log.go then replays a job's events in order,
// and ads.go adds what only its ads tell. Three words are used throughout:
//
//	match    a host was found for the job; it becomes an attempt with its 001
//	closer   an event that can end a match or an attempt: 004, 005, 007, 009, 012 or 024
//	epoch    the ad that is written as one attempt ends
package htcondor

import (
	"strings"

	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform/internal/fold"
)

// Scheduler is HTCondor's entry in the registry.
var Scheduler = fold.Scheduler{
	Name:            schemas.HTCondor,
	Rank:            rank,
	HasPlace:        func(e *schemas.Event) bool { return e.RecordKind == schemas.KindEvent },
	Part:            procOf,
	PriorityAttrs:   []string{"JobPrio"},
	ConstraintAttrs: []string{"Requirements"},
	NewFolder:       func() fold.Folder { return new(folder) },
	GistOf:          gistOf,
}

// The codes of HTCondor's event log that the fold reads.
const (
	codeSubmit          = "000"
	codeExecute         = "001"
	codeCheckpointed    = "003"
	codeEvicted         = "004"
	codeTerminated      = "005"
	codeImageSize       = "006"
	codeShadowException = "007"
	codeAborted         = "009"
	codeSuspended       = "010"
	codeUnsuspended     = "011"
	codeHeld            = "012"
	codeReleased        = "013"
	codeNodeExecute     = "014"
	codeNodeTerminated  = "015"
	codePostScript      = "016"
	codeRemoteError     = "021"
	codeDisconnected    = "022"
	codeReconnected     = "023"
	codeReconnectFailed = "024"
	codeJobAdInfo       = "028"
	codeTransfer        = "040"
)

// The values of a job ad's JobStatus that the fold reads.
const (
	statusRemoved   = "3"
	statusCompleted = "4"
	statusHeld      = "5"
)

// procOf returns the 3 of 869997.3. Each process of a cluster has its own group, since none depends on another.
func procOf(jobID string) uint32 {
	return uint32(schemas.LeadingNumber(jobID[strings.IndexByte(jobID, '.')+1:]).Value())
}

func isAd(e *schemas.Event) bool { return e.RecordKind == schemas.KindJobAd }

// isSlotEvent reports whether e has a code from 100 to 199. An execute point
// writes those, and the numbers that look like a job id name one of its slots.
func isSlotEvent(e *schemas.Event) bool {
	return len(e.EventCode) == len("100") && e.EventCode[0] == '1' && !isAd(e)
}
