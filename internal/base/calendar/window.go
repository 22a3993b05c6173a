package calendar

import (
	"cmp"
	"fmt"
	"math"
)

// Window is consecutive months, both ends included.
type Window struct{ From, To Month }

// Always is the window that holds every month.
var Always = Window{From: 0, To: math.MaxInt16}

// Never is the window that holds no month.
var Never = Window{From: math.MaxInt16, To: 0}

// ParseWindow reads the first and last month of a window. Either may be empty.
func ParseWindow(from, to string) (Window, error) {
	parse := func(text string, unset Month) (Month, error) {
		if text == "" {
			return unset, nil
		}
		return ParseMonth(text)
	}
	first, fromErr := parse(from, Always.From)
	last, toErr := parse(to, Always.To)
	if err := cmp.Or(fromErr, toErr); err != nil {
		return Window{}, err
	}
	if last < first {
		return Window{}, fmt.Errorf("--from %s is after --to %s", from, to)
	}
	return Window{first, last}, nil
}

// Holds reports whether month is in the window.
func (w Window) Holds(month Month) bool { return w.From <= month && month <= w.To }

// Including returns the smallest window that holds w and month.
func (w Window) Including(month Month) Window { return Window{min(w.From, month), max(w.To, month)} }

// Overlap returns the months that are in both windows. There may be none.
func (w Window) Overlap(other Window) Window {
	return Window{max(w.From, other.From), min(w.To, other.To)}
}
