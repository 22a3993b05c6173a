package report

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/joblake/joblake/internal/base/words"
	"github.com/joblake/joblake/internal/caveat"
)

// caution is a reason not to trust the figures. These head the page.
type caution struct{ Title, Text string }

func (r *Report) readCaveats(ctx context.Context) (err error) {
	r.caveats, err = caveat.Of(ctx, r.Question, r.Now)
	return err
}

// cautions takes the figures of a page, or nil for the index.
func (r *Report) cautions(f *figures) (all []caution) {
	if r.IsOutdated() {
		all = append(all, caution{"The lake is not yet upgraded.",
			"The release that wrote it did not look for doubts, gaps or failed starts. The next etl run upgrades it."})
	}
	// What is known only of all groups together must name no job on the page of one.
	isOfGroup := r.each != nil && f != nil
	withExamples, scope := !r.NoNames && !isOfGroup, ""
	if isOfGroup {
		scope = " This counts all groups, not only this one."
	}
	for _, found := range r.caveats {
		if f != nil && !f.needs(found, isOfGroup) {
			continue
		}
		next := caution{r.withoutUserClusters(found.Says), "What to do: " + found.Try + "."}
		if found.Example != "" && withExamples {
			next.Title += " (such as " + found.Example + ")"
		} else if found.Example != "" {
			next.Text += scope
		}
		next.Title = text(sentence(next.Title) + ".").Text
		all = append(all, next)
	}
	if f != nil {
		all = append(all, r.doubtCautions(f)...)
	}
	for _, warning := range r.current.summary.Cautions(withExamples) {
		all = append(all, caution{Text: text(sentence(r.withoutUserClusters(warning))).Text + "." + scope})
	}
	return all
}

// needs is false for a caveat that the page explains better, or that is about other groups' jobs.
func (f *figures) needs(found caveat.Caveat, isOfGroup bool) bool {
	switch found.Kind {
	case caveat.Doubt:
		return !isOfGroup && len(f.doubts) == 0
	case caveat.AttemptsMissing:
		return !isOfGroup || f.untimed > 0
	case caveat.Unconfirmed:
		return !isOfGroup || f.notInSacct > 0
	default:
		return true
	}
}

func (r *Report) doubtCautions(f *figures) (all []caution) {
	for _, doubt := range slices.Sorted(maps.Keys(f.doubts)) {
		sum, explained := f.doubts[doubt], words.ExplainDoubt(doubt)
		title := fmt.Sprintf("%s in doubt (%s)", words.Count(sum.jobs, "job"), doubt)
		if !r.NoNames {
			title += ", such as " + r.label(sum.largest).Text
		}
		all = append(all, caution{title + ".", explained.Says + " " + explained.Try})
	}
	return all
}
