package condorevent

import (
	"strconv"
	"strings"

	"github.com/joblake/joblake/extract/internal/classad"
	"github.com/joblake/joblake/extract/internal/clock"
	"github.com/joblake/joblake/extract/internal/record"
)

// AdFormat returns the format of an event log that holds each event as an ad.
func AdFormat(name string, newReader func() classad.Reader) record.Format {
	return record.Format{
		Name:          name,
		Version:       3,
		FillFromAttrs: FillFromAttrs,
		Detect: func(line, rest string, options record.Options) bool {
			return classad.FirstMention(`"EventTypeNumber"`, line, rest, options.Head) &&
				classad.Finds(newReader(), options.Head, IsEvent)
		},
		OpeningBytes: `"{[<`,
		Opens: func(line string, _ *record.Options) bool {
			return classad.MayBeMarkup(line) && strings.Contains(line, `"EventTypeNumber"`)
		},
		NewParser: func(_ record.Options, logClock *clock.Clock) record.Parser {
			return &adParser{reader: newReader(), builder: NewBuilder(logClock)}
		},
	}
}

// IsEvent reports whether ad is an event and not, say, a job.
func IsEvent(ad classad.Ad) bool { return ad.Get("EventTypeNumber") != "" && ad.Get("EventTime") != "" }

type adParser struct {
	reader  classad.Reader
	builder *Builder
}

func (p *adParser) Parse(block *record.Block, out *record.Output) error {
	for found, ok := p.reader.Next(block, out); ok; found, ok = p.reader.Next(block, out) {
		reason := p.parseAd(found, block, out)
		if reason != "" {
			out.Reject(block, found.Start, reason)
		}
	}
	return nil
}

// Split hands over at an event whose time does not depend on earlier ones.
func (p *adParser) Split(text string) (int, record.Parser) {
	// The repeated autumn hour may fill the block, and each try reads an ad.
	triesLeft := 16
	logClock := p.builder.clock
	for at, newReader := range p.reader.Cuts(text) {
		ad, _ := classad.First(newReader(), text[at:])
		if h, _ := headerOf(ad); h.isEvent && logClock.Settles(h.stamp) {
			return at, &adParser{reader: newReader(), builder: NewBuilder(logClock.Fork())}
		}
		triesLeft--
		if triesLeft == 0 {
			break
		}
	}
	return 0, nil
}

// parseAd returns the reason if the ad cannot be an event.
func (p *adParser) parseAd(found classad.Record, block *record.Block, out *record.Output) string {
	h, reason := headerOf(found.Ad)
	if !h.isEvent {
		return reason
	}
	p.builder.Begin(out, h.code, h.id)
	for _, attribute := range found.Ad {
		p.builder.Set(attribute.Name, attribute.Value)
	}
	p.builder.Emit(block, found.Start, h.stamp)
	return ""
}

// header is what the first line of an event in a text log would say.
type header struct {
	isEvent bool
	code    Code
	id      ID
	stamp   clock.Stamp
}

// headerOf also returns the reason for rejecting an ad that is not an event. There
// is none for the global log's own header.
func headerOf(ad classad.Ad) (h header, reason string) {
	code, hasCode := parseCode(ad.Get("EventTypeNumber"))
	id, hasID := idOf(ad)
	stamp, rest, hasTime := clock.Cut(ad.Get("EventTime"))
	switch {
	case !hasCode:
		return h, "the record has no EventTypeNumber"
	case IsLogHeader(code, ad.Get("Info")):
		return h, ""
	case !hasID:
		return h, "the record has no job id"
	case !hasTime || rest != "" || stamp.Year == 0:
		return h, "the record has no time that can be read"
	}
	return header{isEvent: true, code: code, id: id, stamp: stamp}, ""
}

// idOf reads the id. HTCondor leaves out a part that is -1, as in the events of
// a whole cluster.
func idOf(ad classad.Ad) (id ID, ok bool) {
	ok = ad.Get("Cluster") != ""
	part := func(name string, missing int64) int64 {
		text := ad.Get(name)
		if text == "" {
			return missing
		}
		number, err := strconv.ParseInt(text, 10, 64)
		ok = ok && err == nil
		return number
	}
	id = ID{part("Cluster", -1), part("Proc", -1), part("Subproc", 0)}
	return id, ok
}
