package invoice

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/load"
)

// released is the layout that sites hold for good.
const released = `month,timezone,payer,usage_month,name,resource,hours,price,amount
2025-01,UTC,,2025-01,cpu,core_hour,1,0.5,0.50
2025-01,UTC,"'=a,b",2025-01,cpu,core_hour,3,0.5,1.50
`

func officeOfReleased(t *testing.T) *office {
	t.Helper()
	return newOffice(t, runOn(january, "=a,b", 3), runOn(january, "", 1))
}

func TestTheLayoutOfAClosedInvoice(t *testing.T) {
	o := officeOfReleased(t)
	o.close(january, february)
	header, _, _ := strings.Cut(released, "\n")
	for name, want := range map[string]string{"2025-01.csv": released, "2025-02.csv": header + "\n2025-02,UTC,,2025-02,,,0,0,0.00\n"} {
		if got, err := os.ReadFile(o.path(name)); string(got) != want {
			t.Errorf("%s: got %s, %v", name, got, err)
		}
	}
	o.want(o.show(february).Lines)
	o.must(os.Remove(filepath.Join(o.site, "rates.csv")))
	o.want(o.show(january).Lines, " 2025-01 1 0.5 0.5", "=a,b 2025-01 3 0.5 1.5")
}

func TestAClosedInvoiceThatWasChangedIsRefused(t *testing.T) {
	o := officeOfReleased(t)
	o.must(os.Mkdir(o.path(""), 0o700))
	for text, phrase := range map[string]string{
		strings.ReplaceAll(released, ",", ";"):               "line 1: this is not the header",
		strings.ReplaceAll(released, "2025-01", "Jan-25"):    "line 2: the month is",
		strings.Replace(released, "1.50", "1e999999999", 1):  "line 3: \"1e999999999\" is not a number",
		strings.Replace(released, ",3,0.5,1.50", ",3", 1):    "line 3: wrong number of fields",
		strings.Replace(released, "UTC", "Europe/Berlin", 1): "line 3: the zone is",
		strings.TrimSuffix(released, "50\n") + "5":           "line 3: the file is cut short",
		"": "line 1",
	} {
		o.write("invoices/2025-01.csv", text)
		_, err := Show(t.Context(), o.request(), february, nil)
		o.wantText(err, "2025-01.csv, "+phrase)
	}
	// A copy through Windows, or a later release's column, changes nothing.
	o.write("invoices/2025-01.csv", "\ufeff"+strings.ReplaceAll(released, "\n", ",more\r\n"))
	o.want(o.show(february).Lines)
}

func TestWhatCannotBeClosed(t *testing.T) {
	o := newOffice(t, runOn(january, "ada", 2))
	refused := func(month calendar.Month, phrase string) {
		t.Helper()
		_, err := o.tryToClose(month, true)
		o.wantText(err, phrase)
		if _, err := os.Stat(o.path(month.String() + ".csv")); err == nil {
			t.Errorf("%s is stored", month)
		}
	}
	refused(january+12, "is not over")
	o.zone, _ = time.LoadLocation("America/Denver")
	refused(january+11, "is not over") // It is midnight in UTC.
	o.close(january, february, march)
	refused(january-1, "the next is 2025-04")
	refused(april+1, "the next is 2025-04")
	o.zone = time.UTC
	refused(april, "closed in the zone America/Denver")
	o.zone = nil

	lake, err := load.Prepare(o.lake, 1, load.ScratchDisk{})
	o.must(err)
	unlock, err := lake.LockAll()
	o.must(err)
	refused(april, load.ErrLocked.Error())
	unlock()

	o.must(os.Remove(o.path("2025-02.csv")))
	_, err = Show(t.Context(), o.request(), april, nil)
	o.wantText(err, "2025-02.csv is missing")
}

func TestTwoClosersAtOnceBillALateLogOnce(t *testing.T) {
	o := newOffice(t, runOn(january, "ada", 2))
	o.close(january)
	o.add(runOn(january, "ada", 4))
	var closers sync.WaitGroup
	notes := make([]string, 6)
	for i := range notes {
		request := o.request()
		request.Force = true // February has no usage of its own.
		closers.Go(func() {
			in, err := Close(t.Context(), request, february, load.ScratchDisk{})
			if err != nil {
				t.Error(err)
				return
			}
			o.want(in.Lines, "ada 2025-01 4 0.5 2")
			notes[i] = strings.Join(in.Notes, "\n")
		})
	}
	closers.Wait()
	if stored := slices.DeleteFunc(notes, func(note string) bool { return strings.Contains(note, "closed before") }); len(stored) != 1 {
		t.Errorf("stored by %q", stored)
	}
	o.want(o.show(march).Lines)
}

// failingDisk fails one of its calls, and lists them all.
type failingDisk struct {
	load.ScratchDisk
	failAt int
	calls  []string
}

type failingFile struct {
	load.DiskFile
	disk *failingDisk
}

func (d *failingDisk) do(name string, call func() error) error {
	if d.calls = append(d.calls, name); len(d.calls) == d.failAt {
		return syscall.ENOSPC
	}
	return call()
}

func (d *failingDisk) Create(path string) (load.DiskFile, error) {
	file := failingFile{disk: d}
	err := d.do("create", func() (err error) { file.DiskFile, err = d.ScratchDisk.Create(path); return err })
	return file, err
}

func (d *failingDisk) Rename(from, to string) error {
	return d.do("rename:"+filepath.Base(to), func() error { return os.Rename(from, to) })
}

func (d *failingDisk) MkdirAll(path string) error {
	return d.do("mkdir", func() error { return d.ScratchDisk.MkdirAll(path) })
}

func (d *failingDisk) SyncDir(string) error { return d.do("syncdir", func() error { return nil }) }

func (f failingFile) Sync() error { return f.disk.do("sync", f.DiskFile.Sync) }

func (f failingFile) Write(data []byte) (int, error) {
	half, _ := f.DiskFile.Write(data[:len(data)/2])
	return len(data), f.disk.do("write", func() error { _, err := f.DiskFile.Write(data[half:]); return err })
}

func TestAFaultLeavesNoInvoiceOrAWholeOne(t *testing.T) {
	o := officeOfReleased(t)
	durable := strings.Fields("mkdir mkdir create write sync rename:2025-01.json syncdir create write sync rename:2025-01.csv syncdir syncdir syncdir")
	for failAt := 1; ; failAt++ {
		o.must(errors.Join(os.RemoveAll(o.path("")), os.RemoveAll(filepath.Join(o.lake, "lake.json"))))
		disk := &failingDisk{failAt: failAt}
		_, err := Close(t.Context(), o.request(), january, disk)
		if errors.Is(err, syscall.ENOSPC) != (failAt <= len(durable)) {
			t.Errorf("call %d of %q: got %v", failAt, disk.calls, err)
		}
		if got, err := os.ReadFile(o.path("2025-01.csv")); err == nil && string(got) != released {
			t.Errorf("call %d: stored %s", failAt, got)
		}
		o.close(january)
		o.want(o.show(february).Lines)
		if o.show(january).details == nil {
			t.Errorf("call %d: the details are lost", failAt)
		}
		if failAt > len(disk.calls) {
			if !slices.Equal(disk.calls[:len(durable)], durable) {
				t.Errorf("the calls were %q", disk.calls)
			}
			return
		}
	}
}
