package commit

import (
	"context"
	"fmt"
	"strings"

	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/pipeline/internal/keys"
	"github.com/joblake/joblake/pipeline/internal/layout"
	"github.com/joblake/joblake/pipeline/internal/parse"
	"github.com/joblake/joblake/pipeline/internal/plan"
	"github.com/joblake/joblake/pipeline/internal/repair"
	"github.com/joblake/joblake/pipeline/internal/spill"
	"github.com/joblake/joblake/pipeline/internal/work"
	"github.com/joblake/joblake/schemas"
)

// CheckFirstJobs refuses a cluster's first events if another cluster has their jobs from other
// logs, as when a trial with qacct is followed by the accounting file under a new name.
// Only Slurm's logs name their cluster, so it goes by the jobs' ids and submissions.
func CheckFirstJobs(ctx context.Context, c *work.Cluster, parsed *parse.Output, request plan.Request) error {
	if request.Force || len(c.Files(schemas.Events.Table)) > 0 {
		return nil
	}
	for _, name := range c.Lake.Clusters() {
		if name == c.Name() {
			continue
		}
		found, err := findSharedJobs(ctx, c, parsed, name)
		if err != nil {
			return err
		}
		// Two clusters may use one id on one day, but a zone then explains only one in 900.
		if found.same <= found.different {
			continue
		}
		if err := compareWithOthers(ctx, c, Input{Parsed: parsed, Request: request}); err != nil {
			return err // The same logs are refused also with --force.
		}
		return fmt.Errorf("%w, because cluster %s already has jobs of these logs, such as %s, which would be billed twice; "+
			"give --cluster %[2]s, or first take them out with etl unload --cluster %[2]s; if they are other jobs, add --force once",
			ErrDoubling, name, found.exampleID)
	}
	return nil
}

// sharedJobs counts the parsed events whose job's id another cluster has too.
type sharedJobs struct {
	same, different int
	exampleID       string
}

func findSharedJobs(ctx context.Context, c *work.Cluster, parsed *parse.Output, otherName string) (found sharedJobs, _ error) {
	other, err := c.Lake.Inspect(otherName)
	if err != nil {
		return found, err
	}
	defer other.Close()
	known, err := repair.CatalogOf(ctx, other)
	if err != nil || known.SlurmCluster != "" && c.Catalog.SlurmCluster != "" {
		return found, err // Their names tell.
	}
	events, err := c.Runner.Spills.Open(parsed.Events...)
	if err != nil {
		return found, err
	}
	files, err := layout.Of(other.Files(schemas.Jobs.Table))
	if err != nil {
		return found, err
	}
	for _, days := range files.Ranges() {
		// A wrong zone moves an event by up to a day, and a job may end on the next.
		near := keys.Days(max(days.First-1, calendar.Day(0)), days.Last+2)
		if events.SizeBytes(near) == 0 {
			continue
		}
		held, err := readSubmissions(ctx, days.Old[0])
		if err != nil {
			return found, err
		}
		var event schemas.Event
		err = new(spill.Loader).Scan(events, near, func(entry spill.Entry) {
			if parsed.Sources.Of(parse.Pass(entry.Number)).ID != "" {
				schemas.Events.Unpack(entry.Row, &event)
				found.count(&event, held)
			}
		})
		if err != nil {
			return found, err
		}
	}
	return found, nil
}

// submission tells a job from others with its id.
type submission struct {
	scheduler, user string
	time            schemas.Time
}

// readSubmissions returns those of a file of jobs, by job id.
func readSubmissions(ctx context.Context, file load.File) (map[string]submission, error) {
	held := map[string]submission{}
	query := load.Query{Columns: []string{"scheduler", "job_id", "user_name", "submit_time"}}
	return held, load.Scan(schemas.Jobs, file, query, func(job *schemas.Job) error {
		if job.SubmitTime.Valid() {
			held[strings.Clone(job.JobID)] = submission{strings.Clone(job.Scheduler), strings.Clone(job.UserName), job.SubmitTime}
		}
		return ctx.Err()
	})
}

func (s *sharedJobs) count(event *schemas.Event, held map[string]submission) {
	ours := submission{event.Scheduler, event.UserName, event.SubmitTime}
	if event.EventType == schemas.TypeSubmit {
		ours.time = event.EventTime
	}
	switch theirs := held[event.JobID]; {
	case ours.scheduler != theirs.scheduler || !ours.time.Valid() || event.StepID != "":
	case ours.mayBe(theirs):
		s.same++
		if s.exampleID == "" {
			s.exampleID = strings.Clone(event.JobID)
		}
	default:
		s.different++
	}
}

// mayBe allows for either having been read in a wrong zone.
func (s submission) mayBe(other submission) bool {
	const offsetStepSeconds, widestShiftSeconds = 15 * 60, 26 * 3600
	shiftSeconds := s.time.Unix() - other.time.Unix()
	isKnown := func(user string) bool { return user != "" && !schemas.IsPseudonym(user) }
	return shiftSeconds%offsetStepSeconds == 0 && max(shiftSeconds, -shiftSeconds) <= widestShiftSeconds &&
		(s.user == other.user || !isKnown(s.user) || !isKnown(other.user))
}
