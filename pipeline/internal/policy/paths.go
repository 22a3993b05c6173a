package policy

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"github.com/joblake/joblake/schemas"
)

// Locate returns the path on the disk that a stored one stands for, which differs
// if it has a pseudonym in the place of a name. The file need not exist.
func (e *Eraser) Locate(stored string) string {
	if !strings.Contains(stored, schemas.PseudonymPrefix) {
		return stored
	}
	folder, name := e.Locate(filepath.Dir(stored)), filepath.Base(stored)
	if !strings.Contains(name, schemas.PseudonymPrefix) {
		return filepath.Join(folder, name)
	}
	if e.listed[folder] == nil {
		e.listed[folder] = map[string]string{}
		entries, _ := os.ReadDir(folder) // What cannot be listed cannot be found.
		for _, entry := range entries {
			e.listed[folder][e.Text(entry.Name())] = entry.Name()
		}
	}
	return filepath.Join(folder, cmp.Or(e.listed[folder][name], name))
}
