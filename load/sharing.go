package load

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"
)

// This file has the locks by which commands share a lake. Each cluster also has its own.

func (l *Lake) lockPath(name string) string { return l.path(filepath.Join(locksFolder, name)) }

// makeFolders makes the lake, if need be, and what every writer needs in it.
func (l *Lake) makeFolders() error {
	return errors.Join(MakePrivateDir(l.dir), l.disk.MkdirAll(l.path(locksFolder)), l.disk.MkdirAll(l.path(retiredFolder)))
}

// LockAll keeps runs out of every cluster, also of one that does not exist yet, until
// unlock is called. This Lake can still lock its clusters.
func (l *Lake) LockAll() (unlock func(), err error) {
	if err := l.makeFolders(); err != nil {
		return nil, err
	}
	l.allClusters, err = TryLock(l.lockPath(allClustersLock), Exclusive)
	if errors.Is(err, ErrLocked) {
		return nil, fmt.Errorf("%w of the lake; try again when it has finished", err)
	}
	return func() {
		l.allClusters.Close()
		l.allClusters = nil
	}, err
}

// ExcludeErasing keeps out whoever needs [Lake.LockAll], until the lock is closed.
func (l *Lake) ExcludeErasing() (*Lock, error) {
	lock, err := TryLock(l.lockPath(allClustersLock), Shared)
	if errors.Is(err, ErrLocked) {
		return nil, fmt.Errorf("%w of the lake, to forget or prune; try again when it has finished", err)
	}
	return lock, err
}

// TakeTurn waits until nobody else looks at other clusters to decide on a commit. The lock
// is nil for a cluster that is only inspected.
func (c *Cluster) TakeTurn(ctx context.Context) (lock *Lock, err error) {
	if c.writable {
		lock, err = c.lake.takeTurn(ctx)
	}
	return lock, err
}

func (l *Lake) takeTurn(ctx context.Context) (*Lock, error) {
	if err := l.disk.MkdirAll(l.path(locksFolder)); err != nil {
		return nil, err
	}
	return WaitForLock(ctx, l.lockPath(turnLock), Exclusive)
}

// keepRetired keeps the files that commits replace from being deleted, until the lock
// is closed. A reader goes on without it if it cannot be had, as in a copy of a lake.
func (l *Lake) keepRetired() *Lock {
	// Whoever holds it is deleting files, unless that process has been suspended.
	const patience = 10 * time.Second
	if !l.exists(filepath.Join(locksFolder, readersLock)) {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	lock, _ := WaitForLock(ctx, l.lockPath(readersLock), Shared)
	return lock
}

// removeRetired deletes the files that commits have replaced. While anybody reads the
// lake it leaves them for a later call, unless they must go.
func (l *Lake) removeRetired(mustGo bool) error {
	lock, err := TryLock(l.lockPath(readersLock), Exclusive)
	if err != nil && !mustGo {
		return nil //nolint:nilerr // A reader never makes a run fail.
	}
	defer lock.Close()
	names := namesIn(l.path(retiredFolder))
	for _, name := range names {
		if err := unlessAbsent(l.disk.Remove(l.path(filepath.Join(retiredFolder, name)))); err != nil {
			return err
		}
	}
	if mustGo {
		return l.disk.SyncDir(l.path(retiredFolder))
	}
	return nil
}

// RemoveScratch removes a folder in which the tasks of a killed run may still be making
// files. It first renames the folder, so that they can make no more.
func RemoveScratch(dir string) error {
	doomed := filepath.Join(filepath.Dir(dir), "."+filepath.Base(dir)+".removed")
	if err := os.RemoveAll(doomed); err != nil {
		return err
	}
	if err := os.Rename(dir, doomed); err != nil {
		return unlessAbsent(err)
	}
	return os.RemoveAll(doomed)
}
