// Package slurm folds Slurm's accounting records, polls and controller log into jobs.
//
// One job may have two ids. Task 123_4 of an array also has a raw number, say
// 130, and a record gives either or both. Slurm uses numbers again when they
// wrap. So regroup.go first brings each job's records together, and family.go
// then folds an array's tasks one by one beside the records of its own number.
//
// For each job, phases.go finds the attempts and gives each record to one of them
// or to a wait. job.go then reads the phases in order. The words that it uses:
//
//	line     a line of the controller's log
//	record   anything else: a row of sacct or the completion log, or a poll
//	final    a record of an attempt or wait that is over; the others are live
//	leader   the job with the number that a task's id leads with, the 123 of 123_4
package slurm

import (
	"math"

	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform/internal/fold"
)

// Scheduler is Slurm's entry in the registry.
var Scheduler = fold.Scheduler{
	Name:              schemas.Slurm,
	Rank:              rank,
	HasPlace:          isLine,
	Part:              partOf,
	PartsAreOneFamily: true,
	PriorityAttrs:     []string{"Priority", "InitPrio"},
	ConstraintAttrs:   []string{"Constraints", "Features"},
	GistOf:            gistOf,
	NewFolder:         func() fold.Folder { return new(folder) },
}

// Slurm's state words that the fold tells apart although their states are alike.
const (
	wordPending     = "PENDING"
	wordConfiguring = "CONFIGURING"
	wordRunning     = "RUNNING"
	wordResizing    = "RESIZING"
	wordSuspended   = "SUSPENDED"
	wordCompleting  = "COMPLETING"
	wordStageOut    = "STAGE_OUT"
	wordCancelled   = "CANCELLED"
	wordDeadline    = "DEADLINE"
)

// batchStep is the step that runs a job's script.
const batchStep = "batch"

// partOf is 0 for the ids that stand for their leading number itself: 123, 123_[5-8] and
// 123+0. It tells other tasks and components apart: 123_4 is in part 5.
func partOf(jobID string) uint32 {
	shape, _, task := parseID(jobID)
	if shape == taskID || shape == componentID && task != "0" {
		return 1 + uint32(uint64(schemas.LeadingNumber(task).Value())%math.MaxUint32)
	}
	return 0
}

func compareEvents(a, b *schemas.Event) int { return fold.CompareEvents(a, b, rank) }

// rank puts the lines of a second before its records, and each in the order of a job's life.
func rank(e *schemas.Event) int {
	if isLine(e) {
		return controllerRank(e.EventType)
	}
	return stateRank(e.EventCode)
}

func controllerRank(eventType string) int {
	switch eventType {
	case schemas.TypeSubmit:
		return 0
	case schemas.TypeHold:
		return 2
	case schemas.TypeRelease:
		return 3
	case schemas.TypeStart:
		return 4
	case schemas.TypeSuspend:
		return 5
	case schemas.TypeResume:
		return 6
	case schemas.TypeCancel:
		return 7
	case schemas.TypeRequeue:
		return 8
	case schemas.TypeEnd:
		return 9
	default:
		return 1
	}
}

func stateRank(word string) int {
	switch word {
	case wordPending:
		return 20
	case wordConfiguring:
		return 21
	case wordRunning, wordResizing:
		return 22
	case wordSuspended:
		return 23
	case wordCompleting:
		return 24
	default:
		return 25
	}
}
