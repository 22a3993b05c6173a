package invoice

import (
	"html"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/shopspring/decimal"

	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/internal/base/words"
	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/schemas"
)

func (o *office) page(month calendar.Month, payer string) string {
	o.Helper()
	all, err := NewPages(o.Context(), o.request(), o.show(month))
	o.must(err)
	page, err := all.Of(payer)
	o.must(err)
	return string(page)
}

var markup = regexp.MustCompile(`(?s)<head>.*</head>|<[^>]*>`)

// wantOnPage checks phrases of a page's text, whose cells are parted by one blank.
func (o *office) wantOnPage(page string, phrases ...string) {
	o.Helper()
	text := strings.Join(strings.Fields(html.UnescapeString(markup.ReplaceAllString(page, " "))), " ")
	for _, phrase := range phrases {
		o.wantText(text, phrase)
	}
}

func (o *office) wantNotOnPage(page string, unwanted ...string) {
	o.Helper()
	for _, word := range unwanted {
		if words.AsWord(word).MatchString(page) {
			o.Errorf("%q is on the page", word)
		}
	}
}

func TestAPageHasAllOfItsPayerAndNothingOfAnother(t *testing.T) {
	const acme = `</style><i>"Acme" & Co`
	unrated, doubted := runOn(february, "cyd", 2), runOn(february, "dov", 2)
	unrated.queue, doubted.doubts = "new", []string{schemas.DoubtZoneConflict}
	o := newOffice(t, runOn(january, "ada", 2), runOn(february, "ada", 3000), runOn(february, "abe", 1), runOn(february, "cyd", 2), unrated, doubted)
	o.write("groups.csv", "user_name,payer\na*,P-1\ncyd,\""+strings.ReplaceAll(acme, `"`, `""`)+"\"\n")
	o.close(january)
	o.add(runOn(january, "ada", 4))
	o.credit("2025-02,P-1,15,Outage", "2025-02,dov,5,")

	page := o.page(february, "P-1")
	o.wantOnPage(page, "Number 2025-02/P-1", "This is a draft",
		"Usage in February 2025 cpu · Core hours 3,001.00 0.50 1,500.50",
		"Adjustments to January 2025 cpu · Core hours 4.00 0.50 2.00",
		"Credits Outage · February 2025 −15.00 Total 1,487.50",
		"Core hours – abe 1.00 – ada 3,000.00 All 3,001.00")
	o.wantNotOnPage(page, "Acme", "cyd", "dov", "closed", "incomplete")

	page = o.page(february, acme)
	o.wantOnPage(page, "Billed to "+acme, "Some usage has no price")
	if o.wantNotOnPage(page, "P-1", "ada", "dov", "doubt"); strings.Contains(page, "<i>") || strings.Count(page, "</style>") != 1 {
		t.Errorf("the payer's name is markup in %s", page)
	}
	o.wantOnPage(o.page(february, "dov"), "leave a doubt", "Total, in your favour −4.00")
	o.wantText(o.show(february).Notes, "groups.csv gives no payer to dov,")
}

func TestTheClosedPageStaysAsItWas(t *testing.T) {
	unrated := runOn(january, "ada", 2)
	unrated.queue = "new"
	o := newOffice(t, runOn(january, "ada", 2), unrated, runOn(february, "ada", 2))
	o.write("groups.csv", "user_name,payer\nada,P-1\n")
	request := o.request()
	request.Force, request.Letterhead = true, Letterhead{Sender: "The centre\n1 Main Street", Currency: "EUR"}
	_, err := Close(t.Context(), request, january, load.ScratchDisk{})
	o.must(err)
	closed := o.page(january, "P-1")
	o.wantOnPage(closed, "The centre 1 Main Street", "Date 1 January 2026", "the month is closed", "has no price", "Total 1.00 EUR", "ada 4.00")
	o.wantNotOnPage(closed, "draft", "open")
	o.wantOnPage(o.page(february, "P-1"), "The centre", "Total 1.00 EUR")

	o.add(runOn(january, "ben", 2))
	o.write("groups.csv", "user_name,payer\nben,P-1\n")
	o.write("rates.csv", "core_hour\n2\n")
	request = o.request()
	request.Force, request.Currency = true, "CHF"
	_, err = Close(t.Context(), request, february, load.ScratchDisk{})
	o.must(err)
	again, err := Show(t.Context(), request, january, nil)
	o.must(err)
	o.wantText([]any{again.Currency, again.Notes}, "EUR [2025-01 keeps the currency")
	o.replace(january)
	if now := o.page(january, "P-1"); now != closed {
		t.Errorf("the page changed from\n%s\nto\n%s", closed, now)
	}
}

// An earlier release stored only the lines.
func TestWithoutStoredHoursAPageHasThemOnlyIfTheyGiveItsLines(t *testing.T) {
	o := newOffice(t, runOn(january, "ada", 2), runOn(january, "ben", 4), runOn(january, "cyd", 6))
	o.write("groups.csv", "user_name,payer\nada,P-1\nben,P-2\n")
	o.close(january)
	o.must(os.RemoveAll(o.path(detailsFolder)))
	o.write("groups.csv", "user_name,payer\nada,P-1\nben,P-2\ncyd,P-2\n")
	o.wantOnPage(o.page(january, "P-1"), "Total 1.00", "ada 2.00")
	o.wantOnPage(o.page(january, "P-2"), "Total 2.00")
	o.wantNotOnPage(o.page(january, "P-2"), "cyd", "ben")
	o.write("rates.csv", "nonsense")
	o.wantOnPage(o.page(january, "P-1"), "Total 1.00")
}

func TestNumbersKeepAllTheirDigits(t *testing.T) {
	for number, want := range map[string]string{"0.004": "0.00", "-0.004": "0.00", "-0.5": "−0.50", "999.995": "1,000.00", "-90071992547409.93": "−90,071,992,547,409.93"} {
		if got := twoPlaces(decimal.RequireFromString(number)); got != want {
			t.Errorf("%s: got %s, want %s", number, got, want)
		}
	}
}
