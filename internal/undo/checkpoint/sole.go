package checkpoint

import (
	"os"
	"runtime"
	"syscall"
)

// markSole finds the files that the call did not make, and that an undo would not put back where they came from.
func (c *comparison) markSole(list []Change) {
	digests, sizes, unkept := map[string]bool{}, map[int64]bool{}, map[string]bool{}
	for _, change := range list {
		switch before := change.Before; {
		case before.Missed != "":
			unkept[before.inode()] = before.Stamp != ""
		case before.Digest != "":
			digests[before.Digest] = true
		case before.Git != nil: // too large to read
			sizes[before.Size] = true
		}
	}
	for i, change := range list {
		after := change.After
		if after.Kind != File || change.Before.inode() == after.inode() || digests[after.Digest] || sizes[after.Size] {
			continue
		}
		path := string(change.Path)
		list[i].Sole = c.predates(path) || unkept[after.inode()] && bornAt(path).Before(c.since)
	}
}

// predates reports whether a file with no other name was made and last written before the call.
func (c *comparison) predates(path string) bool {
	info, err := os.Lstat(path)
	if err != nil || info.Sys().(*syscall.Stat_t).Nlink > 1 {
		return false
	}
	born := bornAt(path)
	backdated := runtime.GOOS == "darwin" && born.Equal(info.ModTime()) // there, to set an earlier time, as tar does, moves the birth too
	return !born.IsZero() && !backdated && born.Before(c.since) && info.ModTime().Before(c.since)
}
