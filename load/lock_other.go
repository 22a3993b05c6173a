//go:build !linux

package load

import "os"

// lockAcrossNodes has nothing to add where flock and fcntl take the same lock, as on macOS.
func lockAcrossNodes(*os.File, LockMode) error { return nil }

func unlockAcrossNodes(*os.File) {}
