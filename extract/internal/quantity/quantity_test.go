package quantity

import (
	"fmt"
	"testing"

	"github.com/joblake/joblake/schemas"
)

func checkRead[T any](t *testing.T, read func(string) T, cases map[string]string) {
	t.Helper()
	for text, want := range cases {
		if got := fmt.Sprint(read(text)); got != want {
			t.Errorf("%q is %s, want %s", text, got, want)
		}
	}
}

func TestSize(t *testing.T) {
	checkRead(t, func(text string) schemas.Int { return Size(text, 1<<20) }, map[string]string{
		"62.50G": "67108864000", "3K": "3072", "2": "2097152", "1.5T": "1649267441664",
		"": "NULL", "G": "NULL", "4GB": "NULL", "-1": "NULL", "0?": "NULL", "99999999P": "NULL",
	})
}

func TestInteger(t *testing.T) {
	checkRead(t, Integer, map[string]string{"12": "12", "-12": "-12", "-": "NULL", "1.0": "NULL", "9223372036854775808": "NULL"})
}

func TestDecimal(t *testing.T) {
	checkRead(t, Decimal, map[string]string{"12.5": "12.5", "3": "3", "25e-1": "2.5", "-1": "NULL", "1.5x": "NULL", "1e999": "NULL"})
}
