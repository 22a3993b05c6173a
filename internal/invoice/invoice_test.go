package invoice

import (
	"errors"
	"fmt"
	"math/big"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/internal/query"
	"github.com/joblake/joblake/schemas"
)

func TestALineIsRoundedOnceAndAwayFromZero(t *testing.T) {
	third := run{user: "third", queue: "cheap", start: january.FirstDay().Start().Value(), minutes: 20, cores: 1}
	quarter := run{user: "quarters", queue: "batch", start: january.FirstDay().Start().Value(), minutes: 15, cores: 1}
	o := newOffice(t, third, quarter, quarter, quarter, run{user: "whole", queue: "dear", start: january.FirstDay().Start().Value(), minutes: 60, cores: 1})
	o.write("rates.csv", "queue,core_hour\ncheap,0.015\nbatch,0.05\ndear,2.675\n")
	o.want(o.show(january).Lines, "quarters 2025-01 0.75 0.05 0.04", "third 2025-01 0.333333 0.015 0.01", "whole 2025-01 1 2.675 2.68")
	o.close(january)
	o.write("rates.csv", "queue,core_hour\ncheap,0.0150\nbatch,\ndear,-2.675\n")
	o.want(o.show(february).Lines, "quarters 2025-01 -0.75 0.05 -0.04", "whole 2025-01 1 -2.675 -2.68", "whole 2025-01 -1 2.675 -2.68")
}

// The charges are worked out here in fractions, a quarter of an hour at a time.
func TestTheClosedInvoicesAndTheNextAddUpToTheChargesLessTheCredits(t *testing.T) {
	zone, _ := time.LoadLocation("Europe/Berlin")
	users, prices := []string{"ada", "=ben", "'-cyd"}, []string{"0.05", "0.013", "2.675", "0"}
	seeds := uint64(8)
	if testing.Short() {
		seeds = 2
	}
	for seed := range seeds {
		random, o := rand.New(rand.NewPCG(seed, 0)), newOffice(t, runOn(january-1, "ada", 1))
		o.zone = zone
		next, oldPrice, newPrice, newFrom, adasPayer := january, "0.5", "0.5", january.FirstDay().Start().Value(), "ada"
		var credits []Line
		hasClosed, externalPrice := false, "0.5"
		o.write("groups.csv", "user_name,payer,kind\n=ben,,external\n")
		o.write("rates.csv", "core_hour\n0.5\n")
		for step := range 35 {
			switch random.IntN(9) {
			case 6, 7, 8:
				credits = editCredits(random, credits, users)
				o.writeCredits(credits)
			case 0:
				oldPrice, newPrice, newFrom = prices[random.IntN(4)], prices[random.IntN(4)], january.FirstDay().Start().Value().AddDate(0, 0, random.IntN(120))
				externalPrice = prices[random.IntN(4)]
				o.write("rates.csv", fmt.Sprintf("kind,from,core_hour\nexternal,,%s\n,%s,%s\n,,%s\n", externalPrice, newFrom.Format(time.DateOnly), newPrice, oldPrice))
			case 1:
				adasPayer = []string{"P-1", "=ben", "ada"}[random.IntN(3)]
				o.write("groups.csv", "user_name,payer,kind\n=ben,,external\nada,"+adasPayer+",internal\n")
			case 2:
				_, err := o.tryToClose(next, true)
				o.must(err)
				next, hasClosed = next+1, true
			case 3:
				if month := january + calendar.Month(random.IntN(4)); len(o.runs[month]) > 0 {
					o.replace(month, o.runs[month][1:]...)
				}
			default:
				start := (january + calendar.Month(random.IntN(5))).FirstDay().Start().Value().Add(-time.Duration(random.IntN(48)) * time.Hour)
				o.add(run{user: users[random.IntN(3)], queue: "batch", start: start, minutes: 15 * random.Int64N(300), cores: 1 + random.Int64N(7)})
			}

			exact := map[Item]*big.Rat{}
			for _, runs := range o.runs {
				for _, r := range runs {
					for minute := int64(0); minute < r.minutes; minute += 15 {
						local := r.start.Add(time.Duration(minute) * time.Minute).In(zone)
						item := Item{UsageMonth: calendar.LocalMonth(local), Payer: strings.Replace(r.user, "ada", adasPayer, 1), Price: newPrice}
						if local.Format(time.DateOnly) < newFrom.Format(time.DateOnly) {
							item.Price = oldPrice
						}
						if r.user == "=ben" {
							item.Price = externalPrice
						}
						price, _ := new(big.Rat).SetString(item.Price)
						query.Entry(exact, item).Add(exact[item], price.Mul(price, big.NewRat(r.cores, 4)))
					}
				}
			}
			owed := map[string]*big.Rat{}
			for item, charge := range exact {
				if rounded, _ := new(big.Rat).SetString(charge.FloatString(2)); item.UsageMonth >= january && item.UsageMonth <= next {
					key := fmt.Sprint(item.Payer, item.UsageMonth)
					query.Entry(owed, key).Add(owed[key], rounded)
				}
			}
			for _, credit := range credits {
				if credit.UsageMonth == next || hasClosed && credit.UsageMonth < next {
					key := fmt.Sprint(credit.Payer, credit.UsageMonth)
					query.Entry(owed, key).Sub(owed[key], credit.Amount.Rat())
				}
			}
			for month := january; month <= next; month++ {
				for _, line := range o.show(month).Lines {
					key := fmt.Sprint(line.Payer, line.UsageMonth)
					query.Entry(owed, key).Sub(owed[key], line.Amount.Rat())
				}
			}
			for key, rest := range owed {
				if rest.Sign() != 0 {
					t.Fatalf("seed %d, step %d: %s still owes %s", seed, step, key, rest.FloatString(2))
				}
			}
		}
	}
}

func TestOnlyClosedMonthsThatChangedAreReadAgain(t *testing.T) {
	o := newOffice(t, runOn(january, "ada", 2), runOn(february, "ada", 4), runOn(march, "ada", 6))
	o.close(january, february)
	o.add(runOn(february, "ben", 8))

	// Only reading this file would show what has become of it.
	path := o.request().Source.Files(schemas.Attempts.Table)[0].Path
	info, err := os.Stat(path)
	o.must(err)
	o.must(os.WriteFile(path, make([]byte, info.Size()), 0o600))
	o.want(o.show(march).Lines, "ada 2025-03 6 0.5 3", "ben 2025-02 8 0.5 4")

	o.must(os.Remove(o.path(memoFile)))
	_, err = Show(t.Context(), o.request(), march, nil)
	o.wantText(err, path)
}

func TestOnlyAnEditThatRepricesAClosedMonthIsGuarded(t *testing.T) {
	o := newOffice(t, runOn(january, "ada", 2), runOn(february, "cyd", 2))
	o.close(january)
	o.add(runOn(january, "ada", 4))
	o.write("groups.csv", "user_name,payer\nben,P-1\n")
	if in := o.show(february); len(in.Guards) > 0 || !strings.Contains(fmt.Sprint(in.Notes), "add up to 2.00") {
		t.Errorf("a late log: %+v", in)
	}
	o.write("groups.csv", "user_name,payer\nada,P-1\n")
	o.wantText(o.show(february).Guards, `"from" 2025-02-01`)
	o.must(os.RemoveAll(o.path(keptSiteFolder))) // as after a closing by an earlier release
	o.wantText(o.show(february).Guards, `"from" 2025-02-01`)
	o.want(o.show(march).Lines)
	o.wantText(o.show(march).Notes, "the next month to close is 2025-02")
}

func TestALabelThatRepricesAClosedMonthIsGuardedAndForgettingIsNot(t *testing.T) {
	o := newOffice(t, runOn(january, "ada", 2), runOn(february, "cyd", 2))
	o.write("rates.csv", "kind,core_hour\nexternal,2\n,0.5\n")
	o.write("groups.csv", "user_name,kind\nada,external\nben,external\n")
	o.close(january)
	o.want(o.show(january).Lines, "ada 2025-01 2 2 4")
	o.write("groups.csv", "user_name,kind\nben,external\n")
	o.wantText(o.show(february).Guards, `"from" 2025-02-01`)
	o.write("groups.csv", "user_name,kind\nada,external\n")
	o.forget("ada")
	o.close(february)
	o.want(o.show(february).Lines, "cyd 2025-02 2 0.5 1")
}

func TestAWarningThatWasAcceptedComesBackOnlyForMoreJobs(t *testing.T) {
	unrated, doubted := runOn(january, "ada", 2), runOn(january, "ada", 2)
	unrated.queue, doubted.doubts = "new", []string{schemas.DoubtZoneConflict}
	for phrase, troubled := range map[string]run{"no row of rates.csv": unrated, "zone_conflict": doubted} {
		o := newOffice(t, troubled)
		in, err := o.tryToClose(january, false)
		if !errors.Is(err, ErrWarned) || o.show(january).Path != "" {
			t.Fatalf("%s: got %v", phrase, err)
		}
		o.wantText(in.Warnings, phrase)
		_, err = o.tryToClose(january, true)
		o.must(err)
		o.close(february)
		o.add(runOn(january, "ben", 2))
		o.close(march)
		o.add(troubled)
		o.wantText(o.show(april).Warnings, "2 jobs")
	}
}

func TestTheListOfPayersSpellsOutAnEmptyOne(t *testing.T) {
	o := newOffice(t, runOn(january, "", 1), runOn(january, "ada", 1))
	in, err := Show(t.Context(), o.request(), january, new("ben"))
	o.must(err)
	if want := `2025-01 has no line for the payer "ben", only for "", ada`; !slices.Contains(in.Notes, want) {
		t.Errorf("want %s in %q", want, in.Notes)
	}
}
