package sacct

import (
	"slices"
	"strings"

	"github.com/joblake/joblake/extract/internal/record"
	"github.com/joblake/joblake/extract/internal/slurm"
)

// Split cuts before the first row of a job, so that its steps stay with it. That row's times
// must not depend on the rows above it. A job's name may hold newlines and text that reads
// as rows, so more whole rows must lie right above the cut than any name has room for.
func (p *parser) Split(text string) (int, record.Parser) {
	const linesTried = 1000
	next := newParser(p.options, p.clock.Fork()).(*parser)
	next.layout, next.headerless = p.layout, p.headerless
	layoutAt, isSteady := next.skim(text)
	if !isSteady || next.layout == nil || next.layout.check() != nil {
		return 0, nil
	}
	var (
		// cut is the best place so far, and rowBytes the size of the whole rows right above it.
		cut, rowBytes int
		// below is the job of the row below the current line, if that row starts afresh at belowAt.
		below   string
		belowAt int
		tried   int
	)
	for at, text := range record.LinesFromEnd(text) {
		tried++
		if at <= layoutAt || rowBytes > maxInnerRowBytes {
			break
		}
		if tried > linesTried {
			return 0, nil
		}
		row := next.layout.trim(text, at)
		mayGoOn := next.mayGoOn(row)
		result, job := next.fitAsRow(row), ""
		if result == fits {
			job, _, _ = slurm.SplitID(next.spare.values[next.layout.idAt])
		}
		switch {
		case (result == fitsNot || mayGoOn) && row.text != "" && record.Trim(text) != next.layout.header:
			cut, rowBytes = 0, 0
		case cut == 0 && job != "" && below != "" && job != below:
			cut, rowBytes = belowAt, len(row.text)
		case cut > 0:
			rowBytes += len(row.text)
		}
		below, belowAt = "", at
		if cut == 0 && result == fits && next.startsAfresh() {
			below = job
		}
	}
	return cut, next
}

// mayGoOn reports whether a line that has enough fields may yet be the start of a longer row.
func (p *parser) mayGoOn(row line) bool {
	return p.layout.spans == nil && p.spare.cutStrictly(p.layout, row.text) != fits && p.isBroken(row, -1)
}

// skim follows the layout through text, and returns where it was first set, or -1.
// isSteady is false if it changes, which only reading every row can tell from a
// header within a name.
func (p *parser) skim(text string) (layoutAt int, isSteady bool) {
	layoutAt = -1
	for rest := text; ; {
		line, after, whole := strings.Cut(rest, "\n")
		if !whole {
			return layoutAt, true
		}
		before := p.layout
		if !p.adoptHeader(line, after) && before == nil {
			p.layout = p.guessLayout(line)
		}
		if before == nil {
			layoutAt = len(text) - len(rest)
		} else if before != p.layout && (before.header != p.layout.header || !slices.Equal(before.spans, p.layout.spans)) {
			return 0, false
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
