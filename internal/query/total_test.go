package query

import (
	"math/rand/v2"
	"testing"

	"github.com/joblake/joblake/schemas"
)

func TestATotalIsExactHoweverItIsMerged(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	var parts [7]Total
	var wantMicros int64
	for range 10_000 {
		micros := random.Int64N(9_000_000) - 4_000_000
		parts[random.IntN(len(parts))].Add(schemas.FloatOf(float64(micros) / microsPerUnit))
		wantMicros += micros
	}
	var total Total
	if total.Add(schemas.Float{}); total.Value().Valid() {
		t.Error("the total of an unknown amount is known")
	}
	for _, part := range parts {
		total.Merge(part)
	}
	if got := total.Exact(); got.Shift(6).IntPart() != wantMicros {
		t.Errorf("got %s, want %d millionths", got, wantMicros)
	}
}
