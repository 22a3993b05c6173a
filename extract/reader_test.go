package extract

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestCompression(t *testing.T) {
	small, large := logOf(1), largeLog()
	bzipped, err := os.ReadFile("testdata/submit.log.bz2")
	check(t, err)
	for name, test := range map[string]struct{ stored, want string }{
		"gzip":          {compress(t, "gzip", small), small},
		"zstd":          {compress(t, "zstd", small), small},
		"xz":            {compress(t, "xz", small), small},
		"bzip2":         {string(bzipped), small},
		"large gzip":    {compress(t, "gzip", large), large},
		"large zstd":    {compress(t, "zstd", large), large},
		"appended gzip": {compress(t, "gzip", small) + compress(t, "gzip", small), small + small},
		"padded gzip":   {compress(t, "gzip", small) + strings.Repeat("\x00", 9000), small},
		"gzip twice":    {compress(t, "gzip", compress(t, "gzip", large)), large},
	} {
		got := readOne(t, test.stored)
		if got.err != nil || got.content != test.want || len(got.events) != strings.Count(test.want, "...") {
			t.Errorf("%s: %d bytes, %d events, error %v", name, len(got.content), len(got.events), got.err)
		}
	}
}

func TestACutStreamIsNeverTakenAsWhole(t *testing.T) {
	const magicBytes = 6
	dir := t.TempDir()
	for _, codec := range []string{"gzip", "zstd", "xz"} {
		packed := compress(t, codec, logOf(3))
		for cut := magicBytes; cut < len(packed); cut++ {
			got, err := readAll(t, inTurn, write(t, dir, "log", packed[:cut]))
			if err != nil || !errors.Is(got[0].err, ErrTruncated) {
				t.Errorf("%s cut at %d of %d: %+v, error %v", codec, cut, len(packed), got, err)
			}
		}
	}
}

func TestACutStreamGivesWhatThereIs(t *testing.T) {
	for events, content := range map[int]string{2000: logOf(2000), manyEvents: largeLog()} {
		packed := compress(t, "gzip", content)
		got := readOne(t, packed[:len(packed)*3/4])
		if !errors.Is(got.err, ErrTruncated) || len(got.events) < events/2 || len(got.events) != strings.Count(got.content, "...") {
			t.Errorf("%d of %d events, error %v", len(got.events), events, got.err)
		}
	}
}

func TestDamageIsNotTruncation(t *testing.T) {
	packed := []byte(compress(t, "gzip", logOf(3)))
	packed[len(packed)-5] ^= 1
	if got := readOne(t, string(packed)); got.err == nil || errors.Is(got.err, ErrTruncated) {
		t.Errorf("a wrong checksum gave the error %v", got.err)
	}
}

func TestBundles(t *testing.T) {
	large := largeLog()
	members := []member{
		{"./logs/a.log", large}, {"logs/out.txt", "hello"}, {"logs/b.gz", compress(t, "gzip", large+logOf(1))},
		{"logs/inner.zip", zipOf(t, member{"x", logOf(1)})}, {"logs/c.log", logOf(2)},
	}
	want := fmt.Sprintf("!logs/a.log %d false,!logs/out.txt 0 true,!logs/b.gz %d false,!logs/inner.zip 0 true,!logs/c.log 2 false,",
		manyEvents, manyEvents+1)
	for name, stored := range bundlesOf(t, members...) {
		readings, err := readAll(t, inTurn, write(t, t.TempDir(), name, stored))
		var got string
		for _, r := range readings {
			check(t, r.err)
			got += fmt.Sprintf("%s %d %t,", r.name, len(r.events), r.skipReason != "")
		}
		if err != nil || got != want {
			t.Errorf("%s: %s, error %v", name, got, err)
		}
	}
}

func TestCutBundles(t *testing.T) {
	members := []member{{"a", logOf(1)}, {"b", logOf(100)}}
	readings, err := readAll(t, inTurn, write(t, t.TempDir(), "tar", tarOf(t, members...)[:5000]))
	if !errors.Is(err, ErrTruncated) || len(readings) != 2 || readings[0].err != nil || !errors.Is(readings[1].err, ErrTruncated) {
		t.Errorf("tar: %d members, error %v", len(readings), err)
	}
	_, err = readAll(t, inTurn, write(t, t.TempDir(), "zip", zipOf(t, members...)[:200]))
	if !errors.Is(err, ErrTruncated) {
		t.Errorf("zip: error %v", err)
	}
}

func TestEachReturnsErrors(t *testing.T) {
	dir, stop := t.TempDir(), errors.New("stop")
	fail := func(*Log) error { return stop }
	if err := inTurn.Each(t.Context(), File{Path: filepath.Join(dir, "gone")}, fail); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a vanished file gave %v", err)
	}
	if err := inTurn.Each(t.Context(), write(t, dir, "tar", tarOf(t, member{"a", "1"})), fail); !errors.Is(err, stop) {
		t.Errorf("an error from visit gave %v", err)
	}
}

func TestAStreamIsReadFromItsCopy(t *testing.T) {
	path, err := CopyStream(t.Context(), "-", strings.NewReader(compress(t, "gzip", logOf(3))), t.TempDir())
	check(t, err)
	file := File{Path: "-", Stream: true, CopyPath: path}
	readings, err := readAll(t, inTurn, file)
	if err != nil || readings[0].name != "" || len(readings[0].events) != 3 {
		t.Fatal(readings, err)
	}
	check(t, os.Remove(path))
	if _, err := readAll(t, inTurn, file); !errors.Is(err, ErrScratch) || errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a lost copy gave %v", err)
	}
}

// cancellingReader is a stream that falls silent.
type cancellingReader struct {
	cancel  func()
	release chan struct{}
}

func (c cancellingReader) Read([]byte) (int, error) {
	c.cancel()
	<-c.release
	return 0, io.EOF
}

func TestASilentStreamCanBeInterrupted(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	stdin := cancellingReader{cancel, make(chan struct{})}
	defer close(stdin.release)
	dir := t.TempDir()
	_, err := CopyStream(ctx, "-", stdin, dir)
	if left, _ := os.ReadDir(dir); !errors.Is(err, context.Canceled) || len(left) > 0 {
		t.Error(err, left)
	}
}

// BenchmarkSmallFile measures all that comes before the parser.
func BenchmarkSmallFile(b *testing.B) {
	file, reader := write(b, b.TempDir(), "log", logOf(100)), inTurn
	b.ReportAllocs()
	for b.Loop() {
		check(b, reader.Each(b.Context(), file, func(log *Log) error {
			_, err := log.Year(b.Context(), 0)
			return errors.Join(err, hashOnly(b.Context(), log))
		}))
	}
}
