package site

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/internal/query"
	"github.com/joblake/joblake/schemas"
)

// openFiles opens a folder of files, whose names and texts alternate.
func openFiles(t *testing.T, namesAndTexts ...string) (*Site, error) {
	t.Helper()
	dir := t.TempDir()
	for file := range slices.Chunk(namesAndTexts, 2) {
		if err := os.WriteFile(filepath.Join(dir, file[0]), []byte(file[1]), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return Open(dir)
}

func mustOpen(t *testing.T, namesAndTexts ...string) *Site {
	t.Helper()
	files, err := openFiles(t, namesAndTexts...)
	if err != nil {
		t.Fatalf("%v\n%s", err, namesAndTexts)
	}
	return files
}

func on(month time.Month, day int) calendar.Day {
	return calendar.Date(2025, month, day)
}

func traitsOf(attempt schemas.Attempt) *query.Traits {
	return (&query.Row{Job: &query.Job{Cluster: "hpc"}, Attempt: &attempt}).Traits()
}

// savedForms returns a file as spreadsheets save it. Its cells are parted by |, and its one date is 2025-03-15.
func savedForms(t *testing.T, cells string) map[string]string {
	t.Helper()
	clean := strings.ReplaceAll(cells, "|", ",")
	german := strings.NewReplacer("|", ";", ".", ",", "2025-03-15", "15.3.2025", "\n", "\r\n").Replace(cells)
	header, rows, _ := strings.Cut(clean, "\n")
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(cells, "|", "\t"))
	if err != nil {
		t.Fatal(err)
	}
	return map[string]string{
		"clean":            clean,
		"German":           "\ufeff" + german + ";;\r\n",
		"American":         strings.Replace(clean, "2025-03-15", "3/15/2025", 1),
		"British":          strings.Replace(clean, "2025-03-15", "15/03/2025 00:00", 1),
		"month by name":    strings.Replace(clean, "2025-03-15", "15 march 2025", 1),
		"typed into Excel": strings.Replace(clean, "2025-03-15", "15-Mar-25", 1),
		"Unicode text":     utf16,
		"old Mac":          strings.ReplaceAll(clean, "\n", "\r"),
		"title and spaces": "Our cluster,,\n,,\n" + strings.ToUpper(strings.ReplaceAll(header, "_", " ")) + "\n,,\n" + strings.ReplaceAll(rows, ",", " , "),
	}
}

func TestGroupsInEachSavedForm(t *testing.T) {
	for form, text := range savedForms(t, "user_name|account|from|cost_centre\nada||2025-03-15|Ökologie\n|phys*||Physics\n") {
		groups := mustOpen(t, "Groups.csv", text).Groups
		ada := traitsOf(schemas.Attempt{UserName: "ada", Account: "phys-lab"})
		got := fmt.Sprint(groups.Names(), groups.Of(ada, on(3, 14)), groups.Of(ada, on(3, 15)), groups.Of(traitsOf(schemas.Attempt{Account: "astrophys"}), on(3, 15)))
		if want := "[cost_centre] [Physics] [Ökologie] []"; got != want {
			t.Errorf("%s: got %s, want %s", form, got, want)
		}
	}
}

func TestRatesInEachSavedForm(t *testing.T) {
	for form, text := range savedForms(t, "name|outcome|to|core_hour|gpu_hour\nfree|node_fail|||\nold||2025-03-15|0.05|2.675\nnew|||0.06|\n") {
		rates, job := mustOpen(t, RatesFile, text).Rates, traitsOf(schemas.Attempt{Outcome: schemas.Completed})
		got := fmt.Sprint(rates.Of(job, on(3, 15)).Prices, rates.Of(job, on(3, 16)).Prices, rates.Of(traitsOf(schemas.Attempt{Outcome: schemas.NodeFail}), on(1, 1)).Name)
		if want := "[0.05 2.675 0 0] [0.06 0 0 0]free"; got != want {
			t.Errorf("%s: got %s, want %s", form, got, want)
		}
	}
}

func TestAllocationsInEachSavedForm(t *testing.T) {
	for form, text := range savedForms(t, "name|account|from|core_hours|charge\nPHY-1|phys*|2025-03-15|20000|\nAll||2025-03-15|0|12.5\n") {
		all := mustOpen(t, AllocationsFile, text).Allocations
		physics, biology := traitsOf(schemas.Attempt{Account: "physics"}), traitsOf(schemas.Attempt{Account: "bio"})
		got := fmt.Sprint(all.Of(physics, on(3, 14)), all.Of(physics, on(3, 15)), all.Of(biology, on(3, 15)))
		for _, row := range all.Rows {
			got += fmt.Sprint(" ", row.Name, row.Awards[0], row.Awards[4])
		}
		if want := "[] [0 1] [1] PHY-1{20000 true} {0 false} All{0 true} {12.5 true}"; got != want {
			t.Errorf("%s: got %s, want %s", form, got, want)
		}
	}
}

func TestCreditsInEachSavedForm(t *testing.T) {
	for form, text := range savedForms(t, "month|payer|amount|name\n2025-03-15|P-1|15.5|Outage\n2025-04|Ökologie|4|\n") {
		var got []string
		for _, row := range mustOpen(t, CreditsFile, text).Credits.Rows {
			got = append(got, fmt.Sprint(row.Month, " ", row.Payer, " ", row.Amount, " ", row.Name))
		}
		if want := []string{"2025-03 P-1 15.5 Outage", "2025-04 Ökologie 4 "}; !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", form, got, want)
		}
	}
	for month := range strings.SplitSeq("2025-3,202503,03/2025,3.2025,Mar-25,march 2025,01.03.2025,2025-03-01 00:00", ",") {
		if got := mustOpen(t, CreditsFile, "month,payer,amount\n"+month+",P-1,1").Credits.Rows[0].Month; got != on(3, 1).Month() {
			t.Errorf("%s: got %s", month, got)
		}
	}
}

func TestAnAwardMayHaveMarksBetweenThousands(t *testing.T) {
	for _, text := range []string{"name,from,charge\na,2025-01-01,\"$1,500\"", "name;from;charge\na;1.1.2025;1.500 €"} {
		if got := mustOpen(t, AllocationsFile, text).Allocations.Rows[0].Awards[4].Decimal.String(); got != "1500" {
			t.Errorf("%q: got %s", text, got)
		}
	}
}

func TestRatesMatchLabels(t *testing.T) {
	const groups = "account,from,kind,name,notes,queue,partition\nchem,2025-03-15,external,Acme,x,,\nphys,,internal,,,,west\n"
	const rates = "name,kind,partition,notes,core_hour\nwest,,west,y,3\noutside,ext*,,y,2\nlabelled,*,,,1\nother,,,,0\n"
	files := mustOpen(t, GroupsFile, groups, RatesFile, rates)
	chem, phys := traitsOf(schemas.Attempt{Account: "chem"}), traitsOf(schemas.Attempt{Account: "phys"})
	got := []string{files.Rates.Of(chem, on(3, 14)).Name, files.Rates.Of(chem, on(3, 15)).Name, files.Rates.Of(phys, on(3, 15)).Name}
	if want := []string{"other", "outside", "west"}; !slices.Equal(got, want) || !slices.Equal(files.Rates.Columns(), []string{"account"}) {
		t.Errorf("got %q by %q, want %q", got, files.Rates.Columns(), want)
	}
	if _, err := openFiles(t, GroupsFile, groups, RatesFile, "kind,core_hour\next*,1\nexternal,2"); !strings.Contains(fmt.Sprint(err), "line 3: this row can never") {
		t.Errorf("got %v for a hidden row", err)
	}
}

func TestALabelThatNoGroupHasIsAMismatch(t *testing.T) {
	for cell, isKnown := range map[string]bool{"external": true, "ext*": true, "External": false, "extrenal": false} {
		files := mustOpen(t, GroupsFile, "account,kind\nchem,external\n,internal", RatesFile, "kind,core_hour\n"+cell+",2\n,1")
		got := strings.Join(files.Mismatches(NewSeen(), nil, calendar.AllDays), "\n")
		if isKnown != (got == "") || !isKnown && !strings.Contains(got, "line 2: the kind "+cell+" matches nothing, as groups.csv gives only external, internal") {
			t.Errorf("%s: got %q", cell, got)
		}
	}
}

func TestCapacityInEachSavedForm(t *testing.T) {
	for form, text := range savedForms(t, "cluster|from|cores|gpus\nhpc||4096|8\nhpc|2025-03-15|-96|\n") {
		rows := mustOpen(t, CapacityFile, text).Capacity.Rows
		want := []CapacityRow{
			{Moment{Day: calendar.AllDays.First}, Moment{Day: calendar.AllDays.Last + 1}, "hpc", "", 4096, 8},
			{Moment{Day: on(3, 15)}, Moment{Day: calendar.AllDays.Last + 1}, "hpc", "", -96, 0},
		}
		if !slices.Equal(rows, want) {
			t.Errorf("%s: got %v, want %v", form, rows, want)
		}
	}
}

func TestPricesAsASpreadsheetShowsThem(t *testing.T) {
	for text, want := range map[string]string{
		"name,core_hour\na,$0.05":        "0.05",
		"name,core_hour\na,\"1,250.50\"": "1250.5",
		"name;core_hour\na;1.250,50 €":   "1250.5",
		"name;core_hour\na;0.05":         "0.05",
		"name;core_hour\na;1,500":        "1.5",
		"name,core_hour\na,5E-03":        "0.005",
		"core_hour\n0,05":                "0.05",
	} {
		if got := mustOpen(t, RatesFile, text).Rates.rates[0].Prices[0].String(); got != want {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
}

func TestAFarYearOfTwoDigitsLeavesItsRowInForce(t *testing.T) {
	for _, days := range []string{",31-Dec-99", ",12/31/99", "1-Jan-70,", "1/1/70,", "01.01.99,31.12.99", "1-Jan-25,12/31/68"} {
		rates := mustOpen(t, RatesFile, "from,to,name,core_hour\n"+days+",own,1\n,,other,2").Rates
		if got := rates.Of(traitsOf(schemas.Attempt{}), on(3, 15)).Name; got != "own" {
			t.Errorf("%s: got the rate %s", days, got)
		}
	}
}

func TestAPatternFitsTheWholeValue(t *testing.T) {
	for pattern, want := range map[string]string{
		"phys": "phys", "phys*": "phys phys-lab", "*phys": "phys astrophys", "*s*s": "astrophys", "ph*hys": "", "*": "phys phys-lab astrophys",
	} {
		cell := matchCell{pieces: strings.Split(pattern, "*")}
		fitting := slices.DeleteFunc([]string{"phys", "phys-lab", "astrophys", ""}, func(text string) bool { return !cell.fits(text) })
		if got := strings.Join(fitting, " "); got != want {
			t.Errorf("%s fits %q, want %q", pattern, got, want)
		}
	}
}

func TestAFaultNamesItsFileLineAndCause(t *testing.T) {
	latin1, _ := charmap.Windows1252.NewEncoder().String("account,department\nbio,Ökologie\n")
	for _, c := range []struct{ name, text, want string }{
		{GroupsFile, latin1, `line 2: this is not UTF-8 text; save the file as "CSV UTF-8"`},
		{GroupsFile, "from,department\n2025-02-30,a", "line 2: from \"2025-02-30\" is not a day"},
		{GroupsFile, "from,department\n03/04/2025,a", "line 2: from \"03/04/2025\" could begin with the day or with the month"},
		{GroupsFile, "from,department\n15-3-25,a", "line 2: from \"15-3-25\" has no year of four digits"},
		{GroupsFile, "from,to,department\n2025-06-30,2025-03-14,a", "line 2: from 2025-06-30 is after to"},
		{GroupsFile, "account,department\nphys*,a\n\nphys-lab,b", "line 4: this row can never match, since line 2"},
		{GroupsFile, "account,state\nphys,a", "line 1: a label cannot be called \"state\""},
		{RatesFile, "from,to,core_hour\n,2025-03-14,1\n2025-03-15,,2\n,,3", "line 4: this row can never match"},
		{RatesFile, "outcome,core_hour\ncrashed,1", "line 2: there is no outcome \"crashed\""},
		{RatesFile, "name,core_hour,gpu_huor\na,1,2", "gpu_huor"},
		{RatesFile, "name,queue\na,b", "line 1: there is no column of prices"},
		{RatesFile, "name,core_hour\na,NaN", "line 2: core_hour \"NaN\" is not a number"},
		{RatesFile, "name;core_hour\na;0€05", "line 2: core_hour \"0€05\" is not a number"},
		{CreditsFile, "month;payer;amount\n2025-03;P-1;12 €500", "line 2: amount \"12 €500\" is not a number"},
		{RatesFile, "name;core_hour\na;1.500", "line 2: core_hour \"1.500\" could have decimals or thousands"},
		{RatesFile, "name,core_hour\na,0,05", "line 2: "},
		{RatesFile, "", "line 1: found no header"},
		{AllocationsFile, "name,from,core_hours\na,2025-01-01,5\nTotal,,5", "line 3: from is empty"},
		{AllocationsFile, "from,core_hours\n2025-01-01,5", "line 1: there is no column name"},
		{AllocationsFile, "name,from,core_hours\na,2025-01-01,", "line 2: the row awards nothing"},
		{AllocationsFile, "name,from,core_hours\na,2025-01-01,-5", "line 2: core_hours \"-5\" is negative"},
		{AllocationsFile, "name,from,core_hours\na,2025-01-01,1.500", "line 2: core_hours \"1.500\" could have decimals or thousands"},
		{AllocationsFile, "name,from,faculty,charge\na,2025-01-01,b,5", "line 1: there is no column \"faculty\""},
		{CreditsFile, "month,payer,amount\n2025.1,P-1,5", "line 2: month \"2025.1\" is no month, or could be two"},
		{CreditsFile, "month,payer,amount\n3/1/2025,P-1,5", "line 2: month \"3/1/2025\" is no month, or could be two"},
		{CreditsFile, "month,payer,amount\n2025-03,,5", "line 2: payer is empty"},
		{CreditsFile, "month,payer,amount\n2025-03,P-1,-5", "line 2: amount \"-5\" is negative"},
		{CreditsFile, "month,account,amount\n2025-03,bio,5", "line 1: there is no column \"account\""},
		{CapacityFile, "cluster,cores\nhpc,2.5", "line 2: cores \"2.5\" is not a whole number"},
		{CapacityFile, "cluster,cores\nhp*,2", "line 2: capacity takes no *"},
		{CapacityFile, "queue,cores\nbatch,2", "line 1: there is no column cluster"},
		{CapacityFile, "cluster,account,cores\nhpc,bio,2", "account"},
	} {
		if _, err := openFiles(t, c.name, c.text); err == nil || !strings.Contains(err.Error(), c.name+", line ") || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q: got %v, want %s", c.text, err, c.want)
		}
	}
}

func TestAFolderNeedNotExist(t *testing.T) {
	if files, err := Open(filepath.Join(t.TempDir(), "site")); err != nil || files.Rates != nil || files.Labels() != nil {
		t.Errorf("got %+v, %v; want no files", files, err)
	}
}

func TestAnAliasIsALabelOnlyWhereItCannotMeanItsColumn(t *testing.T) {
	for header, want := range map[string]string{
		"User,Partition,department": "[user_name queue] [department]",
		"user_name,user,department": "[user_name] [user department]",
		"partition,queue,size":      "[queue] [partition size]",
		"account,user,partition":    "[user_name account] [partition]",
	} {
		groups := mustOpen(t, GroupsFile, header+"\na,b,c\n").Groups
		if got := fmt.Sprint(groups.Columns(), groups.Names()); got != want {
			t.Errorf("%s: got %s, want %s", header, got, want)
		}
	}
}
