package collect

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/klauspost/compress/gzip"

	"github.com/joblake/joblake/load"
)

// ErrLocked is wrapped by the error for an archive that another call is adding to.
var ErrLocked = errors.New("another etl collect holds the lock")

// errNothing is how a writer says that its file would hold no record.
var errNothing = errors.New("nothing to add")

const (
	// privateFolder holds the lock, the file being written, and notes for the next call.
	// The search for logs leaves it out.
	privateFolder = ".etl-collect"
	draftFile     = "unfinished"
	extension     = ".txt.gz"
	// nameTime is the form of times in file names, which sort by it.
	nameTime    = "20060102T150405Z"
	bufferBytes = 256 << 10
)

// archive is a locked folder of logs.
type archive struct {
	dir  string
	disk load.Disk
	lock *load.Lock
	// found has the paths of the files that were there when it was opened.
	found []string
	added []string
}

func openArchive(dir string, disk load.Disk) (*archive, error) {
	a := &archive{dir: dir, disk: disk}
	err := load.MakePrivateDir(dir)
	if err == nil {
		err = disk.MkdirAll(a.private(""))
	}
	if err != nil {
		return nil, fmt.Errorf("cannot use %s as an archive: %w", dir, err)
	}
	a.lock, err = load.TryLock(a.private("lock"), load.Exclusive)
	switch {
	case errors.Is(err, load.ErrLocked):
		return nil, fmt.Errorf("%w of %s; try again when it has finished", ErrLocked, dir)
	case errors.Is(err, fs.ErrPermission):
		return nil, fmt.Errorf("%w; collect as the user who owns the archive", err)
	case err != nil:
		return nil, err
	}
	if err := a.list(); err != nil {
		a.close()
		return nil, err
	}
	return a, nil
}

func (a *archive) close() { a.lock.Close() }

func (a *archive) private(name string) string { return filepath.Join(a.dir, privateFolder, name) }

// list looks at any depth, so that people may rearrange the files.
func (a *archive) list() error {
	// The last slash makes the walk follow an archive that is a link.
	return filepath.WalkDir(a.dir+"/", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil && entry != nil && entry.Name() == "lost+found":
			return fs.SkipDir
		case err != nil:
			return fmt.Errorf("cannot tell what the archive holds: %w", err)
		case !entry.IsDir() && strings.HasSuffix(path, extension):
			a.found = append(a.found, filepath.Clean(path))
		}
		return nil
	})
}

// namedFile is a file of the archive, with the groups that a pattern found in its name.
type namedFile struct {
	path  string
	parts []string
}

func named(paths []string, pattern *regexp.Regexp) []namedFile {
	var files []namedFile
	for _, path := range paths {
		if match := pattern.FindStringSubmatch(strings.TrimSuffix(filepath.Base(path), extension)); match != nil {
			files = append(files, namedFile{path: path, parts: match[1:]})
		}
	}
	return files
}

// newFile says where a file belongs.
type newFile struct {
	name string
	// The file goes in the folder of filedAt's month.
	filedAt time.Time
	// modified, unless zero, becomes its modification time.
	modified time.Time
}

// add compresses what write gives into a file, which appears only when it is whole and
// durable. write says where it belongs, since that may depend on the content.
func (a *archive) add(write func(io.Writer) (newFile, error)) error {
	draft, err := load.NewDraft(a.disk, a.private(draftFile))
	if err != nil {
		return a.explain(err)
	}
	defer draft.Discard()
	buffered := bufio.NewWriterSize(draft, bufferBytes)
	compressed := gzip.NewWriter(buffered)
	file, err := write(compressed)
	// Both writers remember a failure of the disk, which is then the cause of any other.
	diskErr := cmp.Or(compressed.Close(), buffered.Flush(), draft.Finish())
	switch {
	case errors.Is(err, errNothing):
		return nil
	case diskErr != nil:
		return a.explain(diskErr)
	case err != nil:
		return err
	}
	return a.explain(a.publish(draft, file))
}

func (a *archive) publish(draft *load.Draft, file newFile) error {
	if !file.modified.IsZero() {
		if err := os.Chtimes(a.private(draftFile), time.Time{}, file.modified); err != nil {
			return err
		}
	}
	folder := filepath.Join(a.dir, file.filedAt.UTC().Format("2006-01"))
	if err := a.disk.MkdirAll(folder); err != nil {
		return err
	}
	path := filepath.Join(folder, file.name+extension)
	if err := draft.Install(path); err != nil {
		return err
	}
	a.added = append(a.added, path)
	return a.disk.SyncDir(a.dir) // The month's folder may be new.
}

// keepNote replaces a note in the private folder, whole or not at all.
func (a *archive) keepNote(name, text string) error {
	return a.explain(load.WriteAtomically(a.disk, a.private(name), []byte(text)))
}

func (a *archive) explain(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot add to the archive %s: %w", a.dir, err)
}

// checkWhole reads a file to its end, where gzip has a checksum.
func checkWhole(path string) error {
	return readFile(path, func(content io.Reader) error {
		_, err := io.Copy(io.Discard, content)
		return err
	})
}

// readFile gives read the content of a file of the archive.
func readFile(path string, read func(content io.Reader) error) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	content, err := gzip.NewReader(file)
	if err != nil {
		return err
	}
	return read(content)
}

func formatTime(moment time.Time) string { return moment.UTC().Format(time.RFC3339) }

func formatNameTime(moment time.Time) string { return moment.UTC().Format(nameTime) }
