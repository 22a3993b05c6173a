package feed

import (
	"github.com/joblake/joblake/extract/internal/clock"
	"github.com/joblake/joblake/extract/internal/record"
)

// NewParser returns a parser for a log that has these sections, at least one.
func NewParser(sections []Section, options record.Options, logClock *clock.Clock) record.Parser {
	options.IsMixed = len(sections) > 1
	if !options.IsMixed && sections[0].Offset == 0 {
		options.Head = sections[0].Head
		return sections[0].Format.NewParser(options, logClock)
	}
	p := &sectionParser{ahead: sections, parsers: map[*record.Format]record.Parser{}}
	for _, section := range sections {
		if p.parsers[section.Format] == nil {
			options.Head = section.Head
			p.parsers[section.Format] = section.Format.NewParser(options, logClock.Fork())
		}
	}
	return p
}

// sectionParser gives each section to its format's parser. That parser reads all
// sections of the format, so a table keeps its header past another record.
type sectionParser struct {
	// ahead are the sections that have not begun.
	ahead   []Section
	parsers map[*record.Format]record.Parser
	// current is nil above the first section.
	current record.Parser
}

func (p *sectionParser) Parse(block *record.Block, out *record.Output) error {
	for len(p.ahead) > 0 && p.ahead[0].Offset-block.Offset < int64(len(block.Text)) {
		part := *block
		end := max(block.At, int(p.ahead[0].Offset-block.Offset))
		part.Text = block.Text[:end]
		part.Closed = true
		part.Last = false
		if err := p.parseCurrent(&part, out); err != nil {
			return err
		}
		block.Advance(end - block.At)
		p.current, p.ahead = p.parsers[p.ahead[0].Format], p.ahead[1:]
	}
	return p.parseCurrent(block, out)
}

func (p *sectionParser) parseCurrent(block *record.Block, out *record.Output) error {
	if p.current == nil {
		block.Advance(len(block.Rest()))
		return nil
	}
	return p.current.Parse(block, out)
}

// Split cuts only the last section.
func (p *sectionParser) Split(text string) (int, record.Parser) {
	splitter, ok := p.current.(record.Splitter)
	if !ok || len(p.ahead) > 0 {
		return 0, nil
	}
	return splitter.Split(text)
}
