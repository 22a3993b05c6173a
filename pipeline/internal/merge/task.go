package merge

import (
	"cmp"
	"context"
	"iter"
	"slices"

	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/pipeline/internal/catalog"
	"github.com/joblake/joblake/pipeline/internal/jobrows"
	"github.com/joblake/joblake/pipeline/internal/keys"
	"github.com/joblake/joblake/pipeline/internal/parse"
	"github.com/joblake/joblake/pipeline/internal/policy"
	"github.com/joblake/joblake/pipeline/internal/spill"
	"github.com/joblake/joblake/pipeline/internal/task"
	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform"
)

// mergeTask makes one row group of events.
type mergeTask struct {
	Settings *settings
	Keys     spill.Range
}

type settings struct {
	// Rows holds the new events, tagged with their pass, the old, tagged with 0, removals and verdicts.
	Rows    []spill.Name
	Sources parse.Sources
	Months  calendar.Window
	Policy  Enforcement
	Whole   wholeSettings
	Sizes   task.Sizes
}

// mergeResult is one task's part of an [Output].
type mergeResult struct {
	RowGroup, ForFold, Links spill.Name
	Folded                   jobrows.Tables
	Touched, Linked          keys.Set
	EventsAdded, Removed     int64
	// EventsByDay counts from the first day of the task's keys.
	EventsByDay [31]int64
	Digest      spill.Digest
	Changed     bool
	Refusals    []catalog.Refusal
}

// merging is a task at work.
type merging struct {
	mergeResult
	firstDay        calendar.Day
	merger          transform.Merger
	copies          []transform.Copy
	sources         sourceColumns
	whole           *wholeFolder
	forFold, links  *spill.Writer
	touched, linked keys.Builder

	// eraser is nil in a lake without a policy.
	eraser *policy.Eraser
	sweeps bool
	packed []byte
}

func (t mergeTask) Do(_ context.Context, worker *task.Worker) (mergeResult, error) {
	groups, refusals, err := t.load(worker)
	if err != nil {
		return mergeResult{}, err
	}
	isWhole, err := t.findWhole(worker.Spills, worker.Loader.Keys())
	if err != nil {
		return mergeResult{}, err
	}
	m := merging{
		firstDay: keys.Day(t.Keys.From),
		sources:  sourceColumns{sources: t.Settings.Sources, packed: map[parse.Pass]schemas.Row{}},
		whole:    newWholeFolder(worker, t.Settings),
		forFold:  worker.Spills.NewWriter(), links: worker.Spills.NewWriter(),
	}
	if enforced := &t.Settings.Policy; !enforced.Rules.IsEmpty() {
		m.eraser, m.sweeps = enforced.Rules.NewEraser(), enforced.Sweeps
	}
	rowGroup, err := worker.Encode(schemas.Events.Table, func(rows *load.Encoder) {
		for entries := range groups {
			m.mergeGroup(entries, isWhole[0], rows)
			isWhole = isWhole[1:]
		}
	})
	tables, foldErr := m.whole.close()
	forFold, forFoldErr := m.forFold.Close()
	links, linksErr := m.links.Close()
	m.RowGroup, m.Folded, m.ForFold, m.Links = rowGroup, tables, forFold, links
	m.Touched, m.Linked, m.Refusals = m.touched.Set(), m.linked.Set(), refusals
	return m.mergeResult, cmp.Or(err, foldErr, forFoldErr, linksErr)
}

// load returns the copies by group. Of a job that has too many in one day, it
// returns only those that the lake already held.
func (t mergeTask) load(worker *task.Worker) (groups iter.Seq[[]spill.Entry], refusals []catalog.Refusal, err error) {
	set, err := worker.Spills.Open(t.Settings.Rows...)
	if err != nil {
		return nil, nil, err
	}
	// A verdict may bring in a month whose new events belong to another commit.
	isInMonths := t.Settings.Months.Holds(keys.Day(t.Keys.From).Month())
	isDropped := func(entry spill.Entry) bool {
		return !isInMonths || t.Settings.Sources.Of(parse.Pass(entry.Tag)).ID == ""
	}
	isNoEvent := func(entry spill.Entry) bool { return isRemoval(entry) || policy.IsVerdict(entry) }
	events := spill.Selection{Keys: t.Keys, Skip: func(entry spill.Entry) bool {
		return isNoEvent(entry) || entry.Tag != 0 && isDropped(entry)
	}}
	oversized, err := worker.Loader.Oversized(set, events, t.Settings.Sizes.Job)
	if err != nil {
		return nil, nil, err
	}
	if refusals, err = t.Settings.Sizes.Refuse(set, events, oversized, true); err != nil {
		return nil, nil, err
	}
	groups, err = worker.Loader.Load(set, spill.Selection{Keys: t.Keys, AcrossBuckets: true, Skip: func(entry spill.Entry) bool {
		return entry.Tag != 0 && (slices.ContainsFunc(oversized, entry.HasKeyOf) || !isNoEvent(entry) && isDropped(entry))
	}})
	return groups, refusals, err
}

func (m *merging) mergeGroup(entries []spill.Entry, isWhole bool, rows *load.Encoder) {
	key := entries[0].Key.WithoutBucket()
	group, lastLink := keys.Group(key), schemas.Int{}
	var verdicts policy.Verdicts
	if m.eraser != nil && slices.ContainsFunc(entries, policy.IsVerdict) {
		verdicts, entries = m.eraser.TakeVerdicts(entries)
	}
	if slices.ContainsFunc(entries, isRemoval) {
		entries = applyRemovals(entries, func(removed *schemas.Event) {
			m.Changed, m.Removed = true, m.Removed+1
			touch(&m.touched, group, removed)
		})
	}
	m.copies = m.copies[:0]
	for _, entry := range entries {
		m.copies = append(m.copies, transform.Copy{Row: entry.Row, Source: m.sources.of(parse.Pass(entry.Tag)), Pass: entry.Tag})
	}
	events, outcome := m.merger.Merge(m.copies)
	m.EventsAdded, m.Changed = m.EventsAdded+outcome.Added, m.Changed || outcome.Changed
	// A copy that only brings attrs back must be judged too.
	if outcome.FoldChanged || outcome.Changed && m.eraser != nil {
		m.touched.Add(keys.Family(group))
	}
	if m.eraser != nil && (outcome.Changed || m.sweeps || verdicts != nil) {
		events = m.enforce(group, events, verdicts)
	}
	for _, event := range events {
		rows.Append(event.Row, event.Source)
		m.Digest += spill.DigestOf(transform.Content(event.Row, event.ForFold))
		m.EventsByDay[calendar.DayOf(event.Event.EventTime)-m.firstDay]++
		if raw, ok := transform.Link(&event.Event); ok && schemas.IntOf(raw) != lastLink {
			lastLink = schemas.IntOf(raw)
			m.links.Add(key, uint64(raw), "")
			m.linked.AddLink(group, raw)
		}
	}
	isFolded := isWhole && m.whole.fold(group, events)
	if !isFolded {
		for _, event := range events {
			m.forFold.Add(key, 0, event.ForFold)
		}
	}
	// A copy that was dropped or overruled may have had a raw number that none has now.
	if outcome.FoldChanged && len(events) < len(entries) {
		m.touchOldLinks(group, entries)
	}
}

func (m *merging) touchOldLinks(group transform.Group, entries []spill.Entry) {
	var event schemas.Event
	for _, entry := range entries {
		if entry.Tag != 0 {
			continue
		}
		schemas.Events.UnpackBefore(attrsColumn, entry.Row, &event)
		touch(&m.touched, group, &event)
	}
}

var (
	attrsColumn        = schemas.Events.Index("attrs")
	sourceIDColumn     = schemas.Events.Index("source_id")
	sourceFormatColumn = schemas.Events.Index("source_format")
	sourcePathColumn   = schemas.Events.Index("source_path")
)

// sourceColumns packs the columns that name a pass's log, once for each pass.
type sourceColumns struct {
	sources  parse.Sources
	packed   map[parse.Pass]schemas.Row
	lastPass parse.Pass
	last     schemas.Row
}

func (s *sourceColumns) of(pass parse.Pass) schemas.Row {
	if pass == s.lastPass {
		return s.last
	}
	row, ok := s.packed[pass]
	if !ok && pass != 0 {
		source := s.sources.Of(pass)
		const cellBytes = 6 // at most, besides the text
		cells := make([]byte, 0, len(source.ID)+len(source.Format)+len(source.Path)+3*cellBytes)
		cells = schemas.AppendText(cells, sourceIDColumn, []byte(source.ID))
		cells = schemas.AppendText(cells, sourceFormatColumn, []byte(source.Format))
		row = schemas.Borrow(schemas.AppendText(cells, sourcePathColumn, []byte(source.Path)))
		s.packed[pass] = row
	}
	s.lastPass, s.last = pass, row
	return row
}
