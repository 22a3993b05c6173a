package condortext

import (
	"strings"

	"github.com/joblake/joblake/extract/internal/condorevent"
	"github.com/joblake/joblake/extract/internal/record"
)

// The columns of the resource table. Old releases have only the first two.
const (
	usageColumn = iota
	requestColumn
	allocatedColumn
	assignedColumn
	columnCount
)

var headings = [columnCount]string{"Usage", "Request", "Allocated", "Assigned"}

// maxResources bounds the search through the rows that have been seen.
const maxResources = 32

// table reads the resource table, in which any cell may be empty:
//
//	Partitionable Resources :    Usage  Request Allocated Assigned
//	   Cpus                 :     0.30        1         1
//	   GPUs                 :                 2         2 "GPU-1a2b,GPU-5e6f"
//	   TimeExecute (s)      :    13
type table struct {
	// columns is how many columns of numbers there are, and 0 before the heading.
	columns int
	// ends is where each of their headings ends, counted from the colon.
	ends [assignedColumn]int
	// collapsed says that repeated blanks were lost, as in text from a web page.
	collapsed bool

	resources []resource
}

// resource is a row's label and the attribute that each of its cells stands for.
type resource struct {
	label string
	names [columnCount]string
	// measured is true for a row that has a usage and nothing else.
	measured bool
}

type cells [columnCount]string

func (t *table) readLine(line string, builder *condorevent.Builder) bool {
	colon := strings.IndexByte(line, ':')
	if colon < 1 || !isBlank(line[colon-1]) {
		return false
	}
	label, text := record.Trim(line[:colon]), line[colon+1:]
	if label == "Partitionable Resources" {
		return t.readHeading(text)
	}
	if t.columns == 0 {
		return false
	}
	row := t.resource(label)
	var values cells
	if !t.byPosition(text, &values) && !t.byCount(text, row, &values) {
		return false
	}
	for column, value := range &values {
		builder.Set(row.names[column], value)
	}
	return true
}

func (t *table) readHeading(text string) bool {
	t.columns, t.collapsed = 0, !strings.HasPrefix(text, "  ")
	for rest := skipBlanks(text); t.columns < len(t.ends); t.columns++ {
		after, ok := strings.CutPrefix(rest, headings[t.columns])
		if !ok {
			break
		}
		t.ends[t.columns], rest = len(text)-len(after), skipBlanks(after)
	}
	return t.columns > 0
}

// byPosition is true if each cell ends under a heading's end, or three places
// before it, where a whole number stands in a column that has decimals.
func (t *table) byPosition(text string, values *cells) bool {
	if t.collapsed {
		return false
	}
	column := 0
	for rest := skipBlanks(text); rest != ""; column++ {
		start := len(text) - len(rest)
		if start > t.ends[t.columns-1] {
			values[assignedColumn] = strings.Trim(rest, `"`)
			return rest[0] == '"' || column == t.columns && !isDigit(rest[0])
		}
		var cell string
		cell, rest = cutWord(rest)
		end := start + len(cell)
		for column < t.columns && t.ends[column] < end {
			column++
		}
		if column == t.columns || end != t.ends[column] && end != t.ends[column]-len(".00") {
			return false
		}
		values[column] = cell
	}
	return true
}

// byCount places cells that are out of line, where their number leaves no doubt. A resource
// has a usage only if it has a request, and a request only if it has an allocation. So the
// cells that are missing are the first: "Cpus : 1 1" is a request and an allocation.
func (t *table) byCount(text string, row *resource, values *cells) bool {
	*values = cells{}
	count, rest := 0, skipBlanks(text)
	for ; rest != "" && isDigit(rest[0]) && count < t.columns; count++ {
		values[count], rest = cutWord(rest)
	}
	values[assignedColumn] = strings.Trim(rest, `"`)
	switch {
	case rest != "" && (isDigit(rest[0]) || count < t.columns && (rest[0] != '"' || rest[len(rest)-1] != '"')):
		return false
	case count == t.columns || row.measured && count <= 1:
		return true
	case row.measured || strings.Contains(values[0], "."):
		return false
	}
	missing := t.columns - count
	copy(values[missing:t.columns], values[:count])
	clear(values[:missing])
	return true
}

func (t *table) resource(label string) *resource {
	for i := range t.resources {
		if t.resources[i].label == label {
			return &t.resources[i]
		}
	}
	if len(t.resources) == maxResources {
		t.resources = t.resources[:0]
	}
	t.resources = append(t.resources, newResource(label))
	return &t.resources[len(t.resources)-1]
}

func newResource(label string) resource {
	name, unit := cutWord(label)
	row := resource{label: label, names: [...]string{name + "Usage", "Request" + name, name, "Assigned" + name}}
	if unit == "(Average)" {
		row.names[usageColumn] = name + "AverageUsage"
	} else if unit != "" {
		row.measured = !strings.EqualFold(name, "Memory") && !strings.EqualFold(name, "Disk")
	}
	return row
}
