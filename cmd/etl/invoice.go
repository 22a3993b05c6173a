package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/internal/base/terminal"
	"github.com/joblake/joblake/internal/base/words"
	"github.com/joblake/joblake/internal/invoice"
	"github.com/joblake/joblake/internal/pages"
	"github.com/joblake/joblake/internal/tabular"
	"github.com/joblake/joblake/load"
)

type invoiceCommand struct {
	lakeFlag
	siteFlag
	Month string  `required:"" env:"-" placeholder:"MONTH" help:"The month to bill: 2025-03, this-month or last-month."`
	Payer *string `env:"-" placeholder:"NAME" help:"Show only this payer's lines."`
	Close bool    `env:"-" help:"Store the lines in the site's folder, for good."`
	Force bool    `env:"-" help:"Close the month in spite of warnings, and accept the folder of closed invoices as it is."`
	zoneFlag
	Format   string `enum:",table,csv,json,html" default:"" env:"-" placeholder:"FORMAT" help:"table, csv, json or html (default: by the ending of --output, else table)."`
	Output   string `short:"o" default:"-" env:"-" placeholder:"PATH" help:"Write to this file, or for html a page for each payer to this folder (default: to standard output)."`
	Currency string `placeholder:"NAME" help:"What the money is called, such as EUR (default: as at the last closing)."`
	Sender   string `placeholder:"TEXT" help:"Who sends the pages: a name, and further lines with an address or a bank account (default: as at the last closing)."`
}

const htmlFormat = "html"

func (*invoiceCommand) Help() string {
	return `Prices the month's usage by rates.csv, for each payer, less credits.csv. A closed month never changes: what it later turns out to cost more or less is a line of the first open month. Exits 3 if it warns that the lines may be wrong; --close then stores nothing without --force. See docs/billing.md.

Examples:

    etl invoice --month 2025-03
    etl invoice --month last-month --close --currency EUR --format html --output invoices
    etl invoice --month 2025-03 --payer P-100 --output P-100.html`
}

func (c *invoiceCommand) format() string {
	return formatOf(c.Format, c.Output, tabular.CSV, tabular.JSON, htmlFormat)
}

// isOnePage reports whether the output, if it is html, is a file and not a folder.
func (c *invoiceCommand) isOnePage() bool {
	return c.Output == "-" || formatOf("", c.Output, htmlFormat) == htmlFormat
}

func (c *invoiceCommand) Validate() error {
	switch {
	case c.Close && c.Payer != nil:
		return errors.New("a month closes for all payers at once, so --close takes no --payer")
	case c.format() == htmlFormat && c.isOnePage() && c.Payer == nil:
		return errors.New("html is a page for each payer; name a folder with --format html --output DIR, or one payer with --payer")
	}
	return c.zoneFlag.Validate()
}

func (c *invoiceCommand) Run(env *environment) error {
	request, err := c.request(env)
	if err != nil {
		return err
	}
	month, err := c.month(request)
	if err := cmp.Or(err, c.checkOutput(request)); err != nil {
		return err
	}
	var bill *invoice.Invoice
	if c.Close {
		bill, err = invoice.Close(env.ctx, request, month, load.SystemDisk{})
	} else {
		bill, err = invoice.Show(env.ctx, request, month, c.Payer)
	}
	if errors.Is(err, invoice.ErrWarned) {
		warnOfInvoice(env, bill)
		env.warnf("%s is not closed; mend what is warned of, or accept it with --force", bill.Month)
		return errIncomplete
	}
	if err != nil {
		return err
	}
	if c.format() == htmlFormat {
		err = c.writePages(env, request, bill)
	} else {
		err = writeOutput(env, c.Output, func(file io.Writer) error { return writeInvoice(file, c.format(), bill) })
	}
	warnOfInvoice(env, bill)
	switch {
	case err != nil:
		return fmt.Errorf("cannot write the invoice: %w", err)
	case len(bill.Warnings) > 0 && !c.Close:
		return errIncomplete
	}
	return nil
}

// checkOutput keeps a file out of the folder in which it would replace a closed invoice, or pass for one.
func (c *invoiceCommand) checkOutput(request invoice.Request) error {
	closedDir := invoice.Dirs(request.Source.SiteDir(c.Site))[0]
	closed, closedErr := os.Stat(closedDir)
	target, targetErr := os.Stat(filepath.Dir(c.Output))
	if c.Output != "-" && c.format() != htmlFormat && closedErr == nil && targetErr == nil && os.SameFile(closed, target) {
		return usageError{fmt.Errorf("%s is for the closed invoices alone; give --output another folder", closedDir)}
	}
	return nil
}

func (c *invoiceCommand) request(env *environment) (invoice.Request, error) {
	zone, zoneErr := c.asked()
	source, openErr := env.openAsItIs(c.Lake, "")
	request := invoice.Request{Source: source, SiteDir: c.Site, Zone: zone, Force: c.Force, Now: time.Now()}
	request.Letterhead = invoice.Letterhead{Sender: c.Sender, Currency: c.Currency}
	return request, cmp.Or(zoneErr, openErr, c.checkSite())
}

func (c *invoiceCommand) month(request invoice.Request) (calendar.Month, error) {
	zone, err := c.zone(request.Source, c.Site)
	if err != nil {
		return 0, err
	}
	days, err := calendar.ParseDays(c.Month, calendar.LocalDay(request.Now.In(zone)))
	if err != nil || days != days.WholeMonths() {
		return 0, usageError{fmt.Errorf("--month %q is not a month; write it as 2025-03, this-month or last-month", c.Month)}
	}
	return days.First.Month(), nil
}

func warnOfInvoice(env *environment, bill *invoice.Invoice) {
	env.warnOf(slices.Concat(bill.Warnings, bill.Guards))
	for _, note := range bill.Notes {
		env.warnf("%s", note)
	}
}

func (c *invoiceCommand) writePages(env *environment, request invoice.Request, bill *invoice.Invoice) error {
	all, err := invoice.NewPages(env.ctx, request, bill)
	if err != nil {
		return err
	}
	if c.isOnePage() {
		page, err := all.Of(*c.Payer)
		if err != nil {
			return err
		}
		return writeOutput(env, c.Output, func(file io.Writer) error {
			_, err := file.Write(page)
			return err
		})
	}
	folder, err := all.Folder(c.Output)
	if err != nil {
		return err
	}
	wrote := fmt.Sprintf("%s and index.html to %s", words.Count(int64(len(folder.Names)), "invoice"), c.Output)
	if c.Payer != nil {
		folder.Names, folder.Index = []string{*c.Payer}, nil
		wrote = filepath.Join(c.Output, pages.FileName(*c.Payer))
	}
	warnings, err := folder.Write()
	if err != nil {
		return err
	}
	env.warnOf(warnings)
	env.printf("Wrote %s", wrote)
	return nil
}

func writeInvoice(file io.Writer, format string, bill *invoice.Invoice) error {
	if format != tabular.Table {
		return tabular.WriteAll(tabular.NewWriter(file, format, invoice.Columns, bill.Zone), bill.Rows())
	}
	state := "open"
	if bill.Path != "" {
		state = "closed"
	}
	if bill.Currency != "" {
		state += ", in " + terminal.Printable(bill.Currency)
	}
	if _, err := fmt.Fprintf(file, "Invoice for %s (%s), %s\n\n", bill.Month, bill.Zone, state); err != nil {
		return err
	}
	columns, rows := invoiceTable(bill)
	return tabular.WriteAll(tabular.NewWriter(file, format, columns, bill.Zone), rows)
}

// invoiceTable leaves out the month and the zone, which the heading has, and adds the sums.
func invoiceTable(bill *invoice.Invoice) (columns []tabular.Column, rows [][]any) {
	const inHeading = 2
	columns = invoice.Columns[inHeading:]
	at := func(name string) int {
		return slices.IndexFunc(columns, func(column tabular.Column) bool { return column.Name == name })
	}
	sum := func(first, second any, lines []invoice.Line) []any {
		row := slices.Repeat([]any{""}, len(columns))
		row[0], row[1] = first, second
		row[at("amount")] = invoice.Total(lines).StringFixed(2)
		return row
	}
	all := bill.Rows()
	for _, lines := range invoice.ByPayer(bill.Lines) {
		for i, line := range lines {
			row := all[i][inHeading:]
			row[at("hours")] = line.Hours.StringFixed(2)
			if line.IsCredit() {
				row[at("hours")], row[at("price")] = "", ""
			}
			rows = append(rows, row)
		}
		rows = append(rows, sum(all[0][inHeading], "subtotal", lines))
		all = all[len(lines):]
	}
	return columns, append(rows, sum("total", "", bill.Lines))
}
