// Package queue submits arrays of processes to Slurm, to HTCondor or to this
// machine, and watches them. It uses the schedulers' own commands from PATH.
package queue

import (
	"context"
	"fmt"
	"strings"
)

// Queue runs one array at a time.
type Queue interface {
	// IsLocal reports whether the processes run on this machine.
	IsLocal() bool
	// MaxSize returns how many processes an array may have, or 0 if no limit is known.
	MaxSize(ctx context.Context) (int, error)
	// Submit starts an array. After an error, call Cancel: a scheduler that was
	// slow to answer may have taken the array all the same.
	Submit(ctx context.Context, array Array) error
	// Poll returns the status of each process of the last array.
	Poll(ctx context.Context) ([]Status, error)
	// Changed tells when Poll has news. It is nil for a scheduler, which must be asked.
	Changed() <-chan struct{}
	// Cancel ends this user's processes that have the queue's job name, also
	// those that another run has left.
	Cancel(ctx context.Context) error
}

// Settings is what all arrays of a queue have in common.
type Settings struct {
	// JobName has only letters, digits, _ . and -.
	JobName string
	// SubmitOptions are arguments of sbatch, or lines of a submit file.
	SubmitOptions []string
	// Workers is how many local processes run at a time.
	Workers int
}

// Array is processes that differ only in their index, from 0.
type Array struct {
	// Dir is a new folder for the array's files. Its mode gives the processes their umask.
	Dir string
	// Command is a program's absolute path and its arguments. The index is added as the last.
	Command []string
	Size    int
}

// ErrorFile returns the name, in the array's folder, of a process's standard error.
func ErrorFile(index int) string { return fmt.Sprint(index, errorSuffix) }

const errorSuffix = ".err"

// State is what a process is doing.
type State int

// A process that the scheduler no longer lists has Ended, well or not.
const (
	Ended State = iota
	Waiting
	Running
	// Held is on a person's or a site's orders, and may be released.
	Held
	// Stuck is held for a fault, and stays in the queue until it is cancelled.
	Stuck
	Failed
)

// IsQueued reports whether the process still takes a place in the queue.
func (s State) IsQueued() bool { return s != Ended && s != Failed }

// Status is a state, and the scheduler's reason for it if there is one.
type Status struct {
	State  State
	Reason string
}

// New returns the named queue. It only checks the settings, and runs no command.
func New(name string, settings Settings) (Queue, error) {
	switch strings.ToLower(name) {
	case "slurm":
		return &slurm{Settings: settings}, nil
	case "htcondor":
		return newHTCondor(settings)
	case "local":
		return newLocal(settings)
	default:
		return nil, fmt.Errorf("--spread %q is not one of slurm, htcondor and local", name)
	}
}
