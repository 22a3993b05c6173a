package condorevent

import (
	"slices"
	"strings"

	"github.com/joblake/joblake/schemas"
)

// fillPlace fills in the host and the site of the events that name them.
func fillPlace(event *schemas.Event, code Code, address, slot string) {
	switch code {
	case Execute, NodeExecute:
		event.Host = hostName(address, slot)
		TakeGridSite(event)
	case FileTransfer, RemoteError, Disconnected, Reconnected, ReconnectFailed:
		// A remote error (021) names a slot, such as slot1@n1, where the others have an address.
		host := hostName(address, slot)
		event.Host = host[strings.LastIndexByte(host, '@')+1:]
	case adInformation:
		TakeGridSite(event)
	}
}

// siteNames are the names under which a glidein's site reaches a record, the best first.
var siteNames = [...]string{
	"GLIDEIN_Site", "MachineAttrGLIDEIN_Site0", "MATCH_GLIDEIN_Site", "MATCH_EXP_JOB_GLIDEIN_Site", "MATCH_EXP_JOBGLIDEIN_Site",
	"GLIDEIN_ResourceName", "MachineAttrGLIDEIN_ResourceName0", "MATCH_GLIDEIN_ResourceName",
	"MATCH_EXP_JOB_GLIDEIN_ResourceName", "MATCH_EXP_JOBGLIDEIN_ResourceName",
}

// TakeGridSite moves the best name of a site from the event's attrs to its column.
func TakeGridSite(event *schemas.Event) {
	best, place := len(siteNames), -1
	for at, attr := range event.Attrs {
		// Few of HTCondor's own names have an underscore.
		if strings.IndexByte(attr.Key, '_') < 0 || !isSite(attr.Value) {
			continue
		}
		if rank := slices.IndexFunc(siteNames[:best], func(name string) bool { return isNamed(attr.Key, name) }); rank >= 0 {
			best, place = rank, at
		}
	}
	if place >= 0 {
		event.GridSite = event.Attrs[place].Value
		event.Attrs = slices.Delete(event.Attrs, place, place+1)
	}
}

// isSite is false for a template such as "$$(GLIDEIN_Site:Unknown)", and for what
// that gives on a machine that is no glidein.
func isSite(text string) bool {
	return !strings.HasPrefix(text, "$$(") && !strings.EqualFold(text, "Unknown")
}
