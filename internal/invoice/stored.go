package invoice

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"time"

	"github.com/shopspring/decimal"

	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/internal/site"
	"github.com/joblake/joblake/internal/tabular"
)

// stored is the file of a closed invoice.
type stored struct {
	month   calendar.Month
	path    string
	content []byte
}

// encode returns the file of an invoice. One without lines gets a line for no resource,
// since only lines state the zone.
func encode(in Invoice) ([]byte, error) {
	if len(in.Lines) == 0 {
		in.Lines = []Line{{Item: Item{UsageMonth: in.Month, Price: "0"}}}
	}
	var file bytes.Buffer
	err := tabular.WriteAll(tabular.NewWriter(&file, tabular.CSV, Columns, in.Zone), in.Rows())
	return file.Bytes(), err
}

// decode is strict: to bill against a file that was edited or cut would bill twice.
func (s stored) decode() (*Invoice, error) {
	in := &Invoice{Month: s.month, Path: s.path}
	reader := csv.NewReader(bytes.NewReader(bytes.TrimPrefix(s.content, []byte("\ufeff"))))
	header, err := reader.Read()
	isColumn := func(name string, column tabular.Column) bool { return name == column.Name }
	if err != nil || !slices.EqualFunc(header[:min(len(header), len(Columns))], Columns, isColumn) {
		return nil, s.damaged(1, errors.New("this is not the header of an invoice"))
	}
	for {
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			break
		}
		if bad, ok := errors.AsType[*csv.ParseError](err); ok {
			return nil, s.damaged(bad.StartLine, bad.Err)
		}
		if err := in.addLine(cells); err != nil {
			line, _ := reader.FieldPos(0)
			return nil, s.damaged(line, err)
		}
	}
	if in.Zone == nil || !bytes.HasSuffix(s.content, []byte("\n")) {
		return nil, s.damaged(bytes.Count(s.content, []byte("\n"))+1, errors.New("the file is cut short"))
	}
	sortByPayer(in.Lines) // One that was accepted by force may have been sorted otherwise.
	return in, nil
}

func (s stored) damaged(line int, cause error) error {
	return fmt.Errorf("%s, line %d: %w; a closed invoice must stay as it was written, so restore it from a backup", s.path, line, cause)
}

var plainNumber = regexp.MustCompile(`^-?\d+(\.\d+)?$`)

func (in *Invoice) addLine(cells []string) (err error) {
	// The cells are in the order of [Columns].
	month, zone := cells[0], cells[1]
	payer, usageMonth := cells[2], cells[3]
	name, resource := cells[4], cells[5]
	if in.Zone == nil {
		if in.Zone, err = time.LoadLocation(zone); err != nil {
			return err
		}
	}
	line := Line{Item: Item{Payer: tabular.CellText(payer), Name: tabular.CellText(name), Resource: resource}}
	switch err := line.UsageMonth.UnmarshalText([]byte(usageMonth)); {
	case month != in.Month.String():
		return fmt.Errorf("the month is %q, not %s", month, in.Month)
	case zone != in.Zone.String():
		return fmt.Errorf("the zone is %q, not %s", zone, in.Zone)
	case err != nil || line.UsageMonth > in.Month:
		return fmt.Errorf("%q is not a month up to %s", usageMonth, in.Month)
	case resource != "" && !line.IsCredit() && !slices.Contains(site.Resources[:], resource):
		return fmt.Errorf("there is no resource %q", resource)
	}
	var price decimal.Decimal
	for i, number := range []*decimal.Decimal{&line.Hours, &price, &line.Amount} {
		text := cells[6+i]
		if !plainNumber.MatchString(text) {
			return fmt.Errorf("%q is not a number", text)
		}
		if *number, err = decimal.NewFromString(text); err != nil {
			return err
		}
	}
	if resource != "" {
		line.Price = price.String()
		in.Lines = append(in.Lines, line)
	}
	return nil
}
