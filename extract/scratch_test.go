package extract

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"testing/iotest"
)

func TestALargeLogIsDecompressedOnce(t *testing.T) {
	dir, packed := t.TempDir(), compress(t, "gzip", largeLog())
	file, reader := write(t, t.TempDir(), "log.gz", packed), &Reader{SpoolDir: dir}
	check(t, reader.Each(t.Context(), file, func(log *Log) error {
		var first, second eventCount
		_, err := log.Parse(t.Context(), Settings{Sink: &first})
		check(t, err)
		check(t, os.Truncate(file.Path, 0))
		var content strings.Builder
		check(t, log.Scan(t.Context(), &content))
		_, err = log.Parse(t.Context(), Settings{Sink: &second})
		if first.Load() != manyEvents || second.Load() != manyEvents || content.String() != largeLog() {
			t.Errorf("%d events, then %d bytes, then %d events", first.Load(), content.Len(), second.Load())
		}
		return err
	}))
	if left, _ := os.ReadDir(dir); len(left) > 0 {
		t.Errorf("the visit left %v", left)
	}
}

func TestOnlyCopiesNeedTheScratchFolder(t *testing.T) {
	dir := t.TempDir()
	scan := func(log *Log) error { return log.Scan(t.Context(), io.Discard) }
	packed := write(t, dir, "log.gz", compress(t, "gzip", largeLog()))
	for spoolDir, cause := range map[string]error{filepath.Join(dir, "missing"): ErrScratch, packed.Path: syscall.ENOTDIR} {
		reader := &Reader{SpoolDir: spoolDir, Stdin: strings.NewReader(logOf(1))}
		for _, file := range []File{packed, {Path: "-", Stream: true}} {
			err := reader.Each(t.Context(), file, scan)
			if !errors.Is(err, ErrScratch) || !errors.Is(err, cause) || errors.Is(err, fs.ErrNotExist) {
				t.Errorf("%s gave %v", file.Path, err)
			}
		}
		check(t, reader.Each(t.Context(), write(t, dir, "tar", tarOf(t, member{"a", largeLog()})), scan))
	}
}

func TestAStreamsOwnErrorIsNotTheScratchFolders(t *testing.T) {
	reader := &Reader{SpoolDir: t.TempDir(), Stdin: iotest.ErrReader(syscall.EIO)}
	if _, err := reader.Keep(t.Context(), File{Path: "-", Stream: true}); !errors.Is(err, syscall.EIO) || errors.Is(err, ErrScratch) {
		t.Error(err)
	}
}

func TestAnotherReaderReadsAKeptStream(t *testing.T) {
	keeper := &Reader{SpoolDir: t.TempDir(), Stdin: strings.NewReader(logOf(3))}
	kept, err := keeper.Keep(t.Context(), File{Path: "-", Stream: true})
	check(t, err)
	readings, err := readAll(t, new(Reader), kept)
	if err != nil || kept.Path != "-" || readings[0].name != "" || len(readings[0].events) != 3 {
		t.Fatal(kept, readings, err)
	}
	check(t, keeper.Close())
	if _, err := readAll(t, new(Reader), kept); !errors.Is(err, ErrScratch) {
		t.Errorf("after Close, the copy gave %v", err)
	}
	plain := File{Path: "/var/log/job.log"}
	if got, err := keeper.Keep(t.Context(), plain); err != nil || got != plain {
		t.Errorf("a plain file became %+v, error %v", got, err)
	}
}

// endless pretends to fill each buffer, so that gigabytes cost nothing.
type endless struct{}

func (endless) Read(buffer []byte) (int, error) { return len(buffer), nil }

func TestExpansionLimit(t *testing.T) {
	for _, test := range []struct {
		storedBytes, plainBytes int64
		want                    error
	}{
		{15_000, 80 * 3_000_000, nil},
		{15_000, 1 << 30, nil},
		{15_000, 1<<30 + 1, errExpandsTooFar},
		{2_000_000, 2_000_000_000, nil},
		{2_000_000, 2_000_001_000, errExpandsTooFar},
	} {
		_, err := io.Copy(io.Discard, limitExpansion(io.LimitReader(endless{}, test.plainBytes), test.storedBytes))
		if !errors.Is(explain(err), test.want) {
			t.Errorf("%d bytes from %d gave %v", test.plainBytes, test.storedBytes, err)
		}
	}
}
