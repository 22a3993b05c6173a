package condortext

import (
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/joblake/joblake/extract/internal/formattest"
	"github.com/joblake/joblake/schemas"
)

type columns = map[string]string

const (
	submit  = "000 (490.000.000) 2024-05-14 08:00:00 Job submitted from host: <192.0.2.10:9618>\n...\n"
	release = "013 (491.002.000) 2024-05-14 09:00:00 Job was released.\n\tvia condor_release (by user ann)\n...\n"
	exit    = "005 (490.000.000) 2024-05-14 08:30:00 Job terminated.\n\t(1) Normal termination (return value 3)\n...\n"
)

var samples = []string{"testdata/evictions-23.log", "testdata/mixed-25.log"}

func TestSuite(t *testing.T) {
	formattest.Run(t, Format, submit+exit+release, formattest.File(t, samples[0]), formattest.File(t, samples[1]))
}

func TestGolden(t *testing.T) {
	for _, path := range samples {
		formattest.Golden(t, Format, path)
	}
}

func FuzzParse(f *testing.F) {
	formattest.Fuzz(f, Format, submit+exit+release, formattest.File(f, samples[0]), formattest.File(f, samples[1]))
}

func BenchmarkParse(b *testing.B) { formattest.Benchmark(b, Format, formattest.File(b, samples[0])) }

func parse(t *testing.T, text string, zone *time.Location, year int) ([]schemas.Event, []formattest.Reject) {
	t.Helper()
	events, rejects, err := formattest.Parse(t, Format, text, zone, year)
	if err != nil {
		t.Fatal(err)
	}
	return events, rejects
}

// checkEvent parses one event from its code and what follows its time.
func checkEvent(t *testing.T, code, text string, want columns) {
	t.Helper()
	events, rejects := parse(t, code+" (012.003.000) 2024-05-14 08:00:00 "+text+"\n...\n", nil, 0)
	if len(events) != 1 || len(rejects) != 0 {
		t.Fatalf("%d events, rejects %v", len(events), rejects)
	}
	formattest.Want(t, events[0], want)
}

func TestPastedText(t *testing.T) {
	const hard = "\u00a0"
	checkEvent(t, "005", "Job terminated.\n"+hard+" (1) Normal termination (return value 3)\n"+hard+"\n"+
		hard+hard+"Usr 0 00:01:00, Sys 0 00:00:05"+hard+" – "+hard+"Run Remote Usage",
		columns{"exit_code": "3", "cpu_seconds": "65"})
}

func TestFraming(t *testing.T) {
	for name, test := range map[string]struct {
		text, codes string
		rejectLines []int64
	}{
		"prose around":       {"Help!\n100 (5%) of them...\n...\n" + submit + "Then:\n" + release + "Why?", "000 013", nil},
		"dots glued by cat":  {strings.TrimSuffix(submit, "\n") + release, "000 013", nil},
		"prose glued by cat": {submit + "the end" + release, "000 013", nil},
		"ellipsis":           {strings.ReplaceAll(submit+release, "...", "…"), "000 013", nil},
		"dots in a reason":   {strings.Replace(release, "via", "... via", 1), "013", nil},
		"unpadded id":        {strings.Replace(submit, "490.000.000", "1.0.0", 1), "000", nil},
		"torn tail":          {submit + exit[:70], "000", []int64{3}},
		"two dots":           {submit + strings.TrimSuffix(exit, ".\n"), "000", []int64{3}},
		"lost dots":          {strings.TrimSuffix(exit, "...\n") + release, "013", []int64{1}},
		"torn in mid-line":   {exit[:70] + release, "013", []int64{1}},
		"torn in its header": {submit + exit[:25] + release, "000 013", []int64{3}},
		"torn in its code":   {submit + exit[:2] + release, "000 013", nil},
		"hole from NFS":      {exit[:70] + strings.Repeat("\x00", 4096) + release, "013", []int64{1}},
		"bad id":             {submit + strings.Replace(exit, "490.000", "490.x", 1) + release, "000 013", []int64{3}},
		"no such date":       {strings.Replace(exit, "05-14", "02-30", 1) + release, "013", []int64{1}},
		"other date form":    {strings.Replace(exit, "2024-05-14", "14.5.24", 1) + release, "013", []int64{1}},
		"no line ends":       {strings.Repeat(strings.ReplaceAll(submit, "\n", " "), 50_000) + release, "013", []int64{1}},
		"XML in between":     {submit + "<c>\n<a n=\"EventTypeNumber\"><i>1</i></a>\n</c>\n" + release, "000 013", []int64{4}},
		"global header":      {"008 (-01.-01.-01) 2024-06-01 00:00:00 Global JobLog: ctime=1 id=x    \n...\n" + submit, "000", nil},
	} {
		t.Run(name, func(t *testing.T) {
			events, rejects := parse(t, test.text, nil, 0)
			var codes []string
			for _, event := range events {
				codes = append(codes, event.EventCode)
			}
			if got := strings.Join(codes, " "); got != test.codes || len(rejects) != len(test.rejectLines) {
				t.Fatalf("codes %q and rejects %v, want %q and rejects at %v", got, rejects, test.codes, test.rejectLines)
			}
			for i, reject := range rejects {
				if reject.Line != test.rejectLines[i] {
					t.Errorf("reject at line %d, want %d", reject.Line, test.rejectLines[i])
				}
			}
		})
	}
}

func TestIDs(t *testing.T) {
	for id, want := range map[string]columns{
		"869997.000.000":     {"job_id": "869997.0", "job_number": "869997", "step_id": "NULL"},
		"128.-01.000":        {"job_id": "128.-1"},
		"000.2147483647.001": {"job_id": "0.2147483647", "step_id": "1"},
	} {
		events, _ := parse(t, strings.Replace(submit, "490.000.000", id, 1), nil, 0)
		formattest.Want(t, events[0], want)
	}
}

func TestTimes(t *testing.T) {
	chicago, err := time.LoadLocation("America/Chicago")
	if err != nil {
		t.Fatal(err)
	}
	at := func(stamps ...string) string {
		var log strings.Builder
		for _, stamp := range stamps {
			log.WriteString(strings.Replace(submit, "2024-05-14 08:00:00", stamp, 1))
		}
		return log.String()
	}
	closedAt := func(utc string) string {
		return "005 (001.000.000) 2024-11-03 01:30:00 Job terminated.\n\tJob terminated of its own accord at " + utc + ".\n...\n"
	}
	for name, test := range map[string]struct{ text, last string }{
		"local":            {at("2024-05-14 08:00:00"), "2024-05-14T13:00:00Z"},
		"fraction and Z":   {at("2024-05-14T08:00:00.327Z"), "2024-05-14T08:00:00.327Z"},
		"yearless":         {at("12/25 11:25:53"), "2023-12-25T17:25:53Z"},
		"New Year":         {at("12/31 23:59:59", "01/01 00:00:01"), "2024-01-01T06:00:01Z"},
		"repeated hour":    {at("2024-11-03 01:50:00", "2024-11-03 01:10:00"), "2024-11-03T07:10:00Z"},
		"closed in summer": {at("2024-11-03 01:45:00") + closedAt("2024-11-03T06:29:59Z"), "2024-11-03T06:30:00Z"},
		"closed in winter": {closedAt("2024-11-03T07:29:59Z") + at("2024-11-03 01:31:00"), "2024-11-03T07:31:00Z"},
		"header from later": {"008 (-01.-01.-01) 03/01 00:00:00 Global JobLog: ctime=1\n...\n" + at("01/05 00:00:00"),
			"2023-01-05T06:00:00Z"},
	} {
		events, _ := parse(t, test.text, chicago, 2023)
		if got := events[len(events)-1].EventTime.String(); got != test.last {
			t.Errorf("%s: the last event is at %s, want %s", name, got, test.last)
		}
	}
	if _, rejects := parse(t, at("02/29 10:00:00"), nil, 2023); len(rejects) != 1 || !strings.Contains(rejects[0].Reason, "--year") {
		t.Errorf("29 February 2023 gave the rejects %v", rejects)
	}
}

func TestCollapsedBlanksGiveTheSameEvents(t *testing.T) {
	for _, path := range samples {
		text := formattest.File(t, path)
		want, _ := parse(t, text, nil, 0)
		got, _ := parse(t, regexp.MustCompile(`[ \t]+`).ReplaceAllString(text, " "), nil, 0)
		if len(got) != len(want) {
			t.Fatalf("%d events, want %d", len(got), len(want))
		}
		for i := range want {
			columns := formattest.Columns(&want[i])
			delete(columns, "attrs.AvailableGPUs") // An empty list has two blanks.
			formattest.Want(t, got[i], columns)
		}
	}
}
