package load

import (
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/joblake/joblake/schemas"
)

// manifest is one commit of a cluster. etl's own commands read the files that it
// names, and other readers whatever the folders hold.
type manifest struct {
	Version version `json:"version"`
	// State is the path of the catalog.
	State         string               `json:"state,omitempty"`
	StateChecksum string               `json:"state_xxh3"`
	Files         map[string]fileFacts `json:"files"`
	// PolicyChecksum is that of the policy which the rows keep to, if there is one.
	PolicyChecksum string `json:"policy_xxh3,omitempty"`
	// Inventory is nil before format 3.
	Inventory *Inventory `json:"inventory,omitempty"`
}

// HighestJobNumber returns a number that no job_number or raw_job_number in files exceeds.
func HighestJobNumber(files []File) int64 {
	highest := int64(math.MinInt64)
	for _, file := range files {
		for _, bounds := range file.facts.bounds() {
			highest = max(highest, bounds[1])
		}
	}
	return highest
}

// readCommit finds the files of the cluster's last commit: by its manifest, or else by
// what the folders hold.
func (c *Cluster) readCommit() error {
	if !c.readManifest() {
		if err := c.addUnlistedFiles(); err != nil {
			return err
		}
		c.manifest.Version, _ = c.lake.versionOfFiles(c.name)
		// A commit installs its manifest before it changes a folder. So if there is still
		// none, no commit has spoilt the list.
		c.readManifest()
	}
	return c.lake.refuseNewer(c.manifest.Version)
}

// readManifest reports whether there is one, and looks for each file that it names.
func (c *Cluster) readManifest() bool {
	var found manifest
	if !readJSON(c.path(manifestFile), &found) || found.Files == nil {
		return false
	}
	found.upgrade(c.name)
	c.manifest, c.hasManifest = found, true
	c.contents = contents{files: map[string][]File{}}
	for _, relative := range slices.Sorted(maps.Keys(found.Files)) {
		file := c.lake.fileAt(c.name, relative)
		file.facts = found.Files[relative]
		info, err := find(file, os.Stat)
		switch {
		case os.IsPermission(err):
			c.damage = append(c.damage, err.Error())
		case err != nil:
			c.damage, c.missing = append(c.damage, file.Path+" is missing"), append(c.missing, file)
			continue
		case info.Size() != file.facts.SizeBytes:
			c.damage, file.facts = append(c.damage, file.Path+" has changed in size"), fileFacts{}
		}
		c.files[file.tableName()] = append(c.files[file.tableName()], file)
	}
	return true
}

// addUnlistedFiles adds the files in the table folders that the manifest does not name.
func (c *Cluster) addUnlistedFiles() error {
	for _, table := range schemas.Tables() {
		listed, err := c.lake.list(table, c.name)
		if err != nil {
			return err
		}
		for _, file := range listed {
			if _, isNamed := c.manifest.Files[file.Relative]; isNamed {
				continue
			}
			if filepath.Base(file.Path) == MarkerFile {
				c.markers = append(c.markers, file.Relative)
				continue
			}
			c.files[table.Name] = append(c.files[table.Name], file)
			if c.hasManifest {
				c.damage = append(c.damage, file.Path+" was not written by the last commit")
			}
		}
		slices.SortFunc(c.files[table.Name], compareFiles)
	}
	return nil
}

func compareFiles(a, b File) int { return strings.Compare(a.Relative, b.Relative) }

// NeedsFinishing reports whether locking a cluster would finish something: a commit that
// was interrupted, a forget or prune that was stopped, or an upgrade. It takes no lock.
func (l *Lake) NeedsFinishing(cluster string) (isOutdated, isUnfinished bool) {
	folder := filepath.Join(clustersFolder, cluster)
	var found struct {
		Version        version
		PolicyChecksum string `json:"policy_xxh3"`
	}
	isKnown := readJSON(l.path(filepath.Join(folder, manifestFile)), &found)
	_, policyChecksum, err := l.readPolicy()
	lacksPolicy := isKnown && err == nil && policyChecksum != "" && policyChecksum != found.PolicyChecksum
	if !isKnown {
		found.Version, isKnown = l.versionOfFiles(cluster)
	}
	return isKnown && found.Version != l.version, lacksPolicy || l.exists(filepath.Join(folder, journalFile))
}
