package condorevent

import (
	"cmp"
	"slices"

	"github.com/joblake/joblake/extract/internal/record"
	"github.com/joblake/joblake/schemas"
)

// FillFromAttrs is the [record.Format] field of that name for all forms of the event log.
func FillFromAttrs(event *schemas.Event) {
	code, _ := parseCode(event.EventCode)
	if code == adInformation {
		if id := DAGID(record.Attr(event, "DAGManJobId")); id != "" {
			event.DAGID = id
			record.TakeAttr(event, "DAGManJobId")
		}
	} else {
		takeResource := func(attr schemas.Attr) bool { return setResource(event, attr.Key, attr.Value) }
		event.Attrs = slices.DeleteFunc(event.Attrs, takeResource)
	}
	if code == Terminated {
		event.ExitTime = endTagTime(record.Attr(event, "ToE"))
	}
	if event.GridSite == "" {
		host := event.Host
		address := cmp.Or(record.Attr(event, "Host"), record.Attr(event, "ExecuteHost"), record.Attr(event, "StartdAddr"))
		fillPlace(event, code, address, record.Attr(event, "StartdName"))
		event.Host = cmp.Or(host, event.Host)
	}
	DropZeroMemory(event)
}

// DropZeroMemory mends an event of the first release, which stored HTCondor's 0 for memory.
func DropZeroMemory(event *schemas.Event) {
	event.MemoryBytes, event.RequestMemoryBytes = KnownBytes(event.MemoryBytes), KnownBytes(event.RequestMemoryBytes)
	event.AllocMemoryBytes = KnownBytes(event.AllocMemoryBytes)
}
