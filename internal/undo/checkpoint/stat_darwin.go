package checkpoint

import (
	"io/fs"
	"os"
	"syscall"
	"time"
)

func changedAt(info fs.FileInfo) time.Time {
	return time.Unix(info.Sys().(*syscall.Stat_t).Ctimespec.Unix())
}

// bornAt returns the zero time where the file system does not say.
func bornAt(path string) time.Time {
	info, err := os.Lstat(path)
	if err != nil {
		return time.Time{}
	}
	return time.Unix(info.Sys().(*syscall.Stat_t).Birthtimespec.Unix())
}
