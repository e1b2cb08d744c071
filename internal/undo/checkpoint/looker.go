package checkpoint

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"bezel/approval/disk"
	"bezel/approval/paths"
)

const (
	megabyte = 1 << 20
	tooLarge = "it is larger than"
)

// looker looks at the disk for one moment. It follows no link, not even on the way to a path.
type looker struct {
	store    *Store
	ctx      context.Context
	versions map[string]Version
	largest  int64 // of one copy
	room     int64 // what is left for all
	free     int64 // what new copies may take of the disk
}

// look returns a looker, and what to call once a record names the copies that it has made.
func (s *Store) look(ctx context.Context) (l *looker, done func()) {
	settings, _ := s.gems.Settings() // a broken file is among the policy's faults
	l = &looker{
		store: s, ctx: ctx, versions: map[string]Version{"/": {Kind: Folder}},
		largest: int64(settings.CheckpointFileMB) * megabyte, room: capacity(settings), free: math.MaxInt64,
	}
	var volume syscall.Statfs_t
	if syscall.Statfs(s.gems.Dir, &volume) == nil && volume.Blocks > 0 {
		l.free = int64(volume.Bavail * uint64(volume.Bsize) / 2)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.busy[l] = time.Now()
	return l, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.busy, l)
	}
}

// at returns what stands at a path, without reading a file.
func (l *looker) at(path string) Version {
	v, seen := l.versions[path]
	if !seen {
		switch l.at(filepath.Dir(path)).Kind {
		case Folder:
			v = lstat(path)
		case Special:
			v.Kind = Special
		}
		l.versions[path] = v
	}
	return v
}

func lstat(path string) Version {
	info, err := os.Lstat(path)
	switch {
	case disk.Missing(err):
		return Version{}
	case err != nil:
	case info.IsDir():
		return Version{Kind: Folder, Mode: info.Mode().Perm()}
	case info.Mode().IsRegular():
		return Version{Kind: File, Mode: info.Mode().Perm(), Size: info.Size(), Stamp: stampOf(info)}
	case info.Mode()&fs.ModeSymlink != 0:
		if target, err := os.Readlink(path); err == nil {
			return Version{Kind: Link, Target: Name(target)}
		}
	}
	return Version{Kind: Special}
}

// read is at, with the digest of a file that is not too large.
func (l *looker) read(path string) Version {
	v := l.at(path)
	if v.Kind == File && v.Digest == "" && v.Size <= l.largest {
		v.Digest, _, _, _ = digestInto(l.ctx, io.Discard, path) // without one, its stamp tells
	}
	return v
}

// keep is at, with a copy of a file or the reason why there is none.
func (l *looker) keep(path string) Version {
	v := l.at(path)
	if v.Kind != File || v.Digest != "" || v.Missed != "" {
		return v
	}
	switch {
	case v.Size > l.largest:
		v.Missed = fmt.Sprintf("%s %d MB", tooLarge, l.largest/megabyte)
	case v.Size > l.room:
		v.Missed = "the store has no room for it"
	default:
		v = l.copy(path, v)
	}
	if v.Missed == "" {
		l.room -= v.Size
	}
	l.versions[path] = v
	return v
}

func (l *looker) copy(path string, v Version) Version {
	if l.ctx.Err() == nil {
		v.Digest = l.store.recall(path, v)
	}
	err := l.ctx.Err()
	switch {
	case v.Digest != "":
		return v
	case err != nil:
	case v.Size > l.free:
		err = syscall.ENOSPC
	default:
		v.Digest, v.Size, err = l.store.keep(l.ctx, path)
		l.free -= v.Size
	}
	if err != nil {
		v.Missed = why(err)
	}
	return v
}

// keepAll takes the smallest first, so that a limit spares the most.
func (l *looker) keepAll(paths []string) {
	for _, path := range slices.SortedFunc(slices.Values(paths), func(a, b string) int { return cmp.Compare(l.at(a).Size, l.at(b).Size) }) {
		l.keep(path)
	}
}

// Late is why a checkpoint lacks what could not be had in time.
const Late = "it was not ready in time"

func why(err error) string {
	errno, isSystem := errors.AsType[syscall.Errno](err)
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return Late
	case errno == syscall.ENOSPC || errno == syscall.EDQUOT:
		return "the disk is full"
	case isSystem:
		return errno.Error()
	}
	return err.Error()
}

// walk lists a folder and all in it, but for build output and repositories' own folders.
func (l *looker) walk(root string) (found []string, err error) {
	err = filepath.WalkDir(root, func(path string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.IsDir() && path != root && (paths.Regenerable(entry.Name()) || !l.store.covers(path)) {
			return fs.SkipDir
		}
		found = append(found, path)
		return l.ctx.Err()
	})
	return found, err
}

// covers reports whether a path is one that checkpoints keep and undo restores.
func (s *Store) covers(path string) bool {
	return filepath.IsAbs(path) && !strings.Contains(paths.Fold(path), "/.git/") && !disk.Within(s.own, path) &&
		(paths.Fold(filepath.Base(path)) != ".git" || !disk.IsDir(disk.OS{}, path))
}

// Now returns what stands at some paths.
func (s *Store) Now(ctx context.Context, list []string) []Version {
	l, done := s.look(ctx)
	defer done()
	versions := make([]Version, len(list))
	for i, path := range list {
		versions[i] = l.read(path)
		if !s.covers(path) {
			versions[i] = Version{Kind: Special}
		}
	}
	return versions
}
