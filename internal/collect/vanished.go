package collect

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Some jobs end in no span that is still to be dumped. When sacctmgr mends a runaway job, it
// sets the end back to the start, and no span has a job that is cancelled while it is held.
// Such a job vanishes from the polls and dumps, and is then asked for by its number.

const (
	// openJobsFile spares each call the reading of the whole archive, from which it is made again if it is lost.
	openJobsFile = "open-jobs"
	// maxJobsAsked keeps sacct's command line and its query short.
	maxJobsAsked = 1000
)

// jobFileName matches the files that show jobs, with the time at which they were made.
var jobFileName = regexp.MustCompile(`^(?:scontrol|sacct)-(?:.*-)?(\d{8}T\d{6}Z)$`)

// openJob is a job that the archive last showed without an end.
type openJob struct{ number, submitUnix, shownUnix int64 }

// openJobs is what the archive's files show, up to those that were made at readUntilUnix.
type openJobs struct {
	readUntilUnix int64
	byNumber      map[int64]openJob
}

// askForVanishedJobs adds sacct's rows of the open jobs that no file has shown since the call began.
func (d *dumper) askForVanishedJobs(ctx context.Context, began time.Time) error {
	latest := d.moment.Add(clockSlack)
	open := loadOpenJobs(d.archive.private(openJobsFile), latest)
	if err := open.read(ctx, d.archive.unread(open.readUntilUnix, latest)); err != nil {
		return err
	}
	vanished := slices.DeleteFunc(open.sorted(), func(job openJob) bool { return job.shownUnix >= began.Unix() })
	before := len(d.archive.added)
	err := d.dumpJobs(ctx, vanished)
	if err == nil {
		err = open.read(ctx, jobFiles(d.archive.added[before:]))
	}
	if err == nil {
		// A job that sacct still has no row of, after the settling time, will never get one.
		settledUnix := settledUntil(d.moment).Unix()
		maps.DeleteFunc(open.byNumber, func(_ int64, job openJob) bool { return job.shownUnix < settledUnix })
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return cmp.Or(err, d.archive.keepNote(openJobsFile, open.String()))
}

// dumpJobs adds one file with the rows of jobs, which are in the order of their submission.
func (d *dumper) dumpJobs(ctx context.Context, jobs []openJob) error {
	if len(jobs) == 0 {
		return nil
	}
	file := newFile{name: "sacct-jobs-at-" + formatNameTime(d.moment), filedAt: d.moment}
	return d.archive.add(func(w io.Writer) (newFile, error) {
		rows := 0
		for batch := range slices.Chunk(jobs, maxJobsAsked) {
			numbers := make([]string, len(batch))
			for i, job := range batch {
				numbers[i] = strconv.FormatInt(job.number, 10)
			}
			args := []string{"--jobs=" + strings.Join(numbers, ",")}
			// Without a start, sacct adds the jobs that had the same numbers years ago.
			if submitUnix := batch[0].submitUnix; submitUnix > 0 {
				args = append(args, fmt.Sprintf("--starttime=uts%d", submitUnix))
			}
			written, err := d.run(ctx, w, fmt.Sprintf(jobsOpening, formatTime(d.moment)), args...)
			if err != nil {
				return file, fmt.Errorf("cannot ask how %d of the jobs ended, such as %s: %w", len(batch), numbers[0], err)
			}
			rows += written.rows
		}
		if rows == 0 {
			return file, errNothing
		}
		return file, nil
	})
}

// jobFile is a poll or a dump.
type jobFile struct {
	path     string
	madeUnix int64
}

func jobFiles(paths []string) (files []jobFile) {
	for _, file := range named(paths, jobFileName) {
		if made, err := time.Parse(nameTime, file.parts[0]); err == nil {
			files = append(files, jobFile{file.path, made.Unix()})
		}
	}
	return files
}

// unread returns the polls and dumps of this call and the earlier ones between two times, oldest first.
func (a *archive) unread(afterUnix int64, latest time.Time) []jobFile {
	files := slices.DeleteFunc(jobFiles(a.found), func(file jobFile) bool {
		return file.madeUnix <= afterUnix || file.madeUnix > latest.Unix()
	})
	// A poll comes before the dumps of its call, though its name sorts after theirs.
	slices.SortFunc(files, func(a, b jobFile) int {
		return cmp.Or(cmp.Compare(a.madeUnix, b.madeUnix), strings.Compare(b.path, a.path))
	})
	return append(files, jobFiles(a.added)...)
}

func (o *openJobs) read(ctx context.Context, files []jobFile) error {
	for _, file := range files {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		// What a damaged file still shows is true, and etl run reports the damage.
		_ = readJobs(file.path, func(job shownJob) { o.note(job, file.madeUnix) })
		o.readUntilUnix = max(o.readUntilUnix, file.madeUnix)
	}
	return nil
}

func (o *openJobs) note(job shownJob, shownUnix int64) {
	number, err := strconv.ParseInt(job.id, 10, 64)
	switch {
	case err != nil:
	case job.isOpen:
		o.byNumber[number] = openJob{number, job.submitUnix, shownUnix}
	// A requeue gives a job a new submit time, and the end of an earlier attempt is not the job's.
	case job.submitUnix >= o.byNumber[number].submitUnix:
		delete(o.byNumber, number)
	}
}

func (o *openJobs) sorted() []openJob {
	return slices.SortedFunc(maps.Values(o.byNumber), func(a, b openJob) int {
		return cmp.Or(cmp.Compare(a.submitUnix, b.submitUnix), cmp.Compare(a.number, b.number))
	})
}

// String returns a line with readUntilUnix, and one for each job.
func (o *openJobs) String() string {
	text := fmt.Appendln(nil, o.readUntilUnix)
	for _, job := range o.sorted() {
		text = fmt.Appendln(text, job.number, job.submitUnix, job.shownUnix)
	}
	return string(text)
}

// loadOpenJobs undoes [openJobs.String]. A file that is lost, damaged or from after latest counts as empty.
func loadOpenJobs(path string, latest time.Time) *openJobs {
	empty := &openJobs{byNumber: map[int64]openJob{}}
	content, _ := os.ReadFile(path)
	first, rest, _ := strings.Cut(string(content), "\n")
	open := &openJobs{readUntilUnix: parseUnix(first), byNumber: map[int64]openJob{}}
	if open.readUntilUnix == 0 || open.readUntilUnix > latest.Unix() {
		return empty
	}
	for line := range strings.Lines(rest) {
		var job openJob
		if _, err := fmt.Sscanln(line, &job.number, &job.submitUnix, &job.shownUnix); err != nil {
			return empty
		}
		open.byNumber[job.number] = job
	}
	return open
}
