package parse_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/joblake/joblake/pipeline/internal/steptest"
	"github.com/joblake/joblake/schemas"
)

var (
	first  = steptest.Header + steptest.Row("1", "1", "2025-01-10")
	second = steptest.Row("2", "2", "2025-01-11")
	third  = steptest.Row("3", "3", "2025-01-12")
)

func TestCopiesInDifferentTasksAreOneLogUnderTheFirstPath(t *testing.T) {
	lake := steptest.New(t)
	parsed := lake.Parse(map[string]string{"a": first, "b": first, "c": "no log\n"})
	if logs := lake.Catalog.Logs; len(logs) != 1 || filepath.Base(logs[0].Path) != "a" {
		t.Errorf("logs: %+v", logs)
	}
	if got := [4]int{parsed.Loaded, parsed.Unchanged, parsed.Skipped, int(parsed.Records)}; got != [4]int{1, 1, 1, 1} {
		t.Errorf("loaded, unchanged, skipped, records: %v", got)
	}
}

func TestOfTwoFilesThatContinueALogTheSecondIsNew(t *testing.T) {
	lake := steptest.New(t)
	lake.Load(map[string]string{"a": first})
	id := lake.Catalog.Logs[0].ID
	parsed := lake.Parse(map[string]string{"a": first + second, "b": first + third})
	// One record is new in a, and both are in b.
	if logs := lake.Catalog.Logs; len(logs) != 2 || logs[0].ID != id || filepath.Base(logs[1].Path) != "b" || parsed.Records != 3 {
		t.Errorf("%d records in logs %+v", parsed.Records, logs)
	}
}

func TestARepeatedRowIsSpilledOnceForEachSegment(t *testing.T) {
	lake := steptest.New(t)
	parsed := lake.Parse(map[string]string{"a": steptest.Header + strings.Repeat(second+third, 100)})
	var lines []int64
	for _, event := range steptest.Spilled(lake, schemas.Events, parsed.Events) {
		lines = append(lines, event.SourceLine.Value())
	}
	if !slices.Equal(lines, []int64{2, 3}) || parsed.Records != 200 {
		t.Errorf("%d records, spilled from lines %v", parsed.Records, lines)
	}
}

func TestAGrownLogIsParsedFromItsResumePoint(t *testing.T) {
	const events = 3000
	event := func(job int) string {
		return fmt.Sprintf("008 (%d.000.000) 2025-01-10 %02d:%02d:00 %s\n...\n", job, job/600, job/10%60, strings.Repeat("x", 1000))
	}
	const bad = "001 (8.000.000) 2025-13-45 08:00:00 Job executing on host: <192.0.2.2:9618>\n...\n"
	var text strings.Builder
	text.WriteString(event(0) + bad)
	for job := 1; job < events; job++ {
		text.WriteString(event(job))
	}
	for name, added := range map[string]string{"in order": event(events), "older than the resume point": event(5)} {
		t.Run(name, func(t *testing.T) {
			lake := steptest.New(t)
			lake.Load(map[string]string{"log": text.String()})
			if saved := lake.Catalog.Logs[0].ResumePoint; saved == nil || saved.EndBytes < 1<<20 || saved.Rejected != 1 {
				t.Fatalf("resume point: %+v", saved)
			}
			lake.Load(map[string]string{"log": text.String() + added + bad})
			source := steptest.Stored(lake, schemas.Sources)[0]
			got := [4]int{
				len(steptest.Stored(lake, schemas.Events)), len(steptest.Stored(lake, schemas.Rejects)),
				int(source.Records.Value()), int(source.Rejected.Value()),
			}
			if got != [4]int{events + 1, 2, events + 1, 2} || source.Timezone != "UTC" || source.FirstEventTime.String() != "2025-01-10T00:00:00Z" {
				t.Errorf("events, rejects, and the same in sources: %v; %+v", got, source)
			}
		})
	}
}

func TestANewEventIsNumberedAfterItsEqualsHoweverLateItComes(t *testing.T) {
	update := func(second, sizeKiB int) string {
		return fmt.Sprintf("006 (001.000.000) 2025-01-10 08:00:%02d Image size of job updated: %d\n...\n", second, sizeKiB)
	}
	lake, text := steptest.New(t), update(1, 100)+update(9, 300)
	lake.Load(map[string]string{"log": text})
	lake.Load(map[string]string{"log": text + update(1, 200)})
	var sizes []string
	for _, event := range steptest.Stored(lake, schemas.Events) {
		sizes = append(sizes, event.Attrs[0].Value)
	}
	if !slices.Equal(sizes, []string{"100", "200", "300"}) {
		t.Errorf("the events have the sizes %v", sizes)
	}
}

// largeLog has 3,000 events in 3 MB.
func largeLog(firstJob int) string {
	var text strings.Builder
	for job := range 3000 {
		fmt.Fprintf(&text, "008 (%d.000.000) 2025-01-10 %02d:00:00 %s\n...\n", firstJob+job, job/600, strings.Repeat("x", 1000))
	}
	return text.String()
}

func TestALogThatWasHashedWhileParsedIsKnownByItsCopy(t *testing.T) {
	lake := steptest.New(t)
	lake.Load(map[string]string{"a": largeLog(1)})
	parsed := lake.Parse(map[string]string{"b": largeLog(1)})
	if len(lake.Catalog.Logs) != 1 || parsed.Loaded != 0 || parsed.Records != 0 {
		t.Errorf("%d logs, %d loaded, %d records", len(lake.Catalog.Logs), parsed.Loaded, parsed.Records)
	}
}

func TestALogMayGrowByAnotherFormatAndThenByItsOwn(t *testing.T) {
	lake, text := steptest.New(t), ""
	for i, added := range []string{largeLog(1), first, largeLog(5001), first + second} {
		text += added
		lake.Load(map[string]string{"log": text})
		want := []int{3000, 3001, 6001, 6002}[i]
		if got := len(steptest.Stored(lake, schemas.Events)); got != want {
			t.Errorf("after part %d there are %d events, want %d", i+1, got, want)
		}
	}
}
