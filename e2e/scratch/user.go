package scratch

import (
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/stretchr/testify/require"

	"bezel/approval/disk"
)

const nobody = 65534

// AsOrdinaryUser gives the home to a user with no privileges, if the tests run as root.
func (h *Home) AsOrdinaryUser() *Home {
	if os.Getuid() != 0 {
		return h
	}
	h.User = &syscall.Credential{Uid: nobody, Gid: nobody}
	require.NoError(h.T, os.Chmod(bin, 0o755))
	require.NoError(h.T, filepath.WalkDir(filepath.Dir(h.Dir), func(path string, _ fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		return os.Lchown(path, nobody, nobody)
	}))
	return h
}

// give hands a new file, and the folders that were made for it, to the home's user.
func (h *Home) give(path string) {
	for ; h.User != nil && disk.Within(h.Dir, path); path = filepath.Dir(path) {
		require.NoError(h.T, os.Lchown(path, int(h.User.Uid), int(h.User.Gid)))
	}
}
