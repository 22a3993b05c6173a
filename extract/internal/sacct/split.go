package sacct

import (
	"strings"

	"github.com/joblake/joblake/extract/internal/record"
	"github.com/joblake/joblake/extract/internal/slurm"
)

// Split hands over between two whole rows under the last header in text, where
// the second is a job whose times do not depend on the rows above it.
func (p *parser) Split(text string) (int, record.Parser) {
	const linesTried = 1000
	next := newParser(p.options, p.clock.Fork()).(*parser)
	next.layout, next.headerless = p.layout, p.headerless
	layoutAt := next.skim(text)
	if next.layout == nil || next.layout.check() != nil {
		return 0, nil
	}
	candidate, tried := 0, 0
	for at, text := range record.LinesFromEnd(text) {
		tried++
		if at <= layoutAt || tried > linesTried {
			break
		}
		result := next.fitAsRow(next.layout.trim(text, at))
		if result != fitsNot && candidate > 0 {
			return candidate, next
		}
		candidate = 0
		if result == fits && next.startsAfresh() {
			candidate = at
		}
	}
	return 0, nil
}

// skim follows the layout through text, and returns where it was last set.
func (p *parser) skim(text string) (layoutAt int) {
	for rest := text; ; {
		line, after, whole := strings.Cut(rest, "\n")
		if !whole {
			return layoutAt
		}
		if p.adoptHeader(line, after) {
			layoutAt = len(text) - len(rest)
		} else if p.layout == nil {
			p.layout, layoutAt = p.guessLayout(line), len(text)-len(rest)
		}
		rest = after
	}
}

// startsAfresh reports whether the spare row, which fits, is a job with a settled
// submit time.
func (p *parser) startsAfresh() bool {
	l, values := p.layout, p.spare.values
	if _, step, ok := slurm.SplitID(values[l.idAt]); !ok || step != "" {
		return false
	}
	submitAt := l.indexOf(slurm.Submit)
	return submitAt < 0 || l.utc || slurm.Settles(p.clock, values[submitAt])
}
