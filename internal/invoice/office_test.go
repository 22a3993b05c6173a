package invoice

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/internal/query"
	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/schemas"
)

const (
	january calendar.Month = 2025*12 + iota
	february
	march
	april
)

// run is a job of one attempt.
type run struct {
	user, queue    string
	start          time.Time
	minutes, cores int64
	doubts         []string
}

func runOn(month calendar.Month, user string, coreHours int64) run {
	return run{user: user, queue: "batch", start: month.FirstDay().Start().Value().AddDate(0, 0, 9), minutes: 60, cores: coreHours}
}

// office is a lake and its site's folder.
type office struct {
	*testing.T
	lake, site string
	zone       *time.Location
	policy     load.Policy
	runs       map[calendar.Month][]run
}

func newOffice(t *testing.T, runs ...run) *office {
	t.Helper()
	o := &office{T: t, lake: t.TempDir(), site: t.TempDir(), runs: map[calendar.Month][]run{}}
	o.write("rates.csv", "name,queue,core_hour\ncpu,batch,0.5\n")
	o.add(runs...)
	return o
}

func (o *office) must(err error) {
	o.Helper()
	if err != nil {
		o.Fatal(err)
	}
}

func (o *office) write(name, text string) {
	o.Helper()
	o.must(os.WriteFile(filepath.Join(o.site, name), []byte(text), 0o600))
}

func (o *office) add(runs ...run) {
	o.Helper()
	for _, r := range runs {
		month := calendar.LocalMonth(r.start)
		o.replace(month, append(o.runs[month], r)...)
	}
}

// replace commits the jobs that were submitted in a month.
func (o *office) replace(month calendar.Month, runs ...run) {
	o.Helper()
	o.runs[month] = runs
	jobs, attempts := load.NewEncoder(schemas.Jobs.Table), load.NewEncoder(schemas.Attempts.Table)
	for i, r := range runs {
		id, start := fmt.Sprint(month, "/", i), schemas.TimeOf(r.start)
		wall, core, end := schemas.FloatOf(float64(60*r.minutes)), schemas.FloatOf(float64(60*r.minutes*r.cores)), start.AddSeconds(float64(60*r.minutes))
		number := schemas.IntOf(int64(month)*1000 + int64(i))
		jobs.Append(schemas.Row(schemas.Jobs.Pack(nil, &schemas.Job{
			JobKey: id, JobID: id, JobNumber: number, State: schemas.Completed, SubmitTime: start, LastEventTime: end, Doubts: r.doubts,
			AttemptCount: schemas.IntOf(1), WallSeconds: wall, LastWallSeconds: wall, CoreSeconds: core,
		})))
		attempts.Append(schemas.Row(schemas.Attempts.Pack(nil, &schemas.Attempt{
			JobKey: id, JobID: id, JobNumber: number, UserName: r.user, Queue: r.queue, StartTime: start, EndTime: end, WallSeconds: wall, CoreSeconds: core,
		})))
	}
	lake, err := load.Prepare(o.lake, 1, load.ScratchDisk{})
	o.must(err)
	cluster, err := lake.Lock("hpc")
	o.must(err)
	defer cluster.Close()
	_, _, err = cluster.ReadPolicy()
	o.must(err)
	commit := cluster.Begin()
	for table, rows := range map[*schemas.Table]*load.Encoder{schemas.Jobs.Table: jobs, schemas.Attempts.Table: attempts} {
		writer, err := commit.Create(table, month.String(), month.String()+"-01")
		o.must(err)
		encoded, err := rows.Marshal()
		o.must(errors.Join(err, writer.Write(encoded)))
		o.must(writer.Close())
		old := slices.DeleteFunc(cluster.Files(table), func(file load.File) bool { return file.Month != month.String() })
		commit.Replace(old, writer.Staged())
	}
	o.must(commit.Finish(nil, load.Inventory{}))
}

func (o *office) request() Request {
	o.Helper()
	source, err := query.Open(o.lake, "")
	o.must(err)
	o.Cleanup(source.Close)
	return Request{Source: source, SiteDir: o.site, Zone: o.zone, Now: (january + 12).FirstDay().Start().Value()}
}

func (o *office) show(month calendar.Month) *Invoice {
	o.Helper()
	in, err := Show(o.Context(), o.request(), month, nil)
	o.must(err)
	return in
}

func (o *office) tryToClose(month calendar.Month, force bool) (*Invoice, error) {
	request := o.request()
	request.Force = force
	return Close(o.Context(), request, month, load.ScratchDisk{})
}

func (o *office) close(months ...calendar.Month) {
	o.Helper()
	for _, month := range months {
		_, err := o.tryToClose(month, len(o.runs[month]) == 0)
		o.must(err)
	}
}

func (o *office) path(name string) string { return filepath.Join(o.site, "invoices", name) }

// want checks lines that are written as: payer, usage month, hours, price, amount.
func (o *office) want(lines []Line, want ...string) {
	o.Helper()
	var got []string
	for _, line := range lines {
		got = append(got, fmt.Sprint(line.Payer, " ", line.UsageMonth, " ", line.Hours, " ", line.Price, " ", line.Amount))
	}
	if diff := cmp.Diff(want, got); diff != "" {
		o.Errorf("(-want +got):\n%s", diff)
	}
}

func (o *office) wantText(got any, phrase string) {
	o.Helper()
	if !strings.Contains(fmt.Sprint(got), phrase) {
		o.Errorf("got %v, want %q in it", got, phrase)
	}
}
