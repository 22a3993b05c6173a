package classad

import (
	"fmt"
	"strings"
	"testing"
)

func adOf(t *testing.T, lines ...string) Ad {
	t.Helper()
	var ad Ad
	for _, line := range lines {
		attribute, ok := ParseLine(line)
		if !ok {
			t.Fatalf("%q is not an attribute", line)
		}
		ad = append(ad, attribute)
	}
	return ad
}

func TestNumber(t *testing.T) {
	const none = -1
	for expression, want := range map[string]float64{
		"2.5":                          2.5,
		"((Size + 1023) / 1024)":       10,
		"2 + 3 * 4 - -1":               15,
		"MY.size / 4000.0":             2.5,
		"Size * 1.500000000000000E+00": 15000,
		"ifThenElse(Missing =!= undefined, Missing, 7)":    7,
		"ifthenelse(Size isnt undefined,Size,Missing / 2)": 10000,
		"isUndefined(Missing) ? 1 : 2":                     1,
		"Size >= 10001 ? 1 : Size < 5 ? 2 : 3":             3,
		"Missing ?: 8":                                     8,
		"max({ 2048,Size * 3 / 2 })":                       15000,
		"min({ 2048,ceiling(2.1) })":                       3,
		"Missing + 1":                                      none,
		"TARGET.Memory":                                    none,
		"ifThenElse(TARGET.Memory =?= undefined, 1, 2)":    none,
		"ifThenElse(Size > 1 && Size < 5, 1, 2)":           none,
		"quantize(Size, 128)":                              none,
		"Name":                                             none,
		`"12"`:                                             12,
		"true":                                             none,
		"1 / 0":                                            none,
		"4 GB":                                             none,
		"(1 + 2":                                           none,
		"X + 1":                                            none,
		"Inf":                                              none,
		strings.Repeat("(", 1e5) + "1":                     none,
		strings.Repeat("-", 1e5) + "1":                     none,
	} {
		got, ok := adOf(t, "Size = 10000", `Name = "7"`, "X = "+expression).Number("x")
		if ok != (want != none) || ok && got != want {
			t.Errorf("%.60s is %v (%t), want %v", expression, got, ok, want)
		}
	}
}

func TestDoublingReferencesAreRefused(t *testing.T) {
	lines := []string{"A0 = 1"}
	for i := range 30 {
		lines = append(lines, fmt.Sprintf("A%d = A%d + A%[2]d", i+1, i))
	}
	if got, ok := adOf(t, lines...).Number("A30"); ok {
		t.Errorf("got %v, want a refusal", got)
	}
}

func TestParseLine(t *testing.T) {
	for line, want := range map[string]Attribute{
		`Cmd = "C:\new\sim.exe"`: {"Cmd", `C:\new\sim.exe`, true},
		`Args="say \"hi\""`:      {"Args", `say "hi"`, true},
		`Same = "a" == "b"`:      {"Same", `"a" == "b"`, false},
		"Cpu = 12.0":             {"Cpu", "12", false},
		"Code = UNDEFINED":       {Name: "Code"},
		"x == 1":                 {},
		"two words = 1":          {},
	} {
		if got, _ := ParseLine(line); got != want {
			t.Errorf("%s gave %+v, want %+v", line, got, want)
		}
	}
}
