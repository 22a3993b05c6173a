// Package gather reads the files of a run into an intake. It decides what is
// new in each, and in which zone and year it is read.
package gather

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"sync"
	"time"

	"github.com/joblake/joblake/extract"
	"github.com/joblake/joblake/pipeline/internal/calendar"
	"github.com/joblake/joblake/pipeline/internal/catalog"
	"github.com/joblake/joblake/pipeline/internal/shuffle"
	"github.com/joblake/joblake/pipeline/internal/update"
	"github.com/joblake/joblake/schemas"
)

// A file that changed within this time of a look may change again without its
// stamp showing it, on a file system whose clock ticks in seconds.
const clockTick = 2 * time.Second

// Task says what to read, and how.
type Task struct {
	Files  []extract.File
	Reader *extract.Reader
	// WalkedAt is when the stamps of Files began to be taken.
	WalkedAt time.Time
	Catalog  *catalog.Catalog
	Cluster  string
	Window   calendar.Window
	Replace  bool

	// Zone is for logs that have none yet. ZoneIsAsked says that a flag gave it.
	Zone        *time.Location
	ZoneIsAsked bool
	// Year is the flag's, or 0.
	Year int

	Space   *shuffle.Space
	Workers int
	// Advance is told of bytes of Files that are done with, from any goroutine.
	Advance func(sizeBytes int64)
}

// gathering is one pass over the task's files. It changes nothing but its own
// fields, so that it can be started over.
type gathering struct {
	Task
	lessons *lessons
	intake  *update.Intake
	crew    crew
	index   func() *catalog.Index
	zones   sync.Map // *time.Location by name

	mutex  sync.Mutex
	claims claims
	// slurmClusters holds the cluster names met, in lower case.
	slurmClusters map[string]bool
}

// Run reads the files. The result must be closed.
func Run(ctx context.Context, task Task) (*Result, error) {
	known, absent := task.Catalog.Match(task.Files)
	learnt := newLessons(task)
	for {
		g := &gathering{
			Task: task, lessons: learnt, intake: update.NewIntake(task.Space),
			index: sync.OnceValue(task.Catalog.Index), slurmClusters: map[string]bool{},
		}
		looks, err := g.lookAtAll(ctx, known)
		if err == nil {
			err = g.checkSlurmClusters()
		}
		if err == nil && !learnt.takeNews() {
			return g.conclude(looks, absent), nil
		}
		g.intake.Close()
		if err != nil {
			return nil, err
		}
	}
}

// look is what a run found at one path.
type look struct {
	// file is nil if the path has vanished. Its Logs are filled in at the end.
	file      *catalog.File
	unchanged bool
	sightings []*sighting
	bytesRead int64
}

func (g *gathering) lookAtAll(ctx context.Context, known []*catalog.File) ([]look, error) {
	looks := make([]look, len(g.Files))
	var changed []int
	var unchangedBytes int64
	for i, file := range g.Files {
		if g.isUnchanged(file, known[i]) {
			looks[i], unchangedBytes = look{file: known[i], unchanged: true}, unchangedBytes+file.Stamp.SizeBytes
		} else {
			changed = append(changed, i)
		}
	}
	g.Advance(unchangedBytes)
	err := g.crew.run(ctx, g.Workers, len(changed), func(ctx context.Context, fingerprint *catalog.Fingerprint, i int) error {
		looks[changed[i]] = g.lookAt(ctx, fingerprint, g.Files[changed[i]])
		return cmp.Or(ctx.Err(), g.intake.Err())
	})
	if err != nil {
		return nil, err
	}
	return looks, g.intake.Seal()
}

// isUnchanged reports whether metadata alone shows that a file has nothing to add.
func (g *gathering) isUnchanged(file extract.File, known *catalog.File) bool {
	if g.Replace || known == nil || known.Stamp != file.Stamp || known.Stamp == (extract.Stamp{}) || file.Err != nil {
		return false
	}
	for _, position := range known.Logs {
		if log := g.Catalog.Logs[position]; log.Failure != "" || !log.IsHeld(g.Window) || g.conflict(log) != nil {
			return false
		}
	}
	return true
}

func (g *gathering) lookAt(ctx context.Context, fingerprint *catalog.Fingerprint, file extract.File) look {
	found := look{file: &catalog.File{Path: file.Path}}
	meter := &meter{advance: g.Advance}
	meter.leftBytes.Store(file.Stamp.SizeBytes)
	defer meter.add(file.Stamp.SizeBytes)

	err := file.Err
	if err == nil {
		err = g.Reader.Each(ctx, file, func(log *extract.Log) error {
			switch {
			case log.Err != nil:
				found.addOther(log.Path, schemas.SourceFailed, log.Err.Error(), log.SizeBytes)
			case log.Format == "":
				found.addOther(log.Path, schemas.SourceSkipped, log.SkipReason, log.SizeBytes)
			default:
				found.sightings = append(found.sightings, g.sight(ctx, fingerprint, log, meter))
			}
			found.bytesRead += log.BytesRead()
			return ctx.Err()
		})
	}
	if errors.Is(err, fs.ErrNotExist) && len(found.sightings) == 0 {
		return look{}
	}
	if err != nil {
		found.addOther(file.Path, schemas.SourceFailed, err.Error(), file.Stamp.SizeBytes)
	}
	if !file.Stream && time.Unix(0, file.Stamp.ChangedNanos).Add(clockTick).Before(g.WalkedAt) {
		found.file.Stamp = file.Stamp
	}
	return found
}

func (l *look) addOther(path, status, reason string, sizeBytes int64) {
	l.file.Others = append(l.file.Others, catalog.Other{Path: path, Status: status, Reason: reason, SizeBytes: sizeBytes})
}
