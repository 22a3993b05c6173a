package invoice

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/joblake/joblake/load"
)

// ErrWarned is returned, with the invoice, if closing a month would need force.
var ErrWarned = errors.New("the invoice may be wrong")

// Close stores the invoice of a month, durably and once. It returns the stored invoice,
// also if the month was closed before.
//
// Closers take turns, and each reads the ledger in its turn. No run or erasure can
// commit meanwhile; one that is under way gives [load.ErrLocked].
func Close(ctx context.Context, r Request, month Month, force bool, disk load.Disk) (*Invoice, error) {
	// A folder without rates may be a mistyped one, in which nothing should be made.
	if _, _, err := r.open(month); err != nil {
		return nil, err
	}
	unlock, err := r.lock(ctx, disk)
	if err != nil {
		return nil, err
	}
	defer unlock()
	closed, b, err := r.open(month)
	if err != nil {
		return nil, err
	}
	if closed != nil {
		closed.notef("%s was closed before, and stays as it is", month)
		// The closer may have been stopped just before this step.
		return closed, syncFolders(disk, closed.Path)
	}
	switch {
	case !b.isOver(month):
		return nil, fmt.Errorf("%s is not over in %s, so it cannot be closed; leave out --close to see it so far", month, b.zone)
	case b.next != 0 && month != b.next:
		return nil, fmt.Errorf("months close in order, and the next is %s", b.next)
	}
	in, memo, err := b.draft(ctx, month)
	if err != nil {
		return nil, err
	}
	if len(in.Warnings) > 0 && !force {
		return in, ErrWarned
	}
	if err := b.ledger.store(disk, in); err != nil {
		return nil, fmt.Errorf("cannot store the invoice (%w); give the command again", err)
	}
	in.notef("closed %s as %s; back it up, since it cannot be remade from the logs", month, in.Path)
	if err := b.ledger.writeMemo(disk, memo); err != nil {
		in.notef("the next invoice will read all closed months again: %v", err)
	}
	return in, nil
}

// lock waits for other closers, and then keeps runs out of every cluster.
func (r Request) lock(ctx context.Context, disk load.Disk) (unlock func(), err error) {
	const retryDelay = 50 * time.Millisecond
	dir := Dir(r.siteDir())
	if err := disk.MkdirAll(dir); err != nil {
		return nil, fmt.Errorf("cannot store the invoice: %w", err)
	}
	// NFS grants an exclusive lock only on a file that is open for writing.
	turn := flock.New(filepath.Join(dir, lockFile), flock.SetFlag(os.O_CREATE|os.O_RDWR), flock.SetPermissions(0o666))
	if _, err := turn.TryLockContext(ctx, retryDelay); err != nil {
		return nil, fmt.Errorf("cannot lock %s: %w", turn.Path(), err)
	}
	var held []*load.Cluster
	unlock = func() {
		for _, cluster := range held {
			cluster.Close()
		}
		turn.Close()
	}
	for _, name := range r.Source.Clusters {
		cluster, err := r.Source.Lake.Inspect(name, true)
		if err != nil {
			unlock()
			return nil, err
		}
		held = append(held, cluster)
	}
	return unlock, nil
}

// store adds an invoice to the ledger, whose lock the caller holds.
func (l *Ledger) store(disk load.Disk, in *Invoice) error {
	path := l.path(in.Month)
	content, err := encode(*in)
	if err != nil {
		return err
	}
	if err := write(disk, path, content, false); err != nil {
		return err
	}
	if err := syncFolders(disk, path); err != nil {
		return err
	}
	// A spreadsheet then does not save over it. Not every file system has modes.
	if info, err := os.Stat(path); err == nil {
		_ = os.Chmod(path, info.Mode()&^0o222)
	}
	in.Path, l.closed = path, append(l.closed, stored{in.Month, path, content})
	return nil
}

func (l *Ledger) writeMemo(disk load.Disk, m *memo) error {
	m.Invoices = l.hash()
	content, err := json.Marshal(m)
	if err != nil {
		return err
	}
	return write(disk, filepath.Join(l.dir, memoFile), content, true)
}

// write lets path appear only once all its content is durable.
func write(disk load.Disk, path string, content []byte, mayReplace bool) error {
	temporary := filepath.Join(filepath.Dir(path), ".unfinished")
	file, err := disk.Create(temporary)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	if _, err := os.Lstat(path); !mayReplace && !errors.Is(err, fs.ErrNotExist) {
		return &fs.PathError{Op: "create", Path: path, Err: fs.ErrExist}
	}
	return disk.Rename(temporary, path)
}

// syncFolders makes an invoice's name durable, and that of its folder, which may be new.
func syncFolders(disk load.Disk, path string) error {
	folder := filepath.Dir(path)
	return errors.Join(disk.SyncDir(folder), disk.SyncDir(filepath.Dir(folder)))
}
