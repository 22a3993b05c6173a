package slurm

import (
	"fmt"
	"testing"
)

func checkParse[T any](t *testing.T, parse func(string) T, cases map[string]string) {
	t.Helper()
	for text, want := range cases {
		if got := fmt.Sprint(parse(text)); got != want {
			t.Errorf("%q is %s, want %s", text, got, want)
		}
	}
}

func TestParseDuration(t *testing.T) {
	checkParse(t, ParseDuration, map[string]string{
		"1-01:01:01": "90061", "00:10:00": "600", "05:03.250": "303.25", "100:00:00": "360000",
		"": "NULL", "12": "NULL", "1-02:00": "NULL", "00:61:00": "NULL", "00:0": "NULL", "UNLIMITED": "NULL",
	})
}

func TestParseCount(t *testing.T) {
	checkParse(t, ParseCount, map[string]string{"12": "12", "2K": "2048", "1-4": "1", "1-": "NULL", "18446744073709551614": "NULL"})
}

func TestSplitID(t *testing.T) {
	split := func(id string) string {
		if job, step, ok := SplitID(id); ok {
			return job + " " + step
		}
		return "no"
	}
	checkParse(t, split, map[string]string{
		"7": "7 ", "7_4.batch": "7_4 batch", "7+1.0+2": "7+1 0+2", "7_[1-99:2%5]": "7_[1-99:2%5] ", "7_[1,3,...": "7_[1,3,... ",
		"": "no", "7.": "no", "7_": "no", "7 jobs": "no", "7.bat+": "no", "2024-03-04": "no", "7_[1-+": "no",
	})
}
