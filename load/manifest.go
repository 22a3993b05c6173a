package load

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/joblake/joblake/load/internal/columnar"
	"github.com/joblake/joblake/schemas"
)

// manifest is what the last commit left in a cluster. Readers of the tables
// never need it: it serves to notice damage and to skip files.
type manifest struct {
	Version       version              `json:"version"`
	StateChecksum string               `json:"state_xxh3"`
	Files         map[string]fileFacts `json:"files"`
	// PolicyChecksum is that of the policy which the rows keep to, if there is one.
	PolicyChecksum string `json:"policy_xxh3,omitempty"`
}

type fileFacts struct {
	SizeBytes int64  `json:"size_bytes"`
	Rows      int64  `json:"rows"`
	Checksum  string `json:"xxh3"`
	// Numbers holds the bounds of each of columnar.NumberColumns.
	Numbers columnar.Bounds `json:"job_numbers"`
	// Times holds the bounds of all columns of times together. The first release left it zero.
	Times columnar.Range `json:"unix_micros,omitzero"`
}

// Times returns the earliest and the latest time in any column of a file from
// [Lake.Files], if the manifest can be trusted to know them.
func (f File) Times() (first, last schemas.Time, isKnown bool) {
	times := f.facts.Times
	return schemas.UnixMicro(times[0]), schemas.UnixMicro(times[1]), times != columnar.Range{} && times[0] <= times[1]
}

// bounds returns Numbers, or the widest bounds if nothing is known of the file.
func (f fileFacts) bounds() columnar.Bounds {
	if f.SizeBytes == 0 {
		return columnar.Bounds{columnar.FullRange, columnar.FullRange}
	}
	return f.Numbers
}

// HighestJobNumber returns a number that no job_number or raw_job_number in
// files exceeds. It is meant for package pipeline, not for users.
func HighestJobNumber(files []File) int64 {
	highest := int64(math.MinInt64)
	for _, file := range files {
		for _, bounds := range file.facts.bounds() {
			highest = max(highest, bounds[1])
		}
	}
	return highest
}

func checksum(sum uint64) string { return fmt.Sprintf("%016x", sum) }

// survey reads the manifest and compares it with the table folders.
func (c *Cluster) survey() error {
	c.manifest, c.files, c.flaws = manifest{}, map[string][]File{}, nil
	hasManifest := readJSON(c.path(manifestFile), &c.manifest)
	missing := maps.Clone(c.manifest.Files)
	for _, table := range schemas.Tables() {
		files, err := c.lake.list(table, c.name)
		if err != nil {
			return err
		}
		for i, file := range files {
			facts, listed := missing[file.relative]
			delete(missing, file.relative)
			info, err := os.Stat(file.Path)
			switch {
			case !hasManifest:
			case !listed:
				c.flaws = append(c.flaws, file.Path+" was not written by the last commit")
			case err != nil || info.Size() != facts.SizeBytes:
				c.flaws = append(c.flaws, file.Path+" has changed in size")
			default:
				files[i].facts = facts
			}
		}
		if len(files) > 0 {
			c.files[table.Name] = files
		}
	}
	for _, relative := range slices.Sorted(maps.Keys(missing)) {
		c.flaws = append(c.flaws, c.lake.path(relative)+" is missing")
	}
	if !hasManifest && !c.IsNew() {
		c.flaws = append(c.flaws, c.path(manifestFile)+" is missing or damaged")
		c.manifest.Version, _ = c.lake.versionOfFiles(c.name)
	}
	return c.lake.refuseNewer(c.manifest.Version)
}

// addBounds gives all the files of a cluster's table their bounds from the
// manifest, if it describes just these files. Readers hold no lock, so a commit
// may be under way; and a manifest may be older than the tables, as after a
// restore. In any doubt the files get no bounds, and scans read their footers.
func (l *Lake) addBounds(table *schemas.Table, cluster string, files []File) {
	folder := l.path(filepath.Join(clustersFolder, cluster))
	// While the manifest is open, no later one can take its inode.
	input, err := os.Open(filepath.Join(folder, manifestFile))
	if err != nil {
		return
	}
	defer input.Close()
	opened, err := input.Stat()
	if err != nil {
		return
	}
	var found manifest
	if err := json.NewDecoder(input).Decode(&found); err != nil || !found.describes(table, files, opened.ModTime()) {
		return
	}
	// A commit that has replaced any of these files either still has its journal,
	// or has replaced the manifest too. The two tests must keep this order.
	if _, err := os.Lstat(filepath.Join(folder, journalFile)); !errors.Is(err, fs.ErrNotExist) {
		return
	}
	if current, err := os.Stat(input.Name()); err != nil || !os.SameFile(opened, current) {
		return
	}
	for i := range files {
		// The checksum stays behind: a commit may replace the file before Check reads it.
		facts := found.Files[files[i].relative]
		files[i].facts = fileFacts{SizeBytes: facts.SizeBytes, Numbers: facts.Numbers, Times: facts.Times}
	}
}

// describes reports whether files are all that the manifest lists of table, with
// the listed sizes. A commit writes its manifest last, so none may be newer.
func (m *manifest) describes(table *schemas.Table, files []File, written time.Time) bool {
	listed := 0
	for relative := range m.Files {
		if strings.HasPrefix(relative, table.Name+string(filepath.Separator)) {
			listed++
		}
	}
	return listed == len(files) && !slices.ContainsFunc(files, func(file File) bool {
		facts, isListed := m.Files[file.relative]
		info, err := os.Stat(file.Path)
		return !isListed || err != nil || info.Size() != facts.SizeBytes || info.ModTime().After(written)
	})
}

// IsOutdated reports whether an earlier release wrote a cluster's files. It
// takes no lock, and is false for a cluster that a run is just now creating.
func (l *Lake) IsOutdated(cluster string) bool {
	var found struct{ Version version }
	isKnown := readJSON(l.path(filepath.Join(clustersFolder, cluster, manifestFile)), &found)
	if !isKnown {
		found.Version, isKnown = l.versionOfFiles(cluster)
	}
	return isKnown && found.Version != l.version
}

// Check reads a file from [Cluster.Files] and compares its checksum with the
// one that was recorded. If there is none, it checks that every row can be read.
func (f File) Check(table *schemas.Table) error {
	if f.facts.Checksum == "" {
		return ScanPacked(table, f, Query{}, func(schemas.Row) error { return nil })
	}
	input, err := os.Open(f.Path)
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

// MissingFiles returns, by path, how many rows were in each file of table that
// the last commit left and that is now gone.
func (c *Cluster) MissingFiles(table *schemas.Table) map[string]int64 {
	missing := map[string]int64{}
	for relative, facts := range c.manifest.Files {
		isPresent := slices.ContainsFunc(c.files[table.Name], func(file File) bool { return file.relative == relative })
		if !isPresent && facts.Rows > 0 && strings.HasPrefix(relative, table.Name+"/") {
			missing[c.lake.path(relative)] = facts.Rows
		}
	}
	return missing
}
