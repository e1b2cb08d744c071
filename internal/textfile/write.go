package textfile

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/google/renameio/v2"

	"bezel/approval/disk"
)

// Write replaces a file in one step. A symbolic link stays one, and a file that exists keeps its mode.
func Write(path string, data []byte, mode fs.FileMode) error {
	return write(path, data, mode, func() error { return nil })
}

// ErrChanged says that somebody else has saved the file.
var ErrChanged = errors.New("it has been changed meanwhile")

// Replace is Write for a file that must still hold what was read. An editor takes no lock, so it looks after all that is slow.
func Replace(path string, read, data []byte, mode fs.FileMode) error {
	return write(path, data, mode, func() error {
		now, err := Read(path)
		if err == nil && !bytes.Equal(now, read) {
			return ErrChanged
		}
		return err
	})
}

func write(path string, data []byte, mode fs.FileMode, lastLook func() error) error {
	target := disk.Real(disk.OS{}, path)
	dir := filepath.Dir(target)
	err := os.MkdirAll(dir, mode|mode&0o444>>2)
	if err == nil {
		Sweep(dir, filepath.Base(target))
		unlock, _ := lockFolder(dir, syscall.LOCK_SH) // without it a sweep could fail this write, and no worse
		defer unlock()
		err = swap(target, data, mode, lastLook)
	}
	if err != nil {
		return fmt.Errorf("cannot write %s, which is left as it was: %w", path, err)
	}
	return nil
}

func swap(target string, data []byte, mode fs.FileMode, lastLook func() error) error {
	file, err := renameio.NewPendingFile(target, renameio.WithPermissions(mode), renameio.WithExistingPermissions(), renameio.WithTempDir(filepath.Dir(target)))
	if err != nil {
		return err
	}
	defer func() { _ = file.Cleanup() }() // or else Sweep does
	_, err = file.Write(data)
	if err == nil {
		err = errors.Join(file.Sync(), file.Close())
	}
	if err == nil {
		err = lastLook()
	}
	if err != nil {
		return err
	}
	return os.Rename(file.Name(), target)
}

// Sweep removes the temporary files that killed writers left in a folder, for the files that a pattern matches.
// It leaves a folder alone while a write is under way there.
func Sweep(dir, pattern string) {
	entries, _ := os.ReadDir(dir) // a folder that cannot be listed cannot be swept
	var left []string
	for _, entry := range entries {
		if temporaryFor(pattern, entry.Name()) {
			left = append(left, filepath.Join(dir, entry.Name()))
		}
	}
	if len(left) == 0 {
		return
	}
	unlock, locked := lockFolder(dir, syscall.LOCK_EX)
	defer unlock()
	if !locked {
		return
	}
	for _, path := range left {
		_ = os.Remove(path) // the next sweep tries again
	}
}

// temporaryFor recognises renameio's names: a dot, the file's name, and a long random number.
func temporaryFor(pattern, name string) bool {
	const fewestDigits = 9
	rest, hidden := strings.CutPrefix(name, ".")
	target := strings.TrimRight(rest, "0123456789")
	matches, _ := filepath.Match(pattern, target)
	return hidden && matches && len(rest)-len(target) >= fewestDigits
}

func lockFolder(dir string, how int) (unlock func(), locked bool) {
	folder, err := os.Open(dir)
	if err != nil {
		return func() {}, false
	}
	return func() { folder.Close() }, syscall.Flock(int(folder.Fd()), how|syscall.LOCK_NB) == nil
}
