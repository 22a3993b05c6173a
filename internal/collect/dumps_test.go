package collect

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

// failAt makes sacct run a script for each span that holds a moment.
func (s *site) failAt(moment time.Time, script string) {
	s.write("rows", fmt.Sprintf(`if [ $from -le %[1]d ] && [ $to -gt %[1]d ]; then echo "7${d}partial${d}1"; %s; fi`, moment.Unix(), script))
}

// gaps returns what the dumps lack of the two days up to now.
func (s *site) gaps() (lengths []time.Duration) {
	s.t.Helper()
	var dumped []span
	for _, text := range s.texts("sacct-") {
		var from, to string
		_, err := fmt.Sscanf(text, spanOpening, &from, &to)
		check(s.t, err)
		var next span
		check(s.t, next.from.UnmarshalText([]byte(from)))
		check(s.t, next.to.UnmarshalText([]byte(to)))
		dumped = append(dumped, next)
	}
	for _, hole := range joined(holes(span{s.now.Add(-2 * day), s.now}, dumped, 1)) {
		lengths = append(lengths, hole.to.Sub(hole.from))
	}
	return lengths
}

func TestASpanThatFailsBlocksNoOther(t *testing.T) {
	const halved = 45 * time.Minute
	for name, c := range map[string]struct {
		script, message string
		gap             time.Duration
	}{
		"exit 1":          {`echo "sacct: error: Connection refused" >&2; exit 1`, "Connection refused", day},
		"error, exit 0":   {`echo "sacct: error: Unknown error 1064" >&2`, "1064", day},
		"killed":          {`kill -9 $$`, "killed", day},
		"half a row":      {`printf "9${d}x"`, "ends within the row", day},
		"too many values": {`echo "9${d}x${d}y${d}1"`, "4 values for 3 columns", day},
		"too large":       {`echo "sacct: error: slurmdbd: Query result exceeds size limit" >&2; exit 1`, "size limit", halved},
		"too slow":        {`echo "sacct: error: Socket timed out on send/recv operation" >&2; exit 1`, "timed out", halved},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSlurmSite(t)
			s.failAt(march(9, 1), c.script)
			_, err := s.slurm()
			mustMention(t, err, c.message)
			mustMention(t, err, "--from 2025-03-09")
			equal(t, "gaps", s.gaps(), []time.Duration{c.gap})
			equal(t, "a part of the failed dump is kept", strings.Contains(strings.Join(s.texts(""), ""), "partial"), false)

			s.write("rows", "")
			s.askedSpans()
			equal(t, "gaps after the next call", len(s.gaps()), 0)
		})
	}
}

func TestASpanThatIsTooWideIsHalved(t *testing.T) {
	s := newSlurmSite(t)
	s.write("rows", `[ $((to - from)) -le 36000 ] || { echo "sacct: error: Too wide of a date range in query" >&2; exit 1; }`)
	equal(t, "spans", s.askedSpans(),
		"8T06-9T00 8T06-8T15 8T15-9T00 9T00-10T00 9T00-9T12 9T00-9T06 9T06-9T12 9T12-10T00 9T12-9T18 9T18-10T00 10T00-10T06")
	equal(t, "gaps", len(s.gaps()), 0)
}

func TestASpanThatTakesTooLongIsHalved(t *testing.T) {
	s := newSlurmSite(t)
	s.options.Timeout = 2 * time.Second
	s.write("rows", `[ $((to - from)) -lt 86400 ] || sleep 600`)
	equal(t, "spans", s.askedSpans(), "8T06-9T00 9T00-10T00 9T00-9T12 9T12-10T00 10T00-10T06")
}

func TestADatabaseThatIsDownEndsTheCall(t *testing.T) {
	s := newSlurmSite(t)
	s.write("rows", `echo "sacct: error: Socket timed out on send/recv operation" >&2; exit 1`)
	_, err := s.slurm()
	mustMention(t, err, "Socket timed out")
	equal(t, "spans asked for", len(s.takeLines("spans")), 1)
}
