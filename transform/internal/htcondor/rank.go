package htcondor

import (
	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform/internal/fold"
)

// The usual order of a job's records within one second. Ranks are even, which
// leaves room for a 028 after the event that triggered it.
const (
	rankSubmit = 2 * iota
	rankInputQueued
	rankInputStarted
	rankInputFinished
	rankExecute
	rankOther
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

func compareEvents(a, b *schemas.Event) int { return fold.CompareEvents(a, b, rank) }

func rank(e *schemas.Event) int {
	switch {
	case isAd(e):
		return jobAdRank(e)
	case e.EventCode == codeTransfer:
		return transferRank(e.EventSubtype)
	case e.EventCode == codeJobAdInfo:
		return codeRank(e.EventSubtype) + 1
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
