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
	"github.com/joblake/joblake/pipeline/internal/plan"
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

// Request returns what the options ask of the cluster's logs.
func (c *Cluster) Request() (plan.Request, error) {
	options := &c.work.options
	zone, err := c.chooseZone()
	return plan.Request{
		Window: options.window, Replace: options.Replace, Force: options.Force,
		Zone: zone, ZoneIsAsked: options.zone != nil, Year: options.Year,
	}, err
}

// chooseZone returns the name of the zone for logs that have none yet.
func (c *Cluster) chooseZone() (string, error) {
	if asked := c.work.options.zone; asked != nil {
		return asked.String(), nil
	}
	settings, err := c.Lake.Settings()
	if err != nil {
		return "", err
	}
	name := cmp.Or(c.Catalog.UsualZone(), settings.Zones[c.Name()])
	if name == "" {
		return machineZone().String(), nil
	}
	if _, err := time.LoadLocation(name); err != nil {
		return "", fmt.Errorf("this cluster's zone is %s, which is not known here; set --timezone", name)
	}
	return name, nil
}

// rememberZone notes the zone of a run, which is the cluster's until a log needs one.
func (c *Cluster) rememberZone(ctx context.Context, zone string) error {
	settings, err := c.Lake.Settings()
	if err != nil || c.work.options.DryRun || settings.Zones[c.Name()] == zone {
		return err
	}
	// What a stopped run has committed needs its zone too.
	return c.Lake.ChangeSettings(context.WithoutCancel(ctx), func(settings *load.Settings) { settings.Zones[c.Name()] = zone })
}
