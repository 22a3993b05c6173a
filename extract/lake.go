package extract

import (
	"encoding/json"
	"io"
	"os"
	"slices"

	"golang.org/x/sys/unix"
)

// isLake reports whether a folder, whose path ends in a slash and which holds
// names, has the file in which every lake states its version.
func isLake(prefix string, names []string) bool {
	const stateFolder, maxFormatBytes = "_etl", 4 << 10
	if !slices.Contains(names, stateFolder) {
		return false
	}
	file, err := os.OpenFile(prefix+stateFolder+"/format.json", os.O_RDONLY|unix.O_NONBLOCK, 0)
	if err != nil {
		return false
	}
	defer file.Close()
	var version struct {
		Tables int `json:"tables"`
	}
	return json.NewDecoder(io.LimitReader(file, maxFormatBytes)).Decode(&version) == nil && version.Tables > 0
}
