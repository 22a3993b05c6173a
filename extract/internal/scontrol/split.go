package scontrol

import (
	"strings"

	"github.com/joblake/joblake/extract/internal/clock"
	"github.com/joblake/joblake/extract/internal/record"
)

// Split cuts a log of polls, each of which is a date line and the records under it.
// If text lies within one poll, as on a large cluster, it cuts before the last job, and
// the next parser inherits the poll's date. Otherwise it cuts before the last poll.
func (p *parser) Split(text string) (int, record.Parser) {
	hasBanners := p.banner != "" || strings.Contains(text, bannerWords)
	if at, next := p.splitWithinPoll(text, hasBanners); at > 0 {
		return at, next
	}
	return p.lastPollStart(text, hasBanners), p.fork(p.dates.Fork())
}

func (p *parser) fork(dates clock.Dates, logClock *clock.Clock) *parser {
	return newParserAt(p.head, dates, logClock)
}

// lastPollStart finds a date line, or the banner just above it, since those
// replace all that the parser remembers. It returns 0 if there is none.
func (p *parser) lastPollStart(text string, hasBanners bool) int {
	dateAt := -1
	for at, line := range record.LinesFromEnd(text) {
		line = record.Trim(line)
		if date, ok := parseDateLine(line); ok && p.dates.Settles(date) {
			dateAt = at
		} else if dateAt >= 0 && line != "" && bannerID(line) == "" {
			dateAt = -1
		}
		if dateAt > 0 && (!hasBanners || isBanner(line)) {
			return at
		}
	}
	return 0
}

func isBanner(line string) bool { return bannerID(line) != "" && !startsRecord(line) }

// splitWithinPoll returns the start of the last job: its banner if jobs have those, or else
// its record. It returns 0 if a date line follows the first record, and so starts another poll.
func (p *parser) splitWithinPoll(text string, hasBanners bool) (int, record.Parser) {
	block := &record.Block{Text: text}
	next, firstAt, ok := p.forkAtFirstRecord(block)
	if !ok {
		return 0, nil
	}
	lastBannerAt, recordStarts := 0, []int{firstAt}
	for {
		at := block.At
		line, ok := nextLine(block)
		if !ok {
			return max(lastBannerAt, p.lastSafeCut(text, recordStarts)), next
		}
		if _, isDate := parseDateLine(line.text); isDate {
			return 0, nil
		}
		switch {
		case hasBanners && isBanner(line.text) && !hasLostItsStart(line.text):
			lastBannerAt = at
		case !hasBanners && startsWithJobID(line.text):
			recordStarts = append(recordStarts, at)
		}
	}
}

// forkAtFirstRecord reads block up to and including the first line of its first record. It
// returns that line's start, and a parser that knows the date of that record's poll.
func (p *parser) forkAtFirstRecord(block *record.Block) (next *parser, at int, ok bool) {
	next = p.fork(p.dates.Clone())
	next.poll, next.pollIsUsed = p.poll, p.pollIsUsed
	for {
		at = block.At
		line, ok := nextLine(block)
		switch {
		case !ok:
			return nil, 0, false
		case startsRecord(line.text):
			next.pollIsUsed = true
			// The next parser starts at a banner, if there are any, which sets both anew.
			next.banner, next.usage = strings.Clone(next.banner), usage{}
			return next, at, true
		case !hasLostItsStart(line.text) && next.readFrame(line.text) != nil:
			return nil, 0, false
		}
	}
}
