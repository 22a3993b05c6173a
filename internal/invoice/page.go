package invoice

import (
	"bytes"
	"cmp"
	"context"
	_ "embed"
	"html/template"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/shopspring/decimal"

	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/internal/base/words"
	"github.com/joblake/joblake/internal/pages"
)

//go:embed page.html.tmpl
var pageTemplate string

// Pages is an invoice as web pages that print on A4.
type Pages struct {
	in      *Invoice
	details *details
	layout  *template.Template
}

// NewPages takes the invoice that a request gave, and may add to its notes.
func NewPages(ctx context.Context, r Request, in *Invoice) (_ *Pages, err error) {
	p := &Pages{in: in, details: in.details}
	if p.details == nil {
		if p.details, err = r.rebuildDetails(ctx, in); err != nil {
			in.notef("the pages lack the hours by account and user: %v", err)
			p.details = new(details)
		}
	}
	p.layout, err = template.New("").Funcs(template.FuncMap{"number": twoPlaces}).Parse(pageTemplate)
	return p, cmp.Or(ctx.Err(), err)
}

// Folder returns a page for each payer who has a line, and their index.
func (p *Pages) Folder(dir string) (_ pages.Folder, err error) {
	folder := pages.Folder{Dir: dir, Command: "invoice", Page: p.Of}
	index := indexPage{heading: p.heading(), Total: Total(p.in.Lines)}
	for payer, lines := range ByPayer(p.in.Lines) {
		folder.Names = append(folder.Names, payer)
		index.Rows = append(index.Rows, indexRow{payer, pages.FileName(payer), p.details.Payers[payer].cautions(), Total(lines)})
	}
	folder.Index, err = p.render("index", index)
	return folder, err
}

// Of returns the page of a payer. It names no other, nor anyone else's accounts, users or jobs.
func (p *Pages) Of(payer string) ([]byte, error) {
	lines, own := linesOf(p.in.Lines, payer), p.details.Payers[payer]
	page := payerPage{heading: p.heading(), Payer: payer, Number: p.in.Month.String() + "/" + cmp.Or(payer, words.Unknown), Total: Total(lines)}
	page.Cautions = append(own.cautions(), page.Cautions...)
	for _, line := range lines {
		title, row := p.describe(line)
		if len(page.Sections) == 0 || page.Sections[len(page.Sections)-1].Title != title {
			page.Sections = append(page.Sections, section{Title: title})
		}
		page.HasAdjustments = page.HasAdjustments || line.UsageMonth != p.in.Month && !line.IsCredit()
		last := &page.Sections[len(page.Sections)-1]
		last.Rows, last.Total = append(last.Rows, row), last.Total.Add(line.Amount)
	}
	if own != nil {
		page.Hours = newHoursTable(own.Hours, lines)
	}
	return p.render("payer", page)
}

func (p *Pages) render(name string, content any) ([]byte, error) {
	var html bytes.Buffer
	err := p.layout.ExecuteTemplate(&html, name, content)
	return html.Bytes(), err
}

// heading is what all pages of a month share.
type heading struct {
	Month, Period, Zone, Date, Currency string
	IsClosed                            bool
	// Sender has its lines.
	Sender, Cautions []string
}

func (p *Pages) heading() heading {
	const dayLayout = "2 January 2006"
	h := heading{
		Month: monthName(p.in.Month), Period: "1 to " + p.in.Month.LastDay().Format(dayLayout), Zone: p.in.Zone.String(),
		Currency: p.in.Currency, IsClosed: p.in.Path != "", Cautions: p.details.Cautions,
	}
	for line := range strings.Lines(strings.TrimSpace(p.in.Sender)) {
		h.Sender = append(h.Sender, strings.TrimSpace(line))
	}
	if !p.details.Date.IsZero() {
		h.Date = p.details.Date.In(p.in.Zone).Format(dayLayout)
	}
	return h
}

func monthName(month calendar.Month) string { return month.FirstDay().Format("January 2006") }

type indexPage struct {
	heading
	Rows  []indexRow
	Total decimal.Decimal
}

type indexRow struct {
	Payer, File string
	Cautions    []string
	Total       decimal.Decimal
}

type payerPage struct {
	heading
	Payer, Number  string
	Sections       []section
	Total          decimal.Decimal
	HasAdjustments bool
	Hours          *hoursTable
}

// section is the usage of the month, its adjustments to one earlier month, or its credits.
type section struct {
	Title string
	Rows  []lineRow
	Total decimal.Decimal
}

// lineRow has no hours and no price for a credit.
type lineRow struct {
	What, Detail, Hours, Price string
	Amount                     decimal.Decimal
}

var resourceNames = map[string]string{
	"core_hour": "Core hours", "gpu_hour": "GPU hours", "node_hour": "Node hours", "billing_hour": "Billing hours",
}

// describe returns the title of a line's section, and its row.
func (p *Pages) describe(line Line) (title string, _ lineRow) {
	if line.IsCredit() {
		row := lineRow{What: cmp.Or(line.Name, "Credit"), Detail: monthName(line.UsageMonth), Amount: line.Amount}
		if line.Amount.IsPositive() {
			row.Detail += ", taken back"
		}
		return "Credits", row
	}
	title = "Usage in "
	if line.UsageMonth != p.in.Month {
		title = "Adjustments to "
	}
	row := lineRow{What: resourceNames[line.Resource], Hours: twoPlaces(line.Hours), Amount: line.Amount}
	if line.Name != "" {
		row.What, row.Detail = line.Name, row.What
	}
	price := decimal.RequireFromString(line.Price)
	row.Price = withPlaces(price, max(amountPlaces, -price.Exponent()))
	return title + monthName(line.UsageMonth), row
}

// cautions returns those of one payer's jobs. Nil has none.
func (p *payerDetails) cautions() (cautions []string) {
	if p == nil {
		return nil
	}
	if p.LacksRate {
		cautions = append(cautions, "Some usage has no price, and is not billed here.")
	}
	if p.LacksHours {
		cautions = append(cautions, "The logs do not state the hours of some jobs, so those are not billed here.")
	}
	if p.IsInDoubt {
		cautions = append(cautions, "The logs leave a doubt about some of the jobs billed here.")
	}
	return cautions
}

func twoPlaces(number decimal.Decimal) string { return withPlaces(number, amountPlaces) }

// withPlaces writes a number as in "−1,200.50", with no float on the way.
func withPlaces(number decimal.Decimal, places int32) string {
	number = number.Round(places)
	_, fraction, _ := strings.Cut(number.StringFixed(places), ".")
	text := humanize.BigComma(number.Abs().BigInt()) + "." + fraction
	if number.IsNegative() {
		return "−" + text
	}
	return text
}
