// Package formattest is the suite that every format must pass, and the helpers
// for a format's own tests.
package formattest

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"
	_ "time/tzdata" // Tests name zones that a small system may lack.
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"

	"github.com/joblake/joblake/extract/internal/clock"
	"github.com/joblake/joblake/extract/internal/feed"
	"github.com/joblake/joblake/extract/internal/record"
	"github.com/joblake/joblake/schemas"
)

// Year is the year of yearless samples.
const Year = 2026

var update = flag.Bool("update", false, "rewrite the golden files")

// ErrNotDetected is the error for text that the format does not claim.
var ErrNotDetected = errors.New("the format does not claim the text")

// Reject is a record that could not be read.
type Reject struct {
	Line         int64
	Reason, Text string
}

type result struct {
	record.Discard
	events  []schemas.Event
	ends    []int64
	rejects []Reject
	err     error
	pieces  int
	zone    *clock.ZoneUse
}

func (r *result) Event(event *schemas.Event, end int64) {
	kept := *event
	kept.Attrs = append([]schemas.Attr(nil), event.Attrs...)
	r.events, r.ends = append(r.events, kept), append(r.ends, end)
}

func (r *result) Capacity(row *schemas.Capacity, line, end int64) {
	r.events, r.ends = append(r.events, asEvent(row, line)), append(r.ends, end)
}

func (r *result) Reject(line int64, reason, text string) {
	r.rejects = append(r.rejects, Reject{line, reason, text})
}

// reading is one way to read a log.
type reading struct {
	format record.Format
	zone   *time.Location
	year   int
	// blockBytes is 0 to read a text of less than the usual size in one block.
	blockBytes int
	split      bool
	skipBytes  int64
	// force parses text that the format does not claim.
	force bool
}

func usual(format record.Format) reading { return reading{format: format, zone: time.UTC, year: Year} }

func (r reading) read(t testing.TB, text string) *result {
	source := feed.SourceOf(text)
	options := optionsFor(t, source, r.blockBytes)
	if !r.force && !claims(t, r.format, options) {
		return &result{err: ErrNotDetected}
	}
	got, logClock := new(result), clock.New(r.zone, r.year)
	parser := spoiling{r.format.NewParser(options, logClock)}
	job := feed.Job{Parser: parser, Sink: got, BlockBytes: r.blockBytes, SkipBytes: r.skipBytes}
	if r.split || r.skipBytes > 0 {
		job.NextSink = func() record.Sink {
			got.pieces++
			return got
		}
	}
	got.err = job.Parse(t.Context(), source)
	if errors.Is(got.err, feed.ErrBug) {
		t.Fatal(got.err)
	}
	// More lines of its reason may follow the last row of capacity.
	if last := len(got.events) - 1; last >= 0 && got.events[last].RecordKind == capacityKind {
		got.events[last].SourceProvisional = schemas.BoolOf(true)
	}
	got.zone = logClock.Used()
	return got
}

func optionsFor(t testing.TB, source *feed.Source, blockBytes int) record.Options {
	return record.Options{Head: source.Head(), Preview: func(parser record.Parser) error {
		return feed.Job{Parser: parser, Sink: record.Discard{}, BlockBytes: blockBytes}.Parse(t.Context(), source)
	}}
}

func claims(t testing.TB, format record.Format, options record.Options) bool {
	found, err := feed.NewFormats(&format).Detect(options)
	if err != nil {
		t.Fatal(err)
	}
	return found != nil
}

// Parse reads text as a whole log whose local times are in zone, or in UTC if
// that is nil, and whose first record is from year.
func Parse(t testing.TB, format record.Format, text string, zone *time.Location, year int) ([]schemas.Event, []Reject, error) {
	t.Helper()
	if zone == nil {
		zone = time.UTC
	}
	got := reading{format: format, zone: zone, year: year}.read(t, text)
	return got.events, got.rejects, got.err
}

// Want checks columns of an event, named as by [Columns]. "NULL" wants none.
func Want(t testing.TB, event schemas.Event, want map[string]string) {
	t.Helper()
	columns := Columns(&event)
	for name, value := range want {
		got, known := columns[name]
		if !known {
			got = "NULL"
		}
		if got != value {
			t.Errorf("%s is %q, want %q", name, got, value)
		}
	}
}

// File returns the text of a sample.
func File(t testing.TB, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// Golden compares the rows of the log at path, read in UTC and [Year], with the
// file path+".golden". The flag -update rewrites that file.
func Golden(t *testing.T, format record.Format, path string) {
	t.Helper()
	got := usual(format).read(t, File(t, path))
	if got.err != nil {
		t.Fatal(got.err)
	}
	rows := describeAll(got.events, "utc_offset_seconds")
	for _, reject := range got.rejects {
		rows = append(rows, fmt.Sprintf("rejected at line %d: %s\n", reject.Line, reject.Reason))
	}
	text := strings.Join(rows, "\n")
	if *update {
		if err := os.WriteFile(path+".golden", []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	if diff := cmp.Diff(File(t, path+".golden"), text); diff != "" {
		t.Errorf("rows of %s (-want +got); if they are right, run with -update:\n%s", path, diff)
	}
}

// Fuzz checks that any input gives sound events, whatever the size of its blocks.
func Fuzz(f *testing.F, format record.Format, samples ...string) {
	for _, sample := range samples {
		f.Add(sample, uint8(7))
	}
	f.Fuzz(func(t *testing.T, text string, blockBytes uint8) {
		how := usual(format)
		claims(t, format, optionsFor(t, feed.SourceOf(text), 0)) // Either answer will do, but no panic.
		how.force = true
		whole := how.read(t, text)
		checkSound(t, whole)
		how.blockBytes, how.split = int(blockBytes)+1, true
		checkSame(t, whole, how.read(t, text))
		how.checkSkipped(t, text, whole, int64(len(text)/2))
	})
}

// Benchmark parses some megabytes of sample, repeated, and passes over them.
func Benchmark(b *testing.B, format record.Format, sample string) {
	const logBytes = 32 << 20
	text := strings.Repeat(sample, logBytes/len(sample)+1)
	measure := func(b *testing.B, skipBytes int64) (count counter) {
		b.SetBytes(int64(len(text)))
		b.ReportAllocs()
		for b.Loop() {
			source := feed.SourceOf(text)
			parser := format.NewParser(optionsFor(b, source, 0), clock.New(time.UTC, Year))
			job := feed.Job{Parser: parser, Sink: &count, NextSink: func() record.Sink { return &count }, SkipBytes: skipBytes}
			if err := job.Parse(b.Context(), source); err != nil {
				b.Fatal(err)
			}
		}
		return count
	}
	b.Run("parse", func(b *testing.B) {
		count := measure(b, 0)
		if count.events == 0 || count.rejects > 0 {
			b.Fatalf("the sample gave %d events and %d rejects", count.events, count.rejects)
		}
		b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(count.events), "ns/event")
	})
	b.Run("skip", func(b *testing.B) { measure(b, int64(len(text))) })
}

type counter struct {
	record.Discard
	events, rejects int
}

func (c *counter) Event(*schemas.Event, int64) { c.events++ }

func (c *counter) Capacity(*schemas.Capacity, int64, int64) { c.events++ }

func (c *counter) Reject(int64, string, string) { c.rejects++ }

func checkSound(t *testing.T, got *result) {
	t.Helper()
	if !slices.IsSorted(got.ends) {
		t.Errorf("the ends of records go backwards: %v", got.ends)
	}
	for i := range got.events {
		event := &got.events[i]
		if event.Scheduler == "" || event.RecordKind == "" || event.EventType == "" || event.SourceLine.Value() < 1 {
			t.Errorf("an event lacks its scheduler, kind, type or line:\n%s", describe(event))
		}
		eachColumn(event, func(name, value string) {
			if !utf8.ValidString(name) || !utf8.ValidString(value) {
				t.Errorf("%q has invalid UTF-8:\n%s", name, describe(event))
			}
		})
		seen := map[string]bool{}
		for _, attr := range event.Attrs {
			if seen[attr.Key] || attr.Value == "" {
				t.Errorf("attr %q is repeated or empty:\n%s", attr.Key, describe(event))
			}
			seen[attr.Key] = true
		}
	}
}

// checkSame wants everything to agree, down to the offsets.
func checkSame(t *testing.T, want, got *result) {
	t.Helper()
	if fmt.Sprint(want.err) != fmt.Sprint(got.err) {
		t.Fatalf("error is %v, want %v", got.err, want.err)
	}
	if want.err != nil {
		return
	}
	checkRows(t, want.events, got.events)
	if !slices.Equal(want.ends, got.ends) || !slices.Equal(want.rejects, got.rejects) {
		t.Fatalf("ends and rejects (-want +got):\n%s", cmp.Diff(want.ends, got.ends)+cmp.Diff(want.rejects, got.rejects))
	}
	if fmt.Sprint(want.zone) != fmt.Sprint(got.zone) {
		t.Fatalf("the zone's use is %v, want %v", got.zone, want.zone)
	}
}
