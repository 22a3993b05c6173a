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

// pricing is the usage of some months, by who pays for it and at what rate.
type pricing struct {
	seconds  map[rated]*[len(site.Resources)]query.Total
	troubles map[calendar.Month]*troubles
}

type rated struct {
	month calendar.Month
	payer string
	rate  *site.Rate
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
	return &pricing{map[rated]*[len(site.Resources)]query.Total{}, map[calendar.Month]*troubles{}}
}

func entry[K comparable, V any](m map[K]*V, key K) *V {
	if m[key] == nil {
		m[key] = new(V)
	}
	return m[key]
}

// price reads the usage of some months, which are in order. edit, unless nil, changes
// each attempt first.
func (b *books) price(ctx context.Context, months []calendar.Month, edit func(*schemas.Attempt)) (*pricing, error) {
	all := newPricing()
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
					part.add(row, b.site)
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

func (p *pricing) add(row *query.Row, files *site.Site) {
	month := row.Day.Month()
	troubles := p.troublesIn(month)
	if len(row.Job.Doubts) > 0 {
		troubles.inDoubt.Add(row, func() string { return strings.Join(row.Job.Doubts, ", ") })
	}
	rate := troubles.Rate(files.Rates, row)
	troubles.seen.Add(row, files.Rates, rate)
	if rate == nil {
		return
	}
	totals := entry(p.seconds, rated{month, files.Payer(row), rate})
	for i, seconds := range site.ResourceSeconds(row.Usage) {
		totals[i].Add(seconds)
	}
}

func (p *pricing) merge(part *pricing) {
	for key, seconds := range part.seconds {
		// The part's text shares its memory with all its rows. Control characters would not
		// all come back from a stored invoice.
		key.payer = strings.Clone(terminal.Printable(key.payer))
		totals := entry(p.seconds, key)
		for i := range totals {
			totals[i].Merge(seconds[i])
		}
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
	for key, totals := range p.seconds {
		for i, price := range key.rate.Prices {
			if price.IsZero() {
				continue
			}
			item := Item{key.month, key.payer, terminal.Printable(key.rate.Name), site.Resources[i], price.String()}
			whole, micros := totals[i].Exact()
			items[item] = exact{decimal.Sum(items[item].seconds, decimal.New(whole, 0), decimal.New(micros, -6)), price}
		}
	}
	all, secondsPerHour := costs{}, decimal.New(3600, 0)
	for item, sum := range items {
		all[item] = Cost{sum.seconds.DivRound(secondsPerHour, hourPlaces), sum.seconds.Mul(sum.price).DivRound(secondsPerHour, amountPlaces)}
	}
	return all
}
