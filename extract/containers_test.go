package extract

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"
	"testing"
)

// describeFile lists each log of a file with its number of events, or why it has none.
func describeFile(t *testing.T, stored string) string {
	t.Helper()
	readings, err := readAll(t, inTurn, write(t, t.TempDir(), "file", stored))
	check(t, err)
	var parts []string
	for _, r := range readings {
		outcome := r.skipReason
		if r.err != nil {
			outcome = "failed: " + r.err.Error()
		} else if outcome == "" {
			outcome = fmt.Sprint(len(r.events))
		}
		parts = append(parts, strings.TrimSpace(r.name+" "+outcome))
	}
	return strings.Join(parts, ", ")
}

func zipWith(t *testing.T, mode fs.FileMode, method uint16, stored, plain string) string {
	t.Helper()
	var packed bytes.Buffer
	writer := zip.NewWriter(&packed)
	header := &zip.FileHeader{Name: "-", Method: method, CompressedSize64: uint64(len(stored)), UncompressedSize64: uint64(len(plain))}
	header.SetMode(mode)
	entry, err := writer.CreateRaw(header)
	check(t, err)
	_, err = io.WriteString(entry, stored)
	check(t, errors.Join(err, writer.Close()))
	return packed.String()
}

func TestContainers(t *testing.T) {
	one, two := logOf(1), logOf(2)
	a, b := member{"a", one}, member{"b", two}
	gzipped := func(text string) string { return compress(t, "gzip", text) }
	var links bytes.Buffer
	writer := tar.NewWriter(&links)
	check(t, errors.Join(writer.WriteHeader(&tar.Header{Name: "l", Typeflag: tar.TypeLink, Linkname: "a"}),
		writer.WriteHeader(&tar.Header{Name: "p", Typeflag: tar.TypeFifo}), writer.Close()))
	// A frame of unknown size with one raw block. Its window is 2^(10+exponent) bytes.
	zstdFrame := func(exponent byte) string {
		block := len(one)<<3 | 1
		return "\x28\xb5\x2f\xfd\x00" + string([]byte{exponent << 3, byte(block), byte(block >> 8), 0}) + one
	}
	for name, test := range map[string]struct{ stored, want string }{
		"zip from a pipe":      {zipWith(t, fs.ModeNamedPipe, zip.Store, one, one), "!- 1"},
		"zstd in a zip":        {zipWith(t, 0, 93, compress(t, "zstd", two), two), "!- 2"},
		"Deflate64":            {zipWith(t, 0, 9, "?", one), "!- failed: " + methodError("Deflate64").Error()},
		"link in a zip":        {zipWith(t, fs.ModeSymlink, zip.Store, "a", "a"), "!- " + linkInBundle},
		"joined zips":          {zipOf(t, a) + zipOf(t, b), "!a 1, !b 2"},
		"padded zips":          {zipOf(t, a) + strings.Repeat("\x00", 900) + zipOf(t, b) + "\x00", "!a 1, !b 2"},
		"joined tars":          {tarOf(t, a) + strings.Repeat("\x00", 8192) + tarOf(t, b), "!a 1, !b 2"},
		"joined gzipped tars":  {gzipped(tarOf(t, a)) + gzipped(tarOf(t, b)), "!a 1, !b 2"},
		"a log after a tar":    {tarOf(t, a) + two, "!a 1, !(after the archive) 2"},
		"links in a tar":       {links.String(), "!l " + linkInBundle + ", !p " + notRegular},
		"only folders":         {tarOf(t), "a bundle without files"},
		"text after gzip":      {gzipped(one) + "sacct: error: timeout\n", "1"},
		"text between gzips":   {gzipped(one) + two + gzipped(one), "4"},
		"zstd --long=31":       {zstdFrame(21), "1"},
		"a larger zstd window": {zstdFrame(22), "failed: " + methodError("a zstd window above 2 GiB").Error()},
		"lz4":                  {"\x04\x22\x4d\x18\x64\x40\xa7" + one, methodError("lz4").Error()},
	} {
		if got := describeFile(t, test.stored); got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestATarThatIsCutBetweenMembersFails(t *testing.T) {
	first := member{"a", logOf(1)}
	whole, firstBytes := tarOf(t, first, member{"b", logOf(2)}), len(tarOf(t, first))-2*tarBlockBytes
	for name, cut := range map[string]string{
		"before a header": whole[:firstBytes], "in the padding": whole[:firstBytes-1], "then gzipped": compress(t, "gzip", whole[:firstBytes]),
	} {
		readings, err := readAll(t, inTurn, write(t, t.TempDir(), "file", cut))
		if !errors.Is(err, ErrTruncated) || len(readings) != 1 || len(readings[0].events) != 1 {
			t.Errorf("%s: %d logs, error %v", name, len(readings), err)
		}
	}
}

func TestAZipWithDataThatNoIndexListsFails(t *testing.T) {
	whole := zipOf(t, member{"a", logOf(1)})
	cut := zipOf(t, member{"b", logOf(2)})[:100]
	for name, test := range map[string]struct {
		stored string
		logs   int
	}{
		"a cut zip before": {cut + whole, 1}, "a cut zip after": {whole + cut, 1}, "a log after": {whole + logOf(2), 1},
		"a cut zip between": {whole + cut + zipOf(t, member{"other", logOf(3)}), 2},
		"two of one size":   {whole + zipOf(t, member{"b", logOf(1)}), 1},
	} {
		readings, err := readAll(t, inTurn, write(t, t.TempDir(), "file", test.stored))
		if !errors.Is(err, errUnlistedInZip) || len(readings) != test.logs || len(readings[0].events) != 1 {
			t.Errorf("%s: %d logs, error %v", name, len(readings), err)
		}
	}
}

func TestOtherDataAfterAStreamCostsNoRecord(t *testing.T) {
	for _, codec := range []string{"gzip", "zstd", "xz"} {
		got := readOne(t, compress(t, codec, logOf(3))+"\x01\x02 is neither text nor compressed")
		if !errors.Is(got.err, trailingDataError{}) || len(got.events) != 3 {
			t.Errorf("%s: %d events, error %v", codec, len(got.events), got.err)
		}
	}
}
