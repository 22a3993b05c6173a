package invoice

import (
	"context"
	"iter"
	"slices"
	"strings"

	"github.com/shopspring/decimal"

	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/internal/base/terminal"
	"github.com/joblake/joblake/internal/query"
	"github.com/joblake/joblake/internal/site"
	"github.com/joblake/joblake/internal/usage"
	"github.com/joblake/joblake/schemas"
)

var secondsPerHour = decimal.New(3600, 0)

// pricing is the usage of some months, by who pays for it and at what rate.
type pricing struct {
	used     map[rated]*used
	troubles map[calendar.Month]*troubles
}

type rated struct {
	month calendar.Month
	payer string
	// rate is nil if no row matches.
	rate *site.Rate
	// Only the last month is told apart by the rest.
	account, user string
	lacksPayer    bool
}

// used is some usage, and what is true of any of it.
type used struct {
	seconds                       [len(site.Resources)]query.Total
	hasRun, lacksHours, isInDoubt bool
}

func (u *used) merge(other *used) {
	for i := range u.seconds {
		u.seconds[i].Merge(other.seconds[i])
	}
	u.hasRun = u.hasRun || other.hasRun
	u.lacksHours = u.lacksHours || other.lacksHours
	u.isInDoubt = u.isInDoubt || other.isInDoubt
}

// troubles are the jobs of a month whose charges may be wrong.
type troubles struct {
	usage.Unpriced
	inDoubt usage.Jobs
	seen    *site.Seen
}

func (p *pricing) troublesIn(month calendar.Month) *troubles {
	if p.troubles[month] == nil {
		p.troubles[month] = &troubles{seen: site.NewSeen()}
	}
	return p.troubles[month]
}

func newPricing() *pricing {
	return &pricing{map[rated]*used{}, map[calendar.Month]*troubles{}}
}

// price reads the usage of some months, which are in order. edit, unless nil, changes
// each attempt first.
func (b *books) price(ctx context.Context, months []calendar.Month, edit func(*schemas.Attempt)) (*pricing, error) {
	all := newPricing()
	if len(months) == 0 {
		return all, nil
	}
	last := months[len(months)-1]
	scan := query.JobScan[*pricing]{
		Detail:  query.WithUsage,
		Columns: []string{"doubts"}, AttemptColumns: slices.Concat(usage.PriceColumns(b.site.Rates), b.site.PayerColumns()),
		Read: func(jobs iter.Seq[*query.Job]) *pricing {
			part := newPricing()
			for job := range jobs {
				for row := range job.UsageToBill() {
					if edit != nil {
						row.Attempt = new(*row.Attempt) // Its other days need it as it is.
						edit(row.Attempt)
					}
					part.add(row, b.site, last)
				}
			}
			return part
		},
		Collect: all.merge,
	}
	for len(months) > 0 {
		consecutive := 1
		for consecutive < len(months) && months[consecutive] == months[0]+calendar.Month(consecutive) {
			consecutive++
		}
		if err := scan.Run(ctx, query.Question{Source: b.source, Period: b.period(months[0], months[consecutive-1])}); err != nil {
			return nil, err
		}
		months = months[consecutive:]
	}
	return all, nil
}

func (p *pricing) add(row *query.Row, files *site.Site, last calendar.Month) {
	month := row.Day.Month()
	troubles := p.troublesIn(month)
	if len(row.Job.Doubts) > 0 {
		troubles.inDoubt.Add(row, func() string { return strings.Join(row.Job.Doubts, ", ") })
	}
	rate := troubles.Rate(files.Rates, row)
	troubles.seen.Add(row, files.Rates, rate)
	payer, lacksPayer := files.Payer(row)
	key := rated{month: month, payer: payer, rate: rate}
	if month == last {
		key.account, key.user = row.Attempt.Account, row.Attempt.UserName
		key.lacksPayer = lacksPayer
	}
	sum := query.Entry(p.used, key)
	for i, seconds := range site.ResourceSeconds(row.Usage) {
		sum.seconds[i].Add(seconds)
	}
	sum.hasRun = sum.hasRun || row.WallSeconds != schemas.FloatOf(0)
	sum.isInDoubt = sum.isInDoubt || len(row.Job.Doubts) > 0
	if rate != nil && !sum.lacksHours {
		_, sum.lacksHours = rate.Lacks(row.Usage)
	}
}

func (p *pricing) merge(part *pricing) {
	// The part's text shares its memory with all its rows. Control characters would not
	// all come back from a stored invoice.
	kept := func(text string) string { return strings.Clone(terminal.Printable(text)) }
	for key, sum := range part.used {
		key.payer = kept(key.payer)
		key.account, key.user = kept(key.account), kept(key.user)
		query.Entry(p.used, key).merge(sum)
	}
	for month, found := range part.troubles {
		troubles := p.troublesIn(month)
		troubles.Merge(&found.Unpriced)
		troubles.inDoubt.Merge(&found.inDoubt)
		troubles.seen.Merge(found.seen)
	}
}

// costs rounds each item once. Rows of rates.csv with one name and price make one item.
func (p *pricing) costs() costs {
	type exact struct{ seconds, price decimal.Decimal }
	items := map[Item]exact{}
	for key, sum := range p.used {
		if key.rate == nil {
			continue
		}
		for i, price := range key.rate.Prices {
			if price.IsZero() {
				continue
			}
			item := Item{key.month, key.payer, terminal.Printable(key.rate.Name), site.Resources[i], price.String()}
			items[item] = exact{items[item].seconds.Add(sum.seconds[i].Exact()), price}
		}
	}
	all := costs{}
	for item, sum := range items {
		all[item] = Cost{sum.seconds.DivRound(secondsPerHour, hourPlaces), sum.seconds.Mul(sum.price).DivRound(secondsPerHour, amountPlaces)}
	}
	return all
}
