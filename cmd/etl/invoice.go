package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/internal/invoice"
	"github.com/joblake/joblake/internal/tabular"
	"github.com/joblake/joblake/load"
)

type invoiceCommand struct {
	lakeFlag
	siteFlag
	Month string `required:"" env:"-" placeholder:"MONTH" help:"The month to bill: 2025-03, this-month or last-month."`
	Close bool   `env:"-" help:"Store the lines in the site's folder, for good."`
	Force bool   `env:"-" help:"Close the month in spite of warnings, and accept the folder of closed invoices as it is."`
	zoneFlag
	Format string `enum:"table,csv,json" default:"table" env:"-" placeholder:"FORMAT" help:"table, csv or json (default: table)."`
}

func (*invoiceCommand) Help() string {
	return `Prices the month's usage by rates.csv, for each payer. A closed month never changes: what it later turns out to cost more or less is a line of the first open month. Exits 3 if it warns that the lines may be wrong; --close then stores nothing without --force. See docs/billing.md.

Examples:

    etl invoice --month 2025-03
    etl invoice --month last-month --close --format csv`
}

func (c *invoiceCommand) Run(env *environment) error {
	request, err := c.request(env)
	if err != nil {
		return err
	}
	month, err := c.month(request)
	if err != nil {
		return err
	}
	var bill *invoice.Invoice
	if c.Close {
		bill, err = invoice.Close(env.ctx, request, month, load.SystemDisk{})
	} else {
		bill, err = invoice.Show(env.ctx, request, month)
	}
	if errors.Is(err, invoice.ErrWarned) {
		warnOfInvoice(env, bill)
		env.warnf("%s is not closed; mend what is warned of, or accept it with --force", bill.Month)
		return errIncomplete
	}
	if err != nil {
		return err
	}
	err = c.print(env, bill)
	warnOfInvoice(env, bill)
	if err == nil && len(bill.Warnings) > 0 && !c.Close {
		return errIncomplete
	}
	return err
}

func (c *invoiceCommand) request(env *environment) (invoice.Request, error) {
	zone, zoneErr := c.asked()
	source, openErr := env.openAsItIs(c.Lake, "")
	request := invoice.Request{Source: source, SiteDir: c.Site, Zone: zone, Force: c.Force, Now: time.Now()}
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

func (c *invoiceCommand) print(env *environment, bill *invoice.Invoice) error {
	columns, rows := invoice.Columns, bill.Rows()
	if c.Format == tabular.Table {
		state := "open"
		if bill.Path != "" {
			state = "closed"
		}
		env.printf("Invoice for %s (%s), %s", bill.Month, bill.Zone, state)
		env.printf("")
		columns, rows = invoiceTable(bill)
	}
	if err := tabular.WriteAll(tabular.NewWriter(env.stdout, c.Format, columns, bill.Zone), rows); err != nil {
		return fmt.Errorf("cannot write the invoice: %w", err)
	}
	return nil
}

// invoiceTable leaves out the month and the zone, which the heading has, and adds the total.
func invoiceTable(bill *invoice.Invoice) ([]tabular.Column, [][]any) {
	const inHeading = 2
	columns, rows := slices.Clone(invoice.Columns[inHeading:]), bill.Rows()
	hours := slices.IndexFunc(columns, func(column tabular.Column) bool { return column.Name == "hours" })
	for i, line := range bill.Lines {
		rows[i] = rows[i][inHeading:]
		rows[i][hours] = line.Hours.StringFixed(2)
	}
	total := slices.Repeat([]any{""}, len(columns))
	total[0], total[len(total)-1] = "total", invoice.Total(bill.Lines).StringFixed(2)
	return columns, append(rows, total)
}
