package calendar

import (
	"bytes"
	"encoding/gob"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/joblake/joblake/schemas"
)

func TestAMomentHasADayInEachZone(t *testing.T) {
	moment := time.Date(2024, time.March, 1, 0, 30, 0, 0, time.FixedZone("", 3600))
	inUTC := DayOf(schemas.TimeOf(moment))
	got := fmt.Sprint(inUTC, inUTC.Month(), inUTC.Month().LastDay(), LocalDay(moment), LocalMonth(moment))
	if want := "2024-02-29 2024-02 2024-02-29 2024-03-01 2024-03"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestStoredDaysAndMonthsKeepTheirForm(t *testing.T) {
	type typed struct {
		Day   Day
		Month Month
	}
	type numbers struct{ Day, Month int }
	day := Date(1970, time.February, 2)
	var stored bytes.Buffer
	var got numbers
	if err := gob.NewEncoder(&stored).Encode(typed{day, day.Month()}); err != nil {
		t.Fatal(err)
	}
	if err := gob.NewDecoder(&stored).Decode(&got); err != nil || got != (numbers{32, 1970*12 + 1}) {
		t.Errorf("gob has %v, %v", got, err)
	}
	if text, err := json.Marshal(map[Month]Month{day.Month(): day.Month() - 2}); string(text) != `{"1970-02":"1969-12"}` {
		t.Errorf("JSON has %s, %v", text, err)
	}
	if new(Month).UnmarshalText([]byte("2025-3")) == nil {
		t.Error("2025-3 was taken for a stored month")
	}
}

func TestParseDays(t *testing.T) {
	for text, want := range map[string]string{
		"2024-02":    "{2024-02-01 2024-02-29}",
		"2024/2":     "{2024-02-01 2024-02-29}",
		"2025-03-05": "{2025-03-05 2025-03-05}",
		" 2025.3.5":  "{2025-03-05 2025-03-05}",
		"today":      "{2025-01-01 2025-01-01}",
		"Yesterday":  "{2024-12-31 2024-12-31}",
		"this-month": "{2025-01-01 2025-01-31}",
		"last month": "{2024-12-01 2024-12-31}",
		"2025-02-29": "that month ends on 2025-02-28",
		"2025-13":    "write it as 2025-03",
		"2025-13-01": "write it as 2025-03",
		"1969-12-31": "since 1970",
		"03/04/2025": "write it as 2025-03",
		"":           "write it as 2025-03",
	} {
		if got := fmt.Sprint(ParseDays(text, Date(2025, time.January, 1))); !strings.Contains(got, want) {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
}

func TestThePreviousDaysAreAsManyMonthsOrDays(t *testing.T) {
	march := Date(2025, time.March, 1)
	for days, want := range map[Days]string{
		{march, march + 30}:    "{2025-02-01 2025-02-28}",
		{march, march + 91}:    "{2024-12-01 2025-02-28}",
		{march + 2, march + 8}: "{2025-02-24 2025-03-02}",
	} {
		if got := fmt.Sprint(days.Previous()); got != want {
			t.Errorf("before %v: got %s, want %s", days, got, want)
		}
	}
}

func TestWindows(t *testing.T) {
	spring, err := ParseWindow("2025-03", "2025-5")
	if err != nil || !spring.Holds(spring.From+2) || spring.Holds(spring.From+3) {
		t.Fatalf("got %v, %v", spring, err)
	}
	june := spring.To + 1
	got := fmt.Sprint(Never.Including(june), spring.Including(june), spring.Overlap(Window{spring.To, june}), spring.Overlap(Always))
	if want := "{2025-06 2025-06} {2025-03 2025-06} {2025-05 2025-05} {2025-03 2025-05}"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if open, _ := ParseWindow("", ""); open != Always {
		t.Errorf("a window without ends is %v", open)
	}
	if _, err := ParseWindow("2025-05", "2025-03"); err == nil {
		t.Error("a window may end before it begins")
	}
}
