package load

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/joblake/joblake/load/internal/columnar"
	"github.com/joblake/joblake/schemas"
)

// File is one Parquet file of a table. Path is all that a scan needs.
type File struct {
	Path string
	// Relative is the end of Path that lies within the lake.
	Relative, Cluster string
	// Month is like "2024-12", or empty in a table that has no months.
	Month string
	// Name is what comes before the first dot: the file's first day, or the table's name.
	Name string

	facts fileFacts
}

// fileFacts is what the manifest knows of a file.
type fileFacts struct {
	SizeBytes int64  `json:"size_bytes"`
	Rows      int64  `json:"rows"`
	Checksum  string `json:"xxh3"`
	// Numbers holds the bounds of each of columnar.NumberColumns.
	Numbers columnar.Bounds `json:"job_numbers"`
	// Times holds the bounds of all columns of times together. Format 1 left it zero.
	Times columnar.Range `json:"unix_micros,omitzero"`
	// Marks names those of markColumns in which some row is marked.
	Marks []string `json:"marks,omitempty"`
}

// markColumns are the columns of jobs that tell of trouble, and seldom do. A row is
// marked by false, by an item of a list, or by any other value.
var markColumns = []string{"doubts", "untimed_until", "in_sacct"}

// fileAt returns the file with a path such as jobs/cluster=hpc/submit_month=2025-03/NAME.
func (l *Lake) fileAt(cluster, relative string) File {
	file := File{Path: l.path(relative), Relative: relative, Cluster: cluster}
	file.Name, _, _ = strings.Cut(filepath.Base(relative), ".")
	if folder := filepath.Base(filepath.Dir(relative)); !strings.HasPrefix(folder, clusterPrefix) {
		_, file.Month, _ = strings.Cut(folder, "=")
	}
	return file
}

func (f File) tableName() string {
	name, _, _ := strings.Cut(f.Relative, "/")
	return name
}

func (f File) isPlaceholder() bool { return f.Name == placeholderName }

// Rows returns how many rows the file has, or 0 if the manifest is lost.
func (f File) Rows() int64 { return f.facts.Rows }

// Times returns the earliest and the latest time in any column, if the manifest knows them.
func (f File) Times() (first, last schemas.Time, isKnown bool) {
	times := f.facts.Times
	isKnown = times != columnar.Range{} && times[0] <= times[1]
	return schemas.UnixMicro(times[0]), schemas.UnixMicro(times[1]), isKnown
}

// MayBeMarked reports whether a file of jobs may have a doubt, an untimed_until, or an
// in_sacct that is false, given the name of one of those columns.
func (f File) MayBeMarked(column string) bool {
	return f.facts.SizeBytes == 0 || slices.Contains(f.facts.Marks, column)
}

// Stamp returns a text that changes with the file's content.
func (f File) Stamp() string { return f.Relative + " " + f.facts.Checksum }

// SizeBytes returns the file's size, or 0 if the manifest is lost.
func (f File) SizeBytes() int64 { return f.facts.SizeBytes }

// bounds returns Numbers, or the widest bounds if nothing is known of the file.
func (f fileFacts) bounds() columnar.Bounds {
	if f.SizeBytes == 0 {
		return columnar.Bounds{columnar.FullRange, columnar.FullRange}
	}
	return f.Numbers
}

// find calls use for each place where a commit may have put the file, until it is there.
// A file goes from staging to its folder and on to the retired ones, never back. So
// these four tries cannot all miss a file that is on its way.
func find[T any](f File, use func(path string) (T, error)) (T, error) {
	found, missing := use(f.Path)
	if !errors.Is(missing, fs.ErrNotExist) || f.Relative == "" {
		return found, missing
	}
	lakeDir := strings.TrimSuffix(f.Path, f.Relative)
	for _, place := range []string{stagedPath(f.Cluster, f.Relative), f.Relative, retiredPath(f.Relative)} {
		if found, err := use(lakeDir + place); !errors.Is(err, fs.ErrNotExist) {
			return found, err
		}
	}
	return found, missing
}

func (f File) open() (*os.File, error) {
	input, err := find(f, os.Open)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%w; if etl forget or etl prune ran meanwhile, give the command again, and otherwise see etl verify", err)
	}
	return input, err
}

// Check reads a file and compares its checksum with the one that was recorded. If
// there is none, it checks that every row can be read.
func (f File) Check(table *schemas.Table) error {
	if f.facts.Checksum == "" {
		return ScanPacked(table, f, Query{}, func(schemas.Row) error { return nil })
	}
	input, err := f.open()
	if err != nil {
		return err
	}
	defer input.Close()
	hash := xxh3.New()
	if _, err := io.Copy(hash, input); err != nil {
		return err
	}
	if checksum(hash.Sum64()) != f.facts.Checksum {
		return fmt.Errorf("%s does not match its checksum", f.Path)
	}
	return nil
}

func checksum(sum uint64) string { return fmt.Sprintf("%016x", sum) }
