package words

import (
	"testing"

	"github.com/joblake/joblake/schemas"
)

func TestFigures(t *testing.T) {
	f := schemas.FloatOf
	for _, c := range []struct{ got, want string }{
		{Duration(f(0)), "0s"},
		{Duration(f(59.6)), "1m"},
		{Duration(f(3725)), "1h 2m"},
		{Duration(f(9*86400 + 59*60)), "9d"},
		{LongDuration(f(9*86400 + 3600)), "9 days 1 hour"},
		{Times(2), "twice"},
		{Times(1200), "1,200 times"},
		{Bytes(schemas.IntOf(64000 << 20)), "62.5 GiB"},
		{Hours(f(0)), "0"},
		{Hours(f(1)), "<0.01"},
		{Hours(f(5400)), "1.5"},
		{Hours(f(-6594.6 * 3600)), "-6,595"},
		{Hours(f(1234.6 * 3600)), "1,235"},
		{Percent(f(0.0001)), "<0.1%"},
		{Percent(f(0.034)), "3.4%"},
		{Percent(f(1.02)), "102%"},
		{Label(schemas.OutOfMemory), "out of memory"},
	} {
		if c.got != c.want {
			t.Errorf("got %q, want %q", c.got, c.want)
		}
	}
}

func TestUnknownIsNeverZero(t *testing.T) {
	var float schemas.Float
	var integer schemas.Int
	for i, got := range []string{Duration(float), LongDuration(float), Hours(float), Percent(float), Bytes(integer), Number(integer)} {
		if got != Unknown {
			t.Errorf("function %d shows NULL as %q", i, got)
		}
	}
}
