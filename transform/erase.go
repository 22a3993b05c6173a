package transform

import (
	"reflect"
	"slices"

	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform/internal/fold"
)

var conflictsColumn = schemas.Events.Index("conflicts")

// Erase makes an event that of a forgotten user. It empties every column that is
// private or an own name, but keeps of a reason the few words that decide a
// state or a figure. So the job folds into the same hours and states as before.
//
// A second call changes nothing.
func Erase(e *schemas.Event, pseudonym string) {
	var reason, holdReason string
	if gistOf := schedulerOf(e).GistOf; gistOf != nil {
		reason, holdReason = gistOf(e, e.Reason), gistOf(e, e.HoldReason)
	}
	fields := reflect.ValueOf(e).Elem()
	for i, column := range schemas.Events.Columns[:attrsColumn+1] {
		// Conflicts hold only users, accounts and figures.
		if column.Privacy() < schemas.SharedName && i != conflictsColumn {
			fields.Field(i).SetZero()
		}
	}
	e.Reason, e.HoldReason = reason, holdReason
	if e.UserName != "" && !fold.IsRealName(e.UserName) {
		e.UserName = pseudonym
	}
	dropConflict(e, "user_name="+e.UserName)
}

// dropConflict takes back a conflict between a name and its own pseudonym.
func dropConflict(e *schemas.Event, conflict string) {
	if !slices.Contains(e.Conflicts, conflict) {
		return
	}
	e.Conflicts = fold.Without(e.Conflicts, conflict)
	if e.Conflicts == nil {
		e.Doubts = fold.Without(e.Doubts, schemas.DoubtSourcesDisagree)
	}
}
