package invoice

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/shopspring/decimal"

	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/load"
)

// editCredits adds, repeats, changes or removes a row. Its values are few, so that rows are often equal.
func editCredits(random *rand.Rand, rows []Line, payers []string) []Line {
	next := Line{
		Item{UsageMonth: january - 2 + calendar.Month(random.IntN(7)), Payer: payers[random.IntN(len(payers))], Name: []string{"", "=outage"}[random.IntN(2)]},
		Cost{Amount: decimal.New(1010*(1+random.Int64N(2)), -2)},
	}
	if len(rows) == 0 {
		return []Line{next}
	}
	switch at := random.IntN(len(rows)); random.IntN(8) {
	case 0:
		rows[at].UsageMonth = next.UsageMonth
	case 1:
		rows[at].Payer = next.Payer
	case 2:
		rows[at].Name, rows[at].Amount = next.Name, next.Amount
	case 3:
		return slices.Delete(rows, at, at+1)
	case 4:
		return append(rows, rows[at])
	default:
		return slices.Insert(rows, at, next)
	}
	return rows
}

func (o *office) writeCredits(rows []Line) {
	o.Helper()
	var texts []string
	for _, row := range rows {
		texts = append(texts, fmt.Sprintf("%s,%s,%s,%s", row.UsageMonth, row.Payer, row.Amount, row.Name))
	}
	o.credit(texts...)
}

// credit writes rows of month, payer, amount and name.
func (o *office) credit(rows ...string) {
	o.Helper()
	o.write("credits.csv", "month,payer,amount,name\n"+strings.Join(rows, "\n"))
}

// wantCredits checks those of a month's invoice, which are written as rows of the file are.
func (o *office) wantCredits(month calendar.Month, want ...string) *Invoice {
	o.Helper()
	in := o.show(month)
	var got []string
	for _, line := range in.Lines {
		if line.IsCredit() {
			got = append(got, fmt.Sprintf("%s,%s,%s,%s", line.UsageMonth, line.Payer, line.Amount.Neg(), line.Name))
		}
	}
	if !slices.Equal(got, want) {
		o.Errorf("%s: got %q, want %q", month, got, want)
	}
	return in
}

func officeOfAda(t *testing.T) *office {
	t.Helper()
	return newOffice(t, runOn(january, "ada", 2), runOn(february, "ada", 2), runOn(march, "ada", 2), runOn(april, "ada", 2))
}

func TestACreditComesOnItsOwnMonthOrElseOnTheNextInvoice(t *testing.T) {
	const early, own, late, coming = "2024-11,ada,1,early", "2025-01,ada,2,own", "2025-01,ada,2,late", "2025-03,ada,4,coming"
	o := officeOfAda(t)
	o.credit(early, own, own, coming)
	o.wantCredits(february)
	notes := o.wantCredits(january, own, own).Notes
	o.wantText(notes, "credits of earlier months")
	o.wantText(notes, "line 4: this row repeats line 3")
	o.close(january)
	o.credit(late, early, own, own, coming)
	o.wantCredits(january, own, own)
	o.wantCredits(january - 2)
	o.wantCredits(february, late, early)
	o.wantCredits(march, coming)
	o.close(february, march)
	o.wantCredits(march, coming)
	o.wantCredits(april)
}

func TestTakingACreditBackNeedsForceAndRewordingItDoesNothing(t *testing.T) {
	o := officeOfAda(t)
	o.credit("2025-01,ada,15,Outage")
	o.close(january)
	o.credit("Jan-25,ada,15.00,Outage of 2 January")
	o.wantCredits(february)
	o.credit("2025-01,ada,20,Outage")
	o.wantText(o.wantCredits(february, "2025-01,ada,-15,Outage", "2025-01,ada,20,Outage").Guards, "no longer has the credit of 15.00 for ada")
	o.must(os.Remove(filepath.Join(o.site, "credits.csv")))
	o.wantText(o.wantCredits(february, "2025-01,ada,-15,Outage").Guards, "no longer has")
	_, err := o.tryToClose(february, true)
	o.must(err)
	o.wantCredits(march)
	o.credit("2025-01,ada,15,Outage")
	o.wantCredits(march, "2025-01,ada,15,Outage")
}

func TestAMistypedPayerOfACredit(t *testing.T) {
	o := officeOfAda(t)
	o.add(runOn(january, "ben", 2))
	o.close(january)
	o.credit("2025-01,Ben,1,")
	o.wantText(o.show(february).Guards, "line 2: the payer Ben matches nothing, but there is ben")
	o.credit("2025-01,ben,1,", "2025-02,bne,1,")
	if in := o.show(february); len(in.Guards) > 0 || !strings.Contains(in.Notes[0], "line 3: the payer bne has no line of usage") {
		t.Errorf("got %q and %q", in.Guards, in.Notes)
	}
}

func TestTheCreditsOfAForgottenPayer(t *testing.T) {
	o := officeOfAda(t)
	o.credit("2025-01,ada,1,a", "2025-02,ada,2,b")
	o.close(january)
	o.forget("ada")
	first, second := "2025-01,"+o.policy.Pseudonym("ada")+",1,a", "2025-02,"+o.policy.Pseudonym("ada")+",2,b"
	o.wantCredits(february, second)
	o.close(february)
	o.wantCredits(march)
	o.credit(first, second)
	o.wantCredits(march)
	o.credit(second)
	o.wantCredits(march, strings.Replace(first, ",1,", ",-1,", 1))
	o.credit()
	o.wantCredits(march)
}

func TestPruningBillsNoCreditAgainAndLosesNone(t *testing.T) {
	const billed, late, skipped = "2025-01,ada,1,billed", "2025-01,ada,2,late", "2025-02,ada,3,never closed"
	o := officeOfAda(t)
	o.credit(billed)
	o.close(january)
	o.credit(billed, late, skipped)
	o.policy.Pruned = load.Pruning{Month: march.String(), Before: march.FirstDay().Start().Value()}
	o.writePolicy()
	o.replace(january)
	o.replace(february)
	o.close(march)
	o.wantCredits(march, late, skipped)
	o.wantCredits(april)
}
