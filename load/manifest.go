package load

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"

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
}

type fileFacts struct {
	SizeBytes int64  `json:"size_bytes"`
	Rows      int64  `json:"rows"`
	Checksum  string `json:"xxh3"`
	// Numbers holds the bounds of each of columnar.NumberColumns.
	Numbers [len(columnar.NumberColumns)]columnar.Range `json:"job_numbers"`
}

var unknownFacts = fileFacts{Numbers: [...]columnar.Range{columnar.FullRange, columnar.FullRange}}

func (f fileFacts) mayHold(numbers []int64) bool {
	return f.Checksum == "" || slices.ContainsFunc(f.Numbers[:], func(r columnar.Range) bool { return r.Meets(numbers) })
}

// HighestJobNumber returns a number that no job_number or raw_job_number in
// files from [Cluster.Files] exceeds.
func HighestJobNumber(files []File) int64 {
	highest := int64(math.MinInt64)
	for _, file := range files {
		for _, bounds := range file.facts.Numbers {
			highest = max(highest, bounds[1])
		}
	}
	return highest
}

func checksum(sum uint64) string { return fmt.Sprintf("%016x", sum) }

// survey reads the manifest and compares it with the table folders.
func (c *Cluster) survey() error {
	c.manifest, c.files, c.flaws = manifest{}, map[string][]File{}, nil
	text, err := os.ReadFile(c.path(manifestFile))
	hasManifest := err == nil && json.Unmarshal(text, &c.manifest) == nil
	missing := maps.Clone(c.manifest.Files)
	for _, table := range schemas.Tables() {
		files, err := c.lake.list(table, c.name)
		if err != nil {
			return err
		}
		for i, file := range files {
			facts, listed := missing[file.relative]
			delete(missing, file.relative)
			switch info, err := os.Stat(file.Path); {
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

// IsOutdated reports whether an earlier release wrote a cluster's files. It
// takes no lock, and is false for a cluster that a run is just now creating.
func (l *Lake) IsOutdated(cluster string) bool {
	var found struct{ Version version }
	text, err := os.ReadFile(l.path(filepath.Join(clustersFolder, cluster, manifestFile)))
	isKnown := err == nil && json.Unmarshal(text, &found) == nil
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
