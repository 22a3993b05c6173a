package transform

import (
	"cmp"
	"slices"
	"strings"

	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform/internal/fold"
)

var attrsColumn = schemas.Events.Index("attrs")

// mergeInto adds other, a copy with the same identity and place, to kept. Apart
// from the source columns and the order of attrs, the result does not depend
// on the order or number of merges.
//
// A value beats NULL, and then the larger wins. So a time with a fraction beats
// the whole second. copytimes.go, copyreadings.go and conflicts.go have the exceptions.
// kept keeps its source, and lists the other logs in SourceCopies.
func mergeInto(kept, other *schemas.Event) {
	if kept.SourceProvisional.Value() || other.SourceProvisional.Value() {
		keepMoreComplete(kept, other)
		return
	}
	if haveSameTimes(kept, other) {
		mergeColumns(kept, other)
	} else {
		mergeTimes(kept, other)
	}
	kept.Attrs = mergeAttrs(kept.Attrs, other.Attrs)
	mergeSources(kept, other)
}

// mergeColumns merges the columns before attrs.
func mergeColumns(kept, other *schemas.Event) {
	// The larger value must not win in these columns, so they are worked out first.
	state := mergeStates(kept.State, other.State)
	yearFrom := surerYear(kept, other)
	isExact := !kept.UTCOffsetSeconds.Valid() || !other.UTCOffsetSeconds.Valid()
	ours := billedIn(kept)

	schemas.Events.KeepLarger(attrsColumn, kept, other)
	kept.State, kept.SourceYearFrom = state, yearFrom
	if isExact {
		kept.UTCOffsetSeconds = schemas.Int{}
	}
	kept.Doubts = union(kept.Doubts, other.Doubts)
	kept.Conflicts = union(kept.Conflicts, other.Conflicts)
	noteConflicts(kept, ours, billedIn(other))
}

// keepMoreComplete takes two copies of which at least one is provisional. That one may be
// cut within a value, so it is not merged. It yields to a whole copy or a longer one.
func keepMoreComplete(kept, other *schemas.Event) {
	switch order := compareCompleteness(kept, other); {
	case order < 0:
		*kept = *other
		kept.Attrs, kept.SourceCopies = slices.Clone(other.Attrs), slices.Clone(other.SourceCopies)
	case order == 0:
		mergeSources(kept, other)
	}
}

// supersedes reports whether whole is a whole or longer copy of a provisional event that has
// another identity only because it was cut: its state is COMPL, and that of whole COMPLETED.
func supersedes(whole, provisional *schemas.Event) bool {
	return provisional.SourceProvisional.Value() &&
		whole.JobID == provisional.JobID &&
		whole.RecordKind == provisional.RecordKind &&
		whole.StepID == provisional.StepID &&
		whole.EventTime.Unix() == provisional.EventTime.Unix() &&
		strings.HasPrefix(whole.EventCode, provisional.EventCode) &&
		strings.HasPrefix(whole.EventSubtype, provisional.EventSubtype) &&
		compareRecords(whole, provisional) != 0
}

// surerYear returns the source_year_from of two copies: none if either log states its year,
// else the flag before a guess.
func surerYear(a, b *schemas.Event) string {
	if a.SourceYearFrom == "" || b.SourceYearFrom == schemas.FromMtime {
		return a.SourceYearFrom
	}
	return b.SourceYearFrom
}

// mergeStates keeps a damaged copy's "unknown" from beating a real state.
func mergeStates(a, b string) string {
	switch {
	case a == schemas.Unknown:
		return cmp.Or(b, a)
	case b == schemas.Unknown:
		return cmp.Or(a, b)
	default:
		return max(a, b)
	}
}

func mergeAttrs(kept, other []schemas.Attr) []schemas.Attr {
	// Copies nearly always list their keys in the same order.
	aligned := 0
	for ; aligned < min(len(kept), len(other)) && kept[aligned].Key == other[aligned].Key; aligned++ {
		kept[aligned].Value = max(kept[aligned].Value, other[aligned].Value)
	}
	if aligned == len(other) {
		return kept
	}
	positions := make(map[string]int, len(kept)-aligned)
	for i := aligned; i < len(kept); i++ {
		positions[kept[i].Key] = i
	}
	kept = slices.Clip(kept)
	for _, attr := range other[aligned:] {
		if i, found := positions[attr.Key]; found {
			kept[i].Value = max(kept[i].Value, attr.Value)
		} else {
			kept = append(kept, attr)
		}
	}
	return kept
}

func mergeSources(kept, other *schemas.Event) {
	addSource(kept, other.SourceID)
	for _, id := range other.SourceCopies {
		addSource(kept, id)
	}
}

func addSource(e *schemas.Event, id string) {
	if i, found := slices.BinarySearch(e.SourceCopies, id); !found && id != e.SourceID && id != "" {
		e.SourceCopies = slices.Insert(slices.Clip(e.SourceCopies), i, id)
	}
}

// compareCompleteness orders two copies of which at least one is provisional:
// whole after provisional, then by length, then by content.
func compareCompleteness(a, b *schemas.Event) int {
	if a.SourceProvisional.Value() != b.SourceProvisional.Value() {
		return fold.CompareBools(b.SourceProvisional.Value(), a.SourceProvisional.Value())
	}
	packedA, packedB := packContent(a), packContent(b)
	return cmp.Or(cmp.Compare(len(packedA), len(packedB)), cmp.Compare(packedA, packedB))
}

// packContent packs what an event says, without where it was read.
func packContent(e *schemas.Event) schemas.Row {
	content := fold.Clone(e)
	content.Attrs = slices.SortedFunc(slices.Values(e.Attrs), func(a, b schemas.Attr) int {
		return strings.Compare(a.Key, b.Key)
	})
	return schemas.Row(schemas.Events.Pack(nil, content))
}
