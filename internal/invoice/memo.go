package invoice

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/internal/query"
)

// memo is what the last closing saw. It left nothing to adjust, so a closed month need
// not be priced again until something that it follows from has changed. Without the
// memo the lines are the same, but all months are read and old warnings come back.
type memo struct {
	// Each is a hash: of the program and the erasures, the site's files, and the closed invoices.
	Rules    string `json:"rules"`
	Site     string `json:"site"`
	Invoices string `json:"invoices"`

	Months map[calendar.Month]monthMemo `json:"months"`
}

type monthMemo struct {
	// Files is a hash of the names and checksums of the lake's files that hold the month.
	Files    string      `json:"files"`
	Accepted troubleSize `json:"accepted,omitzero"`
}

// troubleSize counts the jobs of each kind of trouble.
type troubleSize struct {
	NoRate  int64 `json:"no_rate"`
	NoHours int64 `json:"no_hours"`
	InDoubt int64 `json:"in_doubt"`
}

// readMemo returns an empty memo in place of one that is lost or damaged.
func (l *Ledger) readMemo() *memo {
	m := new(memo)
	text, err := os.ReadFile(filepath.Join(l.dir, memoFile))
	if err != nil || json.Unmarshal(text, m) != nil {
		return new(memo)
	}
	return m
}

func (l *Ledger) hash() string {
	hash := xxh3.New()
	for _, file := range l.closed {
		fmt.Fprintln(hash, file.month, xxh3.Hash128(file.content))
	}
	return fmt.Sprintf("%x", hash.Sum128().Bytes())
}

// newMemo describes things as they are now.
func (b *books) newMemo(months []calendar.Month) (*memo, error) {
	build, _ := debug.ReadBuildInfo()
	rules, err := json.Marshal([]any{build.String(), b.erasures.shifts})
	if err != nil {
		return nil, err
	}
	m := &memo{
		Rules:    fmt.Sprintf("%x", xxh3.Hash128(rules).Bytes()),
		Site:     b.site.PricingHash(),
		Invoices: b.ledger.hash(),
		Months:   map[calendar.Month]monthMemo{},
	}
	periods := make([]query.Period, len(months))
	for i, month := range months {
		periods[i] = b.period(month, month)
	}
	for i, stamp := range b.source.Stamps(periods) {
		m.Months[months[i]] = monthMemo{Files: stamp}
	}
	return m, nil
}

// changedMonths returns those of months that may cost something else now.
func (m *memo) changedMonths(now *memo, months []calendar.Month) []calendar.Month {
	if m.Rules != now.Rules || m.Site != now.Site || m.Invoices != now.Invoices {
		return months
	}
	return slices.DeleteFunc(slices.Clone(months), func(month calendar.Month) bool {
		return m.Months[month].Files == now.Months[month].Files
	})
}

// keepAccepted notes the troubles that closing accepts: those found in the months that
// were priced, and for the others those accepted before.
func (m *memo) keepAccepted(before *memo, priced *pricing, changed []calendar.Month) {
	for month, known := range m.Months {
		if found := priced.troubles[month]; found != nil {
			known.Accepted = troubleSize{found.NoRate.Value(), found.NoHours.Value(), found.inDoubt.Value()}
		} else if !slices.Contains(changed, month) {
			known.Accepted = before.Months[month].Accepted
		}
		m.Months[month] = known
	}
}
