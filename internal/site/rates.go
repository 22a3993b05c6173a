package site

import (
	"slices"
	"strings"

	"github.com/shopspring/decimal"

	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/internal/query"
	"github.com/joblake/joblake/schemas"
)

// Resources are the columns of rates.csv that hold prices.
var Resources = [...]string{"core_hour", "gpu_hour", "node_hour", "billing_hour"}

// ResourceSeconds returns how much of each of [Resources] some usage is.
func ResourceSeconds(u query.Usage) [len(Resources)]schemas.Float {
	return [...]schemas.Float{u.CoreSeconds, u.GPUSeconds, u.NodeSeconds, u.BillingSeconds}
}

var ratesColumns = slices.Concat([]string{"name"}, Resources[:], matchColumns)

// Rates is rates.csv: the prices of usage.
type Rates struct {
	*rules
	rates []Rate
}

// Rate is a row of rates.csv.
type Rate struct {
	Name string
	// Prices holds that of an hour of each of [Resources].
	Prices [len(Resources)]decimal.Decimal

	floatPrices [len(Resources)]float64
}

// ChargeTimes3600 returns the sum of seconds times price, which is the charge for some
// usage but for the division by 3,600. It leaves out seconds that are unknown.
func (r *Rate) ChargeTimes3600(u query.Usage) (sum schemas.Float) {
	for i, seconds := range ResourceSeconds(u) {
		if r.floatPrices[i] != 0 {
			sum = sum.Add(query.Scaled(seconds, r.floatPrices[i]))
		}
	}
	if _, lacks := r.Lacks(u); !lacks {
		sum = sum.Add(schemas.FloatOf(0))
	}
	return sum
}

// pricesGPUs is false for nil.
func (r *Rate) pricesGPUs() bool {
	return r != nil && !r.Prices[slices.Index(Resources[:], "gpu_hour")].IsZero()
}

// Lacks returns a resource that has a price, and of which the logs do not state the
// hours. No run time is no hours of anything.
func (r *Rate) Lacks(u query.Usage) (resource string, lacks bool) {
	for i, seconds := range ResourceSeconds(u) {
		if r.floatPrices[i] != 0 && !seconds.Valid() && u.WallSeconds != schemas.FloatOf(0) {
			return Resources[i], true
		}
	}
	return "", false
}

func readRates(s *sheet, groups *Groups) (*Rates, error) {
	if err := s.refuseOtherColumns(s.columns); err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(s.header.cells, func(name string) bool { return slices.Contains(Resources[:], name) }) {
		return nil, s.errorf(s.header.line, "there is no column of prices; add any of %s", strings.Join(Resources[:], ", "))
	}
	all, marks := new(Rates), s.decimalMarks(Resources[:])
	var err error
	for _, r := range s.rows {
		rate := Rate{Name: s.cell(r, "name")}
		for i, resource := range Resources {
			if rate.Prices[i], err = s.readNumber(r, resource, marks, false); err != nil {
				return nil, err
			}
			rate.floatPrices[i] = rate.Prices[i].InexactFloat64()
		}
		all.rates = append(all.rates, rate)
	}
	if all.rules, err = s.readRules(groups, ratesColumns); err != nil {
		return nil, err
	}
	return all, s.refuseHiddenRows(all.rules)
}

// Of returns the first rate that matches, or nil.
func (r *Rates) Of(traits *query.Traits, day calendar.Day) *Rate {
	if first := r.first(traits, day); first >= 0 {
		return &r.rates[first]
	}
	return nil
}
