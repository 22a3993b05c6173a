package scontrol

import (
	"strings"

	"github.com/joblake/joblake/extract/internal/clock"
	"github.com/joblake/joblake/extract/internal/record"
	"github.com/joblake/joblake/extract/internal/slurm"
	"github.com/joblake/joblake/schemas"
)

// Split hands over inside a poll if text is all of that one, or else between polls.
func (p *parser) Split(text string) (int, record.Parser) {
	bannered := p.banner != "" || strings.Contains(text, bannerWords)
	if at, next := p.splitPoll(text, bannered); at > 0 {
		return at, next
	}
	return p.lastPollStart(text, bannered), p.fork(p.dates.Fork())
}

func (p *parser) fork(dates clock.Dates, logClock *clock.Clock) *parser {
	return &parser{record: slurm.NewRecord(schemas.KindSnapshot, logClock, p.head), dates: dates, head: p.head}
}

// lastPollStart finds a date line, or the banner just above it, since those
// replace all that the parser remembers. It returns 0 if there is none.
func (p *parser) lastPollStart(text string, bannered bool) int {
	dateAt := -1
	for at, line := range record.LinesFromEnd(text) {
		line = record.Trim(line)
		if date, ok := parseDateLine(line); ok && p.dates.Settles(date) {
			dateAt = at
		} else if dateAt >= 0 && line != "" && bannerID(line) == "" {
			dateAt = -1
		}
		if dateAt > 0 && (!bannered || isBanner(line)) {
			return at
		}
	}
	return 0
}

func isBanner(line string) bool { return bannerID(line) != "" && !startsRecord(line) }

// splitPoll hands over at the last job, unless a date line follows the first: at its
// banner if jobs have those, or else at its record. The next parser keeps the date.
func (p *parser) splitPoll(text string, bannered bool) (int, record.Parser) {
	next := p.fork(p.dates.Clone())
	next.poll, next.pollIsUsed = p.poll, p.pollIsUsed
	block := &record.Block{Text: text}
	recordAt := 0
	for {
		recordAt = block.At
		above, ok := nextLine(block)
		if !ok {
			return 0, nil
		}
		if startsRecord(above.text) {
			break
		}
		if !hasLostItsStart(above.text) && next.readFrame(above.text) != nil {
			return 0, nil
		}
	}
	next.pollIsUsed = true

	cut, starts := 0, []int{recordAt}
	for {
		at := block.At
		below, ok := nextLine(block)
		if !ok {
			return max(cut, p.lastSafeCut(text, starts)), next
		}
		if _, isDate := parseDateLine(below.text); isDate {
			return 0, nil
		}
		switch {
		case bannered && isBanner(below.text) && !hasLostItsStart(below.text):
			cut = at
		case !bannered && startsWithJobID(below.text):
			starts = append(starts, at)
		}
	}
}
