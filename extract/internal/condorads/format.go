// Package condorads reads HTCondor's job ads: history and epoch files, and the
// output of condor_history and condor_q with -long, -json or -xml.
package condorads

import (
	"strings"

	"github.com/joblake/joblake/extract/internal/classad"
	"github.com/joblake/joblake/extract/internal/clock"
	"github.com/joblake/joblake/extract/internal/condorevent"
	"github.com/joblake/joblake/extract/internal/record"
)

// Format is a series of job ads in any one of their three forms.
var Format = record.Format{
	Name:          "htcondor-ads",
	Version:       3,
	FillFromAttrs: fillFromAttrs,
	Detect: func(line, rest string, options record.Options) bool {
		return (classad.FirstMention("ClusterId", line, rest, options.Head) ||
			classad.FirstMention("clusterid", line, rest, options.Head)) && readerFor(options.Head) != nil
	},
	OpeningBytes: `Cc"{[<`,
	Opens: func(line string, _ *record.Options) bool {
		return strings.HasPrefix(line, "ClusterId") || strings.HasPrefix(line, "clusterid") ||
			classad.MayBeMarkup(line) && strings.Contains(line, `"ClusterId"`)
	},
	NewParser: func(options record.Options, _ *clock.Clock) record.Parser {
		if newReader := readerFor(options.Head); newReader != nil {
			return &parser{reader: newReader()}
		}
		return &parser{reader: classad.NewLongReader(options.Head)}
	},
}

// readerFor returns a maker of the reader that finds a job in head, or nil.
func readerFor(head string) func() classad.Reader {
	for _, newReader := range []func() classad.Reader{
		func() classad.Reader { return classad.NewLongReader(head) },
		func() classad.Reader { return new(classad.JSONReader) },
		func() classad.Reader { return new(classad.XMLReader) },
	} {
		if classad.Finds(newReader(), head, isJob) {
			return newReader
		}
	}
	return nil
}

func isJob(ad classad.Ad) bool {
	has := func(name string) bool {
		value := ad.Get(name)
		return value != "" && strings.Trim(value, "0123456789") == ""
	}
	return has("ClusterId") && has("ProcId") && (has("JobStatus") || has("QDate")) && !condorevent.IsEvent(ad)
}

type parser struct {
	reader classad.Reader
	job    job
}

func (p *parser) Parse(block *record.Block, out *record.Output) error {
	for found, ok := p.reader.Next(block, out); ok; found, ok = p.reader.Next(block, out) {
		switch ids := count(found.Ad, "ClusterId"); {
		case ids > 1 || count(found.Ad, "ProcId") > 1:
			out.Reject(block, found.Start, "two job ads run together, with no banner or blank line between them")
		case ids == 0 && found.Banner == "" && isProse(found.Ad):
		default:
			p.job.fill(out, found)
			out.Emit(block, found.Start, found.Provisional)
		}
	}
	return nil
}

// Split hands over after any ad, since ads have only Unix times.
func (p *parser) Split(text string) (int, record.Parser) {
	for at, newReader := range p.reader.Cuts(text) {
		return at, &parser{reader: newReader()}
	}
	return 0, nil
}

func count(ad classad.Ad, name string) int {
	found := 0
	for at := ad.Index(name); at >= 0; at = ad[:at].Index(name) {
		found++
	}
	return found
}

// isProse is true for lines that only happen to read "name = value".
func isProse(ad classad.Ad) bool {
	for _, name := range [...]string{"ProcId", "JobStatus", "QDate", "GlobalJobId", "EnteredCurrentStatus"} {
		if ad.Index(name) >= 0 {
			return false
		}
	}
	return true
}
