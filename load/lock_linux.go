package load

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// lockAcrossNodes takes an fcntl lock that, like flock's, belongs to the open file. So
// the two have one owner on NFS and Lustre, which make one kind of them.
func lockAcrossNodes(file *os.File, mode LockMode) error {
	whole := unix.Flock_t{Type: unix.F_WRLCK}
	if mode == Shared {
		whole.Type = unix.F_RDLCK
	}
	err := unix.FcntlFlock(file.Fd(), unix.F_OFD_SETLK, &whole)
	if errors.Is(err, unix.EINVAL) {
		return nil // Linux before 3.15 has no such lock.
	}
	return err
}

func unlockAcrossNodes(file *os.File) {
	_ = unix.FcntlFlock(file.Fd(), unix.F_OFD_SETLK, &unix.Flock_t{Type: unix.F_UNLCK}) // Closing the file ends it otherwise.
}
