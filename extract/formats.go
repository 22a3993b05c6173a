package extract

import (
	"github.com/joblake/joblake/extract/internal/condorads"
	"github.com/joblake/joblake/extract/internal/condorjson"
	"github.com/joblake/joblake/extract/internal/condortext"
	"github.com/joblake/joblake/extract/internal/condorxml"
	"github.com/joblake/joblake/extract/internal/feed"
	"github.com/joblake/joblake/extract/internal/gridenginejson"
	"github.com/joblake/joblake/extract/internal/gridenginetext"
	"github.com/joblake/joblake/extract/internal/jobcomp"
	"github.com/joblake/joblake/extract/internal/lsf"
	"github.com/joblake/joblake/extract/internal/lsfreport"
	"github.com/joblake/joblake/extract/internal/pbs"
	"github.com/joblake/joblake/extract/internal/qacct"
	"github.com/joblake/joblake/extract/internal/record"
	"github.com/joblake/joblake/extract/internal/sacct"
	"github.com/joblake/joblake/extract/internal/sacctmgr"
	"github.com/joblake/joblake/extract/internal/scontrol"
	"github.com/joblake/joblake/extract/internal/slurmctld"
	"github.com/joblake/joblake/extract/internal/slurmjson"
	"github.com/joblake/joblake/extract/internal/unread"
)

// formats lists every format. Of two that claim the same line, the first wins.
var formats = []*record.Format{
	&condortext.Format,
	&condorxml.Format,
	&condorjson.Format,
	&condorads.Format,
	&scontrol.Format,
	&jobcomp.Format,
	&pbs.Format,
	&lsf.Format,
	&gridenginetext.Format,
	&gridenginejson.Format,
	&lsfreport.Format,
	&qacct.Format,
	&slurmctld.Format,
	&slurmjson.Format,
	&sacctmgr.Events,
	&sacctmgr.Reservations,
	unread.WithoutSqueue(sacct.Format),
}

var detector = feed.NewFormats(formats...)

// Formats returns the names of the formats that can be read.
func Formats() []string {
	names := make([]string, len(formats))
	for i, format := range formats {
		names[i] = format.Name
	}
	return names
}

// ReaderVersion returns the version of a format's reader. A log that a lower
// version read is worth reading again. The first release counts as 1.
//
// For "" it returns a number that rises when any reader changes or is added. That
// is the version of a file that was skipped or failed, and of a log whose
// [Outcome] has SeveralFormats.
func ReaderVersion(format string) int {
	sum := 0
	for _, known := range formats {
		if known.Name == format {
			return known.Version
		}
		sum += known.Version
	}
	return sum
}

// CheckSacctColumns reports whether names can serve as [Reader.SacctColumns].
func CheckSacctColumns(names []string) error {
	return sacct.CheckColumns(names)
}
