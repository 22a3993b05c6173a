package pipeline

import (
	"fmt"
	"os"
	"strings"
	"time"
	_ "time/tzdata" // Old login nodes have old zone files, or none.
)

// loadZone returns nil for the empty name.
func loadZone(name string) (*time.Location, error) {
	if name == "" {
		return nil, nil
	}
	if strings.EqualFold(name, "local") {
		return machineZone(), nil
	}
	if strings.EqualFold(name, "utc") {
		return time.UTC, nil
	}
	zone, err := time.LoadLocation(name)
	if err != nil {
		return nil, fmt.Errorf("--timezone %q is not known; use an IANA name such as America/Chicago or UTC", name)
	}
	return zone, nil
}

// machineZone returns the local zone under its own name where that can be
// found, since the lake remembers the name and may move to another machine.
func machineZone() *time.Location {
	name, isSet := os.LookupEnv("TZ")
	name = strings.TrimPrefix(name, ":")
	if !isSet {
		name = "/etc/localtime"
	}
	if target, err := os.Readlink(name); err == nil && strings.HasPrefix(name, "/") {
		name = target
	}
	if _, short, isPath := strings.Cut(name, "zoneinfo/"); isPath {
		name = short
	}
	if zone, err := time.LoadLocation(name); err == nil {
		return zone
	}
	return time.Local
}
