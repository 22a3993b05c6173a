package invoice

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/schemas"
)

// forget does to the lake and its policy what etl forget does.
func (o *office) forget(user string) {
	o.Helper()
	rename := func(name *string) {
		if *name == user {
			*name = o.policy.Pseudonym(user)
		}
	}
	o.policy.Key = "secret"
	forgotten := load.ForgottenUser{Pseudonym: o.policy.Pseudonym(user), NameBytes: len(user), Until: march.LastDay().Start().Value()}
	o.policy.Forgotten = append(o.policy.Forgotten, forgotten)
	o.must(RecordShifts(o.Context(), o.request(), &o.policy, user, func(attempt *schemas.Attempt) { rename(&attempt.UserName) }))
	if recorded := o.writePolicy(); strings.Contains(strings.ToLower(recorded), `"`+user) || strings.Contains(strings.ToLower(recorded), user+`"`) {
		o.Errorf("the name is in %s", recorded)
	}
	for month, runs := range o.runs {
		for i := range runs {
			rename(&runs[i].user)
		}
		o.replace(month, runs...)
	}
}

func (o *office) writePolicy() string {
	o.Helper()
	text, err := json.Marshal(o.policy)
	o.must(err)
	o.must(os.WriteFile(filepath.Join(o.lake, "policy.json"), text, 0o600))
	return string(text)
}

func TestForgettingCausesNoAdjustment(t *testing.T) {
	o := newOffice(t, runOn(january, "ada", 2), runOn(january, "ben", 4), runOn(january, "cyd", 6), runOn(february, "ada", 8))
	o.write("groups.csv", "user_name,payer\nben,Grant of Ben\ncyd,P-1\n")
	o.write("rates.csv", "name,user_name,core_hour\nfor ben,ben,0.25\ncpu,,0.5\n")
	o.close(january)
	for _, user := range []string{"ada", "ben", "cyd"} {
		o.forget(user)
		o.want(o.show(february).Lines, o.policy.Pseudonym("ada")+" 2025-02 8 0.5 4")
	}
	o.close(february)
	o.want(o.show(march).Lines)
}

func TestUsageThatWasLateWhenItsUserWasForgottenIsBilledOnce(t *testing.T) {
	o := newOffice(t, runOn(january, "ada", 2))
	o.close(january)
	o.add(runOn(january, "ada", 4), runOn(january, "ben", 8))
	o.forget("ada")
	o.forget("ben")
	want := []string{o.policy.Pseudonym("ada") + " 2025-01 4 0.5 2", o.policy.Pseudonym("ben") + " 2025-01 8 0.5 4"}
	slices.Sort(want)
	o.want(o.show(february).Lines, want...)
	o.close(february)
	o.add(runOn(january, "cyd", 2))
	o.want(o.show(march).Lines, "cyd 2025-01 2 0.5 1")
}

func TestWhatIsDueWhenAUserIsForgottenKeepsItsPriceAndAnyOtherPayer(t *testing.T) {
	const ownPrice, labPays, othersToo = "ada,,0.25", "ada,P-1", "ada,ada\nben,ada"
	for _, c := range []struct {
		name, rate, groups string
		// Of ada's core hours, 4 were billed.
		hoursNow int64
		want     string
	}{
		{"a price of her own", ownPrice, "", 12, "PSEUDONYM 2025-01 8 0.25 2"},
		{"a refund", "", "", 2, "PSEUDONYM 2025-01 -2 0.5 -1"},
		{"another payer", "", labPays, 12, "P-1 2025-01 8 0.5 4"},
		{"a payer with her name who also pays for others", "", othersToo, 12, "ada 2025-01 8 0.5 4"},
	} {
		t.Run(c.name, func(t *testing.T) {
			o := newOffice(t, runOn(january, "ada", 4), runOn(january, "ben", 2))
			o.write("rates.csv", "user_name,name,core_hour\n"+c.rate+"\n,,0.5\n")
			o.write("groups.csv", "user_name,payer\n"+c.groups+"\n")
			o.close(january)
			o.replace(january, runOn(january, "ada", c.hoursNow), runOn(january, "ben", 2))
			o.forget("ada")
			o.want(o.show(february).Lines, strings.Replace(c.want, "PSEUDONYM", o.policy.Pseudonym("ada"), 1))
			o.close(february)
			o.must(os.Remove(o.path(memoFile)))
			o.want(o.show(march).Lines)
		})
	}
}

func TestPruning(t *testing.T) {
	o := newOffice(t, runOn(january, "ada", 2), runOn(february, "ada", 4), runOn(march, "ada", 6))
	whyNot := func(before calendar.Month) string {
		reason, err := WhyNotPrune(t.Context(), o.request(), load.Pruning{Month: before.String(), Before: before.FirstDay().Start().Value()})
		o.must(err)
		return "(" + reason + ")"
	}
	o.wantText(whyNot(march), "no month is closed")
	o.close(january)
	o.wantText(whyNot(february), "()")
	o.add(runOn(january, "ben", 8))
	o.wantText(whyNot(march), "2 lines for 6.00")

	o.policy.Pruned = load.Pruning{Month: march.String(), Before: march.FirstDay().Start().Value()}
	o.writePolicy()
	o.replace(january)
	o.replace(february)
	_, err := o.tryToClose(february, true)
	o.wantText(err, "the next is 2025-03")
	o.close(march)
	o.want(o.show(march).Lines, "ada 2025-03 6 0.5 3")
	o.want(o.show(april).Lines)
}
