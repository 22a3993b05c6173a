package extract

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sys/unix"
)

const (
	stdinPath = "-"
	// namesPerTask lets the workers share one very large folder.
	namesPerTask = 2048
)

// Stamp is what the file system says about a file. If it is the same as before,
// the file need not be opened.
type Stamp struct {
	SizeBytes, ModifiedNanos, ChangedNanos int64
	Inode                                  uint64
}

// File is one input that [Walk] found.
type File struct {
	// Path is absolute, or "-" for standard input.
	Path  string
	Stamp Stamp
	// Stream is true for "-" and for a pipe that was named as a root.
	Stream bool
	// Err says why the file or folder cannot be read.
	Err error
	// SkipReason is set for what must not even be opened, such as a device.
	SkipReason string
	// CopyPath must be set to where [CopyStream] has copied a stream, before that is read.
	CopyPath string
}

// Search says where to look for logs.
type Search struct {
	// Roots are folders, files and "-". Include and Exclude are globs that
	// match a base name or the path below the root; "**" spans folders.
	Roots, Include, Exclude []string
	// Lake is a folder to leave out.
	Lake string
	// Workers is how many goroutines ask the file system at once.
	Workers int
}

// Walk returns the files under the roots, sorted by path and each once. It
// follows links, and leaves out every lake. A missing root is an error.
func Walk(ctx context.Context, search Search) ([]File, error) {
	filter, err := newFilter(search.Include, search.Exclude)
	if err != nil {
		return nil, err
	}
	w := walker{filter: filter}
	w.tasks.SetLimit(cmp.Or(max(search.Workers, 0), runtime.GOMAXPROCS(0)) - 1)
	for _, root := range search.Roots {
		if err := w.walkRoot(ctx, root, search.Lake); err != nil {
			return nil, err
		}
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return sortedFiles(w.batches), nil
}

// sortedFiles joins batches that are each sorted. Most do not overlap, so
// putting them in order first leaves the sort little to do.
func sortedFiles(batches [][]File) []File {
	byPath := func(a, b File) int { return strings.Compare(a.Path, b.Path) }
	slices.SortFunc(batches, func(a, b []File) int { return byPath(a[0], b[0]) })
	files := slices.Concat(batches...)
	slices.SortFunc(files, byPath)
	return slices.CompactFunc(files, func(a, b File) bool { return a.Path == b.Path })
}

// isOurs reports whether a name is that of the folder in which etl collect keeps
// files that are not yet whole, or of a run's folder under --scratch.
func isOurs(name string) bool {
	return name == ".etl-collect" || strings.HasPrefix(name, "etl-scratch-")
}

type folderID struct{ device, inode uint64 }

type folder struct {
	// prefix is the folder's path with a slash at its end.
	prefix string
	id     folderID
}

func folderAt(path string, stat *unix.Stat_t) folder {
	//nolint:unconvert // Dev is signed on macOS.
	return folder{strings.TrimSuffix(path, "/") + "/", folderID{uint64(stat.Dev), stat.Ino}}
}

type walker struct {
	filter filter
	// rootLength is where the path below the current root starts.
	rootLength int
	tasks      errgroup.Group

	mutex   sync.Mutex
	batches [][]File
	visited map[folderID]bool
	links   []folder
}

func (w *walker) walkRoot(ctx context.Context, root, lake string) error {
	if root == stdinPath {
		w.add(File{Path: stdinPath, Stream: true})
		return nil
	}
	path, err := filepath.Abs(root)
	if err != nil {
		return err
	}
	var stat unix.Stat_t
	if err := statAt(unix.AT_FDCWD, path, &stat, 0); err != nil {
		return &fs.PathError{Op: "read", Path: root, Err: err}
	}
	switch name := filepath.Base(path); {
	case stat.Mode&unix.S_IFMT == unix.S_IFIFO:
		w.add(File{Path: path, Stream: true})
	case stat.Mode&unix.S_IFMT == unix.S_IFDIR:
		w.walkTree(ctx, folderAt(path, &stat), lake)
	case w.filter.wantsFile(name, name):
		w.add(fileAt(path, &stat))
	}
	return nil
}

// walkTree follows links to folders last and in order, so that the path by
// which a folder is reached does not depend on timing.
func (w *walker) walkTree(ctx context.Context, root folder, lake string) {
	w.rootLength, w.visited = len(root.prefix), map[folderID]bool{}
	var stat unix.Stat_t
	if statAt(unix.AT_FDCWD, lake, &stat, 0) == nil {
		w.visited[folderAt(lake, &stat).id] = true
	}
	for round := []folder{root}; len(round) > 0; round, w.links = w.links, nil {
		slices.SortFunc(round, func(a, b folder) int { return strings.Compare(a.prefix, b.prefix) })
		for _, next := range round {
			w.list(ctx, next)
			_ = w.tasks.Wait() // Tasks report errors as Files.
		}
	}
}

// share runs task on an idle worker, or else on this one.
func (w *walker) share(task func()) {
	if !w.tasks.TryGo(func() error { task(); return nil }) {
		task()
	}
}

func (w *walker) list(ctx context.Context, dir folder) {
	if ctx.Err() != nil || !w.firstVisit(dir.id) {
		return
	}
	handle, err := os.OpenFile(dir.prefix, os.O_RDONLY|unix.O_DIRECTORY, 0)
	if err != nil {
		w.addUnreadable(dir, err)
		return
	}
	defer handle.Close()
	names, err := handle.Readdirnames(0)
	if err != nil {
		w.addUnreadable(dir, err)
	}
	if isLake(dir.prefix, names) {
		return
	}
	slices.Sort(names)
	descriptor := int(handle.Fd())
	var parts sync.WaitGroup
	defer parts.Wait()
	for ; len(names) > namesPerTask && ctx.Err() == nil; names = names[namesPerTask:] {
		part := names[:namesPerTask]
		parts.Add(1)
		w.share(func() {
			defer parts.Done()
			w.examine(ctx, dir, descriptor, part)
		})
	}
	w.examine(ctx, dir, descriptor, names)
}

func (w *walker) examine(ctx context.Context, dir folder, descriptor int, names []string) {
	files := make([]File, 0, len(names))
	var stat unix.Stat_t
	for _, name := range names {
		path := dir.prefix + name
		if ctx.Err() != nil || isOurs(name) || w.filter.excludes(name, path[w.rootLength:]) {
			continue
		}
		err := statAt(descriptor, name, &stat, unix.AT_SYMLINK_NOFOLLOW)
		isLink := err == nil && stat.Mode&unix.S_IFMT == unix.S_IFLNK
		if isLink {
			err = statAt(descriptor, name, &stat, 0)
		}
		switch {
		case err == nil && stat.Mode&unix.S_IFMT == unix.S_IFDIR:
			w.enter(ctx, folderAt(path, &stat), isLink)
		case !w.filter.includes(name, path[w.rootLength:]):
		case err == nil:
			files = append(files, fileAt(path, &stat))
		case isLink && (errors.Is(err, unix.ENOENT) || errors.Is(err, unix.ELOOP) || errors.Is(err, unix.ENOTDIR)):
			files = append(files, File{Path: path, SkipReason: "a link that leads nowhere"})
		case !errors.Is(err, unix.ENOENT):
			files = append(files, File{Path: path, Err: err})
		}
	}
	w.add(files...)
}

func (w *walker) enter(ctx context.Context, dir folder, isLink bool) {
	if !isLink {
		w.share(func() { w.list(ctx, dir) })
		return
	}
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.links = append(w.links, dir)
}

func (w *walker) firstVisit(id folderID) bool {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	first := !w.visited[id]
	w.visited[id] = true
	return first
}

func (w *walker) add(files ...File) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if len(files) > 0 {
		w.batches = append(w.batches, files)
	}
}

// addUnreadable says nothing of a folder that has just been deleted.
func (w *walker) addUnreadable(dir folder, err error) {
	if !errors.Is(err, fs.ErrNotExist) {
		w.add(File{Path: filepath.Clean(dir.prefix), Err: fmt.Errorf("cannot list the folder: %w", err)})
	}
}

const notRegular = "not a regular file"

func fileAt(path string, stat *unix.Stat_t) File {
	if stat.Mode&unix.S_IFMT != unix.S_IFREG {
		return File{Path: path, Stamp: Stamp{Inode: stat.Ino}, SkipReason: notRegular}
	}
	return File{Path: path, Stamp: Stamp{stat.Size, stat.Mtim.Nano(), stat.Ctim.Nano(), stat.Ino}}
}

// statAt spares the kernel the lookup of a whole path for each file, which
// package os cannot do. Network file systems let signals interrupt it.
func statAt(descriptor int, name string, stat *unix.Stat_t, flags int) error {
	return uninterrupted(func() error { return unix.Fstatat(descriptor, name, stat, flags) })
}
