package site

import (
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/joblake/joblake/internal/query"
)

const (
	maxFileBytes = 16 << 20
	// The header must be among this many first lines.
	maxHeaderLine = 50
)

// sheet is the cells of a site file.
type sheet struct {
	path      string
	text      []byte
	separator rune
	// columns are those that the header may have.
	columns []string
	// header holds names as columnNames gives them.
	header row
	// typedNames are those of the header with their aliases left as they are.
	typedNames []string
	// rows are those below the header that are not blank.
	rows []row
}

type row struct {
	line  int
	cells []string
}

func (s *sheet) errorf(line int, format string, args ...any) error {
	return fmt.Errorf("%s, line %d: %s", s.path, line, fmt.Sprintf(format, args...))
}

// cell returns the text in a named column, or "" if there is no such column.
func (s *sheet) cell(r row, name string) string {
	if at := slices.Index(s.header.cells, name); at >= 0 && at < len(r.cells) {
		return r.cells[at]
	}
	return ""
}

// require refuses a row in which any of some cells is empty.
func (s *sheet) require(r row, columns ...string) error {
	for _, name := range columns {
		if !slices.Contains(s.header.cells, name) {
			return s.errorf(s.header.line, "there is no column %s; add it", name)
		}
		if s.cell(r, name) == "" {
			return s.errorf(r.line, "%s is empty; fill it in, or remove the row", name)
		}
	}
	return nil
}

// readSheet finds the header of a file by the names of some columns that it may have.
func readSheet(path string, columns []string) (*sheet, error) {
	s := &sheet{path: path, columns: columns}
	lines, err := s.readLines()
	if err != nil {
		return nil, err
	}
	s.findHeader(lines)
	if s.header.line == 0 {
		return nil, s.errorf(1, "found no header; it needs columns such as %s", strings.Join(columns, ", "))
	}
	for i, name := range s.header.cells {
		if name != "" && slices.Index(s.header.cells, name) < i {
			return nil, s.errorf(s.header.line, "there are two columns called %s; remove one", name)
		}
	}
	return s, s.readRows(strings.Join(lines[s.header.line:], "\n"))
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

func (s *sheet) readLines() ([]string, error) {
	file, err := os.Open(s.path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), maxFileBytes+1))
	if err != nil {
		return nil, err
	}
	if len(text) > maxFileBytes {
		return nil, fmt.Errorf("%s is larger than %d MiB, the limit for a site file; "+
			"let one row with a * stand for many", s.path, maxFileBytes>>20)
	}
	s.text = text
	lines := strings.Split(lineEnds.Replace(string(text)), "\n")
	isNoText := func(line string) bool { return !utf8.ValidString(line) || strings.Contains(line, "\x00") }
	if bad := slices.IndexFunc(lines, isNoText); bad >= 0 {
		return nil, s.errorf(bad+1, `this is not UTF-8 text; save the file as "CSV UTF-8"`)
	}
	return lines, nil
}

// findHeader takes the line and separator that give the most known names. A title may
// hold one too, so of equals a line with several cells wins, and then the first.
func (s *sheet) findHeader(lines []string) {
	best := 0
	for i, line := range lines[:min(len(lines), maxHeaderLine)] {
		// The semicolon is first, since a file of one column has commas only in numbers.
		for _, separator := range ";,\t|" {
			cells, _ := newReader(line, separator).Read()
			known, filled := 0, 0
			names := s.columnNames(cells)
			for _, name := range names {
				if slices.Contains(s.columns, name) {
					known++
				}
				filled += min(len(name), 1)
			}
			if score := 2*known + min(filled-1, 1); known > 0 && score > best {
				best, s.separator = score, separator
				s.header, s.typedNames = row{i + 1, names}, plainNames(cells)
			}
		}
	}
}

// dateAliases gives the other words for the columns of dates.
var dateAliases = map[string]string{"valid_from": "from", "valid_to": "to"}

// columnNames returns the columns that a header's cells stand for. An alias such as partition
// means queue, unless the header has that too. In groups.csv it is then a label, and so in the other files.
func (s *sheet) columnNames(cells []string) []string {
	plain := plainNames(cells)
	names := slices.Clone(plain)
	for i, name := range plain {
		column := cmp.Or(dateAliases[name], query.Unaliased(name))
		if !slices.Contains(plain, column) && !slices.Contains(s.columns, name) {
			names[i] = column
		}
	}
	return names
}

func plainNames(cells []string) (names []string) {
	for _, cell := range cells {
		names = append(names, query.PlainName(cell))
	}
	return names
}

func newReader(text string, separator rune) *csv.Reader {
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma = separator
	reader.FieldsPerRecord = -1
	reader.TrimLeadingSpace = separator != '\t' // It would take an empty cell's tab for a space.
	return reader
}

func (s *sheet) readRows(body string) error {
	reader := newReader(body, s.separator)
	for {
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if bad, ok := errors.AsType[*csv.ParseError](err); ok {
			return s.errorf(s.header.line+bad.StartLine, "a quotation mark is out of place; "+
				`put the whole cell in quotes, and write "" for each one inside`)
		}
		line, _ := reader.FieldPos(0)
		if err := s.addRow(row{s.header.line + line, cells}); err != nil {
			return err
		}
	}
}

func (s *sheet) addRow(r row) error {
	isBlank := true
	for i := range r.cells {
		r.cells[i] = strings.TrimSpace(r.cells[i])
		if r.cells[i] == "" {
			continue
		}
		isBlank = false
		if i >= len(s.header.cells) || s.header.cells[i] == "" {
			return s.errorf(r.line, "%q stands in no column of the header; name its column, or put a cell that holds a %q in quotes",
				r.cells[i], s.separator)
		}
	}
	// A header that is repeated, as where two files were joined, says nothing new.
	isHeader := slices.Equal(s.columnNames(r.cells), s.header.cells)
	if !isBlank && !isHeader {
		s.rows = append(s.rows, r)
	}
	return nil
}

// remarkColumns are for people alone.
var remarkColumns = []string{"remark", "remarks", "note", "notes", "comment", "comments"}

// refuseOtherColumns keeps a misspelt column from being passed over.
func (s *sheet) refuseOtherColumns(columns []string) error {
	for _, name := range s.header.cells {
		if name != "" && !slices.Contains(columns, name) && !slices.Contains(remarkColumns, name) {
			return s.errorf(s.header.line, "there is no column %q; this file may have %s", name, strings.Join(columns, ", "))
		}
	}
	return nil
}
