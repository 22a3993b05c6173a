package load

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"syscall"
	"time"
)

// ErrLocked is returned while another process holds a lock.
var ErrLocked = errors.New("another run holds the lock")

// LockMode says who else may hold a lock at the same time.
type LockMode int

// The modes of a lock.
const (
	Exclusive LockMode = syscall.LOCK_EX
	Shared    LockMode = syscall.LOCK_SH
)

// Lock is a lock on a file. It ends with Close or with the process.
type Lock struct{ file *os.File }

// TryLock locks a file, which it makes if need be, or returns [ErrLocked] at once.
//
// It takes two locks, since no one kind does it all: flock excludes earlier releases
// and the flock command, and only fcntl holds across the nodes of GPFS.
func TryLock(path string, mode LockMode) (*Lock, error) {
	// NFS grants an exclusive lock only on a file that is open for writing.
	access := os.O_RDWR
	if mode == Shared {
		access = os.O_RDONLY
	}
	file, err := os.OpenFile(path, access|os.O_CREATE, 0o666)
	if err != nil {
		return nil, err
	}
	err = syscall.Flock(int(file.Fd()), int(mode)|syscall.LOCK_NB)
	if err == nil {
		err = lockAcrossNodes(file, mode)
	}
	lock := &Lock{file}
	if err == nil {
		return lock, nil
	}
	lock.Close()
	if errors.Is(err, syscall.EWOULDBLOCK) || errors.Is(err, fs.ErrPermission) {
		return nil, ErrLocked
	}
	return nil, fmt.Errorf("cannot lock %s (on Lustre, mount with the flock option): %w", path, err)
}

// WaitForLock is [TryLock] for a lock that nobody holds for long.
func WaitForLock(ctx context.Context, path string, mode LockMode) (*Lock, error) {
	const retryDelay = 5 * time.Millisecond
	for {
		lock, err := TryLock(path, mode)
		if !errors.Is(err, ErrLocked) {
			return lock, err
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(retryDelay):
		}
	}
}

// Close releases the lock, which may be nil.
func (l *Lock) Close() {
	if l == nil {
		return
	}
	// Closing alone would leave it with a child that is being started, which has a copy of the descriptor.
	unlockAcrossNodes(l.file)
	_ = syscall.Flock(int(l.file.Fd()), syscall.LOCK_UN)
	l.file.Close()
}

// isLocked asks whether a file has an exclusive lock, without taking any.
func isLocked(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	wanted := syscall.Flock_t{Type: syscall.F_RDLCK}
	return syscall.FcntlFlock(file.Fd(), syscall.F_GETLK, &wanted) == nil && wanted.Type != syscall.F_UNLCK
}
