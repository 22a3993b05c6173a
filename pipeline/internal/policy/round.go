package policy

import "github.com/joblake/joblake/pipeline/internal/spill"

// maxJudgedRounds bounds the rounds of one commit. A second is needed because what is
// left of a pruned array may fold into a job of its own. A third seldom finds anything.
const maxJudgedRounds = 4

// Round is what the rules ask of one round of merging and folding. Nearly every commit
// has one. If that finds events which must go or be erased, the next is given the verdicts.
type Round struct {
	Rules
	// Judges has the fold give verdicts. Without rules, and in a last round, it does not.
	Judges bool
	// JudgesAll has it judge every job of the cluster, and not only those that have changed.
	JudgesAll bool
	// Sweeps follows that. The merge then holds every stored event to the rules, and
	// deletes those of the pruned months that no verdict keeps.
	Sweeps bool
	// Verdicts are those of all earlier rounds. They may concern any month.
	Verdicts []spill.Name

	number int
}

// Judgement is what judges have found in a round.
type Judgement struct {
	Verdicts []spill.Name
	// Deletes and Erases say that some verdict does so.
	Deletes, Erases bool
	// Disguises says that jobs were folded from events that [Eraser.Disguise] has changed.
	Disguises bool
}

// Add adds what another judge has found.
func (j *Judgement) Add(other Judgement) {
	j.Verdicts = append(j.Verdicts, other.Verdicts...)
	j.Deletes = j.Deletes || other.Deletes
	j.Erases = j.Erases || other.Erases
	j.Disguises = j.Disguises || other.Disguises
}

// FirstRound begins a commit. mayBeBroken says that stored rows may break the rules.
func (r *Rules) FirstRound(mayBeBroken bool) Round {
	return Round{Rules: *r, Judges: !r.IsEmpty(), JudgesAll: !r.IsEmpty() && mayBeBroken, number: 1}
}

// Advance makes r the next round. It returns false if none is needed, because the events
// keep to the rules and the jobs were folded from them as they are.
func (r *Round) Advance(found Judgement) bool {
	r.Verdicts = append(r.Verdicts, found.Verdicts...)
	// Later rounds find the same owners again, whose events are erased by then.
	mustErase := found.Erases && r.number == 1
	mayDelete := found.Deletes || r.JudgesAll
	if !mayDelete && !mustErase && !found.Disguises {
		return false
	}
	r.Judges = mayDelete && r.PrunedBefore.Valid() && r.number < maxJudgedRounds
	r.Sweeps, r.JudgesAll = r.Sweeps || r.JudgesAll, false
	r.number++
	return true
}
