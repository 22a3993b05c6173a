package extract

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/joblake/joblake/extract/internal/feed"
	"github.com/joblake/joblake/schemas"
)

func withLog(t *testing.T, file File, use func(*Log)) {
	t.Helper()
	check(t, inTurn.Each(t.Context(), file, func(log *Log) error {
		use(log)
		return nil
	}))
}

func TestChangesBetweenPasses(t *testing.T) {
	large := largeLog()
	for name, test := range map[string]struct {
		content string
		want    error
	}{
		"grown":     {large + logOf(5), nil},
		"shrunk":    {large[:len(large)/2], feed.ErrChanged},
		"rewritten": {strings.Replace(large, "(2777.", "(2778.", 1), feed.ErrChanged},
	} {
		file := write(t, t.TempDir(), "log", large)
		withLog(t, file, func(log *Log) {
			check(t, hashOnly(t.Context(), log))
			write(t, filepath.Dir(file.Path), "log", test.content)
			var got tally
			_, err := log.Parse(t.Context(), into(&got))
			if !errors.Is(err, test.want) || err == nil && len(got.events) != manyEvents || log.BytesRead() != int64(len(large)) {
				t.Errorf("%s: %d events, %d bytes, error %v", name, len(got.events), log.BytesRead(), err)
			}
		})
	}
}

func TestPiecesOnOtherGoroutines(t *testing.T) {
	for name, stored := range map[string]string{"plain": largeLog(), "gzip": compress(t, "gzip", largeLog())} {
		var pieces []*tally
		var content strings.Builder
		settings := Settings{Zone: time.UTC, NewSink: func() Sink {
			pieces = append(pieces, new(tally))
			return pieces[len(pieces)-1]
		}}
		check(t, onManyCores(t).Each(t.Context(), write(t, t.TempDir(), "log", stored), func(log *Log) error {
			log.HashInto(&content)
			_, err := log.Parse(t.Context(), settings)
			return err
		}))
		var got [][3]int64
		for _, piece := range pieces {
			got = append(got, piece.events...)
		}
		if len(pieces) < 2 || len(got) != manyEvents || !slices.Equal(got, readOne(t, largeLog()).events) {
			t.Errorf("%s: %d pieces gave %d events", name, len(pieces), len(got))
		}
		if content.String() != largeLog() {
			t.Errorf("%s: the parse alone hashed %d of %d bytes", name, content.Len(), len(largeLog()))
		}
	}
}

func TestSkipBytes(t *testing.T) {
	whole := readOne(t, largeLog()).events
	const held = manyEvents * 3 / 4
	withLog(t, write(t, t.TempDir(), "log", largeLog()), func(log *Log) {
		var got tally
		settings := into(&got)
		settings.SkipBytes = whole[held-1][2]
		_, err := log.Parse(t.Context(), settings)
		check(t, err)
		skipped := len(whole) - len(got.events)
		if skipped < held/2 || skipped > held || !slices.Equal(got.events, whole[skipped:]) {
			t.Errorf("%d events were skipped, of %d that could be", skipped, held)
		}
	})
}

func TestExactTimesUseNoZone(t *testing.T) {
	withLog(t, write(t, t.TempDir(), "log", submitAt(1, "2024-05-14 08:00:00Z")), func(log *Log) {
		if outcome, err := log.Parse(t.Context(), into(new(tally))); err != nil || outcome.Zone != nil {
			t.Error(outcome, err)
		}
	})
}

func TestPassesStopWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	withLog(t, write(t, t.TempDir(), "log", largeLog()), func(log *Log) {
		_, err := log.Parse(ctx, into(new(tally)))
		if scanErr := hashOnly(ctx, log); !errors.Is(err, context.Canceled) || !errors.Is(scanErr, context.Canceled) {
			t.Error(err, scanErr)
		}
	})
}

func TestYear(t *testing.T) { synctest.Test(t, testYear) }

func testYear(t *testing.T) {
	modified := time.Date(2026, time.March, 10, 12, 0, 0, 0, time.UTC)
	time.Sleep(time.Until(modified.AddDate(0, 1, 0)))
	for _, test := range []struct {
		dates       string
		flag, first int
		source      string
	}{
		{"2019-06-01 06/02", 2001, 2019, schemas.FromLog},
		{"06/01 2019-06-02", 2001, 2019, schemas.FromLog},
		{"12/31 01/01 2019-01-02", 0, 2018, schemas.FromLog},
		{"12/31 01/01", 2001, 2001, schemas.FromFlag},
		{"03/11", 0, 2026, schemas.FromMtime},
		{"03/12", 0, 2025, schemas.FromMtime},
		{"12/31 01/01 13/45", 0, 2025, schemas.FromMtime},
		{"12/31 02/29 03/01", 0, 2023, schemas.FromMtime},
	} {
		content := "A title\n"
		for date := range strings.FieldsSeq(test.dates) {
			content += submitAt(1, date+" 08:00:00")
		}
		file := write(t, t.TempDir(), "log", content)
		check(t, os.Chtimes(file.Path, modified, modified))
		withLog(t, file, func(log *Log) {
			want := Year{First: test.first, Source: test.source, Yearless: test.dates[2] == '/'}
			if want.Yearless {
				want.FirstLine = strings.Split(content, "\n")[1]
			}
			if got, err := log.Year(t.Context(), test.flag); err != nil || got != want {
				t.Errorf("%s: got %+v and %v, want %+v", test.dates, got, err, want)
			}
		})
	}
}

func TestGuessedYearIsNotInTheFuture(t *testing.T) { synctest.Test(t, testGuessedYearIsNotInTheFuture) }

func testGuessedYearIsNotInTheFuture(t *testing.T) {
	now := time.Date(2026, time.December, 31, 12, 0, 0, 0, time.UTC)
	time.Sleep(time.Until(now))
	for _, modified := range []time.Time{now, now.AddDate(3, 0, 0)} {
		// It is 02:00 on New Year's Day on Kiritimati.
		for date, want := range map[string]int{"03/03 09:00:00": 2026, "01/01 02:00:00": 2027, "01/01 09:00:00": 2026} {
			file := write(t, t.TempDir(), "log", submitAt(1, date))
			check(t, os.Chtimes(file.Path, modified, modified))
			withLog(t, file, func(log *Log) {
				if got, err := log.Year(t.Context(), 0); err != nil || got.First != want {
					t.Errorf("%s, modified in %d: got %d and %v, want %d", date, modified.Year(), got.First, err, want)
				}
			})
		}
	}
}
