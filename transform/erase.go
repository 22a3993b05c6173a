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
	if index, known := findScheduler(e.Scheduler); known && schedulers[index].GistOf != nil {
		reason, holdReason = schedulers[index].GistOf(e, e.Reason), schedulers[index].GistOf(e, e.HoldReason)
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
	e.Conflicts = without(e.Conflicts, conflict)
	if e.Conflicts == nil {
		e.Doubts = without(e.Doubts, schemas.DoubtSourcesDisagree)
	}
}

// without returns a new list, which is nil if it has no items.
func without(list []string, unwanted string) (rest []string) {
	for _, item := range list {
		if item != unwanted {
			rest = append(rest, item)
		}
	}
	return rest
}
