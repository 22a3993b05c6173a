package invoice

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/schemas"
)

// erasures is what etl forget and etl prune have done to a lake. Neither causes an adjustment.
type erasures struct {
	// prunedBefore is the first month whose usage is whole, or 0.
	prunedBefore Month
	shifts       []Shift
	// pseudonym is the keyed hash that stands for a forgotten name.
	pseudonym func(name string) string
}

func erasuresOf(policy load.Policy) (erasures, error) {
	e := erasures{shifts: make([]Shift, len(policy.BilledShifts)), pseudonym: policy.Pseudonym}
	var err error
	if policy.Pruned.Month != "" {
		err = e.prunedBefore.UnmarshalText([]byte(policy.Pruned.Month))
	}
	for i, text := range policy.BilledShifts {
		err = cmp.Or(err, json.Unmarshal(text, &e.shifts[i]))
	}
	if err != nil {
		return e, fmt.Errorf("the lake's policy.json is damaged (%w); restore it from a backup", err)
	}
	return e, nil
}

// Shift is a change that forgetting a user made to the cost of a closed month. It counts
// as billed. Its JSON is a released format, and never has the user's name.
type Shift struct {
	Line
	// These say that a pseudonym stands for the whole of the payer, or of the rate's name.
	PayerIsHidden bool `json:"payer_is_hidden,omitempty"`
	NameIsHidden  bool `json:"name_is_hidden,omitempty"`
}

// RecordShifts adds to the lake's next policy what forgetting a user will change in the
// closed months, so that both are stored in one step. Call it under the locks of all
// clusters. forget is given every attempt, by several goroutines, and changes it as
// forgetting will.
func RecordShifts(ctx context.Context, r Request, next *load.Policy, user string, forget func(*schemas.Attempt)) error {
	b, err := r.openIfAnyIsClosed()
	if b == nil {
		return err
	}
	before, err := b.price(ctx, b.adjustable, nil)
	if err != nil {
		return err
	}
	after, err := b.price(ctx, b.adjustable, forget)
	if err != nil {
		return err
	}
	hide := func(text string) (_ string, isHidden bool) {
		if text != next.Pseudonym(user) && strings.Contains(strings.ToLower(text), strings.ToLower(user)) {
			return next.Pseudonym(text), true
		}
		return text, false
	}
	shifted := after.costs()
	shifted.subtract(before.costs())
	for _, line := range shifted.lines() {
		shift := Shift{Line: line}
		shift.Payer, shift.PayerIsHidden = hide(line.Payer)
		shift.Name, shift.NameIsHidden = hide(line.Name)
		text, err := json.Marshal(shift)
		if err != nil {
			return err
		}
		next.BilledShifts = append(slices.Clip(next.BilledShifts), text)
	}
	return nil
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
	if err != nil || len(b.erasures.shifts) == 0 {
		return billed, err
	}
	type hidden struct {
		month     Month
		pseudonym string
	}
	texts := map[hidden]string{}
	for _, items := range []costs{billed, now} {
		for item := range items {
			texts[hidden{item.UsageMonth, b.erasures.pseudonym(item.Payer)}] = item.Payer
			texts[hidden{item.UsageMonth, b.erasures.pseudonym(item.Name)}] = item.Name
		}
	}
	for _, shift := range b.erasures.shifts {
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
