package invoice

import (
	"context"
	"slices"
	"strings"

	"github.com/joblake/joblake/schemas"
)

// Erasures is what etl forget and etl prune have done to a lake. Neither causes an adjustment.
type Erasures struct {
	// PrunedBefore is the first month whose usage is whole, or 0.
	PrunedBefore Month
	// Shifts are all that [Shifts] has returned.
	Shifts []Shift
	// Pseudonym is the keyed hash that stands for a forgotten name. It may be nil if there are no shifts.
	Pseudonym func(name string) string
}

// Shift is a change that forgetting a user made to the cost of a closed month. It counts
// as billed. Its JSON is a released format, and never has the user's name.
type Shift struct {
	Line
	// These say that a pseudonym stands for the whole of the payer, or of the rate's name.
	PayerIsHidden bool `json:"payer_is_hidden,omitempty"`
	NameIsHidden  bool `json:"name_is_hidden,omitempty"`
}

// Shifts returns what forgetting a user will change in the closed months, so that it can
// be recorded in one step with the decision. Call it before, under the locks of all
// clusters. forget is given every attempt, by several goroutines, and changes it as
// forgetting will.
func Shifts(ctx context.Context, r Request, user string, forget func(*schemas.Attempt)) ([]Shift, error) {
	b, err := r.openIfAnyIsClosed()
	if b == nil {
		return nil, err
	}
	before, err := b.price(ctx, b.adjustable, nil)
	if err != nil {
		return nil, err
	}
	after, err := b.price(ctx, b.adjustable, forget)
	if err != nil {
		return nil, err
	}
	hide := func(text string) (_ string, isHidden bool) {
		if text != r.Erasures.Pseudonym(user) && strings.Contains(strings.ToLower(text), strings.ToLower(user)) {
			return r.Erasures.Pseudonym(text), true
		}
		return text, false
	}
	shifted := after.costs()
	shifted.subtract(before.costs())
	var shifts []Shift
	for _, line := range shifted.lines() {
		shift := Shift{Line: line}
		shift.Payer, shift.PayerIsHidden = hide(line.Payer)
		shift.Name, shift.NameIsHidden = hide(line.Name)
		shifts = append(shifts, shift)
	}
	return shifts, nil
}

// openIfAnyIsClosed returns nil for a site that has closed no month.
func (r Request) openIfAnyIsClosed() (*books, error) {
	ledger, err := OpenLedger(r.siteDir())
	if err != nil || len(ledger.closed) == 0 {
		return nil, err
	}
	_, b, err := r.open(0)
	if err != nil {
		return nil, err
	}
	return b, nil
}

// billed returns what counts as billed for some closed months, which are in order. A hidden
// text is that of an item which is billed or costs something now; else its pseudonym stays.
func (b *books) billed(months []Month, now costs) (costs, error) {
	billed, err := b.ledger.billed(months)
	if err != nil || len(b.erasures.Shifts) == 0 {
		return billed, err
	}
	type hidden struct {
		month     Month
		pseudonym string
	}
	texts := map[hidden]string{}
	for _, items := range []costs{billed, now} {
		for item := range items {
			texts[hidden{item.UsageMonth, b.erasures.Pseudonym(item.Payer)}] = item.Payer
			texts[hidden{item.UsageMonth, b.erasures.Pseudonym(item.Name)}] = item.Name
		}
	}
	for _, shift := range b.erasures.Shifts {
		if text, isKnown := texts[hidden{shift.UsageMonth, shift.Payer}]; isKnown && shift.PayerIsHidden {
			shift.Payer = text
		}
		if text, isKnown := texts[hidden{shift.UsageMonth, shift.Name}]; isKnown && shift.NameIsHidden {
			shift.Name = text
		}
		if slices.Contains(months, shift.UsageMonth) {
			billed.add(shift.Line)
		}
	}
	return billed, nil
}

// Unbilled returns the lines that pruning before a month would keep from ever being billed:
// the adjustments to the closed months before it, and the open ones. There are none if no
// month is closed. To prune in the zone of the closed invoices, see [Ledger.Zone].
func Unbilled(ctx context.Context, r Request, before Month) ([]Line, error) {
	b, err := r.openIfAnyIsClosed()
	if b == nil {
		return nil, err
	}
	months := slices.DeleteFunc(slices.Clone(b.adjustable), func(month Month) bool { return month >= before })
	for month := b.next; month < before; month++ {
		months = append(months, month)
	}
	due, _, err := b.due(ctx, months)
	return due, err
}
