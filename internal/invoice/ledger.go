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
)

// The names in a site's folder.
const (
	invoicesFolder = "invoices"
	invoiceSuffix  = ".csv"
	// In invoicesFolder:
	lockFile = ".lock"
	memoFile = ".memo.json"
)

// Dir returns the folder of a site's closed invoices.
func Dir(siteDir string) string { return filepath.Join(siteDir, invoicesFolder) }

// Ledger is a site's closed invoices.
type Ledger struct {
	// Zone is theirs, or nil if there are none.
	Zone *time.Location

	dir string
	// closed is in order. A file is decoded only when its lines are needed.
	closed []stored
}

// OpenLedger reads the closed invoices in a site's folder, which need not exist.
func OpenLedger(siteDir string) (*Ledger, error) {
	l := &Ledger{dir: Dir(siteDir)}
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

func (l *Ledger) path(month Month) string { return filepath.Join(l.dir, month.String()+invoiceSuffix) }

// Closed returns the stored invoice of a month, or nil if the month is not closed.
func (l *Ledger) Closed(month Month) (*Invoice, error) {
	at := slices.IndexFunc(l.closed, func(file stored) bool { return file.month == month })
	if at < 0 {
		return nil, nil
	}
	return l.closed[at].decode()
}

// zoneFor returns the zone to bill in, given the one that was asked for or nil.
func (l *Ledger) zoneFor(asked *time.Location) (*time.Location, error) {
	if asked != nil && l.Zone != nil && asked.String() != l.Zone.String() {
		return nil, fmt.Errorf("the months in %s were closed in the zone %s, and in %s some hours would be billed twice or never; give --timezone %[2]s",
			l.dir, l.Zone, asked)
	}
	return cmp.Or(l.Zone, asked, time.UTC), nil
}

// adjustable returns the closed months whose usage is still in the lake, and the month
// that is to be closed next, if any is closed.
func (l *Ledger) adjustable(prunedBefore Month) (months []Month, next Month, _ error) {
	for _, file := range l.closed {
		if next != 0 && file.month > next {
			return nil, 0, fmt.Errorf("%s is missing, so what it billed would be billed again; restore it from a backup", l.path(next))
		}
		next = max(file.month+1, prunedBefore)
		if file.month >= prunedBefore {
			months = append(months, file.month)
		}
	}
	return months, next, nil
}

// billed returns what the closed invoices have billed for some usage months, which are in order.
func (l *Ledger) billed(months []Month) (costs, error) {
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
			if slices.Contains(months, line.UsageMonth) {
				billed.add(line)
			}
		}
	}
	return billed, nil
}
