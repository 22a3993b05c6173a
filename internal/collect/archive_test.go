package collect

import (
	"context"
	"errors"
	"io"
	"os"
	"syscall"
	"testing"
	"time"

	"github.com/joblake/joblake/load"
)

// hang makes sacct stop after a row, in a child that holds a pipe open. The function that it
// returns waits for that, and gives the pipe, which ends when the child does.
func (s *site) hang() func() *os.File {
	check(s.t, syscall.Mkfifo(s.path("pipe"), 0o600))
	s.write("rows", `echo "7${d}partial${d}1"; sleep 600 3> pipe & wait`)
	return func() *os.File {
		pipe, err := os.Open(s.path("pipe"))
		check(s.t, err)
		s.t.Cleanup(func() { pipe.Close() })
		return pipe
	}
}

func TestASecondCallAndCtrlCLeaveNothing(t *testing.T) {
	s := newSlurmSite(t)
	waitForHang := s.hang()
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	ended := make(chan error)
	go func() {
		_, err := Slurm(ctx, s.options)
		ended <- err
	}()
	pipe := waitForHang()

	if _, err := s.slurm(); !errors.Is(err, ErrLocked) {
		t.Errorf("the second call gave %v", err)
	}
	interrupt()
	if err := <-ended; !errors.Is(err, context.Canceled) {
		t.Errorf("the first call gave %v", err)
	}
	_, err := io.ReadAll(pipe)
	check(t, err)
	equal(t, "files", len(s.texts("")), 0)
	s.write("rows", "")
	equal(t, "next call", s.askedSpans(), "8T06-9T00 9T00-10T00 10T00-10T06")
}

func TestAHangingCommandIsStopped(t *testing.T) {
	s := newSite(t)
	s.command("condor_q", "echo ClusterId = 1; sleep 600")
	s.options.Timeout = 100 * time.Millisecond
	_, err := HTCondor(t.Context(), s.options)
	mustMention(t, err, "condor_q was stopped after 100ms")
	mustMention(t, err, "condor_config_val is not in PATH")
	equal(t, "files", len(s.texts("")), 0)
}

func TestWhatAKilledCallLeftIsNotUsed(t *testing.T) {
	s := newSlurmSite(t)
	check(t, os.MkdirAll(s.options.Dir+"/"+privateFolder, 0o777))
	check(t, os.WriteFile(s.options.Dir+"/"+privateFolder+"/unfinished", make([]byte, 1<<20), 0o666))
	s.askedSpans()
	equal(t, "files, three each of jobs, events and reservations", len(s.texts("")), 9)
}

// fillingDisk is full from one of its calls on.
type fillingDisk struct {
	load.SystemDisk
	callsLeft int
}

func (d *fillingDisk) unlessFull(do func() error) error {
	d.callsLeft--
	if d.callsLeft < 0 {
		return syscall.ENOSPC
	}
	return do()
}

func (d *fillingDisk) Rename(from, to string) error {
	return d.unlessFull(func() error { return d.SystemDisk.Rename(from, to) })
}

func (d *fillingDisk) MkdirAll(path string) error {
	return d.unlessFull(func() error { return d.SystemDisk.MkdirAll(path) })
}

func (d *fillingDisk) Create(path string) (load.DiskFile, error) {
	file, err := d.SystemDisk.Create(path)
	return fillingFile{file, d}, err
}

type fillingFile struct {
	load.DiskFile
	disk *fillingDisk
}

func (f fillingFile) Sync() error { return f.disk.unlessFull(f.DiskFile.Sync) }

func (f fillingFile) Write(data []byte) (int, error) {
	written, _ := f.DiskFile.Write(data[:len(data)/2])
	return written + len(data[written:]), f.disk.unlessFull(func() error {
		_, err := f.DiskFile.Write(data[written:])
		return err
	})
}

func TestAFullDiskLosesNothing(t *testing.T) {
	s := newPool(t)
	s.write("EventLog", header(1)+event(1))
	s.write("history", ad(1))
	for calls := 0; ; calls++ {
		s.options.Dir, s.options.disk = t.TempDir(), &fillingDisk{callsLeft: calls}
		_, err := HTCondor(t.Context(), s.options)
		if err != nil && !errors.Is(err, syscall.ENOSPC) {
			t.Fatalf("full after %d calls: %v", calls, err)
		}
		s.texts("")
		s.options.disk = nil
		s.htcondor()
		equal(t, "files", s.texts(""), []string{queueAd, event(1), ad(1)})
		if err == nil {
			return
		}
	}
}

func TestOnlyANewArchiveIsClosedToOthers(t *testing.T) {
	s := newSlurmSite(t)
	for _, want := range []os.FileMode{0o700, 0o750} {
		s.askedSpans()
		info, err := os.Stat(s.options.Dir)
		check(t, err)
		equal(t, "mode", info.Mode().Perm(), want)
		check(t, os.Chmod(s.options.Dir, 0o750))
	}
}

func TestAnEarlierReleaseHoldsTheArchiveToo(t *testing.T) {
	s := newSlurmSite(t)
	s.askedSpans()
	lock, err := os.Open(s.options.Dir + "/" + privateFolder + "/lock")
	check(t, err)
	defer lock.Close()
	check(t, syscall.Flock(int(lock.Fd()), syscall.LOCK_EX))
	if _, err := s.slurm(); !errors.Is(err, ErrLocked) {
		t.Errorf("the call gave %v", err)
	}
}
