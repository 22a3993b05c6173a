package status

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/joblake/joblake/schemas"
)

func TestTheLongestSilenceIsThatOfTheSortedTimes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 200 {
		var moments []schemas.Time
		times, next := eventTimes{}, schemas.Unix(1_741_078_800)
		for range 2 + random.IntN(300) {
			next = next.AddSeconds(random.Float64() * random.Float64() * 3)
			moments = append(moments, next)
		}
		moments = append(moments, next.AddSeconds(1))
		for _, i := range random.Perm(len(moments)) {
			times.add(moments[i])
		}
		want := activity{first: moments[0], last: slices.MaxFunc(moments, schemas.Time.Compare)}
		for i, moment := range moments[1:] {
			if seconds := moment.SecondsSince(moments[i]).Value(); seconds > want.longest.seconds {
				want.longest = silence{moments[i], seconds}
			}
		}
		if got := times.activity(); got != want {
			t.Fatalf("got %v, want %v", got, want)
		}
	}
}
