package transform_test

import (
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform/internal/foldtest"
)

// history writes the records of a Slurm cluster whose numbers soon wrap, and of
// whose logs much is missing.
type history struct {
	random     *rand.Rand
	text       strings.Builder
	numbers    int // how many there are before they wrap
	lastNumber int
	now        int
	user       string
	// keepPercent is the chance that a record is kept.
	keepPercent int
}

func randomHistory(random *rand.Rand) (text string, events []*schemas.Event) {
	h := history{random: random, numbers: 3 + random.IntN(12)}
	for range 1 + random.IntN(6) {
		h.now += []int{0, 1, 40, 4000, 200_000, 200_000}[random.IntN(6)]
		h.user, h.keepPercent = pick(random, "ann", "ann", "bob"), 10+random.IntN(60)
		h.submit()
	}
	return h.text.String(), foldtest.Merge(foldtest.Events(h.text.String()))
}

func (h *history) nextNumber() int {
	h.lastNumber = h.lastNumber%h.numbers + 1
	return h.lastNumber
}

func (h *history) write(format string, values ...any) {
	if h.random.IntN(100) < h.keepPercent {
		fmt.Fprintf(&h.text, format+"\n", values...)
	}
}

func (h *history) submit() {
	number := h.nextNumber()
	h.write("controller %d %d submit", number, h.now)
	switch h.random.IntN(4) {
	case 0:
		h.execute(fmt.Sprint(number), number)
	case 1:
		h.execute(fmt.Sprintf("%d+0", number), number)
		h.execute(fmt.Sprintf("%d+1", number), h.nextNumber())
	default:
		h.array(number)
	}
	if h.random.IntN(3) == 0 {
		h.write("controller %d%s %d cancel", number, pick(h.random, "", "", "_[1-2]", "_1", "_*"), h.now+h.random.IntN(90))
	}
}

func (h *history) array(number int) {
	tasks := 1 + h.random.IntN(4)
	h.write("snapshot %[1]d_[1-%d](%[1]d) %[3]d PENDING submit=%[3]d elapsed=0 user=%s", number, tasks, h.now, h.user)
	for task := 1; task < tasks; task++ {
		h.execute(fmt.Sprintf("%d_%d", number, task), h.nextNumber())
	}
	if h.random.IntN(3) > 0 {
		h.execute(fmt.Sprintf("%d_%d", number, tasks), number)
		return
	}
	raw := number
	if h.random.IntN(2) == 0 {
		raw = h.nextNumber()
	}
	end := h.now + 20
	h.write("sacct %d_[%d-9](%d) %[4]d CANCELLED submit=%d end=%[4]d elapsed=0 user=%[6]s", number, tasks, raw, end, h.now, h.user)
	h.write("jobcomp %d %[2]d CANCELLED submit=%d end=%[2]d elapsed=0", raw, end, h.now)
}

// execute writes the records of one job, each under its id, its raw number or both.
func (h *history) execute(id string, raw int) {
	both := fmt.Sprintf("%s(%d)", id, raw)
	spellings := [][]string{{both}, {id}, {both, id, fmt.Sprint(raw)}, {both, fmt.Sprint(raw)}}[h.random.IntN(4)]
	name := func() string { return pick(h.random, spellings...) }
	submitted := h.now
	for restarts := range 1 + h.random.IntN(5)/4 {
		start := submitted + 1 + h.random.IntN(30)
		end := start + 1 + h.random.IntN(60)
		times := fmt.Sprintf("submit=%d start=%d user=%s", submitted, start, h.user)
		h.write("controller %s %d start host=a alloc_cpus=2", name(), start)
		h.write("snapshot %s %d RUNNING %s restart_count=%d", name(), start+1, times, restarts)
		h.write("controller %s %d %s", name(), end, pick(h.random, "end state=completed", "end", "requeue", "cancel"))
		h.write("sacct %s %d %s %s end=%[2]d alloc_cpus=2", name(), end, pick(h.random, "COMPLETED", "FAILED", "REQUEUED"), times)
		h.write("sacct %s/batch %d COMPLETED start=%d end=%[2]d cpu=5", name(), end, start)
		submitted = end
	}
}
