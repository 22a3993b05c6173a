package condorads

import (
	"math"
	"slices"
	"strconv"

	"github.com/joblake/joblake/extract/internal/classad"
	"github.com/joblake/joblake/extract/internal/clock"
	"github.com/joblake/joblake/extract/internal/condorevent"
	"github.com/joblake/joblake/schemas"
)

// maxAmount is above any real amount, and too small to overflow in any unit.
const maxAmount = 1 << 42

// fields reads an ad, and remembers which attributes a column holds in full.
// The take methods mark an attribute as such.
type fields struct {
	ad    classad.Ad
	taken []bool
	// unquoted says that the ad was made from attrs, which do not mark strings.
	unquoted bool
}

func (f *fields) reset(ad classad.Ad) {
	f.ad, f.taken = ad, slices.Grow(f.taken[:0], len(ad))[:len(ad)]
	clear(f.taken)
}

// text returns a string, but not an expression that may give one.
func (f *fields) text(name string) string {
	if at := f.ad.Index(name); at >= 0 && (f.ad[at].IsString || f.unquoted) {
		return f.ad[at].Value
	}
	return ""
}

func (f *fields) takeText(name string) string {
	text := f.text(name)
	if text != "" {
		f.taken[f.ad.Index(name)] = true
	}
	return text
}

func (f *fields) amount(name string) schemas.Float {
	if number, ok := f.ad.Number(name); ok && number >= 0 && number < maxAmount {
		return schemas.FloatOf(number)
	}
	return schemas.Float{}
}

// takeAmount leaves an expression in attrs beside its value.
func (f *fields) takeAmount(name string) schemas.Float {
	amount := f.amount(name)
	if amount.Valid() {
		at := f.ad.Index(name)
		_, err := strconv.ParseFloat(f.ad[at].Value, 64)
		f.taken[at] = err == nil
	}
	return amount
}

// takeCount rounds up, as HTCondor does a request.
func (f *fields) takeCount(name string, unit int64) schemas.Int {
	amount := f.takeAmount(name)
	if amount.Valid() {
		return schemas.IntOf(int64(math.Ceil(amount.Value())) * unit)
	}
	return schemas.Int{}
}

// takeBytes takes a count of bytes, which may be above maxAmount.
func (f *fields) takeBytes(name string) schemas.Int {
	at := f.ad.Index(name)
	if at < 0 {
		return schemas.Int{}
	}
	number, err := strconv.ParseFloat(f.ad[at].Value, 64)
	if err != nil {
		return schemas.Int{}
	}
	size := condorevent.TransferredBytes(number)
	f.taken[at] = size.Valid()
	return size
}

// takeInteger also takes a negative number, but no expression.
func (f *fields) takeInteger(name string) schemas.Int {
	at := f.ad.Index(name)
	if at < 0 {
		return schemas.Int{}
	}
	number, err := strconv.ParseInt(f.ad[at].Value, 10, 64)
	if err != nil {
		return schemas.Int{}
	}
	f.taken[at] = true
	return schemas.IntOf(number)
}

// sum is NULL unless both parts are known.
func (f *fields) sum(first, second string) schemas.Float {
	if a, b := f.amount(first), f.amount(second); a.Valid() && b.Valid() {
		return a.Add(b)
	}
	return schemas.Float{}
}

// time is NULL for the 0 that stands for "not yet".
func (f *fields) time(name string) schemas.Time { return unixTime(f.ad.Get(name)) }

func (f *fields) takeTime(name string) schemas.Time {
	moment := f.time(name)
	if moment.Valid() {
		f.taken[f.ad.Index(name)] = true
	}
	return moment
}

func unixTime(text string) schemas.Time {
	if _, ok := clock.ParseUnix(text); !ok {
		return schemas.Time{}
	}
	seconds, _ := strconv.ParseInt(text, 10, 64) // ParseUnix has read it.
	return schemas.Unix(seconds)
}
