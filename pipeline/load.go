package pipeline

import (
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/joblake/joblake/extract"
	"github.com/joblake/joblake/pipeline/internal/calendar"
	"github.com/joblake/joblake/pipeline/internal/parse"
	"github.com/joblake/joblake/pipeline/internal/plan"
)

// fileBytes is about the memory that a run needs for each file. Spills make way for it.
const fileBytes = 1 << 10

// load takes the files that were found through all stages.
func (r *run) load(ctx context.Context, c *cluster, files []extract.File) error {
	c.runner.Spills.Withhold(int64(len(files)) * fileBytes)
	parsed, err := r.parse(ctx, c, files)
	if err != nil {
		return err
	}
	r.summary.addParsed(parsed)
	if c.catalog.Changed() {
		if err := r.commitAll(ctx, c, parsed); err != nil {
			return err
		}
	}
	r.summary.EventsAdded = max(r.summary.EventsAdded, 0)
	r.summary.Duplicates = max(r.summary.Records-r.summary.EventsAdded, 0)
	if r.summary.FilesSeen == r.summary.FilesSkipped {
		return fmt.Errorf("%w among the %d files in %s; is the archive mounted, and do --include and --exclude let its logs through?",
			ErrNoLogs, r.summary.FilesSeen, listSome(r.Archives))
	}
	r.warnOfEmptyArchives()
	return nil
}

func (r *run) parse(ctx context.Context, c *cluster, files []extract.File) (*parse.Output, error) {
	zone, err := r.chooseZone(c)
	if err != nil {
		return nil, err
	}
	r.summary.Timezone = zone
	c.catalog.SetDetection(fmt.Sprint(extract.Formats(), r.SacctColumns))

	// Only this process has the streams, so it copies them to where a task can read them.
	streams := &extract.Reader{Stdin: r.Stdin, SpoolDir: c.runner.Spills.Dir()}
	defer streams.Close()
	reading := Progress{Stage: StageReading}
	for i, file := range files {
		reading.Total += file.Stamp.SizeBytes
		if !file.Stream {
			continue
		}
		switch kept, err := streams.Keep(ctx, file); {
		case errors.Is(err, extract.ErrScratch) || ctx.Err() != nil:
			return nil, errors.Join(err, ctx.Err())
		case err != nil:
			files[i].Err = err
		default:
			files[i] = kept
		}
	}

	request := plan.Request{Window: r.window, Replace: r.Replace, Zone: zone, ZoneIsAsked: r.zone != nil, Year: r.Year}
	planned := plan.SortFiles(files, c.catalog, request, r.Workers, r.sizes.batchBytes)
	r.advance(&reading, planned.UnchangedBytes)
	runner := c.runner
	runner.ReportRead = func(sizeBytes int64) { r.advance(&reading, sizeBytes) }
	parsed, err := parse.Run(ctx, runner, parse.Input{
		Files: planned, Request: request, FoundAt: r.started, Catalog: c.catalog, Cluster: r.Cluster, SacctColumns: r.SacctColumns,
	})
	if _, isMixed := errors.AsType[*parse.MixedClustersError](err); isMixed {
		return nil, &UsageError{err}
	}
	return parsed, err
}

// chooseZone returns the name of the zone for logs that have none yet.
func (r *run) chooseZone(c *cluster) (string, error) {
	if r.zone != nil {
		return r.zone.String(), nil
	}
	usual := c.catalog.UsualZone()
	if usual == "" {
		return machineZone().String(), nil
	}
	if _, err := time.LoadLocation(usual); err != nil {
		return "", fmt.Errorf("this cluster's logs were read in the zone %s, which is not known here; set --timezone", usual)
	}
	return usual, nil
}

// commitAll puts what was parsed into the lake, oldest months first.
func (r *run) commitAll(ctx context.Context, c *cluster, parsed *parse.Output) error {
	events, err := c.runner.Spills.Open(parsed.Events...)
	if err != nil {
		return err
	}
	monthBytes := map[calendar.Month]int64{}
	for day, sizeBytes := range events.BucketBytes() {
		monthBytes[calendar.Day(day).Month()] += sizeBytes
	}
	months := parsed.Changes.PendingMonths(r.window)
	commits := plan.Commits(r.window, months, monthBytes, r.commitBytes())

	writing := Progress{Stage: StageWriting, Total: int64(len(months))}
	r.advance(&writing, 0)
	for i, next := range commits {
		done, err := c.apply(ctx, update{
			parsed: parsed, months: next.Window, isFirst: i == 0, isLast: i == len(commits)-1, replace: r.Replace, force: r.Force,
		})
		if err != nil {
			return err
		}
		r.summary.addOutcome(done)
		r.advance(&writing, next.Months)
	}
	return nil
}

// commitBytes returns how many bytes of new events fill a commit.
func (r *run) commitBytes() int64 {
	switch {
	case r.Replace || r.DryRun:
		// A replacement must happen whole, and a dry run cannot build on its own commits.
		return math.MaxInt64
	case r.MonthByMonth:
		return 0
	default:
		return r.sizes.commitBytes
	}
}
