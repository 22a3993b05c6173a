package invoice

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/internal/base/words"
	"github.com/joblake/joblake/internal/site"
	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/schemas"
)

// erasures is what etl forget has done to a lake. It causes no adjustment.
type erasures struct {
	shifts []costShift
	// pseudonym is the keyed hash that stands for a forgotten name.
	pseudonym func(name string) string
	// isPseudonym holds those of the forgotten users.
	isPseudonym map[string]bool
}

// nameNow returns the pseudonym for the name of a forgotten user, and any other name as it is.
func (e erasures) nameNow(name string) string {
	if len(e.isPseudonym) > 0 && e.isPseudonym[e.pseudonym(name)] {
		return e.pseudonym(name)
	}
	return name
}

func erasuresOf(policy load.Policy) (erasures, error) {
	e := erasures{shifts: make([]costShift, len(policy.BilledShifts)), pseudonym: policy.Pseudonym, isPseudonym: map[string]bool{}}
	for _, user := range policy.Forgotten {
		e.isPseudonym[user.Pseudonym] = true
	}
	for i, text := range policy.BilledShifts {
		if err := json.Unmarshal(text, &e.shifts[i]); err != nil {
			return e, damagedPolicy(err)
		}
	}
	return e, nil
}

func damagedPolicy(cause error) error {
	return fmt.Errorf("the lake's policy.json is damaged (%w); restore it from a backup", cause)
}

// costShift is a change that forgetting a user made to the cost of a closed month. It counts
// as billed. Its JSON is a released format, and never has the user's name.
type costShift struct {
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
	due, before, err := b.due(ctx, b.adjustable)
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
	userStillPays := len(linesOf(shifted.lines(), user)) > 0 // An account or a label may have the same name.
	shifted.subtract(before.costs())
	if !userStillPays {
		// What is still due under the login goes to the pseudonym, so that no later invoice has the name.
		for _, line := range linesOf(due, user) {
			shifted.add(line)
			line.Payer = next.Pseudonym(user)
			shifted.subtract(costs{line.Item: line.Cost})
		}
	}
	for _, line := range shifted.lines() {
		shift := costShift{Line: line}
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
	ledger, err := r.OpenLedger()
	if err != nil || len(ledger.closed) == 0 {
		return nil, err
	}
	_, b, err := r.open(0)
	if err != nil {
		return nil, err
	}
	return b, nil
}

// billed returns what counts as billed for some closed months, which are in order: their lines,
// and the shifts. A shift may have a pseudonym for a payer such as ada-lab. That is turned back
// if the payer is among the items that were billed or that cost something now.
func (b *books) billed(months []calendar.Month, now costs) (costs, error) {
	billed, err := b.ledger.billed(months)
	if err != nil || len(b.erasures.shifts) == 0 {
		return billed, err
	}
	type hidden struct {
		month     calendar.Month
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

// WhyNotPrune says what would never be billed if the lake were pruned, or returns "".
func WhyNotPrune(ctx context.Context, r Request, pruned load.Pruning) (string, error) {
	var before calendar.Month
	if err := before.UnmarshalText([]byte(pruned.Month)); err != nil {
		return "", err
	}
	for _, cluster := range r.Source.All {
		if slices.ContainsFunc(cluster.Inventory().NotLoaded, func(left load.Omission) bool {
			return left.From.Before(pruned.Before) && !left.To.Before(r.Source.Policy.Pruned.Before)
		}) {
			return fmt.Sprintf("cluster %s has records before %s that are not loaded, and then never can be; "+
				"load them with etl run", cluster.Name(), before), nil
		}
	}
	b, err := r.openIfAnyIsClosed()
	if err != nil {
		return "", err
	}
	if b == nil {
		files, err := site.Open(r.siteDir())
		if err != nil || files.Rates == nil {
			return "", err
		}
		return fmt.Sprintf("there is a %s and no month is closed, so nothing before %s is billed; "+
			"close those months with etl invoice", site.RatesFile, before), nil
	}
	lines, err := b.unbilled(ctx, before)
	if err != nil || len(lines) == 0 {
		return "", err
	}
	return fmt.Sprintf("usage before %s is not yet billed: %s for %s in all, such as one for %s; close those months with etl invoice",
		before, words.Count(int64(len(lines)), "line"), Total(lines).StringFixed(amountPlaces), lines[0].UsageMonth), nil
}

// unbilled returns the adjustments to the closed months before a month, and the lines of the open ones.
func (b *books) unbilled(ctx context.Context, before calendar.Month) ([]Line, error) {
	months := slices.DeleteFunc(slices.Clone(b.adjustable), func(month calendar.Month) bool { return month >= before })
	for month := b.next; month < before; month++ {
		months = append(months, month)
	}
	due, _, err := b.due(ctx, months)
	return due, err
}
