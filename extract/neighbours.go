package extract

import (
	"context"
	"sort"
	"strings"
	"sync"

	"github.com/joblake/joblake/extract/internal/clock"
	"github.com/joblake/joblake/extract/internal/feed"
	"github.com/joblake/joblake/extract/internal/record"
	"github.com/joblake/joblake/schemas"
)

// maxDatings bounds the memory for the dated records of one log.
const maxDatings = 200_000

// neighbours is a [record.Neighbours] that reads the log when it is first asked.
type neighbours struct {
	record.Discard
	read func(sink Sink) error
	once sync.Once
	err  error
	// byJob has the datings of each job id and raw job id, in the order of the log.
	byJob map[string][]record.Dating
	count int
}

// readDatedRecords gives sink the records that have times of their own.
func (l *Log) readDatedRecords(ctx context.Context, settings Settings, sink Sink) error {
	options := l.options
	options.Neighbours = undated{}
	parser := feed.NewParser(l.knownSections(), options, clock.New(settings.Zone, settings.FirstYear))
	return feed.Job{Parser: parser, Sink: sink}.Parse(ctx, l.text)
}

// undated is the [record.Neighbours] of that pass. It lets the parser go on past a table
// without times, and dates none of its rows.
type undated struct{}

func (undated) AllowTimeless() (bool, error) { return true, nil }

func (undated) Dating(string, int64) (record.Dating, bool) { return record.Dating{}, false }

func (n *neighbours) AllowTimeless() (bool, error) {
	n.once.Do(func() {
		n.byJob = map[string][]record.Dating{}
		n.err = n.read(n)
	})
	return n.count > 0, n.err
}

func (n *neighbours) Dating(jobID string, offset int64) (record.Dating, bool) {
	datings := n.byJob[jobID]
	if len(datings) == 0 {
		return record.Dating{}, false
	}
	above := sort.Search(len(datings), func(i int) bool { return datings[i].EndOffset > offset })
	return datings[max(0, above-1)], true
}

func (n *neighbours) Event(event *schemas.Event, end int64) {
	n.count++
	if event.Scheduler != schemas.Slurm || event.StepID != "" || n.count > maxDatings {
		return
	}
	dating := record.Dating{
		Time: event.EventTime, Submit: event.SubmitTime, Start: event.StartTime, End: event.EndTime,
		State: strings.Clone(event.EventCode), EndOffset: end,
	}
	n.add(event.JobID, dating)
	if event.RawJobID != "" && event.RawJobID != event.JobID {
		n.add(event.RawJobID, dating)
	}
}

func (n *neighbours) add(jobID string, dating record.Dating) {
	jobID = strings.Clone(jobID)
	n.byJob[jobID] = append(n.byJob[jobID], dating)
}
