package collect

import (
	"fmt"
	"io"
	"os"
	"testing"
	"time"

	"github.com/joblake/joblake/load"
)

// addEarlier puts a file into the archive, as an earlier release may have.
func (s *site) addEarlier(name, text string) {
	s.t.Helper()
	archive, err := openArchive(s.options.Dir, load.SystemDisk{})
	check(s.t, err)
	defer archive.close()
	check(s.t, archive.add(func(w io.Writer) (newFile, error) {
		_, err := io.WriteString(w, text)
		return newFile{name: name, filedAt: s.now}, err
	}))
}

func (s *site) addEarlierDump(from, to time.Time, rows string) {
	s.addEarlier("sacct-"+formatNameTime(from)+"-"+formatNameTime(to), fmt.Sprintf(spanOpening, formatTime(from), formatTime(to))+rows)
}

func TestSlurmAsksForWhatIsNotSettled(t *testing.T) {
	s := newSlurmSite(t)
	equal(t, "an empty archive", s.askedSpans(), "8T06-9T00 9T00-10T00 10T00-10T06")
	s.now = march(11, 6)
	equal(t, "the next night", s.askedSpans(), "9T10-10T00 10T00-11T00 11T00-11T06")
	s.now = march(13, 2)
	equal(t, "after a missed night", s.askedSpans(), "10T10-11T00 11T00-12T00 12T00-13T00 13T00-13T02")
	s.now = march(13, 3)
	equal(t, "an hour later", s.askedSpans(), "12T06-13T00 13T00-13T03")
	s.now = march(13, 4)
	equal(t, "another hour later", s.askedSpans(), "12T07-12T08 13T02-13T04")

	seen := map[string]bool{}
	for _, delimiter := range s.takeLines("delimiters") {
		if seen[delimiter] {
			t.Errorf("the delimiter %s is used twice", delimiter)
		}
		seen[delimiter] = true
	}
}

func TestEachMomentIsSettledAndDumpedThreeTimesAtMost(t *testing.T) {
	for _, pause := range []time.Duration{17 * time.Minute, time.Hour, 11 * time.Hour, day, 9 * day} {
		s := newSite(t)
		s.addEarlierDump(march(10, 0), march(10, 6), "")
		c := &collector{archive: &archive{found: []string{s.dumpPath(march(10, 0), march(10, 6), time.Time{})}}}
		var dumps []dump
		for range max(3, 2*day/pause) {
			s.now = s.now.Add(pause)
			for _, wanted := range c.wantedSpans(s.now) {
				dumps = append(dumps, dump{span: wanted, made: s.now})
				path := s.dumpPath(wanted.from, wanted.to, s.now)
				check(t, os.Link(c.archive.found[0], path))
				c.archive.found = append(c.archive.found, path)
			}
		}
		for moment := march(10, 0); moment.Before(s.now); moment = moment.Add(13 * time.Minute) {
			count, isSettled := 0, false
			for _, dump := range dumps {
				if !moment.Before(dump.from) && moment.Before(dump.to) {
					count++
					isSettled = isSettled || dump.made.Sub(moment) >= 20*time.Hour
				}
			}
			if count == 0 || count > 3 || !isSettled && s.now.Sub(moment) > 21*time.Hour {
				t.Fatalf("with a call each %s, %s is dumped %d times, and settled is %t", pause, moment, count, isSettled)
			}
		}
	}
}

func TestAnEarlierReleasesArchiveIsSettledForAWeek(t *testing.T) {
	s := newSlurmSite(t)
	for day := 1; day < 10; day++ {
		s.addEarlierDump(march(day, 0), march(day+1, 0), "")
	}
	equal(t, "first call", s.askedSpans(),
		"3T04-4T00 4T04-5T00 5T04-6T00 6T04-7T00 7T04-8T00 8T04-9T00 9T04-10T00 10T00-10T06")
	equal(t, "second call", s.askedSpans(), "10T00-10T06")
}

func TestOnlyFromFillsOldHoles(t *testing.T) {
	s := newSlurmSite(t)
	s.options.From = march(2, 0)
	s.now = march(15, 0)
	s.askedSpans()
	s.now = march(15, 1)
	s.askedSpans()

	check(t, os.Remove(s.dumpPath(march(3, 0), march(4, 0), march(15, 0))))
	check(t, os.Remove(s.dumpPath(march(12, 0), march(13, 0), march(15, 0))))
	check(t, os.Truncate(s.dumpPath(march(5, 0), march(6, 0), march(15, 0)), 30))
	s.options.From, s.now = time.Time{}, march(15, 2)
	equal(t, "without From", s.askedSpans(), "12T00-13T00 14T05-14T06 15T00-15T02")
	s.options.From, s.now = march(1, 0), march(15, 3)
	equal(t, "with From", s.askedSpans(), "14T06-14T07 15T01-15T03 1T00-2T00 3T00-4T00 5T00-6T00")
	s.now = march(15, 4)
	equal(t, "with From again", s.askedSpans(), "14T07-14T08 15T02-15T04")
}

func TestDeletedOldDumpsStayAway(t *testing.T) {
	s := newSlurmSite(t)
	s.options.From = march(6, 0)
	s.askedSpans()
	check(t, os.Remove(s.dumpPath(march(6, 0), march(7, 0), s.now)))
	s.options.From = time.Time{}
	equal(t, "spans", s.askedSpans(), "9T10-10T00 10T00-10T06")
}

func TestSlurmTrustsNothingFromTheFuture(t *testing.T) {
	s := newSlurmSite(t)
	s.askedSpans()
	s.now = march(9, 3)
	equal(t, "spans", s.askedSpans(), "7T03-8T00 8T00-9T00 9T00-9T03")
}
