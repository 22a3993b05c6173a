package pipeline

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"runtime"
	"runtime/debug"
	"strings"
	"time"

	"github.com/joblake/joblake/extract"
	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/pipeline/internal/calendar"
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
	// Replace drops the events that the given logs supplied and loads them
	// afresh. Without Force it refuses if other logs hold events of their jobs.
	Replace, Force bool
	// DryRun does all the work and changes nothing.
	DryRun bool

	// Workers defaults to what the CPU and memory limits allow.
	Workers int
	// Progress, if set, is called as the run goes on, one call at a time.
	Progress func(Progress)

	// Tests fail the disk, make small inputs spill and split like large ones,
	// and let files age.
	disk  load.Disk
	sizes sizes
	now   func() time.Time
}

// Progress is how far a stage of a run has come.
type Progress struct {
	Stage       string
	Done, Total int64
}

// The stages of a run.
const (
	StageReading = "reading" // counted in bytes
	StageWriting = "writing" // counted in months
)

// sizes bounds a run's memory, in bytes of packed rows.
type sizes struct {
	// residentBytes stay in memory between stages; the rest spills.
	residentBytes int64
	// runBytes are sorted at a time, and unitBytes make a row group.
	runBytes, unitBytes int
	// commitBytes of new events fill a commit.
	commitBytes int
}

var defaultSizes = sizes{residentBytes: 32 << 20, runBytes: 1 << 20, unitBytes: 8 << 20, commitBytes: 1 << 30}

// workerBytes is the memory to allow for each worker.
const workerBytes = 96 << 20

// UsageError is an error in what was asked for. Nothing has been changed.
type UsageError struct{ Err error }

func (e *UsageError) Error() string { return e.Err.Error() }

func (e *UsageError) Unwrap() error { return e.Err }

func usageErrorf(format string, args ...any) error { return &UsageError{fmt.Errorf(format, args...)} }

var clusterName = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_.-]{0,127}$`)

// settings is Options, checked and with its defaults filled in.
type settings struct {
	Options
	window calendar.Window
	// zone is nil unless Timezone is set.
	zone *time.Location
}

func (o Options) settle() (settings, error) {
	o.Lake, o.Workers = cmp.Or(o.Lake, "lake"), cmp.Or(o.Workers, defaultWorkers())
	o.disk, o.sizes = cmp.Or[load.Disk](o.disk, load.SystemDisk{}), cmp.Or(o.sizes, defaultSizes)
	if o.now == nil {
		o.now = time.Now
	}
	s := settings{Options: o, window: calendar.Always}
	if err := errors.Join(o.check(), s.settleWindow(), s.settleZone()); err != nil {
		return s, &UsageError{err}
	}
	return s, nil
}

func (o Options) check() error {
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
	case o.Force && !o.Replace:
		return errors.New("--force goes with --replace")
	case len(o.SacctColumns) > 0:
		return extract.CheckSacctColumns(o.SacctColumns)
	default:
		return nil
	}
}

func (s *settings) settleWindow() (err error) {
	if s.From != "" {
		if s.window.From, err = calendar.ParseMonth(s.From); err != nil {
			return err
		}
	}
	if s.To != "" {
		if s.window.To, err = calendar.ParseMonth(s.To); err != nil {
			return err
		}
	}
	if s.window.To < s.window.From {
		return fmt.Errorf("--from %s is after --to %s", s.From, s.To)
	}
	return nil
}

func (s *settings) settleZone() (err error) {
	if s.Timezone != "" {
		s.zone, err = loadZone(strings.TrimSpace(s.Timezone))
	}
	return err
}

// defaultWorkers follows GOMAXPROCS, which follows a cgroup's CPU limit, and
// the runtime's memory limit.
func defaultWorkers() int {
	affordable := (debug.SetMemoryLimit(-1) - 2*defaultSizes.residentBytes) / workerBytes
	return int(max(1, min(int64(runtime.GOMAXPROCS(0)), affordable)))
}
