package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os/user"
	"path/filepath"
	"strconv"

	"golang.org/x/sys/unix"
)

// explainDenial returns a clause that says who owns the file or folder that was in the way, or ""
// if err is of another kind. A new lake is closed to others, and one run as root leaves folders
// in which the lake's owner cannot write.
func explainDenial(err error) string {
	denied, hasPath := errors.AsType[*fs.PathError](err)
	if !hasPath || !errors.Is(denied, fs.ErrPermission) {
		return ""
	}
	var stat unix.Stat_t
	path := denied.Path
	for unix.Stat(path, &stat) != nil {
		if path == filepath.Dir(path) {
			return ""
		}
		path = filepath.Dir(path)
	}
	owner := strconv.FormatUint(uint64(stat.Uid), 10)
	if known, err := user.LookupId(owner); err == nil {
		owner = known.Username
	}
	return fmt.Sprintf("; %s belongs to %s and has mode %#o, so run etl as that user, or change it with chmod or chown -R",
		path, owner, fs.FileMode(stat.Mode).Perm())
}
