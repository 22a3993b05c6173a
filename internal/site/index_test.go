package site

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/internal/query"
)

func TestTheIndexFindsTheRowThatTryingEachWould(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	word := func(letters string) string {
		text := make([]byte, random.IntN(6))
		for i := range text {
			text[i] = letters[random.IntN(len(letters))]
		}
		return string(text)
	}
	matches := 0
	for range 100 {
		rs := rules{names: query.TraitNames[:]}
		for range 40 {
			next := rule{Days: calendar.AllDays}
			for trait := range 2 {
				if pattern := word("abc*"); pattern != "" {
					next.cells = append(next.cells, matchCell{trait, strings.Split(pattern, "*")})
				}
			}
			rs.add(next)
		}
		for range 100 {
			traits := &query.Traits{word("abc"), word("abc")}
			want := slices.IndexFunc(rs.all, func(r rule) bool { return r.fits(subject{traits: traits}) })
			if got := rs.first(traits, 0); got != want {
				t.Fatalf("%q: got row %d, want %d of %v", traits[:2], got, want, rs.all)
			}
			matches += min(want+1, 1)
		}
	}
	if matches < 1000 {
		t.Errorf("only %d searches had a match", matches)
	}
}

func TestACellThatFitsOnlyInAnotherCaseIsFound(t *testing.T) {
	seen := NewSeen()
	seen.values[slices.Index(query.TraitNames[:], "account")] = map[string]bool{"phys-lab": true, "Bio": true, "bio": true}
	for cell, want := range map[string]string{
		"Phys-Lab": "phys-lab", "PHYS*": "phys-lab", "*-L*": "phys-lab", "phys*": "", "Bi*": "", "bio": "", "chem": "", "*": "",
	} {
		cells := mustOpen(t, GroupsFile, "account,department\n"+cell+",a\n").Groups.distinctCells(calendar.AllDays)
		if got := inOtherCase(cells, seen); !slices.Equal(got, []string{want}) {
			t.Errorf("%s: got %q, want %q", cell, got, want)
		}
	}
}
