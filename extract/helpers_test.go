package extract

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"

	"github.com/joblake/joblake/extract/internal/record"
	"github.com/joblake/joblake/schemas"
)

func submitAt(job int, stamp string) string {
	return fmt.Sprintf("000 (%03d.000.000) %s Job submitted from host: <192.0.2.10:9618>\n...\n", job, stamp)
}

// manyEvents is the number of events in largeLog.
const manyEvents = 3000

// largeLog is too large to hold even when a quarter is cut off. Prose between
// the events gives it that size at little cost.
var largeLog = sync.OnceValue(func() string {
	return strings.ReplaceAll(logOf(manyEvents), "...\n", "...\n"+strings.Repeat("filler ", 280)+"\n")
})

func logOf(events int) string {
	var log strings.Builder
	for job := range events {
		log.WriteString(submitAt(job+1, "2024-05-14 08:00:00"))
	}
	return log.String()
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t testing.TB, dir, name, content string) File {
	t.Helper()
	path := filepath.Join(dir, name)
	check(t, os.MkdirAll(filepath.Dir(path), 0o777))
	check(t, os.WriteFile(path, []byte(content), 0o666))
	return File{Path: path}
}

func compress(t *testing.T, codec, content string) string {
	t.Helper()
	var packed bytes.Buffer
	var writer io.WriteCloser
	var err error
	switch codec {
	case "gzip":
		writer, err = gzip.NewWriterLevel(&packed, gzip.BestSpeed)
	case "zstd":
		writer, err = zstd.NewWriter(&packed, zstd.WithEncoderLevel(zstd.SpeedFastest))
	case "xz":
		writer, err = xz.WriterConfig{DictCap: 4096}.NewWriter(&packed)
	}
	check(t, err)
	_, err = io.WriteString(writer, content)
	check(t, err)
	check(t, writer.Close())
	return packed.String()
}

type member struct{ name, content string }

func tarOf(t *testing.T, members ...member) string {
	t.Helper()
	var packed bytes.Buffer
	writer := tar.NewWriter(&packed)
	check(t, writer.WriteHeader(&tar.Header{Name: "logs/", Typeflag: tar.TypeDir}))
	for _, m := range members {
		check(t, writer.WriteHeader(&tar.Header{Name: m.name, Size: int64(len(m.content))}))
		_, err := io.WriteString(writer, m.content)
		check(t, err)
	}
	check(t, writer.Close())
	return packed.String()
}

func zipOf(t *testing.T, members ...member) string {
	t.Helper()
	var packed bytes.Buffer
	writer := zip.NewWriter(&packed)
	writer.RegisterCompressor(zip.Deflate, func(w io.Writer) (io.WriteCloser, error) { return flate.NewWriter(w, flate.BestSpeed) })
	for _, m := range members {
		entry, err := writer.Create(m.name)
		check(t, err)
		_, err = io.WriteString(entry, m.content)
		check(t, err)
	}
	check(t, writer.Close())
	return packed.String()
}

func bundlesOf(t *testing.T, members ...member) map[string]string {
	t.Helper()
	plain := tarOf(t, members...)
	return map[string]string{"tar": plain, "tar.gz": compress(t, "gzip", plain), "zip": zipOf(t, members...)}
}

// tally is a Sink that keeps each event's job, line and end.
type tally struct {
	record.Discard
	events  [][3]int64
	rejects []string
}

func (s *tally) Event(event *schemas.Event, end int64) {
	s.events = append(s.events, [3]int64{event.JobNumber.Value(), event.SourceLine.Value(), end})
}

func (s *tally) Reject(_ int64, reason, _ string) { s.rejects = append(s.rejects, reason) }

// inTurn is a Reader that has no core to spare.
var inTurn = &Reader{Share: func(work func()) { work() }}

// into has all pieces of a log, whose local times are UTC, parsed into one sink.
func into(sink Sink) Settings {
	return Settings{Zone: time.UTC, NewSink: func() Sink { return sink }}
}

func hashOnly(ctx context.Context, log *Log) error {
	log.HashInto(io.Discard)
	return log.FinishHash(ctx)
}

// reading is what all passes over one Log gave.
type reading struct {
	tally
	name, skipReason, content string
	err                       error
}

func readAll(t *testing.T, reader *Reader, file File) ([]reading, error) {
	t.Helper()
	var readings []reading
	err := reader.Each(t.Context(), file, func(log *Log) error {
		got := reading{name: strings.TrimPrefix(log.Path, file.Path), skipReason: log.SkipReason, err: log.Err}
		if log.Format != "" {
			var content strings.Builder
			log.HashInto(&content)
			_, parseErr := log.Parse(t.Context(), into(&got.tally))
			got.err = cmp.Or(parseErr, log.FinishHash(t.Context()))
			got.content = content.String()
		}
		readings = append(readings, got)
		return nil
	})
	return readings, err
}

func readOne(t *testing.T, content string) reading {
	t.Helper()
	readings, err := readAll(t, inTurn, write(t, t.TempDir(), "log", content))
	if err != nil || len(readings) != 1 {
		t.Fatalf("%d logs, error %v", len(readings), err)
	}
	return readings[0]
}
