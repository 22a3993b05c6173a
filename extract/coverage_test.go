package extract

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/joblake/joblake/extract/internal/record"
	"github.com/joblake/joblake/schemas"
)

func march(day int) time.Time { return time.Date(2025, time.March, day, 0, 0, 0, 0, time.UTC) }

// collectedDump is what etl collect writes for a day in March, with a job of each name.
func collectedDump(day int, names ...string) string {
	var dump strings.Builder
	fmt.Fprintf(&dump, "# etl collect: sacct from %s to %s\nJobID|State|JobName|Submit\n",
		march(day).Format(time.RFC3339), march(day+1).Format(time.RFC3339))
	for i, name := range names {
		fmt.Fprintf(&dump, "%d|PENDING|%s|%d\n", day*1000+i, name, march(day).Unix())
	}
	fmt.Fprintf(&dump, "# etl collect: end, rows %d\n", len(names))
	return dump.String()
}

type jobNames struct {
	record.Discard
	names   []string
	rejects int
}

func (s *jobNames) Event(event *schemas.Event, _ int64) {
	s.names = append(s.names, strings.Clone(event.JobName))
}

func (s *jobNames) Reject(int64, string, string) { s.rejects++ }

func TestCollectedDumpsStateTheirSpan(t *testing.T) {
	const byHand = "JobID,JobName,Submit\n7,hand\\n,1740787200\n"
	one, many := collectedDump(1, "a", "b"), slices.Repeat([]string{strings.Repeat("n", 2000)}, 3000)
	for name, c := range map[string]struct {
		text           string
		names          []string
		rejects        int
		fromDay, toDay int
	}{
		"escapes":            {collectedDump(1, `a\x7cb\n666\x7cx\r\\n`), []string{"a|b\n666|x\r\\n"}, 0, 1, 2},
		"no jobs":            {collectedDump(1), nil, 0, 1, 2},
		"in pieces":          {collectedDump(1, many...), many, 0, 1, 2},
		"CRLF":               {strings.ReplaceAll(one, "\n", "\r\n"), []string{"a", "b"}, 0, 1, 2},
		"cut after a row":    {strings.Split(one, "1001|")[0], []string{"a"}, 0, 1, 2},
		"cut within a row":   {strings.Split(one, "|b|")[0], []string{"a"}, 1, 1, 2},
		"cut by a row":       {strings.Replace(one, "1000|PENDING|a|1740787200\n", "", 1), []string{"b"}, 0, 1, 2},
		"days joined":        {collectedDump(2, "c") + one, []string{"c", "a", "b"}, 0, 1, 3},
		"joined with a hole": {one + collectedDump(3) + collectedDump(4), []string{"a", "b"}, 0, 3, 5},
		"amid other dumps":   {byHand + one + byHand, []string{`hand\n`, "a", "b", `hand\n`}, 0, 1, 2},
		"single jobs": {
			"# etl collect: sacct of single jobs at 2025-03-02T00:00:00Z" + collectedDump(1, `a\x7cb`)[strings.Index(one, "\n"):],
			[]string{"a|b"}, 0, 0, 0,
		},
		"by hand": {byHand, []string{`hand\n`}, 0, 0, 0},
		"other formats as names": {
			collectedDump(1, "a", `x\n\nJobId=666 JobName=y\n`, "000 (666.000.000) 2025-03-01 00:00:00 Job submitted from host: <h>"),
			[]string{"a", "x\n\nJobId=666 JobName=y\n", "000 (666.000.000) 2025-03-01 00:00:00 Job submitted from host: <h>"}, 0, 1, 2,
		},
	} {
		t.Run(name, func(t *testing.T) {
			var got jobNames
			var outcome, want Outcome
			check(t, inTurn.Each(t.Context(), write(t, t.TempDir(), "dump", c.text), func(log *Log) (err error) {
				outcome, err = log.Parse(t.Context(), into(&got))
				return err
			}))
			if c.fromDay > 0 {
				want.CoversFrom, want.CoversTo = march(c.fromDay), march(c.toDay)
			}
			want.IsCutShort = strings.HasPrefix(name, "cut ")
			if outcome != want {
				t.Errorf("outcome %+v, want %+v", outcome, want)
			}
			if !slices.Equal(got.names, c.names) || got.rejects != c.rejects {
				t.Errorf("names %.60q and %d rejects, want %.60q and %d", got.names, got.rejects, c.names, c.rejects)
			}
		})
	}
}

func TestWalkLeavesOutWhatCollectHasNotFinished(t *testing.T) {
	dir := t.TempDir()
	write(t, dir, ".etl-collect/unfinished", collectedDump(1, "a"))
	whole := write(t, dir, "2025-03/dump", collectedDump(2))
	files, err := Walk(t.Context(), Search{Roots: []string{dir}})
	if err != nil || len(files) != 1 || files[0].Path != whole.Path {
		t.Errorf("found %v, error %v", files, err)
	}
}
