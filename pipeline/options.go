package pipeline

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/joblake/joblake/extract"
	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/internal/base/machine"
	"github.com/joblake/joblake/pipeline/internal/work"
)

// Options says what a run reads and where it writes. Only Archives is required.
type Options struct {
	// Archives are folders, files, or "-" for Stdin.
	Archives []string
	// Include and Exclude are globs that match a file's name or its path
	// below its archive.
	Include, Exclude []string
	// Stdin defaults to os.Stdin.
	Stdin io.Reader

	// Lake defaults to "lake".
	Lake string
	// Cluster defaults to the lake's only cluster, or to "default" in a new lake.
	// If it is empty and the records name several Slurm clusters, or the lake has
	// several, each name goes into the cluster that holds it, else into a new one.
	Cluster string

	// Timezone is the IANA name of the zone of local times. It defaults to the
	// zone assumed for most of the cluster's logs, else to the machine's.
	Timezone string
	// Year is the year of the first event of each log whose dates have none.
	// If it is 0, the year is guessed from the file's modification time.
	Year int
	// SacctColumns names the columns of sacct dumps that have no header.
	SacctColumns []string

	// From and To, like "2024-12", choose events by their month in UTC. Both
	// are included, and either may be empty.
	From, To string
	// MonthByMonth commits each month on its own, so that a long run that is
	// stopped keeps what it has done.
	MonthByMonth bool
	// Replace lets the given logs win: in the chosen months, their records take
	// the place of all that they gave before and of every other log's copy. It
	// refuses if other logs hold other records of their jobs.
	//
	// Force goes ahead all the same. It also accepts the loss of jobs whose file
	// of events and whose logs are both gone.
	Replace, Force bool
	// DryRun does all the work and changes nothing.
	DryRun bool

	// Workers defaults to what the CPU and memory limits allow.
	Workers int
	// Scratch is a folder for the rows that pass between the steps of a run. By
	// default they are in the lake.
	Scratch string

	// Spread has other processes do the work: jobs of "slurm" or "htcondor", or
	// "local" ones, Workers at a time. They run this program, which must then call
	// [RunTask]. A spread run makes one commit, whatever MonthByMonth says.
	Spread string
	// Tasks bounds the processes of one wave. It defaults to 32, or to Workers if that is more.
	Tasks int
	// SubmitOptions are arguments of sbatch, or lines of HTCondor's submit file.
	SubmitOptions []string

	// Progress, if set, is called as the run goes on, one call at a time.
	Progress func(Progress)

	// Hooks is for the tests of this module.
	Hooks work.Hooks

	// window and zone are what From, To and Timezone say. The zone may be nil.
	window calendar.Window
	zone   *time.Location
}

// UsageError is an error in what was asked for. Nothing has been changed.
type UsageError struct{ Err error }

func (e *UsageError) Error() string { return e.Err.Error() }

func (e *UsageError) Unwrap() error { return e.Err }

// UsageErrorf is [fmt.Errorf] for a [UsageError].
func UsageErrorf(format string, args ...any) error { return &UsageError{fmt.Errorf(format, args...)} }

var clusterName = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_.-]{0,127}$`)

func (o *Options) fillDefaults() {
	o.Lake = cmp.Or(o.Lake, "lake")
	o.Workers = cmp.Or(o.Workers, machine.Workers())
	o.Hooks.FillDefaults()
}

// complete checks the options of a run, and fills in all that follows from them.
func (o *Options) complete() error {
	o.fillDefaults()
	var windowErr, zoneErr error
	o.window, windowErr = calendar.ParseWindow(o.From, o.To)
	o.zone, zoneErr = loadZone(strings.TrimSpace(o.Timezone))
	if err := errors.Join(o.check(), o.checkSpread(), windowErr, zoneErr); err != nil {
		return &UsageError{err}
	}
	if o.Scratch == "" {
		return nil
	}
	err := os.MkdirAll(o.Scratch, 0o777)
	if err == nil {
		o.Scratch, err = filepath.Abs(o.Scratch) // Other processes use it too.
	}
	if err != nil {
		return fmt.Errorf("cannot use --scratch: %w", err)
	}
	return nil
}

func (o *Options) check() error {
	const maxWorkers = 1024
	switch {
	case len(o.Archives) == 0:
		return errors.New("name at least one folder or file to read")
	case o.Cluster != "" && !clusterName.MatchString(o.Cluster):
		return fmt.Errorf("--cluster %q must start with a letter and hold only letters, digits, _ . and -", o.Cluster)
	case o.Year != 0 && (o.Year < 1970 || o.Year >= 2200):
		return fmt.Errorf("--year %d is not a year from 1970 to 2199; write all four digits", o.Year)
	case o.Workers < 1 || o.Workers > maxWorkers:
		return fmt.Errorf("--workers must be from 1 to %d", maxWorkers)
	case len(o.SacctColumns) > 0:
		return extract.CheckSacctColumns(o.SacctColumns)
	default:
		return nil
	}
}
