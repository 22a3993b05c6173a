package schemas

import (
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
)

func sampleEvent() *Event {
	return &Event{
		Scheduler: HTCondor, JobID: "12.0", JobNumber: IntOf(12), EventTime: Unix(1_700_000_000), EventSeq: IntOf(0),
		RecordKind: KindEvent, EventType: TypeUsage, EventCode: "006", MemoryBytes: IntOf(0), CPUSeconds: FloatOf(-0.5),
		Attrs: []Attr{{"Size", "1024"}, {"ResidentSetSize", "900"}}, SourceLine: IntOf(7), SourceProvisional: BoolOf(false),
	}
}

func TestZeroIsNotNull(t *testing.T) {
	if !IntOf(0).Valid() || !FloatOf(0).Valid() || !Unix(0).Valid() || !BoolOf(false).Valid() {
		t.Error("a known zero reads as NULL")
	}
	if (Int{}).Add(Int{}).Valid() || (Float{}).Add(Float{}).Valid() || Unix(1).SecondsSince(Time{}).Valid() || FloatOf(math.NaN()).Valid() {
		t.Error("something unknown became a value")
	}
	if got := (Time{}).Min(Unix(5)).Min(Time{}); got != Unix(5) {
		t.Errorf("Min = %v", got)
	}
}

func TestNumbersKeepValueAndOrder(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 1000 {
		a, b := random.Int64()>>random.IntN(63)-1000, random.Int64N(2000)-1000
		if got := IntOf(a).Max(IntOf(b)).Max(Int{}).Value(); got != max(a, b) {
			t.Fatalf("Max(%d, %d) = %d", a, b, got)
		}
		x, y := random.NormFloat64()*1e9, random.NormFloat64()
		if got := FloatOf(x).Max(FloatOf(y)).Max(Float{}).Value(); got != max(x, y) {
			t.Fatalf("Max(%g, %g) = %g", x, y, got)
		}
	}
}

func TestPackedRowsComeBackWhole(t *testing.T) {
	event := sampleEvent()
	event.Command, event.SourceCopies = strings.Repeat("x", 70_000), []string{"a", strings.Repeat("é", 200)}
	got := Event{JobName: "left over"}
	packed := Row(Events.Pack(nil, event))
	Events.Unpack(packed, &got)
	if !reflect.DeepEqual(&got, event) {
		t.Errorf("got %+v", got)
	}
	if read := Events.UnpackBefore(Events.Index("attrs"), packed, &got); got.Attrs != nil || got.Command != event.Command || len(read) >= len(packed) {
		t.Errorf("the columns before attrs hold %+v", got)
	}
}

func TestAnEmptyListIsNotNull(t *testing.T) {
	values := Jobs.Values(&Job{Findings: []string{}})
	if findings, ok := values["findings"].([]string); !ok || len(findings) != 0 || values["hosts"] != nil {
		t.Errorf("findings %#v, hosts %#v", values["findings"], values["hosts"])
	}
}

func TestFindStepsOverNumbersAndTexts(t *testing.T) {
	row := Row(Events.Pack(nil, &Event{JobID: strings.Repeat("7", 300), JobNumber: IntOf(7), Host: "cn1"}))
	if at, found := row.Find(Events.Index("host")); !found {
		t.Error("the host was not found")
	} else if host, _ := row.Text(at); host != "cn1" {
		t.Errorf("the host is %q", host)
	}
	if _, found := row.Find(Events.Index("exit_code")); found {
		t.Error("a NULL was found")
	}
}

func TestCleanMendsEachTextAndAttr(t *testing.T) {
	event := Event{JobName: "caf\xe9", Host: "café", Attrs: []Attr{{"\xff", "a\xffb"}}}
	Events.Clean(&event)
	want := Event{JobName: "caf\uFFFD", Host: "café", Attrs: []Attr{{"\uFFFD", "a\uFFFDb"}}}
	if !reflect.DeepEqual(event, want) {
		t.Errorf("got %q, %q and %q", event.JobName, event.Host, event.Attrs)
	}
}

func TestLeadingNumber(t *testing.T) {
	for id, want := range map[string]Int{
		"869997.0": IntOf(869997), "123_[4-9]": IntOf(123), "7+1": IntOf(7), "-1.-1": IntOf(-1), "0": IntOf(0),
		"": {}, "-": {}, "x1": {}, "99999999999999999999": {},
	} {
		if got := LeadingNumber(id); got != want {
			t.Errorf("LeadingNumber(%q) = %v, want %v", id, got, want)
		}
	}
}

func TestColumnsAreNamedAndDescribed(t *testing.T) {
	for _, table := range Tables() {
		for i, column := range table.Columns {
			isPathKey := slices.Contains([]string{"", "cluster", table.MonthKey}, column.Name)
			if isPathKey || table.Index(column.Name) != i || !strings.HasSuffix(column.Doc, ".") {
				t.Errorf("%s: %+v", table.Name, column)
			}
		}
	}
}

// BenchmarkPack is the case for unsafe: merely finding the filled fields by
// reflection costs more than packing them.
func BenchmarkPack(b *testing.B) {
	event := sampleEvent()
	b.Run("offsets", func(b *testing.B) {
		var packed []byte
		for b.Loop() {
			packed = Events.Pack(packed[:0], event)
		}
	})
	b.Run("reflection", func(b *testing.B) {
		for b.Loop() {
			row, filled := reflect.ValueOf(event).Elem(), 0
			for i := range row.NumField() {
				if !row.Field(i).IsZero() {
					filled++
				}
			}
		}
	})
}

// BenchmarkBorrow turns a unit of spilled rows into a string, with and without a copy.
func BenchmarkBorrow(b *testing.B) {
	spilled := make([]byte, 8<<20)
	var row Row
	b.Run("borrowed", func(b *testing.B) {
		for b.Loop() {
			row = Borrow(spilled)
		}
	})
	b.Run("copied", func(b *testing.B) {
		for b.Loop() {
			row = Row(spilled)
		}
	})
	b.Log(len(row), "bytes")
}
