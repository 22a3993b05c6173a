package condorxml

import (
	"strings"
	"testing"

	"github.com/joblake/joblake/extract/internal/formattest"
)

const samplePath = "testdata/events-25.xml"

const start = `<c>
    <a n="Cluster"><i>7</i></a>
    <a n="Proc"><i>1</i></a>
    <a n="EventTypeNumber"><i>1</i></a>
    <a n="EventTime"><s>2026-12-25T11:33:03.882</s></a>
    <a n="ExecuteProps"><c>
        <a n="Memory"><r>2.560000000000000E+02</r></a>
    </c></a>
    <a n="ExecuteHost"><s>&lt;10.0.0.7:9618?noUDP&amp;alias=n7&gt;</s></a>
</c>
`

func TestSuite(t *testing.T) { formattest.Run(t, Format, start+start, formattest.File(t, samplePath)) }

func TestGolden(t *testing.T) { formattest.Golden(t, Format, samplePath) }

func FuzzParse(f *testing.F) { formattest.Fuzz(f, Format, start+start) }

func BenchmarkParse(b *testing.B) { formattest.Benchmark(b, Format, formattest.File(b, samplePath)) }

func TestEvent(t *testing.T) {
	text := "<?xml version=\"1.0\"?>\n<eventlog>\n" + strings.Replace(start, "noUDP", "\x1b\xff", 1) + "</eventlog>\n"
	events, rejects, err := formattest.Parse(t, Format, text, nil, 0)
	if err != nil || len(events) != 1 || len(rejects) != 0 {
		t.Fatal(len(events), rejects, err)
	}
	formattest.Want(t, events[0], map[string]string{
		"job_id": "7.1", "event_code": "001", "event_time": "2026-12-25T11:33:03.882Z",
		"host": "n7", "alloc_memory_bytes": "268435456", "source_line": "3",
	})
}

func TestACutRecordCostsNoOther(t *testing.T) {
	for cut := len("<c>"); cut < len(start)-1; cut++ {
		events, rejects, err := formattest.Parse(t, Format, start+start[:cut]+start+start, nil, 0)
		if err != nil || len(events) != 3 || len(rejects) == 0 {
			t.Errorf("cut after %q: %d events, rejects %v, error %v", start[max(0, cut-20):cut], len(events), rejects, err)
		}
	}
}

func TestDepthLimit(t *testing.T) {
	deep := `<c><a n="x">` + strings.Repeat("<l>", 100) + strings.Repeat("</l>", 100) + "</a></c>\n"
	events, rejects, _ := formattest.Parse(t, Format, deep+start, nil, 0)
	if len(events) != 1 || len(rejects) != 1 || !strings.Contains(rejects[0].Reason, "limit of 64") {
		t.Errorf("%d events, rejects %v", len(events), rejects)
	}
}

func TestAListOfAds(t *testing.T) {
	const list = `<a n="Devices"><l><c><a n="Id"><i>0</i></a></c> <c><a n="Id"><s>b</s></a></c></l></a>`
	listed := strings.Replace(start, "<c>", "<c>"+list, 1)
	events, rejects, err := formattest.Parse(t, Format, listed+"<c>"+list+`<a n="x">`+start+start, nil, 0)
	if err != nil || len(events) != 3 || len(rejects) != 1 {
		t.Fatal(len(events), rejects, err)
	}
	formattest.Want(t, events[0], map[string]string{"attrs.Devices": `{ [ Id = 0 ],[ Id = "b" ] }`})
}
