package story

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/joblake/joblake/internal/base/words"
	"github.com/joblake/joblake/internal/query"
	"github.com/joblake/joblake/schemas"
)

// adviceOnCauses takes the commonest causes that went wrong, and advises by their examples.
func (c *campaign) adviceOnCauses(causes []query.CauseGroup) (all []advice) {
	for _, group := range causes {
		if !group.WentWrong() || c.nodes != nil && !c.isCauseOfALastTry(group.Cause) {
			continue
		}
		all = append(all, c.adviceOnCause(group))
		if len(all) == maxCausesTold {
			break
		}
	}
	return all
}

func (c *campaign) adviceOnCause(group query.CauseGroup) advice {
	example := c.examples[group.Cause]
	one := ending(example)
	if example.State == schemas.Completed {
		one = postScript(example)
	}
	one.Says = fmt.Sprintf("%s: %s.", &marked{group.Jobs, example}, group.String())

	// One exit code can have many causes, so what the example shows may not hold for the others.
	signs := c.failureSigns[group.Cause]
	if len(signs) > 1 {
		one.Try = example.anyFailureRemedy()
	}
	if atLimit := signs[schemas.FindingAtMemoryLimit]; atLimit != nil {
		one.Says += fmt.Sprintf(" Memory was at its limit in %s.", atLimit)
		if len(signs) > 1 {
			one.Try += " " + atLimit.example.askForMemory() + " where it was at its limit."
		}
	}

	of := func(what string) string {
		return words.Plural(group.Jobs, " Its "+what, " The "+what+" of "+example.JobID) + ": "
	}
	if example.State == schemas.Held || example.State == schemas.Cancelled {
		one.Says += figure(of("reason"), shortened(cmp.Or(example.holdReason, example.Reason)), "")
	}
	one.Says += figure(words.Plural(group.Jobs, " Its step ", " In "+example.JobID+", the step "), example.steps.firstFailed, ".")
	if example.State == schemas.Failed {
		one.Says += figure(of("error file"), example.StderrPath, "")
	}
	return one
}

// isCauseOfALastTry is false for trouble that a DAG's retries have overcome.
func (c *campaign) isCauseOfALastTry(cause query.Cause) bool {
	for _, last := range c.lastTries {
		if last.cause == cause {
			return true
		}
	}
	return false
}

func shortened(reason string) string {
	if letters := []rune(reason); len(letters) > maxReasonLength {
		return string(letters[:maxReasonLength]) + "…"
	}
	return reason
}

func (c *campaign) adviceOnPlaces() (all []advice) {
	add := func(places *query.Places, kind, verb, option string) {
		outliers := places.Outliers()
		for i, o := range outliers[:min(len(outliers), maxOutliers)] {
			says := fmt.Sprintf("The %s %s stands out: %s of %s starts there %s, against %s of the same users' starts elsewhere on those days.",
				kind, o.Name, words.Comma(o.Compared.Failures), words.Comma(o.Compared.Starts), verb, words.Percent(o.RateElsewhere()))
			if others := len(outliers) - maxOutliers; i == maxOutliers-1 && others > 0 {
				says += fmt.Sprintf(" The same goes for %s, such as %s.", words.Count(int64(others), "other "+kind), outliers[maxOutliers].Name)
			}
			all = append(all, advice{Says: says, Try: reportAndAvoid(option, o.Name)})
		}
	}
	add(&c.sites, "site", "failed", c.scheduler().avoidSiteOption)
	add(&c.evictingSites, "site", "ended in eviction", c.scheduler().avoidSiteOption)
	add(&c.hosts, "host", "failed", c.scheduler().avoidHostOption)
	return all
}

func (c *campaign) otherAdvice() []advice {
	all := []advice{c.evictions.advice(c.scheduler()), c.transfers.advice()}
	if found := c.findings[markFailedStep]; found != nil {
		all = append(all, advice{Try: stepAdvice, Says: fmt.Sprintf("A step failed in %s that completed. In %s, the step %s.",
			words.Count(found.jobs, "job"), found.example.JobID, found.example.steps.firstFailed)})
	}
	if found := c.findings[markFailedStart]; found != nil {
		says := fmt.Sprintf("There %s %s, in %s.", words.Plural(c.total.FailedStartCount.Value(), "was", "were"),
			words.Count(c.total.FailedStartCount.Value(), "failed start"), found)
		all = append(all, advice{Says: says + figure(" Its last reason: ", shortened(found.example.failedStartReason), "")})
	}
	if c.waiting != nil {
		all = append(all, c.waiting.advice())
	}
	for _, mark := range slices.Sorted(maps.Keys(c.doubts)) {
		doubt, jobs := words.ExplainDoubt(mark), c.doubts[mark]
		all = append(all, advice{
			Says: fmt.Sprintf("In doubt (%s): %s. %s", mark, jobs, doubt.Says),
			Try:  doubt.Try,
		})
	}
	return slices.DeleteFunc(all, func(one advice) bool { return one.Says == "" })
}
