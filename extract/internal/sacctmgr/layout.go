package sacctmgr

import (
	"fmt"
	"slices"
	"strings"

	"github.com/joblake/joblake/extract/internal/record"
	"github.com/joblake/joblake/extract/internal/slurm"
	"github.com/joblake/joblake/schemas"
)

// column is what a cell holds.
type column int

const (
	// nothing follows the last | of -p.
	nothing column = iota
	cluster
	nodeName
	name
	timeStart
	timeEnd
	state
	stateRaw
	flags
	tres
	cpuCount
	clusterNodes
	unusedWall
	// freeText is a node's reason or a reservation's comment, which may hold | and newlines.
	freeText
	// These are not stored, but show whether the cells are in their places.
	user
	number
	word
)

// columnsByHeading has the headings in lower case and without blanks, since older releases
// print "Node Name" and "Time Start".
var columnsByHeading = map[string]column{
	"cluster": cluster, "nodename": nodeName, "name": name,
	"timestart": timeStart, "timeend": timeEnd, "start": timeStart, "end": timeEnd,
	"state": state, "stateraw": stateRaw, "flags": flags,
	"tres": tres, "cpucnt": cpuCount, "cpus": cpuCount, "clusternodes": clusterNodes,
	"unusedwall": unusedWall, "reason": freeText, "comment": freeText, "user": user,
	"id": number, "eventraw": number, "event": word, "duration": word, "assocs": word, "nodeinx": word,
}

// headerInitials returns the bytes with which a header can begin.
func headerInitials() (initials string) {
	for heading := range columnsByHeading {
		initials += heading[:1] + strings.ToUpper(heading[:1])
	}
	return initials
}

// layout is the columns of a dump.
type layout struct{ columns []column }

// parseHeader returns nil unless line is the header of a dump of e, with both times.
func (e entity) parseHeader(line string) *layout {
	const longestHeading = len("Cluster Nodes") + 2
	if !strings.Contains(line[:min(len(line), longestHeading)], "|") {
		return nil
	}
	l := new(layout)
	for heading := range strings.SplitSeq(strings.TrimSuffix(line, "|"), "|") {
		known, isKnown := columnsByHeading[strings.ToLower(strings.ReplaceAll(heading, " ", ""))]
		if !isKnown {
			return nil
		}
		l.columns = append(l.columns, known)
	}
	if strings.HasSuffix(line, "|") {
		l.columns = append(l.columns, nothing)
	}
	isOfEvents := !l.has(name) && !l.has(flags) && !l.has(unusedWall) && (l.has(nodeName) || l.has(clusterNodes))
	isOfEntity := l.has(name)
	if e.kind == schemas.CapacityDown {
		isOfEntity = isOfEvents
	}
	if !isOfEntity || !l.has(timeStart) || !l.has(timeEnd) {
		return nil
	}
	return l
}

func (l *layout) has(wanted column) bool { return slices.Contains(l.columns, wanted) }

// cell returns "" for a column that the dump lacks.
func (l *layout) cell(cells []string, wanted column) string {
	if at := slices.Index(l.columns, wanted); at >= 0 {
		return record.Trim(cells[at])
	}
	return ""
}

// split cuts a row into its cells, and gives any surplus to the free text. It returns nil unless they fit.
func (l *layout) split(text string) []string {
	cells := strings.Split(text, "|")
	at, surplus := slices.Index(l.columns, freeText), len(cells)-len(l.columns)
	if at >= 0 && surplus > 0 {
		end := at + surplus + 1
		if countTimes(cells[at:end]) > 1 {
			return nil // A torn row has run into the next.
		}
		cells = slices.Replace(cells, at, end, strings.Join(cells[at:end], "|"))
	}
	if !l.fits(cells) {
		return nil
	}
	return cells
}

func countTimes(cells []string) (count int) {
	for _, cell := range cells {
		if isTime(cell) || cell == unknownTime {
			count++
		}
	}
	return count
}

func isTime(cell string) bool { return slurm.IsTime(record.Trim(cell)) }

// unknownTime is the end of what still lasts.
const unknownTime = "Unknown"

func (l *layout) fits(cells []string) bool {
	return slices.EqualFunc(l.columns, cells, func(c column, cell string) bool { return c.fits(record.Trim(cell)) })
}

func (l *layout) misfit() string {
	return fmt.Sprintf("the row does not fit its %d columns, so it is torn or its values are shifted", len(l.columns))
}

func (c column) fits(cell string) bool {
	const digits, letters = record.Digits, "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	isWord := !strings.ContainsAny(cell, " \t\n")
	switch c {
	case nothing:
		return cell == ""
	case freeText:
		return true
	case timeStart:
		return isTime(cell)
	case timeEnd:
		return isTime(cell) || strings.EqualFold(cell, unknownTime)
	case name:
		return cell != "" && !strings.Contains(cell, "\n")
	case cluster:
		return cell != "" && isWord && !strings.Contains(cell, "=")
	case state:
		return strings.Trim(strings.ToUpper(cell), letters+"_+*~#!%$@^-?") == "" && isWord
	case tres:
		return cell == "" || isWord && strings.Contains(cell, "=") && !strings.HasSuffix(cell, "=")
	case stateRaw, number, unusedWall:
		return strings.Trim(cell, digits+".") == ""
	case cpuCount:
		return cell == "" || slurm.ParseCount(cell).Valid()
	case user:
		return cell == "" || strings.HasSuffix(cell, ")") && strings.Contains(cell, "(") && !strings.Contains(cell, "\n")
	default:
		return isWord
	}
}

// showsACut reports whether a cell of the column, if cut short, either no longer fits or changes no figure.
func (c column) showsACut() bool {
	return !slices.Contains([]column{cluster, nodeName, name, state, stateRaw, flags, tres, cpuCount}, c)
}
