package htcondor

import (
	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform/internal/fold"
)

// A record's rank is its usual place among those of its job and second: a 000 comes before
// a 001, and that before a 005. order.go has the exceptions.
//
// Ranks go up in twos, because any event can trigger a 028, which takes the rank after it.
// A 001 has 8, its 028 has 9, and a 006 has 10.
const (
	rankSubmit = 2 * iota
	rankInputQueued
	rankInputStarted
	rankInputFinished
	rankExecute
	rankOther // any code that is not listed, such as 006
	rankSuspended
	rankUnsuspended
	rankOutputQueued
	rankOutputStarted
	rankOutputFinished
	rankRemoteError
	rankDisconnected
	rankReconnected
	rankReconnectFailed
	rankShadowException
	rankEvicted
	rankHeld
	rankReleased
	rankNodeTerminated
	rankTerminated
	rankAborted
	rankPostScript
	rankSpawnAd
	rankLiveAd
	rankEpochAd
	rankFinalAd
)

// rankAdInfoAfter is what a 028 adds to the rank of its trigger.
const rankAdInfoAfter = 1

func compareEvents(a, b *schemas.Event) int { return fold.CompareEvents(a, b, rank) }

func rank(e *schemas.Event) int {
	switch {
	case isAd(e):
		return jobAdRank(e)
	case e.EventCode == codeTransfer:
		return transferRank(e.EventSubtype)
	case e.EventCode == codeJobAdInfo:
		// Its subtype is the code of its trigger.
		return codeRank(e.EventSubtype) + rankAdInfoAfter
	default:
		return codeRank(e.EventCode)
	}
}

func codeRank(code string) int {
	switch code {
	case codeSubmit:
		return rankSubmit
	case codeExecute:
		return rankExecute
	case codeSuspended:
		return rankSuspended
	case codeUnsuspended:
		return rankUnsuspended
	case codeRemoteError:
		return rankRemoteError
	case codeDisconnected:
		return rankDisconnected
	case codeReconnected:
		return rankReconnected
	case codeReconnectFailed:
		return rankReconnectFailed
	case codeShadowException:
		return rankShadowException
	case codeEvicted:
		return rankEvicted
	case codeHeld:
		return rankHeld
	case codeReleased:
		return rankReleased
	case codeNodeTerminated:
		return rankNodeTerminated
	case codeTerminated:
		return rankTerminated
	case codeAborted:
		return rankAborted
	case codePostScript:
		return rankPostScript
	default:
		return rankOther
	}
}

func transferRank(subtype string) int {
	switch subtype {
	case schemas.SubtypeInputQueued:
		return rankInputQueued
	case schemas.SubtypeInputStarted:
		return rankInputStarted
	case schemas.SubtypeInputFinished:
		return rankInputFinished
	case schemas.SubtypeOutputQueued:
		return rankOutputQueued
	case schemas.SubtypeOutputStarted:
		return rankOutputStarted
	case schemas.SubtypeOutputFinished:
		return rankOutputFinished
	default:
		return rankOther
	}
}

func jobAdRank(e *schemas.Event) int {
	switch {
	case e.EventSubtype == schemas.SubtypeSpawn:
		return rankSpawnAd
	case e.EventSubtype == schemas.SubtypeEpoch:
		return rankEpochAd
	case e.EventCode == statusRemoved || e.EventCode == statusCompleted:
		return rankFinalAd
	default:
		return rankLiveAd
	}
}

func isInputRank(rank int) bool {
	return rank == rankInputQueued || rank == rankInputStarted || rank == rankInputFinished
}
