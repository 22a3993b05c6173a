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
	file := write(t, t.TempDir(), "log.gz", compress(t, "gzip", largeLog()))
	reader := &Reader{ScratchDir: t.TempDir(), Share: inTurn.Share}
	check(t, reader.Each(t.Context(), file, func(log *Log) error {
		var content strings.Builder
		log.HashInto(&content)
		check(t, log.FinishHash(t.Context()))
		check(t, os.Truncate(file.Path, 0))
		var count eventCount
		_, err := log.Parse(t.Context(), into(&count))
		if count.Load() != manyEvents || content.String() != largeLog() {
			t.Errorf("%d bytes, then %d events", content.Len(), count.Load())
		}
		return err
	}))
	if left, _ := os.ReadDir(reader.ScratchDir); len(left) > 0 {
		t.Errorf("the visit left %v", left)
	}
}

func TestOnlyCopiesNeedTheScratchFolder(t *testing.T) {
	dir := t.TempDir()
	parse := func(log *Log) error {
		_, err := log.Parse(t.Context(), into(new(tally)))
		return err
	}
	packed := write(t, dir, "log.gz", compress(t, "gzip", largeLog()))
	for scratchDir, cause := range map[string]error{filepath.Join(dir, "missing"): ErrScratch, packed.Path: syscall.ENOTDIR} {
		reader := &Reader{ScratchDir: scratchDir, Share: inTurn.Share}
		_, streamErr := CopyStream(t.Context(), "-", strings.NewReader(logOf(1)), scratchDir)
		for _, err := range []error{reader.Each(t.Context(), packed, parse), streamErr} {
			if !errors.Is(err, ErrScratch) || !errors.Is(err, cause) || errors.Is(err, fs.ErrNotExist) {
				t.Errorf("%s gave %v", scratchDir, err)
			}
		}
		check(t, reader.Each(t.Context(), write(t, dir, "tar", tarOf(t, member{"a", largeLog()})), parse))
	}
}

func TestAStreamsOwnErrorIsNotTheScratchFolders(t *testing.T) {
	_, err := CopyStream(t.Context(), "-", iotest.ErrReader(syscall.EIO), t.TempDir())
	if !errors.Is(err, syscall.EIO) || errors.Is(err, ErrScratch) {
		t.Error(err)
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
