// Package before reads a file as it stands before a call changes it, for a diff.
package before

import (
	"os"
	"path/filepath"
	"strings"

	"bezel/approval/disk"
	"bezel/bridge/wire"
	"bezel/internal/textfile"
)

// Read takes a path as a call in a folder spells it.
func Read(dir, path string) wire.FileState {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		path = filepath.Join(os.Getenv("HOME"), rest)
	} else if !filepath.IsAbs(path) && dir != "" {
		path = dir + "/" + path
	}
	if !filepath.IsAbs(path) {
		return wire.FileState{}
	}
	data, err := textfile.Read(path) // never a pipe or a device
	state := wire.FileState{Data: data, Exists: disk.Exists(disk.OS{}, path)}
	if err != nil {
		state.Problem = err.Error()
	}
	return state
}
