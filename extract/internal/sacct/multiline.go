package sacct

import (
	"cmp"
	"strings"

	"github.com/joblake/joblake/extract/internal/clock"
	"github.com/joblake/joblake/extract/internal/record"
)

const (
	// maxRowLines is the most lines that one row can have.
	maxRowLines = 1000
	// maxJoinTries bounds the work on a row that has enough fields but never fits.
	maxJoinTries = 100
	// maxInnerRowBytes is how much of whole rows can stand together inside a value.
	// Slurm allows 1,024 bytes for a name or comment, and 4,096 for a path.
	maxInnerRowBytes = 4096
)

// join looks for the rest of a row whose first line stops in free text. Unless the
// result is fitsNot, the block is left after it. seen is false if the block ends too soon.
//
// It looks past whole rows and headers. If the first line was merely cut off, no line
// after those completes it; if one does, they are text that a user wrote.
func (p *parser) join(block *record.Block, first line) (result fit, seen bool) {
	l := p.layout
	if block.Offset+int64(first.from) < p.unjoinableUntil || !p.isBroken(first, -1) {
		return fitsNot, true
	}
	back := block.Position
	delimiters := strings.Count(first.text, l.delimiter)
	tries := 0
	// outer is the lines that are no rows, once a row has been met.
	outer := ""
	innerBytes := 0
	scanned := int64(0)
	for range maxRowLines {
		next, ok := l.nextLine(block)
		if !ok && !block.Closed {
			return fitsNot, false
		}
		if !ok {
			break
		}
		if p.isRow(next) || p.isHeaderOfSameDelimiter(next) {
			outer, innerBytes = cmp.Or(outer, block.Text[first.from:next.from]), innerBytes+len(next.text)
			if innerBytes > maxInnerRowBytes || l.spans != nil {
				break
			}
			continue
		}
		joined := block.Text[first.from:next.end()]
		if outer != "" && next.text != "" {
			outer, innerBytes = outer+"\n"+next.text, 0
		}
		more := strings.Count(next.text, l.delimiter)
		delimiters += more
		if l.spans != nil || delimiters+1 >= len(l.columns) && (more > 0 || strings.HasSuffix(next.text, `"`)) {
			if result := p.fitJoined(joined, outer); result != fitsNot {
				return result, true
			}
			tries++
		}
		if tries == maxJoinTries || p.isBroken(next, l.idAt) {
			break
		}
		if outer == "" {
			scanned = block.Offset + int64(next.end())
		}
	}
	p.unjoinableUntil, block.Position = scanned, back
	return fitsNot, true
}

func (p *parser) isHeaderOfSameDelimiter(next line) bool {
	return strings.Contains(next.text, p.layout.delimiter) && parseHeader(next.text, "") != nil
}

// fitJoined says how several lines fit as one row. outer is "" unless some of them are
// rows, and then is the others.
func (p *parser) fitJoined(joined, outer string) fit {
	l := p.layout
	if outer == "" {
		return p.row.cutStrictly(l, joined)
	}
	if p.row.cutStrictly(l, outer) != fitsNot {
		return holdsRows
	}
	return fitsNot
}

// isBroken reports whether next can start a row and stop within free text, in a
// column past the given one.
func (p *parser) isBroken(next line, past int) bool {
	l := p.layout
	row := &p.spare
	line := next.text
	if l.spans != nil {
		return l.hasFixedID(next)
	}
	row.fields = splitInto(row.fields[:0], line, l.delimiter)
	if past < 0 && len(l.delimiter) == 1 && strings.Count(line, `"`)%2 == 1 && row.hasQuotedField(line) {
		return true
	}
	return (past < 0 || hasID(l, row.fields)) && row.fitter.brokenColumn(l, row.fields) > past
}

// isRow reports whether next is a whole row by itself.
func (p *parser) isRow(next line) bool { return p.fitAsRow(next) != fitsNot }

// fitAsRow says how next fits as a whole row. Only if it simply fits does the spare
// row hold its values.
func (p *parser) fitAsRow(next line) fit {
	l := p.layout
	result := p.spare.cut(l, next.text, next.indent)
	if result == fits && (p.spare.isShifted(l) || l.spans == nil && !shapeID.holds(p.spare.values[l.idAt])) {
		return fitsNot
	}
	return result
}

// extendLastValue adds the lines between a row and the next to its last value, a
// comment or submit line. Lines that no row follows may be a footer, and stay
// out. It is false if the block ends too soon to tell.
func (p *parser) extendLastValue(block *record.Block, end int) (seen bool) {
	values := p.row.values
	value := values[len(values)-1]
	if value == "" || !strings.HasSuffix(block.Text[:end], value) {
		return true
	}
	from, back := end-len(value), block.Position
	for range maxRowLines {
		before := block.Position
		next, ok := p.layout.nextLine(block)
		if !ok && !block.Closed {
			return false
		}
		if ok && p.isRow(next) {
			values[len(values)-1], block.Position = block.Text[from:end], before
			return true
		}
		if !ok || p.isNotValue(next) {
			break
		}
		end = next.end()
	}
	block.Position = back
	return true
}

func (p *parser) isNotValue(next line) bool {
	line := next.text
	_, isDate := clock.ParseDate(line)
	return isDate || line == "" || line[0] == '#' || strings.HasPrefix(line, "sacct:") ||
		strings.HasPrefix(line, "==") || strings.HasPrefix(line, "---") ||
		parseHeader(line, "") != nil || p.spare.resemblesRow(p.layout, next)
}
