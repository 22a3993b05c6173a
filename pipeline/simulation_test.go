package pipeline_test

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/joblake/joblake/pipeline"
	"github.com/joblake/joblake/pipeline/erase"
	"github.com/joblake/joblake/pipeline/internal/commit"
	"github.com/joblake/joblake/schemas"
)

// liveLog is a log that is being written and rotated.
type liveLog struct {
	name, header string
	// records are still to come, and partial bytes of the first are written.
	records []string
	partial int
	text    string
}

func (l *liveLog) grow(sizeBytes int) {
	for sizeBytes > 0 && len(l.records) > 0 {
		rest := l.records[0][l.partial:]
		taken := min(sizeBytes, len(rest))
		l.text, l.partial, sizeBytes = l.text+rest[:taken], l.partial+taken, sizeBytes-taken
		if taken == len(rest) {
			l.records, l.partial = l.records[1:], 0
		}
	}
}

// simulation plays an archive's life, and keeps every file that it ever held.
type simulation struct {
	t             *testing.T
	random        *rand.Rand
	archive, lake string
	logs          []*liveLog
	everything    map[string]string
	rotated       []string
	// loaded counts the rotated files that a run over all months has seen.
	loaded int
	// isolateTasks sends each task's description and result through bytes.
	isolateTasks bool
	// zone is the one in which the logs are written, and months are those that they cover.
	zone   string
	months []string
	// halfCopies holds the files whose copying is not finished, with their whole text.
	halfCopies map[string]string
	// erases lets users be forgotten and the first month be pruned.
	erases bool
}

func newSimulation(t *testing.T, site *site) *simulation {
	sacctRows, polls := site.slurmLogs(12)
	s := &simulation{
		t: t, random: site.random, archive: t.TempDir(), lake: t.TempDir(), zone: site.start.Location().String(),
		everything: map[string]string{}, halfCopies: map[string]string{},
		logs: []*liveLog{
			{name: "condor.log", records: site.eventLog(15)},
			{name: "sacct.txt", records: sacctRows, header: sacctHeader, text: sacctHeader},
			{name: "polls.txt", records: polls},
		},
	}
	for month := range 3 {
		s.months = append(s.months, site.start.AddDate(0, month, 0).Format("2006-01"))
	}
	return s
}

func (s *simulation) write(name, text string) {
	writeFiles(s.t, s.archive, map[string]string{name: text})
}

func (s *simulation) rotate(l *liveLog) {
	if l.partial > 0 {
		l.grow(len(l.records[0]) - l.partial)
	}
	name := fmt.Sprint(l.name, ".", len(s.everything))
	s.write(l.name, l.text)
	if s.random.IntN(2) == 0 {
		must(s.t, os.Rename(filepath.Join(s.archive, l.name), filepath.Join(s.archive, name)))
	} else {
		s.write(name, l.text) // and the live file is truncated
	}
	s.everything[name], s.rotated, l.text = l.text, append(s.rotated, name), l.header
	s.write(l.name, l.text)
}

// copyInPart starts to copy a rotated log, to a new name or over itself.
func (s *simulation) copyInPart() {
	s.finishCopies()
	name := s.rotated[s.random.IntN(len(s.rotated))]
	whole := s.everything[name]
	if s.random.IntN(2) == 0 {
		name += ".copy"
	}
	s.halfCopies[name], s.loaded = whole, 0
	s.write(name, whole[:s.random.IntN(len(whole)+1)])
}

func (s *simulation) finishCopies() {
	writeFiles(s.t, s.archive, s.halfCopies)
	clear(s.halfCopies)
}

// mistakeTheZone runs in a wrong zone, which may be refused, and then mends the lake as the docs say.
func (s *simulation) mistakeTheZone() {
	s.finishCopies()
	err := s.try(Options{Timezone: "Asia/Tokyo", Replace: s.random.IntN(2) == 0, Force: true})
	if err == nil || !strings.Contains(err.Error(), "which would count it twice") {
		must(s.t, err)
	}
	s.run(Options{Replace: true, Force: true})
}

// unloadAndReload takes a rotated log out, after trying to load it into a second cluster.
func (s *simulation) unloadAndReload() {
	s.finishCopies()
	s.run(Options{})
	name := s.rotated[s.random.IntN(len(s.rotated))]
	if _, err := tryRun(s.t, s.lake, archiveOf(s.t, s.everything[name]), Options{Cluster: "second", Timezone: s.zone}); !errors.Is(err, commit.ErrDoubling) {
		mustUnload(s.t, s.lake, "second") // It has no record.
	}
	mustUnload(s.t, s.lake, "", filepath.Join(s.archive, name))
	s.run(Options{})
}

// loseAFile deletes one that the next run can make again from the events.
func (s *simulation) loseAFile() {
	if paths, _ := filepath.Glob(filepath.Join(s.lake, "[aj]*/*/*/*")); len(paths) > 0 {
		must(s.t, os.Remove(paths[s.random.IntN(len(paths))]))
	}
}

func (s *simulation) erase() {
	options := erase.Options{Options: Options{Lake: s.lake, Hooks: Hooks{Sizes: tinySizes, Isolate: s.isolateTasks, Disk: quickDisk{}}}}
	s.finishCopies()
	prunes := s.random.IntN(2) == 0
	// Once the month is pruned its records are no longer loaded, so they all come first.
	for _, l := range s.logs {
		for prunes && slices.ContainsFunc(l.records, func(record string) bool { return strings.Contains(record, s.months[0]) }) {
			l.grow(len(l.records[0]) - l.partial)
		}
		s.write(l.name, l.text)
	}
	s.run(Options{})
	zone, err := time.LoadLocation(s.zone)
	must(s.t, err)
	if prunes {
		_, err = erase.Prune(s.t.Context(), erase.PruneOptions{Options: options, Before: s.months[1], Zone: zone})
	} else {
		_, err = erase.Forget(s.t.Context(), erase.ForgetOptions{Options: options, User: "ann"})
	}
	must(s.t, err)
}

// cleanLake loads everything in one run, and then gives it the policy that the history left.
func (s *simulation) cleanLake() string {
	lake, archive := s.t.TempDir(), newArchive(s.t, s.everything)
	mustRun(s.t, lake, archive, Options{Timezone: s.zone})
	if policy, err := os.ReadFile(filepath.Join(s.lake, "policy.json")); err == nil {
		mustRun(s.t, writeFiles(s.t, lake, map[string]string{"policy.json": string(policy)}), archive, Options{Timezone: s.zone})
	}
	return lake
}

func (s *simulation) try(options Options) error {
	options.Timezone = cmp.Or(options.Timezone, s.zone)
	options.Workers, options.Hooks.Sizes, options.Hooks.Isolate = 1+s.random.IntN(4), tinySizes, s.isolateTasks
	if _, err := tryRun(s.t, s.lake, s.archive, options); !errors.Is(err, pipeline.ErrNoLogs) {
		return err
	}
	return nil
}

func (s *simulation) run(options Options) {
	must(s.t, s.try(options))
	if options.From == "" && len(s.halfCopies) == 0 {
		s.loaded = len(s.rotated)
	}
}

func (s *simulation) step() {
	l := s.logs[s.random.IntN(len(s.logs))]
	choice := s.random.IntN(25)
	switch {
	case choice < 8:
		l.grow(s.random.IntN(2500))
		s.write(l.name, l.text)
	case choice < 10:
		s.rotate(l)
	case choice < 11 && len(s.rotated) > 0:
		name := s.rotated[len(s.rotated)-1]
		s.write(name, gzipped(s.everything[name]))
	case choice < 12 && s.loaded > 0:
		must(s.t, os.Remove(filepath.Join(s.archive, s.rotated[0])))
		s.rotated, s.loaded = s.rotated[1:], s.loaded-1
	case choice < 13:
		moved := filepath.Join(s.t.TempDir(), "moved")
		must(s.t, os.Rename(s.archive, moved))
		s.archive = moved
	case choice < 14 && s.random.IntN(3) == 0:
		must(s.t, os.RemoveAll(filepath.Join(s.lake, "_etl")))
	case choice < 15 && s.random.IntN(2) == 0:
		s.mistakeTheZone()
	case choice < 16 && len(s.rotated) > 0:
		s.copyInPart()
	case choice < 17:
		s.finishCopies()
	case choice < 20:
		month := s.months[s.random.IntN(len(s.months))]
		s.run(Options{From: month, To: month, MonthByMonth: true})
	case choice < 21 && s.erases:
		s.erase()
	case choice == 21 && len(s.rotated) > 0 && !s.erases:
		s.unloadAndReload()
	case choice == 22:
		s.loseAFile()
	default:
		s.run(Options{})
	}
}

func TestAnyHistoryEndsInTheLakeOfOneRun(t *testing.T) {
	for seed := range uint64(rounds(simulatedHistories)) {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			t.Parallel()
			site := newSite(seed, 50)
			if seed%4 >= 2 {
				site = newAutumnSite(t, seed, 50)
			}
			s := newSimulation(t, site)
			s.isolateTasks, s.erases = seed%2 == 0, seed%3 == 1
			for range 80 {
				s.step()
			}
			for _, l := range s.logs {
				l.grow(1 << 30)
				s.rotate(l)
			}
			s.finishCopies()
			s.run(Options{})
			wantContent(t, s.lake, contentOf(t, s.cleanLake()))
			wantSound(t, s.lake)
		})
	}
}

const simulatedHistories = 12

func TestNeitherOrderNorWorkersNorSizesChangeARow(t *testing.T) {
	t.Parallel()
	site := newSite(1, 60)
	files := site.archive(60)
	files["copy.log"] = files["condor.log"][:strings.Index(files["condor.log"][9000:], "...\n")+9004]
	lake := newLake(t, files, Options{Workers: 1})
	got := [3]int{len(rows(t, lake, schemas.Events)), len(rows(t, lake, schemas.Jobs)), len(rows(t, lake, schemas.Attempts))}
	if want := [3]int{site.events, site.jobs, site.attempts}; got != want {
		t.Fatalf("events, jobs, attempts = %v, want %v", got, want)
	}
	want := contentOf(t, lake)
	for _, workers := range []int{1, 2, 7} {
		wantContent(t, newLake(t, files, Options{Workers: workers, Hooks: Hooks{Sizes: tinySizes}}), want)
	}
	names := []string{"condor.log", "copy.log", "polls.txt", "sacct.txt"}
	for range 6 {
		site.random.Shuffle(len(names), func(i, j int) { names[i], names[j] = names[j], names[i] })
		lake := t.TempDir()
		for _, name := range names {
			mustRun(t, lake, newArchive(t, map[string]string{name: files[name]}), Options{Hooks: Hooks{Sizes: tinySizes}})
		}
		wantContent(t, lake, want)
	}
}

func TestADayLargerThanMemoryGrows(t *testing.T) {
	t.Parallel()
	files := newSite(5, 1).archive(80)
	lake := newLake(t, map[string]string{"sacct.txt": files["sacct.txt"], "condor.log": files["condor.log"][:40_000]}, Options{Hooks: Hooks{Sizes: tinySizes}})
	mustRun(t, lake, newArchive(t, files), Options{Hooks: Hooks{Sizes: tinySizes}, Workers: 3})
	wantContent(t, lake, contentOf(t, newLake(t, files, Options{})))
	wantSound(t, lake)
}

func TestPiecesOfALargeLogGiveTheRowsOfTheWhole(t *testing.T) {
	t.Parallel()
	site := newSite(4, 40)
	text := strings.Join(site.eventLog(2500), "")
	lake := newLake(t, map[string]string{"big.log": text}, Options{Workers: 4})
	if events, jobs := len(rows(t, lake, schemas.Events)), len(rows(t, lake, schemas.Jobs)); events != site.events || jobs != site.jobs {
		t.Errorf("%d events and %d jobs, want %d and %d", events, jobs, site.events, site.jobs)
	}
	// Files this small are parsed whole. They are cut before a submission, which has no equals.
	small := map[string]string{}
	for text != "" {
		length := len(text)
		if at := strings.Index(text[min(200_000, length):], "\n000 "); at >= 0 {
			length = 200_000 + at + 1
		}
		small[fmt.Sprint(len(small))], text = text[:length], text[length:]
	}
	wantContent(t, lake, contentOf(t, newLake(t, small, Options{})))
}
