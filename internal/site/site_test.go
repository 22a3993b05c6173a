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

func openFile(t *testing.T, name, text string) (*Site, error) {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return Open(dir)
}

func mustOpen(t *testing.T, name, text string) *Site {
	t.Helper()
	files, err := openFile(t, name, text)
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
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

func TestCapacityInEachSavedForm(t *testing.T) {
	for form, text := range savedForms(t, "cluster|from|cores|gpus\nhpc||4096|8\nhpc|2025-03-15|-96|\n") {
		rows := mustOpen(t, CapacityFile, text).Capacity.Rows
		want := []CapacityRow{{calendar.AllDays, "hpc", "", 4096, 8}, {calendar.Days{First: on(3, 15), Last: calendar.AllDays.Last}, "hpc", "", -96, 0}}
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
		{RatesFile, "name;core_hour\na;1.500", "line 2: core_hour \"1.500\" could have decimals or thousands"},
		{RatesFile, "name,core_hour\na,0,05", "line 2: "},
		{RatesFile, "", "line 1: found no header"},
		{CapacityFile, "cluster,cores\nhpc,2.5", "line 2: cores \"2.5\" is not a whole number"},
		{CapacityFile, "cluster,cores\nhp*,2", "line 2: capacity takes no *"},
		{CapacityFile, "queue,cores\nbatch,2", "line 1: there is no column cluster"},
		{CapacityFile, "cluster,account,cores\nhpc,bio,2", "account"},
	} {
		if _, err := openFile(t, c.name, c.text); err == nil || !strings.Contains(err.Error(), c.name+", line ") || !strings.Contains(err.Error(), c.want) {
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
