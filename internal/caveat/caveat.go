// Package caveat says what is wrong with the figures of a period. Every command that
// gives figures asks it, so that none has an idea of its own of what is missing.
package caveat

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/joblake/joblake/internal/base/words"
	"github.com/joblake/joblake/internal/query"
	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/schemas"
)

// The kinds of caveat, in the order in which they are given.
const (
	Doubled         = "doubled"
	Unchecked       = "unchecked"
	Pruned          = "pruned"
	NotLoaded       = "not_loaded"
	Gap             = "gap"
	FailedFile      = "failed_file"
	RefusedJob      = "refused_job"
	AttemptsMissing = "attempts_missing"
	Unconfirmed     = "unconfirmed"
	Doubt           = "doubt"
)

var kinds = []string{Doubled, Unchecked, Pruned, NotLoaded, Gap, FailedFile, RefusedJob, AttemptsMissing, Unconfirmed, Doubt}

// Caveat is one reason why figures may be wrong.
type Caveat struct {
	Kind string
	// Says and Try are clauses, such as "2 files failed to load, so jobs may be missing"
	// and "etl status says which and why". Only Example, which may be empty, names a job.
	Says, Example, Try string
}

// String returns the caveat as one line.
func (c Caveat) String() string {
	if c.Example != "" {
		c.Says += " (such as " + c.Example + ")"
	}
	return c.Kind + ": " + c.Says + "; " + c.Try
}

// Of returns at most one caveat of each kind. Those about single jobs count only the
// jobs that the question's conditions choose.
//
// It reads the manifests, and only those files of jobs that they mark.
func Of(ctx context.Context, q query.Question, now time.Time) ([]Caveat, error) {
	s := &search{Question: q, now: now, found: map[string]Caveat{}}
	s.checkPruning()
	for _, cluster := range q.Chosen() {
		s.checkLogs(cluster)
	}
	if err := s.checkJobs(ctx); err != nil {
		return nil, err
	}
	var caveats []Caveat
	for _, kind := range kinds {
		if caveat, isFound := s.found[kind]; isFound {
			caveats = append(caveats, caveat)
		}
	}
	return caveats, nil
}

// search is one call of Of.
type search struct {
	query.Question
	now   time.Time
	found map[string]Caveat
}

// add keeps the first caveat of each kind.
func (s *search) add(caveat Caveat) {
	if _, isFound := s.found[caveat.Kind]; !isFound {
		s.found[caveat.Kind] = caveat
	}
}

func (s *search) local(moment time.Time) string {
	return moment.In(s.Period.Zone).Format("2006-01-02 15:04")
}

// checkPruning also has a period without a beginning begin where the pruned months end.
func (s *search) checkPruning() {
	pruned := s.Policy.Pruned
	before := schemas.TimeOf(pruned.Before)
	switch {
	case pruned.Month == "" || !s.Period.From().Before(before):
	case !s.Period.HasBeginning() && before.Before(s.Period.Until()):
		s.Period = s.Period.Since(before)
	default:
		s.add(Caveat{
			Kind: Pruned,
			Says: fmt.Sprintf("the jobs that ended before %s were pruned, so the figures before then are too low", s.local(pruned.Before)),
			Try:  "ask about a later period",
		})
	}
}

func (s *search) checkLogs(cluster *load.Cluster) {
	name, inventory := cluster.Name(), cluster.Inventory()
	if cluster.LacksManifest() {
		s.add(Caveat{
			Kind: Unchecked, Says: "the list of the files of cluster " + name + " is lost, so a missing file would not show",
			Try: "etl run on its archive checks the cluster and makes a new list",
		})
	}
	if gaps := query.CoverageOf(cluster, s.now).GapsIn(s.Period, inventory.CutShort); len(gaps) > 0 {
		s.add(Caveat{
			Kind: Gap, Try: "etl status says how to fill them",
			Says: fmt.Sprintf("the dumps of cluster %s have %s, the first from %s to %s, so jobs may be missing",
				name, words.Count(int64(len(gaps)), "gap"), s.local(gaps[0].From), s.local(gaps[0].To)),
		})
	}
	// The unread part of a failed file could be from any time.
	if count := inventory.FailedFiles; count > 0 {
		s.add(Caveat{
			Kind: FailedFile,
			Says: fmt.Sprintf("%s of cluster %s failed to load, so jobs may be missing", words.Count(count, "file"), name),
			Try:  "etl status says which and why",
		})
	}
	if len(s.Period.Within(inventory.NotLoaded)) > 0 {
		s.add(notLoaded(name))
	}
	if refused := s.Period.Within(inventory.Refused); len(refused) > 0 {
		s.add(Caveat{
			Kind: RefusedJob,
			Says: fmt.Sprintf("hours are missing of %s of cluster %s with too many records",
				words.Count(int64(len(refused)), "job"), name),
			Try: "etl status names each",
		})
	}
	for _, doubled := range s.Period.Within(inventory.Doubled) {
		if other := doubled.Detail; s.saysToHoldLogsOf(other, name) {
			s.add(Caveat{
				Kind: Doubled, Says: fmt.Sprintf("the clusters %s and %s hold the same logs, so their jobs count twice", name, other),
				Try: "take the logs out of one with etl unload --cluster NAME",
			})
		}
	}
}

// saysToHoldLogsOf is false once the logs have been unloaded from a cluster, which changes
// only its own inventory.
func (s *search) saysToHoldLogsOf(cluster, other string) bool {
	at := slices.Index(s.AllNames(), cluster)
	namesOther := func(o load.Omission) bool { return o.Detail == other }
	return at >= 0 && slices.ContainsFunc(s.Period.Within(s.All[at].Inventory().Doubled), namesOther)
}

func notLoaded(cluster string) Caveat {
	return Caveat{
		Kind: NotLoaded, Says: "a run left out records of cluster " + cluster + " that bear on this period",
		Try: "load them with etl run, without --since",
	}
}
