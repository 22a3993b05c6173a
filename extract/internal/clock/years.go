package clock

// stepBackDays is how far a log's dates may step back within one year, as when
// files were joined in the wrong order. A longer step is a New Year.
const stepBackDays = 31

// Years follows the year through a log whose dates may lack one.
// The zero Years counts from year 0.
type Years struct {
	year    int
	day     int // of the previous record, in a leap year
	started bool
}

// Next returns the year of the next record: its own, or else the first that
// does not put it well before the record that it follows.
func (y *Years) Next(stamp Stamp) int {
	day, ok := stamp.dayOfYear(true)
	switch {
	case !ok:
		return stamp.Year
	case stamp.Year != 0:
		y.year = stamp.Year
	case y.started && day < y.day-stepBackDays:
		y.year++
	case y.started && day-366 >= y.day-stepBackDays:
		y.year--
	}
	y.day, y.started = day, true
	return y.year
}
