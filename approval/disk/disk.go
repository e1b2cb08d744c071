// Package disk is the read-only view of the file system that policy is judged against.
package disk

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

// Disk is all that the judge may do to the machine.
type Disk interface {
	Stat(name string) (fs.FileInfo, error)
	Lstat(name string) (fs.FileInfo, error)
	Readlink(name string) (string, error)
	ReadDir(name string) ([]fs.DirEntry, error)
	ReadFile(name string) ([]byte, error)
}

// OS is the real file system.
type OS struct{}

func (OS) Stat(name string) (fs.FileInfo, error)      { return os.Stat(name) }
func (OS) Lstat(name string) (fs.FileInfo, error)     { return os.Lstat(name) }
func (OS) Readlink(name string) (string, error)       { return os.Readlink(name) }
func (OS) ReadDir(name string) ([]fs.DirEntry, error) { return os.ReadDir(name) }

const maxFile = 32 << 20

// ReadFile reads a regular file. An agent chooses many of these names, and a pipe or a device would never end.
func (OS) ReadFile(name string) ([]byte, error) {
	info, err := os.Stat(name)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is not a regular file", name)
	case info.Size() > maxFile:
		return nil, fmt.Errorf("%s is larger than %d MiB", name, maxFile>>20)
	}
	file, err := os.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, maxFile))
}

// Missing reports whether an error says that nothing has that name.
func Missing(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) || errors.Is(err, syscall.ENAMETOOLONG)
}

// IsDir reports whether a name leads to a folder.
func IsDir(d Disk, name string) bool {
	info, err := d.Stat(name)
	return err == nil && info.IsDir()
}

// Exists reports whether anything, a dangling link included, has that name.
func Exists(d Disk, name string) bool {
	_, err := d.Lstat(name)
	return err == nil
}

const (
	maxLinks = 40
	maxPath  = 4096
)

// Resolve follows every link in an absolute path as the kernel would, before applying "..".
// Unlike filepath.EvalSymlinks it goes on through dangling links and parts that do not exist yet.
func Resolve(d Disk, path string) (string, error) {
	if len(path) > maxPath || strings.ContainsRune(path, 0) {
		return "", errors.New("it is not a valid path")
	}
	resolved, links := "/", 0
	for path != "" {
		var part string
		part, path, _ = strings.Cut(path, "/")
		next := filepath.Join(resolved, part)
		if part == "" || part == "." || part == ".." {
			resolved = next
			continue
		}
		info, err := d.Lstat(next)
		if err != nil && !Missing(err) {
			return "", err
		}
		if err != nil || info.Mode()&fs.ModeSymlink == 0 {
			resolved = next
			continue
		}
		links++
		if links > maxLinks {
			return "", errors.New("its links form a loop")
		}
		target, err := d.Readlink(next)
		if err != nil {
			return "", err
		}
		if filepath.IsAbs(target) {
			resolved = "/"
		}
		path = target + "/" + path
	}
	return resolved, nil
}

// Real is Resolve for a folder that Bezel itself names: one that does not resolve stays as written.
func Real(d Disk, path string) string {
	if resolved, err := Resolve(d, path); err == nil && path != "" {
		return resolved
	}
	return path
}

// Below returns a clean path relative to dir, if it is dir or lies within it. It compares names alone.
func Below(dir, path string) (string, bool) {
	if dir == "" {
		return "", false
	}
	if path == dir {
		return ".", true
	}
	return strings.CutPrefix(path, strings.TrimSuffix(dir, "/")+"/")
}

// Within reports whether a clean path is dir or lies within it.
func Within(dir, path string) bool {
	_, ok := Below(dir, path)
	return ok
}
