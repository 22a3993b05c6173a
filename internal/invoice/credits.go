package invoice

import (
	"bytes"
	"maps"
	"slices"
	"strings"

	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/internal/base/terminal"
	"github.com/joblake/joblake/internal/site"
)

// The next invoice has the difference between credits.csv and the credits of all closed
// invoices. That needs no usage, so it holds for pruned months and for those that were never closed.

// creditResource marks the line of a credit. Its hours and its price are 0.
const creditResource = "credit"

// IsCredit reports whether the item is a credit, and not usage.
func (item Item) IsCredit() bool { return item.Resource == creditResource }

// credit is a line with a negative amount, or with a positive one that takes such a line back.
type credit struct {
	Line
	// row is its line in credits.csv, or 0.
	row int
}

// addCredits adds those that are due to an invoice that has its lines of usage.
func (b *books) addCredits(in *Invoice) error {
	listed := listedCredits(b.site.Credits)
	due, err := b.dueCredits(in.Month, listed)
	if err != nil {
		return err
	}
	hasUsage := payersOf(in.Lines)
	if err := b.checkCredits(in, due, listed); err != nil {
		return err
	}
	for _, c := range due {
		if pseudonym := b.erasures.nameNow(c.Payer); hasUsage[pseudonym] && !hasUsage[c.Payer] {
			c.Payer = pseudonym
		}
		in.Lines = append(in.Lines, c.Line)
	}
	sortByPayer(in.Lines)
	return nil
}

// listedCredits takes nil for a site without the file.
func listedCredits(file *site.Credits) (listed []credit) {
	if file == nil {
		return nil
	}
	for _, row := range file.Rows {
		item := Item{row.Month, terminal.Printable(row.Payer), terminal.Printable(row.Name), creditResource, "0"}
		if amount := row.Amount.Round(amountPlaces); !amount.IsZero() {
			listed = append(listed, credit{Line{item, Cost{Amount: amount.Neg()}}, row.Line})
		}
	}
	return listed
}

// dueCredits returns those of a month's invoice. As with usage, only the next month to close
// has those of earlier ones.
func (b *books) dueCredits(month calendar.Month, listed []credit) (due []credit, err error) {
	if month < b.next {
		return nil, nil
	}
	if month == b.next {
		if due, err = b.ledger.creditsTakenBack(); err != nil {
			return nil, err
		}
	}
	isListed := map[string]bool{}
	for _, c := range listed {
		isListed[b.erasures.nameNow(c.Payer)] = true
		if c.UsageMonth == month || month == b.next && c.UsageMonth < month {
			due = append(due, c)
		}
	}
	// Equal names pair off first. The rest pair off whatever their names, so rewording bills nothing.
	due = b.cancelOut(due, func(c credit) string { return c.Name })
	due = b.cancelOut(due, func(credit) string { return "" })
	// To take a forgotten user's rows out of the file is part of forgetting, and causes no adjustment.
	return slices.DeleteFunc(due, func(c credit) bool {
		payer := b.erasures.nameNow(c.Payer)
		return b.erasures.isPseudonym[payer] && !isListed[payer]
	}), nil
}

// creditsTakenBack returns the lines that would undo every credit of the closed invoices.
func (l *Ledger) creditsTakenBack() (undoing []credit, _ error) {
	for _, file := range l.closed {
		if !bytes.Contains(file.content, []byte(creditResource)) {
			continue
		}
		in, err := file.decode()
		if err != nil {
			return nil, err
		}
		for _, line := range in.Lines {
			if line.IsCredit() {
				line.Amount = line.Amount.Neg()
				undoing = append(undoing, credit{Line: line})
			}
		}
	}
	return undoing, nil
}

// cancelOut drops pairs of opposite amounts that are equal in month, payer and name, earliest first.
func (b *books) cancelOut(credits []credit, name func(credit) string) (left []credit) {
	type key struct {
		month               calendar.Month
		payer, name, amount string
	}
	unpaired, isPaired := map[key][]int{}, make([]bool, len(credits))
	for i, c := range credits {
		own := key{c.UsageMonth, b.erasures.nameNow(c.Payer), name(c), c.Amount.String()}
		opposite := own
		opposite.amount = c.Amount.Neg().String()
		if waiting := unpaired[opposite]; len(waiting) > 0 {
			isPaired[i], isPaired[waiting[0]] = true, true
			unpaired[opposite] = waiting[1:]
		} else {
			unpaired[own] = append(unpaired[own], i)
		}
	}
	for i, c := range credits {
		if !isPaired[i] {
			left = append(left, c)
		}
	}
	return left
}

// checkCredits tells of the due credits that may be slips, and of those that must wait.
func (b *books) checkCredits(in *Invoice, due, listed []credit) error {
	if at := slices.IndexFunc(due, func(c credit) bool { return c.Amount.IsPositive() }); at >= 0 {
		in.guardf("%s no longer has the credit of %s for %s in %s, which was billed, so it is taken back; "+
			"to let it stand, restore its row, and give any more in a new one",
			site.CreditsFile, due[at].Amount.StringFixed(amountPlaces), due[at].Payer, due[at].UsageMonth)
	}
	if b.next == 0 && slices.ContainsFunc(listed, func(c credit) bool { return c.UsageMonth < in.Month }) {
		in.notef("%s has credits of earlier months, which come on the invoice after the first closed one", site.CreditsFile)
	}
	due = slices.DeleteFunc(slices.Clone(due), func(c credit) bool { return c.row == 0 })
	if len(due) == 0 {
		return nil
	}
	b.noteRepeatedCredit(in, due, listed)
	return b.checkPayers(in, due)
}

// noteRepeatedCredit tells of the first that equals an earlier row, as if it were pasted twice.
func (b *books) noteRepeatedCredit(in *Invoice, due, listed []credit) {
	alike := map[Item][]credit{}
	for _, c := range listed {
		alike[c.Item] = append(alike[c.Item], c)
	}
	for _, c := range due {
		for _, other := range alike[c.Item] {
			if other.row < c.row && other.Amount.Equal(c.Amount) {
				in.notef("%s, line %d: this row repeats line %d, and both count", b.site.Credits.Path, c.row, other.row)
				return
			}
		}
	}
}

// checkPayers guards against a payer in another letter case. One that is not known at all may
// just be idle, and gets a note.
func (b *books) checkPayers(in *Invoice, due []credit) error {
	isKnown := payersOf(in.Lines)
	maps.Copy(isKnown, b.site.LabelledPayers())
	isRead := map[calendar.Month]bool{}
	for _, c := range due {
		if isKnown[c.Payer] || isRead[c.UsageMonth] {
			continue
		}
		closed, err := b.ledger.closedInvoice(c.UsageMonth)
		if err != nil {
			return err
		}
		isRead[c.UsageMonth] = true
		if closed != nil {
			maps.Copy(isKnown, payersOf(closed.Lines))
		}
	}
	byLowerCase := map[string]string{}
	for payer := range isKnown {
		lower := strings.ToLower(payer)
		byLowerCase[lower] = max(byLowerCase[lower], payer)
	}
	for _, c := range due {
		switch other := byLowerCase[strings.ToLower(c.Payer)]; {
		case isKnown[c.Payer] || isKnown[b.erasures.nameNow(c.Payer)]:
		case other != "":
			in.guardf("%s, line %d: the payer %s matches nothing, but there is %s; write it so", b.site.Credits.Path, c.row, c.Payer, other)
		default:
			in.notef("%s, line %d: the payer %s has no line of usage, and gets the credit all the same", b.site.Credits.Path, c.row, c.Payer)
		}
	}
	return nil
}

func payersOf(lines []Line) map[string]bool {
	payers := map[string]bool{}
	for _, line := range lines {
		payers[line.Payer] = true
	}
	return payers
}
