package formattest

import (
	"strings"
	"testing"
	"time"

	"github.com/joblake/joblake/extract/internal/clock"
	"github.com/joblake/joblake/extract/internal/record"
)

// Row is some columns of an event, as [Want] takes them.
type Row = map[string]string

// Case is a literal log and what it must give.
type Case struct {
	Text string
	// Zone is that of the local times, or "" for UTC.
	Zone         string
	SacctColumns []string

	Events []Row
	// Rejects has a part of each reject's reason, and Error a part of the error.
	Rejects []string
	Error   string
}

// Cases checks each case, and that the size of its blocks makes no difference.
func Cases(t *testing.T, format record.Format, cases map[string]Case) {
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			how := usual(withSacctColumns(format, c.SacctColumns))
			var err error
			how.zone, err = time.LoadLocation(c.Zone)
			if err != nil {
				t.Fatal(err)
			}
			got := how.read(t, c.Text)
			c.check(t, got)
			suite{how, c.Text, got}.checkBlocks(t)
		})
	}
}

func (c Case) check(t *testing.T, got *result) {
	t.Helper()
	if got.err != nil || c.Error != "" {
		if got.err == nil || c.Error == "" || !strings.Contains(got.err.Error(), c.Error) {
			t.Fatalf("error is %v, want %q", got.err, c.Error)
		}
		return
	}
	if len(got.events) != len(c.Events) || len(got.rejects) != len(c.Rejects) {
		t.Fatalf("want %d events and %d rejects, got:\n%s\n%v",
			len(c.Events), len(c.Rejects), strings.Join(describeAll(got.events), "\n"), got.rejects)
	}
	for i, want := range c.Events {
		Want(t, got.events[i], want)
	}
	for i, want := range c.Rejects {
		if !strings.Contains(got.rejects[i].Reason, want) {
			t.Errorf("rejected because %q, want %q", got.rejects[i].Reason, want)
		}
	}
}

func withSacctColumns(format record.Format, columns []string) record.Format {
	detect, newParser := format.Detect, format.NewParser
	format.Detect = func(line, rest string, options record.Options) bool {
		options.SacctColumns = columns
		return detect(line, rest, options)
	}
	format.NewParser = func(options record.Options, clock *clock.Clock) record.Parser {
		options.SacctColumns = columns
		return newParser(options, clock)
	}
	return format
}

// Samples puts each of the files through [Run] and [Golden].
func Samples(t *testing.T, format record.Format, paths ...string) {
	texts := make([]string, len(paths))
	for i, path := range paths {
		texts[i] = File(t, path)
		t.Run(path, func(t *testing.T) { Golden(t, format, path) })
	}
	Run(t, format, texts...)
}

// FuzzCases is [Fuzz] with the texts of cases as its seeds.
func FuzzCases(f *testing.F, format record.Format, cases ...map[string]Case) {
	var texts []string
	for _, group := range cases {
		for _, c := range group {
			texts = append(texts, c.Text)
		}
	}
	Fuzz(f, format, texts...)
}
