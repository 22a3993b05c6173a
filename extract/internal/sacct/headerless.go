package sacct

import (
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"sync"

	"github.com/joblake/joblake/extract/internal/record"
	"github.com/joblake/joblake/extract/internal/slurm"
)

var errNoHeader = errors.New("this looks like sacct output without a header: " +
	"name its columns with --sacct-format, or dump it without --noheader")

// usualDelimiters are tried for a dump that has no header to tell.
var usualDelimiters = []string{"|", ",", ";", "\t"}

// xdmodLayouts are the exports that Open XDMoD's releases have asked for, newest
// first. Its manual has them made with TZ=UTC.
var xdmodLayouts = sync.OnceValue(func() (layouts []*layout) {
	const middle = "account,group,gid,user,uid,submit,eligible,start,end,elapsed,exitcode,state,nnodes,ncpus,reqcpus,reqmem"
	for _, delimiter := range usualDelimiters {
		for _, parts := range [][2]string{
			{"qos,", "reqtres,alloctres,"},
			{"", "reqgres,reqtres,alloctres,"},
			{"", "reqgres,reqtres,"},
			{"", "reqtres,alloctres,"},
			{"", "reqgres,"},
			{"", ""},
		} {
			names := "jobid,jobidraw,cluster,partition," + parts[0] + middle + "," + parts[1] + "timelimit,nodelist,jobname"
			columns, _ := namedColumns(strings.Split(names, ","))
			layout := newLayout(columns, delimiter)
			layout.utc = true
			layouts = append(layouts, layout)
		}
	}
	return layouts
})

// headerlessLayouts returns the layouts that a row may have if no header is
// above it: those of the user's columns with a delimiter, Open XDMoD's, and the
// user's in fixed width.
func headerlessLayouts(names []string) (layouts []*layout) {
	columns, err := namedColumns(names)
	if err != nil || newLayout(columns, "").check() != nil {
		return xdmodLayouts()
	}
	for _, delimiter := range usualDelimiters {
		layouts = append(layouts, layoutsWith(columns, delimiter)...)
	}
	return append(append(layouts, xdmodLayouts()...), fixedLayout(columns, names))
}

// layoutsWith returns the layouts of sacct -p, which ends a row with the delimiter, and of -P.
func layoutsWith(columns []column, delimiter string) []*layout {
	withEmptyLast := append(slices.Clip(columns), column{shape: shapeEmpty})
	return []*layout{newLayout(withEmptyLast, delimiter), newLayout(columns, delimiter)}
}

// mayBeRow is a quick test that spares most prose a closer look.
func mayBeRow(line string, named bool) bool {
	const fewestXDMoDFields = 23
	fewest := fewestXDMoDFields
	if named {
		fewest = 2
	} else if line == "" || line[0]-'0' > 9 && line[0] != '"' {
		return false
	}
	for _, delimiter := range usualDelimiters {
		if strings.Count(line, delimiter)+1 >= fewest {
			return true
		}
	}
	return false
}

// isPlainlySacct reports whether line, whatever its columns, is a row of sacct:
// it has a job id, a state, and a time or duration. Without sacct's own
// delimiter it needs a time and an exit code, since jobs write tables too.
func isPlainlySacct(line string) bool {
	if strings.Contains(line, "|") {
		return hasSacctFields(strings.SplitSeq(line, "|"), false)
	}
	isSeparator := func(c rune) bool { return c == ' ' || c == ',' || c == ';' || c == '\t' }
	return slurm.CountDigits(line) > 0 && strings.Count(line, ":") >= 3 &&
		hasSacctFields(strings.FieldsFuncSeq(line, isSeparator), true)
}

func hasSacctFields(fields iter.Seq[string], needsAll bool) bool {
	var has [shapeDuration + 1]bool
	for field := range fields {
		for shape := shapeID; shape <= shapeDuration; shape++ {
			has[shape] = has[shape] || shape.isProvenBy(field)
		}
	}
	if needsAll {
		return has[shapeID] && has[shapeState] && has[shapeTime] && has[shapeExit]
	}
	return has[shapeID] && has[shapeState] && (has[shapeTime] || has[shapeDuration])
}

// guessLayout returns the first headerless layout that line fits strictly, and
// leaves its values in the row. Under a header there is none.
func (p *parser) guessLayout(line string) *layout {
	if p.layout != nil && p.layout.header != "" {
		return nil
	}
	isNamed := len(p.options.SacctColumns) > 0
	if !mayBeRow(record.Trim(line), isNamed) && (!isNamed || !mayHoldTime(line)) {
		return nil
	}
	if p.headerless == nil {
		p.headerless = headerlessLayouts(p.options.SacctColumns)
	}
	for _, l := range p.headerless {
		if p.row.proves(l, l.trim(line, 0)) {
			return l
		}
	}
	return p.guessDelimiter(record.Trim(line))
}

// proves reports whether a line alone shows that it is a row of the layout, and cuts it.
func (c *cutter) proves(l *layout, next line) bool {
	if l.spans != nil {
		return c.cutFixedStrictly(l, next)
	}
	return strings.Contains(next.text, l.delimiter) && c.cutStrictly(l, next.text) == fits
}

// parseOrphan deals with a line that comes before any layout. A row may have an
// unreadable value, or the top of its dump may be cut off. If the head shows no
// layout at all, the columns of the whole file are unknown.
func (p *parser) parseOrphan(block *record.Block, start record.Position, line string, out *record.Output) error {
	if !isPlainlySacct(line) {
		return nil
	}
	for rest := p.options.Head; rest != "" && p.ahead == nil; {
		line, rest, _ = strings.Cut(rest, "\n")
		p.ahead = parseHeader(record.Trim(line), rest)
		if p.ahead == nil || p.ahead.isSideTable() {
			p.ahead = p.guessLayout(line)
		}
	}
	switch named := len(p.options.SacctColumns); {
	case p.ahead != nil && p.ahead.header == "":
		p.layout, block.Position = p.ahead, start
	case p.ahead != nil || p.options.IsMixed:
		out.Reject(block, start, "no header above the row names its columns: give them with --sacct-format")
	case named > 0:
		return fmt.Errorf("the row does not fit the %d columns of --sacct-format: "+
			"give them as they were given to sacct, with any widths, as in jobname%%30", named)
	default:
		return errNoHeader
	}
	return nil
}
