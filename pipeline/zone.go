package pipeline

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"
	"time"
	_ "time/tzdata" // Old login nodes have old zone files, or none.

	"github.com/joblake/joblake/load"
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

// chooseZone returns the name of the zone for logs that have none yet.
func (r *clusterRun) chooseZone(c *cluster) (string, error) {
	if r.zone != nil {
		return r.zone.String(), nil
	}
	settings, err := c.lake.Settings()
	if err != nil {
		return "", err
	}
	name := cmp.Or(c.catalog.UsualZone(), settings.Zones[c.Name()])
	if name == "" {
		return machineZone().String(), nil
	}
	if _, err := time.LoadLocation(name); err != nil {
		return "", fmt.Errorf("this cluster's zone is %s, which is not known here; set --timezone", name)
	}
	return name, nil
}

// rememberZone notes the zone of a run, which is the cluster's until a log needs one.
func (r *clusterRun) rememberZone(ctx context.Context, c *cluster, zone string) error {
	settings, err := c.lake.Settings()
	if err != nil || r.DryRun || settings.Zones[c.Name()] == zone {
		return err
	}
	// What a stopped run has committed needs its zone too.
	return c.lake.ChangeSettings(context.WithoutCancel(ctx), func(settings *load.Settings) { settings.Zones[c.Name()] = zone })
}
