package slurm

import (
	"slices"

	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform/internal/fold"
)

// arrange finds a job's attempts, and sorts its records into phases. It returns
// the events, of which it may have replaced some by amended copies.
func (j *jobFolder) arrange(events []*schemas.Event) []*schemas.Event {
	j.resizes, j.hasGPUs = j.resizes[:0], false
	resized, poweredUp := false, false
	for _, e := range events {
		j.hasGPUs = j.hasGPUs || namesGPUs(e)
		resized = resized || resizeIn(e).Valid()
		poweredUp = poweredUp || isPowerUp(e)
	}
	if resized {
		j.findResizes(events)
		events = j.restateLaterParts(events)
	}
	if poweredUp {
		events = restatePowerUps(events)
	}
	j.findAttempts(events)
	j.placeInPhases(events)
	return events
}

// restateLaterParts amends the rows that accounting opens at a resize. Their
// submit and eligible times are that moment. Some releases keep the attempt's
// start in them, which then precedes the submission and is not impossible.
func (j *jobFolder) restateLaterParts(events []*schemas.Event) []*schemas.Event {
	events = slices.Clone(events)
	for i, e := range events {
		if !j.opensAtResize(e) {
			continue
		}
		part := *e
		part.EligibleTime, part.ResizeTime = schemas.Time{}, e.SubmitTime
		if !e.StartTime.Valid() && slices.Contains(e.Doubts, schemas.DoubtImpossibleValue) {
			part.StartTime, part.ElapsedSeconds = e.SubmitTime, schemas.Float{}
			part.Doubts = fold.Without(e.Doubts, schemas.DoubtImpossibleValue)
		}
		events[i] = &part
	}
	return events
}

func (j *jobFolder) opensAtResize(e *schemas.Event) bool {
	if e.RecordKind != schemas.KindSacct || isStep(e) || fold.InLaterSecond(e.StartTime, e.SubmitTime) {
		return false
	}
	opening, found := findResize(j.resizes, e.SubmitTime)
	// A job may be resized moments after its submission.
	closing, _ := findResize(j.resizes, e.EndTime)
	return found && (!isEarlierPart(e) || opening < closing)
}

func isPowerUp(e *schemas.Event) bool { return e.EventSubtype == schemas.SubtypePowerUp }

// restatePowerUps makes one start of two lines: the one that gives a job its nodes,
// and the one that moves its start to when they have booted.
func restatePowerUps(events []*schemas.Event) []*schemas.Event {
	events = slices.Clone(events)
	slices.SortFunc(events, compareEvents)
	allocation := -1
	for i, e := range events {
		switch {
		case !isLine(e):
		case isPowerUp(e) && allocation >= 0:
			start, moved := *events[allocation], *e
			start.StartTime, start.EventSubtype = e.StartTime, schemas.SubtypePowerUp
			moved.StartTime, moved.EventType = schemas.Time{}, schemas.TypeOther
			events[allocation], events[i] = &start, &moved
		case e.EventType == schemas.TypeStart:
			allocation = i
		case e.EventType == schemas.TypeEnd || e.EventType == schemas.TypeRequeue:
			allocation = -1
		}
	}
	return events
}
