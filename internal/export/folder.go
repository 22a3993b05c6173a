package export

import (
	"bufio"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/joblake/joblake/load"
)

// listFile holds a line for each file that an export wrote in the folder, with its
// checksum. Any other file, and one that has been edited since, is somebody's work.
const listFile = ".etl-export"

// namelessMark, before a copy of a file's line, says that the file names nobody.
const namelessMark = "nameless "

// folder is the folder of an export that is being written.
type folder struct {
	dir   string
	files []*newFile
	// listed holds the lines of listFile that describe files which are there.
	listed []string
	// isNameless says that the new files name nobody.
	isNameless bool
}

// newFile is written under a hidden name until the export is whole.
type newFile struct {
	*bufio.Writer
	name      string
	temporary *os.File
	hash      *xxh3.Hasher
}

func listLine(name string, hash *xxh3.Hasher) string {
	return fmt.Sprintf("%016x %s\n", hash.Sum64(), name)
}

// openFolder starts the named files, unless one would take the place of a file that no export wrote.
func openFolder(dir string, names []string, isNameless bool) (*folder, error) {
	if err := load.MakePrivateDir(dir); err != nil {
		return nil, cannotWrite(dir, err)
	}
	list, err := os.ReadFile(filepath.Join(dir, listFile))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, cannotWrite(dir, err)
	}
	f := &folder{dir: dir, isNameless: isNameless, listed: slices.Collect(strings.Lines(string(list)))}
	for _, name := range names {
		if err := f.checkOwn(name); err != nil {
			return nil, err
		}
	}
	for _, name := range names {
		file, err := f.create(name)
		if err != nil {
			f.discard()
			return nil, cannotWrite(dir, err)
		}
		f.files = append(f.files, file)
	}
	return f, nil
}

// checkOwn returns an error if the folder has such a file and the list does not. It
// drops the list's outdated lines for that name.
func (f *folder) checkOwn(name string) error {
	path := filepath.Join(f.dir, name)
	info, err := os.Lstat(path)
	isThere, line := !errors.Is(err, fs.ErrNotExist), ""
	if err == nil && info.Mode().IsRegular() {
		line, err = lineOf(path)
	}
	if isThere && err != nil {
		return cannotWrite(f.dir, err)
	}
	if isThere && !slices.Contains(f.listed, line) {
		return fmt.Errorf("%s was not written by etl export, or has been changed since, so it is not overwritten; move it away or name another folder", path)
	}
	f.listed = slices.DeleteFunc(f.listed, func(other string) bool {
		return strings.TrimPrefix(other, namelessMark) != line && strings.HasSuffix(other, " "+name+"\n")
	})
	return nil
}

func lineOf(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	hash := xxh3.New()
	_, err = io.Copy(hash, file)
	return listLine(filepath.Base(path), hash), err
}

func (f *folder) create(name string) (*newFile, error) {
	// Unlike os.CreateTemp, this gives the mode that the umask allows.
	temporary, err := os.OpenFile(filepath.Join(f.dir, listFile+"-"+rand.Text()), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return nil, err
	}
	hash := xxh3.New()
	return &newFile{Writer: bufio.NewWriterSize(io.MultiWriter(temporary, hash), 1<<16), name: name, temporary: temporary, hash: hash}, nil
}

// removeFilesWithNames removes those that earlier exports wrote, and that the new files do
// not replace. One that has been edited since is somebody's work, and stays.
func (f *folder) removeFilesWithNames() (removed []string, _ error) {
	for _, listed := range f.listed {
		_, name, _ := strings.Cut(strings.TrimSpace(listed), " ")
		path := filepath.Join(f.dir, filepath.Base(name))
		isReplaced := slices.ContainsFunc(f.files, func(file *newFile) bool { return file.name == name })
		if line, err := lineOf(path); err != nil || line != listed || isReplaced || slices.Contains(f.listed, namelessMark+line) {
			continue
		}
		if err := os.Remove(path); err != nil {
			return removed, err
		}
		removed = append(removed, name)
	}
	return removed, nil
}

// install puts the files in their places, and returns the names of the folder's other files.
func (f *folder) install() (others []string, _ error) {
	list, err := f.create(listFile)
	if err != nil {
		return nil, cannotWrite(f.dir, err)
	}
	for _, file := range f.files {
		err = errors.Join(err, file.Flush())
		f.listed = append(f.listed, listLine(file.name, file.hash))
		if f.isNameless {
			f.listed = append(f.listed, namelessMark+listLine(file.name, file.hash))
		}
	}
	slices.Sort(f.listed)
	_, _ = list.WriteString(strings.Join(slices.Compact(f.listed), "")) // Flush returns the same error.
	// The list goes first and names old and new files, so that the next export may replace either.
	f.files = slices.Insert(f.files, 0, list)
	for _, file := range f.files {
		err = errors.Join(err, file.Flush(), file.temporary.Sync(), file.temporary.Close())
	}
	for _, file := range f.files {
		if err == nil {
			err = os.Rename(file.temporary.Name(), filepath.Join(f.dir, file.name))
		}
	}
	entries, _ := os.ReadDir(f.dir) // A drop box may be closed to listing.
	for _, entry := range entries {
		if !slices.ContainsFunc(f.files, func(file *newFile) bool { return file.name == entry.Name() }) {
			others = append(others, entry.Name())
		}
	}
	return others, cannotWrite(f.dir, err)
}

// discard removes the files that were not installed.
func (f *folder) discard() {
	for _, file := range f.files {
		file.temporary.Close()
		os.Remove(file.temporary.Name())
	}
}
