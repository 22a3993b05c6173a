package spread

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/joblake/joblake/pipeline/internal/queue"
)

// submission is one array of processes.
type submission struct {
	*Coordinator
	stage, dir string
	try        int
	parts      []partState
	reported   Progress
}

func (c *Coordinator) newSubmission(wave Wave, try int) (*submission, error) {
	s := &submission{
		Coordinator: c, stage: wave.Stage, try: try, parts: make([]partState, len(wave.Parts)),
		dir: filepath.Join(c.Dir, wave.Kind+"-"+rand.Text()[:8]),
	}
	if err := errors.Join(c.provideProgram(), os.Mkdir(s.dir, 0o777)); err != nil {
		return nil, err
	}
	stamp, err := programStamp(c.program)
	if err != nil {
		return nil, err
	}
	shared := header{Kind: wave.Kind, Common: wave.Common, Program: stamp, LocalZone: localZone(), Lateness: c.timing.lateness}
	err = save(filepath.Join(s.dir, headerFile), shared)
	for i := 0; i < len(wave.Parts) && err == nil; i++ {
		s.parts[i].status.State = queue.Waiting
		err = save(indexedPath(s.dir, i, partSuffix), wave.Parts[i])
	}
	return s, err
}

// run submits the array and waits until each part has a result or has failed.
func (s *submission) run(ctx context.Context) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	// A submission that is cut short could reach the scheduler after the order to cancel it.
	lasting := context.WithoutCancel(ctx)
	err := s.Queue.Submit(lasting, queue.Array{Dir: s.dir, Command: []string{s.program, Argument, s.dir}, Size: len(s.parts)})
	if err != nil {
		_ = s.Queue.Cancel(lasting) // It was almost certainly not taken, and the refusal says more.
		return fmt.Errorf("cannot submit the %s tasks: %w", s.stage, err)
	}
	err = s.watch(ctx)
	s.Submissions = append(s.Submissions, s.summary())
	if err == nil && s.endedWell() {
		return nil
	}
	if cancelErr := s.Queue.Cancel(lasting); cancelErr != nil && err != nil {
		// This does not wrap err, since a run that leaves tasks behind has not simply stopped.
		return fmt.Errorf("%s; its tasks may still be in the queue, because %w", err.Error(), cancelErr)
	}
	return err
}

func (s *submission) summary() Submission {
	summary := Submission{Stage: s.stage, Parts: len(s.parts)}
	for _, part := range s.parts {
		if part.result == nil {
			summary.Failed++
			continue
		}
		summary.CPUSeconds += part.result.CPUSeconds
		summary.LongestCPUSeconds = max(summary.LongestCPUSeconds, part.result.CPUSeconds)
	}
	return summary
}

// provideProgram gives other machines a copy of this program, so that it need not
// be installed on them, and may be upgraded while the run goes on.
func (c *Coordinator) provideProgram() error {
	if c.program != "" {
		return nil
	}
	own, err := os.Executable()
	if err != nil || c.Queue.IsLocal() {
		c.program = own
		return err
	}
	source, err := os.Open(own)
	if err != nil {
		return err
	}
	defer source.Close()
	// An earlier run's copy may be in use, or be cached on other machines.
	c.program = filepath.Join(c.Dir, "etl-"+rand.Text()[:8])
	target, err := os.OpenFile(c.program, os.O_CREATE|os.O_WRONLY, 0o777)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Close())
}

// localZoneName is what Go calls a zone that it has read from /etc/localtime.
const localZoneName = "Local"

func localZone() []byte {
	if time.Local.String() != localZoneName {
		return nil
	}
	zone, _ := os.ReadFile("/etc/localtime") // Go has just read it.
	return zone
}
