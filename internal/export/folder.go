package export

import (
	"bufio"
	"cmp"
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
//
//	5f0c8e21a7b3d944 jobs.csv
//	nameless 5f0c8e21a7b3d944 jobs.csv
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
	name  string
	draft *load.Draft
	hash  *xxh3.Hasher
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
		if err := f.create(name); err != nil {
			f.discard()
			return nil, cannotWrite(dir, err)
		}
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
		return fmt.Errorf("%s was not written by etl export, or has been changed since, so it is not overwritten; "+
			"move it away or name another folder", path)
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

func (f *folder) create(name string) error {
	draft, err := load.NewDraft(load.SystemDisk{}, filepath.Join(f.dir, listFile+"-"+rand.Text()))
	if err != nil {
		return err
	}
	hash := xxh3.New()
	buffered := bufio.NewWriterSize(io.MultiWriter(draft, hash), 1<<16)
	f.files = append(f.files, &newFile{Writer: buffered, name: name, draft: draft, hash: hash})
	return nil
}

func (f *folder) isNew(name string) bool {
	return slices.ContainsFunc(f.files, func(file *newFile) bool { return file.name == name })
}

// removeFilesWithNames removes those that earlier exports wrote, and that the new files do
// not replace. One that has been edited since is somebody's work, and stays.
func (f *folder) removeFilesWithNames() (removed []string, _ error) {
	for _, listed := range f.listed {
		_, name, _ := strings.Cut(strings.TrimSpace(listed), " ")
		path := filepath.Join(f.dir, filepath.Base(name))
		if f.isNew(name) || slices.Contains(f.listed, namelessMark+listed) {
			continue
		}
		if line, err := lineOf(path); err != nil || line != listed {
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
	for _, file := range f.files {
		if err := cmp.Or(file.Flush(), file.draft.Finish()); err != nil {
			return nil, err
		}
		line := listLine(file.name, file.hash)
		f.listed = append(f.listed, line)
		if f.isNameless {
			f.listed = append(f.listed, namelessMark+line)
		}
	}
	if err := f.create(listFile); err != nil {
		return nil, err
	}
	list := f.files[len(f.files)-1]
	slices.Sort(f.listed)
	list.WriteString(strings.Join(slices.Compact(f.listed), ""))
	if err := list.Flush(); err != nil {
		return nil, err
	}
	// The list goes first and names old and new files, so that the next export may replace either.
	for _, file := range slices.Backward(f.files) {
		if err := file.draft.Install(filepath.Join(f.dir, file.name)); err != nil {
			return nil, err
		}
	}
	entries, _ := os.ReadDir(f.dir) // A drop box may be closed to listing.
	for _, entry := range entries {
		if !f.isNew(entry.Name()) {
			others = append(others, entry.Name())
		}
	}
	return others, nil
}

// discard removes the files that were not installed.
func (f *folder) discard() {
	for _, file := range f.files {
		file.draft.Discard()
	}
}
