package sacctmgr

import (
	"slices"
	"strings"

	"github.com/joblake/joblake/extract/internal/record"
)

// sacctmgr escapes nothing, so a row has several lines if its free text does:
//
//	prairie|cn04|2025-03-01T08:00:00|Unknown|DOWN|two
//	lines|here|root(0)
//
// A row is the most lines that fit the columns, and ends before the times of the next.

// maxRowLines is the most lines that are tried as one row.
const maxRowLines = 64

// rowLine is a line without the blanks around it, and the place that follows it.
type rowLine struct {
	text string
	end  record.Position
}

// gatherLines returns first and those lines of ahead that may be part of its row. isSettled is
// false if the block ends too soon to tell.
func (p *parser) gatherLines(first string, ahead record.Block) (lines []rowLine, isSettled bool) {
	lines = []rowLine{{first, ahead.Position}}
	at := slices.Index(p.layout.columns, freeText)
	if at < 0 {
		return lines, true
	}
	// Where a time follows the free text, it is in the last line of the row.
	isTimeColumn := func(c column) bool { return c == timeStart || c == timeEnd }
	timeFollows := slices.ContainsFunc(p.layout.columns[at:], isTimeColumn)
	if timeFollows && p.layout.split(first) != nil {
		return lines, true
	}
	for len(lines) < maxRowLines {
		line, ok := ahead.NextLine()
		if !ok {
			return lines, ahead.Closed
		}
		line = record.Trim(line)
		hasTime := countTimes(strings.Split(line, "|")) > 0
		switch {
		case strings.HasPrefix(line, record.CollectedMark) || p.parseHeader(line) != nil:
			return withoutTitle(lines), true
		case p.layout.beginsRow(line, first) || hasTime && !timeFollows:
			return lines, true
		}
		lines = append(lines, rowLine{line, ahead.Position})
		if hasTime {
			break
		}
	}
	return lines, true
}

// beginsRow knows a row that is torn before its times by the cluster, which it shares with the row above.
func (l *layout) beginsRow(line, above string) bool {
	own, _, _ := strings.Cut(above, "|")
	return l.columns[0] == cluster && strings.HasPrefix(line, own+"|")
}

// withoutTitle leaves out what stands above the next dump, such as its date.
func withoutTitle(lines []rowLine) []rowLine {
	for len(lines) > 1 && !strings.Contains(lines[len(lines)-1].text, "|") {
		lines = lines[:len(lines)-1]
	}
	return lines
}

// parseRowByHand reads the row that begins with the first of lines, which the block is past.
func (p *parser) parseRowByHand(lines []rowLine, block *record.Block, start record.Position, out *record.Output) error {
	texts := make([]string, len(lines))
	for i, line := range lines {
		texts[i] = line.text
	}
	last := p.layout.columns[len(p.layout.columns)-1]
	for count := len(lines); count > 0; count-- {
		cells := p.layout.split(strings.TrimRight(strings.Join(texts[:count], "\n"), "\n"))
		if cells == nil {
			continue
		}
		end := lines[count-1].end
		// Any text fits a last column of free text. Its further lines stay outside the record,
		// where the records of other formats are still found.
		if last != freeText {
			block.Position = end
		}
		if block.Unterminated() && !last.showsACut() {
			out.Reject(block, start, "the file ends without a newline, so its last value may be cut short; add one if it is whole")
			return nil
		}
		err := p.emit(cells, block, start, out)
		block.Position = end
		return err
	}
	if strings.Contains(texts[0], "|") {
		out.Reject(block, start, p.layout.misfit())
	}
	return nil
}
