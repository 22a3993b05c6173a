package invoice

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/load"
)

// ErrWarned is returned, with the invoice, if closing a month would need force.
var ErrWarned = errors.New("the invoice may be wrong")

// ErrNeedsZone is returned for the first closing in a lake that has no one zone.
var ErrNeedsZone = errors.New("the lake's clusters differ in zone; say once where months begin, with --timezone")

// Close stores the invoice of a month, durably and once. It returns the stored invoice,
// also if the month was closed before.
//
// Closers take turns, and each reads the ledger in its turn. A forget or prune that is
// under way gives [load.ErrLocked].
func Close(ctx context.Context, r Request, month calendar.Month, disk load.Disk) (*Invoice, error) {
	// A folder without rates may be a mistyped one, in which nothing should be made.
	if _, _, err := r.open(month); err != nil {
		return nil, err
	}
	unlock, err := r.lock(ctx, disk)
	if err != nil {
		return nil, err
	}
	defer unlock()
	in, b, err := r.open(month)
	switch {
	case err != nil:
		return nil, err
	case in != nil:
		in.notef("%s was closed before, and stays as it is", month)
		err = syncFolders(disk, in.Path) // The closer may have been stopped just before this step.
	default:
		in, err = b.close(ctx, month, r.Force, disk)
	}
	if err != nil {
		return in, err
	}
	if err := b.ledger.remember(ctx, r.Source.Lake); err != nil {
		in.notef("the lake cannot remember this, so keep giving --site: %v", err)
	}
	return in, nil
}

func (b *books) close(ctx context.Context, month calendar.Month, force bool, disk load.Disk) (*Invoice, error) {
	switch {
	case !b.isZoneSettled:
		return nil, ErrNeedsZone
	case !b.isOver(month):
		return nil, fmt.Errorf("%s is not over in %s, so it cannot be closed; leave out --close to see it so far", month, b.zone)
	case b.next != 0 && month != b.next:
		return nil, fmt.Errorf("months close in order, and the next is %s", b.next)
	}
	in, memo, err := b.draft(ctx, month)
	if err != nil {
		return nil, err
	}
	in.noteAdjustments()
	if len(in.Warnings)+len(in.Guards) > 0 && !force {
		return in, ErrWarned
	}
	if err := b.ledger.store(disk, in); err != nil {
		return nil, fmt.Errorf("cannot store the invoice (%w); give the command again", err)
	}
	in.notef("closed %s as %s; back it up, since it cannot be remade from the logs", month, in.Path)
	if err := errors.Join(b.ledger.keepSite(disk, b.site), b.ledger.writeMemo(disk, memo)); err != nil {
		in.notef("the next invoice will read all closed months again: %v", err)
	}
	return in, nil
}

// lock waits for other closers, and then keeps forget and prune out.
func (r Request) lock(ctx context.Context, disk load.Disk) (unlock func(), err error) {
	dir := filepath.Join(r.siteDir(), invoicesFolder)
	if err := disk.MkdirAll(dir); err != nil {
		return nil, fmt.Errorf("cannot store the invoice: %w", err)
	}
	turn, err := load.WaitForLock(ctx, filepath.Join(dir, lockFile), load.Exclusive)
	if err != nil {
		return nil, fmt.Errorf("cannot store the invoice: %w", err)
	}
	// A lake that no run of this release has written to may lack that lock.
	erasing, err := r.Source.Lake.ExcludeErasing()
	unlock = func() {
		erasing.Close()
		turn.Close()
	}
	if errors.Is(err, load.ErrLocked) {
		unlock()
		return nil, err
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
	if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
		return &fs.PathError{Op: "create", Path: path, Err: fs.ErrExist}
	}
	// The details go first. Without the invoice they count for nothing.
	file := stored{in.Month, path, content}
	in.details.Invoice, in.details.Letterhead = checksumOf(file), in.Letterhead
	if err := l.writeDetails(disk, in.Month, in.details); err != nil {
		return err
	}
	if err := load.WriteAtomically(disk, path, content); err != nil {
		return err
	}
	if err := syncFolders(disk, path); err != nil {
		return err
	}
	// A spreadsheet then does not save over it. Not every file system has modes.
	if info, err := os.Stat(path); err == nil {
		_ = os.Chmod(path, info.Mode()&^0o222)
	}
	in.Path = path
	l.Zone, l.closed = in.Zone, append(l.closed, file)
	return nil
}

func (l *Ledger) writeMemo(disk load.Disk, m *memo) error {
	m.Invoices = l.hash()
	content, err := json.Marshal(m)
	if err != nil {
		return err
	}
	return load.WriteAtomically(disk, filepath.Join(l.dir, memoFile), content)
}

// syncFolders makes an invoice's name durable, and that of its folder, which may be new.
func syncFolders(disk load.Disk, path string) error {
	folder := filepath.Dir(path)
	return errors.Join(disk.SyncDir(folder), disk.SyncDir(filepath.Dir(folder)))
}
