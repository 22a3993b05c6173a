package invoice

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/internal/query"
)

// The names in a site's folder.
const (
	invoicesFolder = "invoices"
	invoiceSuffix  = ".csv"
	// In invoicesFolder:
	lockFile       = ".lock"
	memoFile       = ".memo.json"
	keptSiteFolder = ".site"
	detailsFolder  = ".pages"
)

// Dirs returns the folders in which a site's invoices keep names.
func Dirs(siteDir string) []string {
	dir := filepath.Join(siteDir, invoicesFolder)
	return []string{dir, filepath.Join(dir, keptSiteFolder), filepath.Join(dir, detailsFolder)}
}

// Ledger is a site's closed invoices.
type Ledger struct {
	// Zone is theirs, or nil if there are none.
	Zone *time.Location

	dir string
	// prunedBefore is the first month whose usage is whole, or 0.
	prunedBefore calendar.Month
	// closed is in order. A file is decoded only when its lines are needed.
	closed []stored
}

// OpenLedger reads the closed invoices. Unless the request forces it, it fails if they are
// not those that the lake remembers.
func (r Request) OpenLedger() (*Ledger, error) {
	// A closer adds the file first, so the ledger has at least what is remembered now.
	settings, err := r.Source.Lake.Settings()
	if err != nil {
		return nil, err
	}
	l, err := readLedger(r.siteDir())
	if err != nil {
		return nil, err
	}
	if month := r.Source.Policy.Pruned.Month; month != "" {
		if err := l.prunedBefore.UnmarshalText([]byte(month)); err != nil {
			return nil, damagedPolicy(err)
		}
	}
	if r.Force {
		return l, nil
	}
	return l, l.check(settings.Invoices, filepath.Join(r.Source.SiteDir(""), invoicesFolder))
}

// readLedger reads the closed invoices in a site's folder, which need not exist.
func readLedger(siteDir string) (*Ledger, error) {
	l := &Ledger{dir: filepath.Join(siteDir, invoicesFolder)}
	entries, err := os.ReadDir(l.dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("cannot read the closed invoices: %w", err)
	}
	for _, entry := range entries {
		file := stored{path: filepath.Join(l.dir, entry.Name())}
		name, isCSV := strings.CutSuffix(entry.Name(), invoiceSuffix)
		if err := file.month.UnmarshalText([]byte(name)); err != nil || !isCSV {
			continue
		}
		if file.content, err = os.ReadFile(file.path); err != nil {
			return nil, fmt.Errorf("cannot read a closed invoice: %w", err)
		}
		l.closed = append(l.closed, file)
	}
	if len(l.closed) > 0 {
		last, err := l.closed[len(l.closed)-1].decode()
		if err != nil {
			return nil, err
		}
		l.Zone = last.Zone
	}
	return l, nil
}

func (l *Ledger) path(month calendar.Month) string {
	return filepath.Join(l.dir, month.String()+invoiceSuffix)
}

// closedInvoice returns the stored invoice of a month, or nil if the month is not closed.
func (l *Ledger) closedInvoice(month calendar.Month) (*Invoice, error) {
	at := slices.IndexFunc(l.closed, func(file stored) bool { return file.month == month })
	if at < 0 {
		return nil, nil
	}
	in, err := l.closed[at].decode()
	if err != nil {
		return nil, err
	}
	if in.details = l.detailsOf(l.closed[at]); in.details != nil {
		in.Letterhead = in.details.Letterhead
	}
	return in, nil
}

// ZoneFor returns the zone to bill in, given the one that was asked for or nil. It is
// not settled if nobody has named one and the lake's clusters differ.
func (l *Ledger) ZoneFor(asked *time.Location, source query.Source) (zone *time.Location, isSettled bool, _ error) {
	if asked != nil && l.Zone != nil && asked.String() != l.Zone.String() {
		return nil, false, fmt.Errorf("the months in %s were closed in the zone %s, and in %s some hours would be billed twice or never; "+
			"leave out --timezone",
			l.dir, l.Zone, asked)
	}
	if zone = cmp.Or(l.Zone, asked); zone != nil {
		return zone, true, nil
	}
	return source.ClustersZone()
}

// adjustable returns the closed months whose usage is still in the lake, and the month
// that is to be closed next, if any is closed.
func (l *Ledger) adjustable() (months []calendar.Month, next calendar.Month) {
	for _, file := range l.closed {
		next = max(file.month+1, l.prunedBefore)
		if file.month >= l.prunedBefore {
			months = append(months, file.month)
		}
	}
	return months, next
}

// billed returns what the closed invoices have billed for some usage months, which are in order.
func (l *Ledger) billed(months []calendar.Month) (costs, error) {
	billed := costs{}
	for _, file := range l.closed {
		if len(months) == 0 || file.month < months[0] {
			continue
		}
		in, err := file.decode()
		if err != nil {
			return nil, err
		}
		if in.Zone.String() != l.Zone.String() {
			return nil, file.damaged(2, fmt.Errorf("the zone is %s, but that of the last invoice is %s", in.Zone, l.Zone))
		}
		for _, line := range in.Lines {
			if slices.Contains(months, line.UsageMonth) && !line.IsCredit() {
				billed.add(line)
			}
		}
	}
	return billed, nil
}
