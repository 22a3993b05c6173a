package merge

import (
	"cmp"
	"context"
	"iter"
	"slices"

	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/pipeline/internal/catalog"
	"github.com/joblake/joblake/pipeline/internal/fold"
	"github.com/joblake/joblake/pipeline/internal/keys"
	"github.com/joblake/joblake/pipeline/internal/layout"
	"github.com/joblake/joblake/pipeline/internal/overrule"
	"github.com/joblake/joblake/pipeline/internal/parse"
	"github.com/joblake/joblake/pipeline/internal/policy"
	"github.com/joblake/joblake/pipeline/internal/spill"
	"github.com/joblake/joblake/pipeline/internal/task"
	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform"
)

type settings struct {
	fold.Settings
	// Rows holds stored and parsed events, removals and verdicts.
	Rows    []spill.Name
	Sources parse.Sources
	Months  calendar.Window
	Whole   wholeSettings
}

// result is one task's part of an [Output].
type result struct {
	Encoded        layout.Encoded
	Change         change
	Folded         fold.Output
	ForFold, Links spill.Name
	Linked         keys.Set
	// EventsByDay counts from the first day of the task's keys.
	EventsByDay [31]int64
	Refusals    []catalog.Refusal
}

// merging is a task at work.
type merging struct {
	*settings
	result
	rowGroup        layout.NewRowGroup
	limit           spill.Limit
	merger          transform.Merger
	sources         sourceColumns
	folder          *fold.Folder
	forFold, links  *spill.Writer
	touched, linked keys.Builder
	// eraser is nil in a lake without a policy.
	eraser *policy.Eraser

	// These only keep their memory from group to group.
	copies []transform.Copy
	events []*schemas.Event
	packed []byte
}

var mergeKind = task.Define("merge", "merge", (*settings).merge)

// merge makes one row group of events.
func (s *settings) merge(_ context.Context, worker *task.Worker, rowGroup layout.NewRowGroup) (result, error) {
	groups, refusals, err := s.load(worker, rowGroup.Keys)
	if err != nil {
		return result{}, err
	}
	isWhole, err := s.Whole.find(worker, rowGroup.Keys, worker.Loader.Keys())
	if err != nil {
		return result{}, err
	}
	m := merging{
		settings: s,
		limit:    worker.Sizes.Job,
		rowGroup: rowGroup,
		sources:  sourceColumns{sources: s.Sources, packed: map[parse.Pass]schemas.Row{}},
		folder:   fold.New(worker.Spills, &s.Settings),
		forFold:  worker.Spills.NewWriter(),
		links:    worker.Spills.NewWriter(),
	}
	if !s.Policy.IsEmpty() {
		m.eraser = s.Policy.NewEraser()
	}
	m.Encoded.RowGroup, err = worker.Encode(schemas.Events.Table, func(rows *load.Encoder) {
		for entries := range groups {
			m.mergeGroup(entries, isWhole[0], rows)
			isWhole = isWhole[1:]
		}
	})
	var foldErr, forFoldErr, linksErr error
	m.Folded, foldErr = m.folder.Close()
	m.ForFold, forFoldErr = m.forFold.Close()
	m.Links, linksErr = m.links.Close()
	m.Change.Touched, m.Linked = m.touched.Set(), m.linked.Set()
	m.Refusals = refusals
	return m.result, cmp.Or(err, foldErr, forFoldErr, linksErr)
}

// load returns the entries by group. Of a job that has too many records in one day, it
// returns only those that the lake already held.
func (s *settings) load(worker *task.Worker, days spill.Range) (groups iter.Seq[[]spill.Entry], refusals []catalog.Refusal, _ error) {
	rows, err := worker.Spills.Open(s.Rows...)
	if err != nil {
		return nil, nil, err
	}
	// A verdict may bring in a month whose new events belong to another commit.
	isInMonths := s.Months.Holds(keys.Day(days.From).Month())
	isDropped := func(entry spill.Entry) bool {
		return entry.Kind == spill.Parsed && (!isInMonths || s.Sources.Of(parse.Pass(entry.Number)).ID == "")
	}
	events := spill.Selection{Keys: days, Skip: func(entry spill.Entry) bool { return isEdit(entry) || isDropped(entry) }}
	oversized, err := worker.Loader.Oversized(rows, events, worker.Sizes.Job)
	if err != nil {
		return nil, nil, err
	}
	logOf := func(pass uint64) string { return s.Sources.Of(parse.Pass(pass)).ID }
	if refusals, err = worker.Sizes.Refuse(rows, events, oversized, logOf); err != nil {
		return nil, nil, err
	}
	groups, err = worker.Loader.Load(rows, spill.Selection{Keys: days, AcrossBuckets: true, Skip: func(entry spill.Entry) bool {
		return isDropped(entry) || entry.Kind != spill.Stored && slices.ContainsFunc(oversized, entry.HasKeyOf)
	}})
	return groups, refusals, err
}

func isEdit(entry spill.Entry) bool {
	return entry.Kind == spill.Removal || entry.Kind == spill.Verdict
}

// mergeGroup takes what a job id has on the task's days.
func (m *merging) mergeGroup(entries []spill.Entry, isWhole bool, rows *load.Encoder) {
	key := entries[0].Key.WithoutBucket()
	events, isChanged := m.mergeCopies(keys.Group(key), entries)
	for _, event := range events {
		rows.Append(event.Row, event.Source)
		m.EventsByDay[calendar.DayOf(event.Event.EventTime)-keys.Day(m.rowGroup.Keys.From)]++
	}
	if isChanged {
		m.Encoded.IsChanged = true
		m.noteContent(entries, events)
	}
	if !isWhole || !m.foldWhole(keys.Group(key), events) {
		m.leaveToResolve(key, events)
	}
}

// mergeCopies returns the events of a group, and whether they differ from the stored ones.
func (m *merging) mergeCopies(group transform.Group, entries []spill.Entry) (events []*transform.Merged, isChanged bool) {
	var verdicts policy.Verdicts
	if slices.ContainsFunc(entries, isEdit) {
		verdicts, entries = m.eraser.TakeVerdicts(entries)
		entries = overrule.WithoutLosers(entries, func(stored *schemas.Event) {
			isChanged = true
			m.Change.Removed++
			touch(&m.touched, group, stored)
		})
	}
	m.copies = m.copies[:0]
	for _, entry := range entries {
		m.copies = append(m.copies, transform.Copy{Row: entry.Row, Source: m.sources.of(parse.Pass(entry.Number)), Pass: entry.Number})
	}
	events, outcome := m.merger.Merge(m.copies)
	m.Change.Added += outcome.Added

	// A copy that only brings attrs back must be judged too.
	if outcome.FoldChanged || outcome.Changed && m.eraser != nil {
		m.touched.Add(keys.Family(group))
	}
	if m.eraser != nil && (outcome.Changed || m.Policy.Sweeps || verdicts != nil) {
		var isEnforced bool
		events, isEnforced = m.enforce(group, events, verdicts)
		isChanged = isChanged || isEnforced
	}
	// A stored copy that was dropped may have had a raw number that no event has now.
	if outcome.FoldChanged && len(events) < len(entries) {
		m.touchStored(group, entries)
	}
	return events, isChanged || outcome.Changed
}

func (m *merging) touchStored(group transform.Group, entries []spill.Entry) {
	var event schemas.Event
	for _, entry := range entries {
		if entry.Kind == spill.Stored {
			schemas.Events.UnpackBefore(attrsColumn, entry.Row, &event)
			touch(&m.touched, group, &event)
		}
	}
}

// noteContent adds to the digest how a group's events differ from those that were stored.
func (m *merging) noteContent(entries []spill.Entry, events []*transform.Merged) {
	if m.rowGroup.IsFirst {
		// Nothing can cancel these out, so they need not be hashed.
		m.Change.Digest += spill.Digest(len(events))
		return
	}
	for _, entry := range entries {
		if entry.Kind == spill.Stored {
			m.Change.Digest -= digestOfContent(entry.Row)
		}
	}
	for _, event := range events {
		m.Change.Digest += spill.DigestOf(transform.Content(event.Row, event.ForFold))
	}
}

// leaveToResolve hands on the fold's columns of a group's events, and their links.
func (m *merging) leaveToResolve(key spill.Key, events []*transform.Merged) {
	var lastLink schemas.Int
	for _, event := range events {
		m.forFold.Add(spill.Entry{Key: key, Kind: spill.Stored, Row: event.ForFold})
		if raw, isLinked := transform.Link(&event.Event); isLinked && schemas.IntOf(raw) != lastLink {
			lastLink = schemas.IntOf(raw)
			m.links.Add(spill.Entry{Key: key, Kind: spill.Link, Number: uint64(raw)})
			m.linked.AddLink(keys.Group(key), raw)
		}
	}
}
