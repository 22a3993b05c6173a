package invoice

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/shopspring/decimal"

	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/internal/query"
	"github.com/joblake/joblake/internal/site"
	"github.com/joblake/joblake/load"
)

// Letterhead says who bills, and in what money. Either may be "".
type Letterhead struct {
	Sender   string `json:"sender,omitempty"`
	Currency string `json:"currency,omitempty"`
}

func (l Letterhead) or(other Letterhead) Letterhead {
	return Letterhead{cmp.Or(l.Sender, other.Sender), cmp.Or(l.Currency, other.Currency)}
}

// details is what an invoice's pages show besides its lines. Closing stores it, since late logs,
// pruning and edits of the site files would all change it. Its JSON is a released format.
type details struct {
	// Invoice is the checksum of the closed file that it belongs to.
	Invoice string `json:"invoice"`
	Letterhead
	// Date is that of the closing, or today while the month is open. It is zero if it is not known.
	Date time.Time `json:"date"`
	// Cautions are for every payer's page, so they name no job, user or account.
	Cautions []string                 `json:"cautions,omitempty"`
	Payers   map[string]*payerDetails `json:"payers"`
}

type payerDetails struct {
	Hours []userHours `json:"hours"`
	// These say what is wrong with some of the payer's jobs of the month.
	LacksRate  bool `json:"lacks_rate,omitempty"`
	LacksHours bool `json:"lacks_hours,omitempty"`
	IsInDoubt  bool `json:"is_in_doubt,omitempty"`
}

// userHours is what a user ran under one account in the invoice's month, also where that was free.
type userHours struct {
	Account string `json:"account"`
	User    string `json:"user"`
	// Hours has each of [site.Resources] that the logs state.
	Hours map[string]decimal.Decimal `json:"hours"`
}

// payerDetails returns those of a month, which must be the last that was priced.
func (p *pricing) payerDetails(month calendar.Month) map[string]*payerDetails {
	payers, byUser := map[string]*payerDetails{}, map[rated]*used{}
	for key, sum := range p.used {
		if key.month != month {
			continue
		}
		payer := query.Entry(payers, key.payer)
		payer.LacksRate = payer.LacksRate || key.rate == nil && sum.hasRun
		payer.LacksHours = payer.LacksHours || sum.lacksHours
		payer.IsInDoubt = payer.IsInDoubt || sum.isInDoubt
		if sum.hasRun {
			query.Entry(byUser, rated{payer: key.payer, account: key.account, user: key.user}).merge(sum)
		}
	}
	for key, sum := range byUser {
		row := userHours{key.account, key.user, map[string]decimal.Decimal{}}
		for i, seconds := range sum.seconds {
			if seconds.Value().Valid() {
				row.Hours[site.Resources[i]] = seconds.Exact().DivRound(secondsPerHour, hourPlaces)
			}
		}
		payers[key.payer].Hours = append(payers[key.payer].Hours, row)
	}
	for _, payer := range payers {
		payer.sortHours()
	}
	return payers
}

func (p *payerDetails) sortHours() {
	slices.SortStableFunc(p.Hours, func(a, b userHours) int {
		return cmp.Or(cmp.Compare(a.Account, b.Account), cmp.Compare(a.User, b.User))
	})
}

func (l *Ledger) detailsPath(month calendar.Month) string {
	return filepath.Join(l.dir, detailsFolder, month.String()+".json")
}

// readDetails returns nil if they are lost or damaged, or an earlier release closed the month.
func (l *Ledger) readDetails(month calendar.Month) *details {
	d := new(details)
	text, err := os.ReadFile(l.detailsPath(month))
	if err != nil || json.Unmarshal(text, d) != nil {
		return nil
	}
	maps.DeleteFunc(d.Payers, func(_ string, payer *payerDetails) bool { return payer == nil })
	return d
}

// detailsOf also returns nil for those of another closing of the same month.
func (l *Ledger) detailsOf(file stored) *details {
	if d := l.readDetails(file.month); d != nil && d.Invoice == checksumOf(file) {
		return d
	}
	return nil
}

func (l *Ledger) writeDetails(disk load.Disk, month calendar.Month, d *details) error {
	content, err := json.Marshal(d)
	if err != nil {
		return err
	}
	if err := disk.MkdirAll(filepath.Join(l.dir, detailsFolder)); err != nil {
		return err
	}
	return load.WriteAtomically(disk, l.detailsPath(month), append(content, '\n'))
}

// lastLetterhead returns that of the last closing, so that it need be given only once.
func (l *Ledger) lastLetterhead() Letterhead {
	for _, file := range slices.Backward(l.closed) {
		if d := l.detailsOf(file); d != nil {
			return d.Letterhead
		}
	}
	return Letterhead{}
}

// LastCurrency returns that of the last closing in a site's folder, or "" if none can be read.
func LastCurrency(siteDir string) string {
	ledger, err := readLedger(siteDir)
	if err != nil {
		return ""
	}
	return ledger.lastLetterhead().Currency
}

// rebuildDetails is for a closed month that has none. A payer gets today's hours only if they
// still give the stored lines, since others could be someone else's.
func (r Request) rebuildDetails(ctx context.Context, in *Invoice) (*details, error) {
	b, err := r.openIfAnyIsClosed()
	if b == nil {
		return nil, cmp.Or(err, errors.New("no month is closed"))
	}
	priced, err := b.price(ctx, []calendar.Month{in.Month}, nil)
	if err != nil {
		return nil, err
	}
	d, change := &details{Payers: priced.payerDetails(in.Month)}, priced.costs()
	for _, line := range in.Lines {
		if line.UsageMonth == in.Month && !line.IsCredit() {
			change.subtract(costs{line.Item: line.Cost})
		}
	}
	for _, line := range change.lines() {
		delete(d.Payers, line.Payer)
	}
	return d, nil
}

// RenameUser replaces a user's name in the hours on the pages of closed months, and returns how
// many months have it. A dry run changes nothing.
func (l *Ledger) RenameUser(ctx context.Context, user, pseudonym string, isDryRun bool) (months int64, _ error) {
	for _, file := range l.closed {
		if !l.readDetails(file.month).rename(user, pseudonym) {
			continue
		}
		months++
		if isDryRun {
			continue
		}
		if err := l.renameIn(ctx, file.month, user, pseudonym); err != nil {
			return 0, fmt.Errorf("cannot take the name out of %s: %w", l.detailsPath(file.month), err)
		}
	}
	return months, nil
}

// renameIn reads the details again in its turn, since someone else may be renaming too.
func (l *Ledger) renameIn(ctx context.Context, month calendar.Month, user, pseudonym string) error {
	turn, err := load.WaitForLock(ctx, filepath.Join(l.dir, lockFile), load.Exclusive)
	if err != nil {
		return err
	}
	defer turn.Close()
	if d := l.readDetails(month); d.rename(user, pseudonym) {
		return l.writeDetails(load.SystemDisk{}, month, d)
	}
	return nil
}

// rename reports whether the user has any hours. Nil has none.
func (d *details) rename(user, pseudonym string) (hasHours bool) {
	if d == nil {
		return false
	}
	for _, payer := range d.Payers {
		for i := range payer.Hours {
			if payer.Hours[i].User == user {
				payer.Hours[i].User, hasHours = pseudonym, true
			}
		}
		payer.sortHours() // The old order would hint at the name.
	}
	return hasHours
}
