package saved

import (
	"cmp"
	"os"
	"path/filepath"
	"syscall"

	"bezel/approval/disk"
)

// Folder is a path, and what tells the folder there from others once it has been renamed.
type Folder struct {
	Path   string `json:"path"`
	Device uint64 `json:"device,omitempty"`
	Inode  uint64 `json:"inode,omitempty"`
}

// FolderAt returns the folder that is at a path now.
func FolderAt(path string) Folder {
	info, err := os.Stat(path)
	if err != nil {
		return Folder{Path: path}
	}
	stat := info.Sys().(*syscall.Stat_t)
	return Folder{path, uint64(stat.Dev), stat.Ino} //nolint:unconvert // it is signed on macOS
}

// Is reports whether two are the same folder, under whatever names.
func (f Folder) Is(other Folder) bool {
	return f.Inode != 0 && f.Device == other.Device && f.Inode == other.Inode
}

// follow finds a folder that has been renamed, above the working folder that moved with it.
func (f Folder) follow(dir string) Folder {
	now := FolderAt(f.Path)
	if f.Inode == 0 || f.Is(now) {
		return now
	}
	for dir = disk.Real(disk.OS{}, dir); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if above := FolderAt(dir); f.Is(above) {
			return above
		}
	}
	return f
}

// Follow returns the session with its gem where that is now, given where the session works.
func (s Session) Follow(dir string) Session {
	root := s.Root.follow(dir)
	if root.Path != s.Root.Path {
		s.FormerRoot = cmp.Or(s.FormerRoot, s.Root.Path)
	}
	if s.Tree == s.Root {
		s.Tree = root
	} else {
		s.Tree = s.Tree.follow(dir)
	}
	s.Root = root
	return s
}
