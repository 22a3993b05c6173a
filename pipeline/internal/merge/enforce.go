package merge

import (
	"slices"

	"github.com/joblake/joblake/pipeline/internal/policy"
	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform"
)

// enforce deletes and erases among the merged events of a group, and returns those that stay.
func (m *merging) enforce(group transform.Group, events []*transform.Merged, verdicts policy.Verdicts) (kept []*transform.Merged, isChanged bool) {
	kept = slices.DeleteFunc(events, func(merged *transform.Merged) (isDeleted bool) {
		verdict := verdicts.On(&merged.Event)
		isSwept := m.Policy.Sweeps && !verdict.Keep && m.Policy.IsPruned(merged.Event.EventTime)
		isDeleted = verdict.Delete || isSwept
		if isDeleted {
			m.Change.Removed++
		}
		if isDeleted || len(m.Policy.Users) > 0 && m.erase(merged, verdict.Owner) {
			isChanged = true
			touch(&m.touched, group, &merged.Event)
		}
		return isDeleted
	})
	return kept, isChanged
}

// erase reports whether it changed the event.
func (m *merging) erase(merged *transform.Merged, owner *policy.User) bool {
	whole := merged.Row + merged.Source
	schemas.Events.Unpack(whole, &merged.Event)
	m.eraser.Event(&merged.Event, owner)
	m.packed = schemas.Events.Pack(m.packed[:0], &merged.Event)
	if string(m.packed) == string(whole) {
		return false
	}
	merged.Row, merged.Source = schemas.Row(m.packed), ""
	merged.ForFold = schemas.Events.UnpackBefore(attrsColumn, merged.Row, &merged.Event)
	return true
}
