package merge

import (
	"slices"

	"github.com/joblake/joblake/pipeline/internal/policy"
	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform"
)

// Enforcement is what the lake's policy asks of a merge.
type Enforcement struct {
	Rules policy.Rules
	// Sweeps holds every stored event to the rules, and deletes those of the pruned
	// months that no verdict keeps. It needs the verdicts on all jobs.
	Sweeps bool
}

// enforce deletes and erases among the merged events of a group, and returns those that stay.
func (m *merging) enforce(group transform.Group, events []*transform.Merged, verdicts policy.Verdicts) []*transform.Merged {
	return slices.DeleteFunc(events, func(merged *transform.Merged) bool {
		verdict := verdicts.On(&merged.Event)
		if verdict.Delete || m.sweeps && !verdict.Keep && m.eraser.IsPruned(merged.Event.EventTime) {
			m.Changed, m.Removed = true, m.Removed+1
			touch(&m.touched, group, &merged.Event)
			return true
		}
		if len(m.eraser.Users) > 0 && m.erase(merged, verdict.Owner) {
			m.Changed = true
			touch(&m.touched, group, &merged.Event)
		}
		return false
	})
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
