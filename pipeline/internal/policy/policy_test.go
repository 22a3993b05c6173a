package policy

import (
	"slices"
	"testing"
	"time"

	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/schemas"
)

func TestWhereANameCountsAsMentioned(t *testing.T) {
	for text, want := range map[string][2]bool{
		"/home/ada/x": {true, true}, "by ada.": {true, true}, "ada_1": {true, false}, "ada.smith": {true, false},
		"x-ada": {true, false}, "adam": {false, false}, "nevada": {false, false},
	} {
		if got := [2]bool{Mentions(text, "ada", WholeWord), Mentions(text, "ada", WholeName)}; got != want {
			t.Errorf("%q as a word and as a name: got %v, want %v", text, got, want)
		}
	}
}

func TestWhenACommitTakesAnotherRound(t *testing.T) {
	rules := Rules{Users: []User{{Pseudonym: "p"}}, PrunedBefore: schemas.Unix(1)}
	erases, deletes := Judgement{Erases: true}, Judgement{Deletes: true, Erases: true}
	for name, c := range map[string]struct {
		mayBeBroken bool
		found       []Judgement
		wantRounds  int
	}{
		"an ordinary night":                   {false, nil, 1},
		"a forgotten user's job":              {false, []Judgement{erases, erases}, 2},
		"a later job under a forgotten name":  {false, []Judgement{{Disguises: true}}, 2},
		"a new policy":                        {true, []Judgement{{}, erases}, 2},
		"the rest of a pruned array is a job": {true, []Judgement{deletes, deletes, erases}, 3},
		"no end to that":                      {false, slices.Repeat([]Judgement{deletes}, 9), maxJudgedRounds + 1},
	} {
		round, rounds := rules.FirstRound(c.mayBeBroken), 1
		for ; ; rounds++ {
			var found Judgement
			if round.Judges && rounds <= len(c.found) {
				found = c.found[rounds-1]
			}
			if !round.Advance(found) {
				break
			}
		}
		if rounds != c.wantRounds || round.Sweeps != c.mayBeBroken {
			t.Errorf("%s: %d rounds, want %d; the last is %+v", name, rounds, c.wantRounds, round)
		}
	}
	if new(Rules).FirstRound(true).Judges {
		t.Error("a lake without a policy has its jobs judged")
	}
}

func TestRecordsThatAreNoLongerLoaded(t *testing.T) {
	cut := time.Date(2025, 2, 1, 0, 0, 0, 0, time.UTC)
	rules := RulesOf(load.Policy{Pruned: load.Pruning{Month: "2025-02", Before: cut, Overhangs: []load.Overhang{
		{Cluster: "hpc", Scheduler: schemas.Slurm, JobID: "1", Until: cut.Add(time.Hour)},
		{Cluster: "other", Scheduler: schemas.Slurm, JobID: "2", Until: cut.Add(time.Hour)},
	}}}, "hpc")
	for _, c := range []struct {
		jobID    string
		afterCut time.Duration
		want     bool
	}{{"2", -time.Second, true}, {"2", 0, false}, {"1", time.Hour, true}, {"1", time.Hour + time.Second, false}} {
		event := schemas.Event{Scheduler: schemas.Slurm, JobID: c.jobID, EventTime: schemas.TimeOf(cut.Add(c.afterCut))}
		if got := rules.Excludes(&event); got != c.want {
			t.Errorf("job %s, %v after the cut: excluded is %v", c.jobID, c.afterCut, got)
		}
	}
}
