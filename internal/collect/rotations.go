package collect

import (
	"bufio"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
)

// Rotation renames a file, so a file is known by its first record. A copy is named
// LOG-FILE-FROM-TO, where FILE is a hash of that record, and FROM and TO count bytes from its start.
var copyName = regexp.MustCompile(`^([a-z]+)-([0-9a-f]{16})-\d+-(\d+)$`)

// rotationSuffix fits .old, .1 and .20250301T020000.
var rotationSuffix = regexp.MustCompile(`^\.(old|[0-9][0-9T.]*)$`)

// eventLogHeader marks the event that opens each file of the event log. Rotation rewrites it.
const eventLogHeader = "Global JobLog:"

// openRotations opens a log and its rotations. A file that is renamed meanwhile may be
// opened twice, or missed until the next call.
func openRotations(path string) (files []*os.File, err error) {
	entries, err := os.ReadDir(filepath.Dir(path))
	if err != nil {
		return nil, err
	}
	paths := []string{path}
	for _, entry := range entries {
		suffix, ok := strings.CutPrefix(entry.Name(), filepath.Base(path))
		if ok && rotationSuffix.MatchString(suffix) && entry.Type().IsRegular() {
			paths = append(paths, path+suffix)
		}
	}
	for _, path := range paths {
		file, err := os.Open(path)
		switch {
		case err == nil:
			files = append(files, file)
		case !errors.Is(err, fs.ErrNotExist):
			closeAll(files)
			return nil, err
		}
	}
	if len(files) == 0 {
		return nil, &fs.PathError{Op: "open", Path: path, Err: fs.ErrNotExist}
	}
	return files, nil
}

func closeAll(files []*os.File) {
	for _, file := range files {
		file.Close()
	}
}

// copiedBytes returns how far the archive has each file of a log, by the file's id.
func (c *collector) copiedBytes(log condorLog) map[string]int64 {
	copiedBytes := map[string]int64{}
	for _, file := range named(c.archive.found, copyName) {
		if to, err := strconv.ParseInt(file.parts[2], 10, 64); err == nil && file.parts[0] == log.name {
			copiedBytes[file.parts[1]] = max(copiedBytes[file.parts[1]], to)
		}
	}
	return copiedBytes
}

func (c *collector) copyNewRecords(ctx context.Context, log condorLog, files []*os.File) error {
	copiedBytes := c.copiedBytes(log)
	isFirstCall, knowsAFile := len(copiedBytes) == 0, false
	sources := make([]logFile, len(files))
	for i, file := range files {
		source, err := identify(file, log.endsRecord)
		if err != nil {
			return err
		}
		sources[i] = source
		knowsAFile = knowsAFile || copiedBytes[source.id] > 0
	}
	// Rotation deletes the oldest file first. If none of the last call's is left, then the
	// records that followed that call in the newest of them are gone too.
	if !isFirstCall && !knowsAFile {
		c.warnf("rotation has deleted all that the last call saw of %s, so records since then may be lost; "+
			"collect more often, or raise %s",
			files[0].Name(), log.sizeSettings)
	}
	for _, source := range sources {
		if source.id == "" {
			continue
		}
		to, err := c.copyRest(ctx, log, source, copiedBytes[source.id])
		if err != nil {
			return err
		}
		copiedBytes[source.id] = to
	}
	return nil
}

// logFile is one file of a log.
type logFile struct {
	*os.File
	// id is empty until the file has a whole record.
	id string
	// startBytes is where its first record starts.
	startBytes int64
}

func identify(file *os.File, endsRecord func(string) bool) (logFile, error) {
	found := logFile{File: file}
	records := newRecordReader(file, 0, endsRecord)
	record, err := records.next()
	if strings.Contains(record, eventLogHeader) {
		found.startBytes = int64(len(record))
		record, err = records.next()
	}
	if record != "" {
		found.id = fmt.Sprintf("%.8x", sha256.Sum256([]byte(record)))
	}
	return found, err
}

// copyRest adds the whole records after fromBytes, and returns where they end.
func (c *collector) copyRest(
	ctx context.Context, log condorLog, source logFile, fromBytes int64,
) (toBytes int64, err error) {
	records := newRecordReader(source, source.startBytes+fromBytes, log.endsRecord)
	record, err := records.next()
	if record == "" {
		return fromBytes, err
	}
	toBytes = fromBytes
	err = c.archive.add(func(w io.Writer) (newFile, error) {
		for record != "" && ctx.Err() == nil {
			if _, err := io.WriteString(w, record); err != nil {
				return newFile{}, err
			}
			toBytes += int64(len(record))
			record, err = records.next()
		}
		info, statErr := source.Stat()
		if err := errors.Join(err, statErr, ctx.Err()); err != nil {
			return newFile{}, err
		}
		// Dates without a year take it from the time of their file.
		name := fmt.Sprintf("%s-%s-%d-%d", log.name, source.id, fromBytes, toBytes)
		return newFile{name: name, filedAt: info.ModTime(), modified: info.ModTime()}, nil
	})
	return toBytes, err
}

// recordReader reads the whole records of a file that may be being written.
type recordReader struct {
	lines      *bufio.Reader
	endsRecord func(line string) bool
}

func newRecordReader(file io.ReaderAt, fromBytes int64, endsRecord func(string) bool) recordReader {
	const anySizeBytes = 1 << 62
	return recordReader{bufio.NewReader(io.NewSectionReader(file, fromBytes, anySizeBytes)), endsRecord}
}

// next returns "" if no whole record follows.
func (r recordReader) next() (string, error) {
	var record strings.Builder
	for {
		line, err := r.lines.ReadString('\n')
		if errors.Is(err, io.EOF) {
			return "", nil
		}
		if err != nil {
			return "", err
		}
		record.WriteString(line)
		if r.endsRecord(strings.TrimRight(line, "\r\n")) {
			return record.String(), nil
		}
	}
}
