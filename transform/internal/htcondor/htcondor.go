// Package htcondor folds HTCondor's event log and job ads into jobs.
package htcondor

import (
	"strings"

	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform/internal/fold"
)

// Scheduler is HTCondor's entry in the registry.
var Scheduler = fold.Scheduler{
	Name:      schemas.HTCondor,
	Rank:      rank,
	HasPlace:  func(e *schemas.Event) bool { return e.RecordKind == schemas.KindEvent },
	Part:      procOf,
	NewFolder: func() fold.Folder { return new(folder) },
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
	codeReconnectFailed = "024"
	codeJobAdInfo       = "028"
	codeTransfer        = "040"
)

// procOf gives each process of a cluster its own group, since none depends on another.
func procOf(jobID string) uint32 {
	return uint32(schemas.LeadingNumber(jobID[strings.IndexByte(jobID, '.')+1:]).Value())
}

func compareEvents(a, b *schemas.Event) int { return fold.CompareEvents(a, b, rank) }

func rank(e *schemas.Event) int {
	if isAd(e) {
		return jobAdRank(e)
	}
	return eventLogRank(e.EventCode)
}

func eventLogRank(code string) int {
	switch code {
	case codeSubmit:
		return 0
	case codeExecute:
		return 1
	case codeSuspended:
		return 3
	case codeUnsuspended:
		return 4
	case codeReconnectFailed:
		return 5
	case codeShadowException:
		return 6
	case codeEvicted:
		return 7
	case codeHeld:
		return 8
	case codeReleased:
		return 9
	case codeTerminated:
		return 10
	case codeAborted:
		return 11
	default:
		return 2
	}
}

func jobAdRank(e *schemas.Event) int {
	const removed, completed = "3", "4"
	switch {
	case e.EventSubtype == schemas.SubtypeSpawn:
		return 20
	case e.EventSubtype == schemas.SubtypeEpoch:
		return 22
	case e.EventCode == removed || e.EventCode == completed:
		return 23
	default:
		return 21
	}
}
