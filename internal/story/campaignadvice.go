package story

import (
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
		example := c.examples[group.Cause]
		one := ending(example)
		if example.State == schemas.Completed {
			one = postScript(example)
		}
		one.Says = fmt.Sprintf("%s, such as %s: %s.", words.Count(group.Jobs, "job"), example.JobID, group.String())
		if group.Jobs == 1 {
			one.Says = fmt.Sprintf("Job %s: %s.", example.JobID, group.String())
		}
		if example.State == schemas.Held || example.State == schemas.Cancelled {
			one.Says += figure(" Its reason: ", shortened(example.Reason), "")
		}
		if example.State == schemas.Failed {
			one.Says += figure(" Its error file: ", example.StderrPath, "")
		}
		all = append(all, one)
		if len(all) == maxCausesTold {
			break
		}
	}
	return all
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
			says := fmt.Sprintf("The %s %s stands out: %s starts there %s, against %s elsewhere.",
				kind, o.Name, fraction(o.Compared), verb, words.Percent(o.RateElsewhere()))
			if others := len(outliers) - maxOutliers; i == maxOutliers-1 && others > 0 {
				says += fmt.Sprintf(" The same goes for %s, such as %s.", words.Count(int64(others), "other "+kind), outliers[maxOutliers].Name)
			}
			all = append(all, advice{Says: says, Try: reportAndAvoid(option, o.Name)})
		}
	}
	add(&c.sites, "site", "failed", c.scheduler.avoidSiteOption)
	add(&c.evictingSites, "site", "ended in eviction", c.scheduler.avoidSiteOption)
	add(&c.hosts, "host", "failed", c.scheduler.avoidHostOption)
	return all
}

func fraction(t query.Tally) string {
	return words.Number(schemas.IntOf(t.Failures)) + " of " + words.Number(schemas.IntOf(t.Starts))
}

func (c *campaign) otherAdvice() []advice {
	all := []advice{c.evictions.advice(c.scheduler), c.transfers.advice()}
	if example := c.failedStart; example != nil {
		all = append(all, advice{Says: fmt.Sprintf("Jobs failed to start %s, such as %s.%s", words.Times(c.total.FailedStartCount.Value()),
			example.JobID, figure(" Its reason: ", shortened(example.failedStartReason), ""))})
	}
	if c.waiting != nil {
		all = append(all, c.waiting.advice())
	}
	for _, mark := range slices.Sorted(maps.Keys(c.doubts)) {
		doubt, jobs := words.ExplainDoubt(mark), c.doubts[mark]
		all = append(all, advice{
			Says: fmt.Sprintf("In doubt (%s): %s, such as %s. %s", mark, words.Count(jobs.jobs, "job"), jobs.exampleJobID, doubt.Says),
			Try:  doubt.Try,
		})
	}
	return slices.DeleteFunc(all, func(one advice) bool { return one.Says == "" })
}
