package site

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/joblake/joblake/internal/base/words"
)

// FilesMentioning returns the CSV and JSON files in some folders that hold a name as a word of
// its own. It also lists those that cannot be read as text, since they may.
func FilesMentioning(name string, dirs ...string) (paths []string) {
	word := words.AsWord(name)
	for _, dir := range dirs {
		entries, _ := os.ReadDir(dir) // Most lakes have no such folder.
		for _, entry := range entries {
			file := sheet{path: filepath.Join(dir, entry.Name())}
			ending, isHidden := strings.ToLower(filepath.Ext(file.path)), strings.HasPrefix(entry.Name(), ".")
			if ending != ".csv" && (ending != ".json" || isHidden) {
				continue
			}
			if lines, err := file.readLines(); err != nil || slices.ContainsFunc(lines, word.MatchString) {
				paths = append(paths, file.path)
			}
		}
	}
	return paths
}
