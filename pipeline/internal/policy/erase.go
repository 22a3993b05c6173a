package policy

import (
	"reflect"
	"slices"
	"strings"

	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform"
)

// isNamedAfterOwner chooses the shared names that are often made from the owner's,
// such as a private Unix group. In a forgotten user's jobs, they get the pseudonym too.
func isNamedAfterOwner(column schemas.Column) bool {
	return slices.Contains([]string{"group_name", "reservation", "wckey", "submit_host"}, column.Name)
}

// mayMentionOthers chooses the columns that lose a forgotten name in anyone's job.
// A job's name that equals a login is more likely chance.
func mayMentionOthers(column schemas.Column) bool {
	return column.Privacy() == schemas.Private || column.Name == "cancelled_by"
}

var namedAfterOwnerColumns, mentionColumns = positionsOf(isNamedAfterOwner), positionsOf(mayMentionOthers)

// MayKeepName reports whether forgetting a user leaves a column of names as it is,
// in the user's own jobs or else in those of others.
func MayKeepName(column schemas.Column, inOwnJob bool) bool {
	switch {
	case column.Name == "user_name" || mayMentionOthers(column):
		return false
	case inOwnJob && (column.Privacy() == schemas.OwnName || isNamedAfterOwner(column)):
		return false
	default:
		return column.Privacy() != schemas.Public || column.Name == "queue" || column.Name == "qos"
	}
}

// positionsOf returns the chosen columns of events, among those that hold what the record said.
func positionsOf(isChosen func(schemas.Column) bool) (positions []int) {
	for i, column := range schemas.Events.Columns[:schemas.Events.Index("attrs")+1] {
		if isChosen(column) {
			positions = append(positions, i)
		}
	}
	return positions
}

// editTexts edits each text in some columns of an event, in place.
func editTexts(event *schemas.Event, positions []int, edit func(string) string) {
	fields := reflect.ValueOf(event).Elem()
	for _, position := range positions {
		switch field := fields.Field(position).Addr().Interface().(type) {
		case *string:
			*field = edit(*field)
		case *[]string:
			for i, item := range *field {
				(*field)[i] = edit(item)
			}
		case *[]schemas.Attr:
			for i, attr := range *field {
				(*field)[i].Value = edit(attr.Value)
			}
		}
	}
}

// EventMentions reports whether forgetting name would change an event of another user.
func EventMentions(event *schemas.Event, name string) bool {
	isMentioned := Mentions(event.SourcePath, name, WholeWord)
	editTexts(event, mentionColumns, func(text string) string {
		isMentioned = isMentioned || Mentions(text, name, WholeName)
		return text
	})
	return isMentioned
}

// Event erases a forgotten user's event, and takes forgotten names out of any other.
// owner is the user of its job if a verdict names one, else nil.
func (e *Eraser) Event(event *schemas.Event, owner *User) {
	if event.SourcePath != e.lastPath {
		e.lastPath = strings.Clone(event.SourcePath)
		e.lastStoredPath = e.Text(e.lastPath)
	}
	event.SourcePath = e.lastStoredPath
	named := e.userNamed(event.UserName)
	if named != nil && (named == owner || named.covers(event, beginningOf(event))) {
		event.UserName = named.Pseudonym
	}
	if own := e.byPseudonym[event.UserName]; own != nil {
		owner = own
	}
	isCovered := func(user *User) bool { return user == owner || user.covers(event, event.EventTime) }
	if owner != nil || isCovered(&e.widest) {
		editTexts(event, mentionColumns, func(text string) string { return e.replace(text, WholeName, isCovered) })
		slices.Sort(event.Conflicts)
		event.Conflicts = slices.Compact(event.Conflicts)
	}
	if owner != nil {
		editTexts(event, namedAfterOwnerColumns, func(text string) string {
			return e.replace(text, WholeWord, func(user *User) bool { return user == owner })
		})
		transform.Erase(event, owner.Pseudonym)
	}
}

// Attempt gives an attempt of a forgotten user the names by which it will be billed.
func (e *Eraser) Attempt(attempt *schemas.Attempt) {
	owner := e.userNamed(attempt.UserName)
	if owner == nil {
		return
	}
	attempt.UserName = owner.Pseudonym
	for _, name := range [...]*string{&attempt.GroupName, &attempt.Reservation, &attempt.WCKey} {
		*name = e.replace(*name, WholeWord, func(user *User) bool { return user == owner })
	}
}

// beginningOf returns the earliest moment at which a record shows its job to exist.
func beginningOf(event *schemas.Event) schemas.Time { return event.EventTime.Min(event.SubmitTime) }

// Reject takes the text from a reject that mentions a forgotten user, or whose log
// ended in the pruned months. Its reason goes too, since that may quote the text.
func (e *Eraser) Reject(reject *schemas.Reject, logEnd schemas.Time) {
	reject.SourcePath = e.Text(reject.SourcePath)
	switch {
	case e.Text(reject.Text) != reject.Text:
		reject.Reason, reject.Text = "erased by etl forget", ""
	case reject.Text != "" && e.IsPruned(logEnd):
		reject.Reason, reject.Text = "erased by etl prune", ""
	case reject.Text != "":
		reject.Reason = e.Text(reject.Reason)
	}
}

// Capacity takes forgotten names out of a reason, and out of the name of a reservation.
func (e *Eraser) Capacity(row *schemas.Capacity) {
	row.Reason = e.Text(row.Reason)
	if row.Kind == schemas.CapacityReservation {
		row.Name = e.Text(row.Name)
	}
}

// CapacityMentions reports whether forgetting name would change a row of capacity.
func CapacityMentions(row *schemas.Capacity, name string) bool {
	return Mentions(row.Reason, name, WholeWord) || row.Kind == schemas.CapacityReservation && Mentions(row.Name, name, WholeWord)
}
