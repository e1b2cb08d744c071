package checkpoint

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

// known is a file that has been read, and need not be again while its stamp stays.
type known struct {
	stamp, digest string
	used          time.Time
}

func stampOf(info fs.FileInfo) string {
	return fmt.Sprintf("%x-%x-%x-%x", info.Size(), info.ModTime().UnixNano(), changedAt(info).UnixNano(), info.Sys().(*syscall.Stat_t).Ino)
}

func (v Version) inode() string { return v.Stamp[strings.LastIndex(v.Stamp, "-")+1:] }

// tick is how coarse a file's times may be. A second change within one would leave its stamp as it is.
func tick(info fs.FileInfo) time.Duration {
	if changedAt(info).Nanosecond() == 0 {
		return 2 * time.Second
	}
	return 12 * time.Millisecond
}

func (s *Store) copyOf(digest string) string {
	return filepath.Join(s.folder("copies"), digest[:min(len(digest), 2)], filepath.Base(digest))
}

// renew marks a copy as in use, and reports whether it is there.
func (s *Store) renew(digest string, size int64) bool {
	info, err := os.Lstat(s.copyOf(digest))
	return err == nil && info.Size() == size && os.Chtimes(s.copyOf(digest), time.Time{}, time.Now()) == nil
}

// recall returns the digest of a file whose copy the store has already, or "".
func (s *Store) recall(path string, v Version) string {
	s.mu.Lock()
	k, found := s.known[path]
	if found {
		s.known[path] = known{k.stamp, k.digest, time.Now()}
	}
	s.mu.Unlock()
	if k.stamp != v.Stamp || !s.renew(k.digest, v.Size) {
		return ""
	}
	return k.digest
}

// keep copies a file into the store.
func (s *Store) keep(ctx context.Context, path string) (digest string, size int64, err error) {
	file, err := s.temporary()
	if err != nil {
		return "", 0, err
	}
	began := time.Now()
	digest, size, info, err := digestInto(ctx, file, path)
	if err := s.place(file, s.copyOf(digest), size, err); err != nil {
		return "", 0, err
	}
	if began.Sub(changedAt(info)) > tick(info) {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.known[path] = known{stampOf(info), digest, began}
	}
	return digest, size, nil
}

// digestInto reads a regular file, as far as it went when it was opened.
func digestInto(ctx context.Context, out io.Writer, path string) (digest string, size int64, info fs.FileInfo, err error) {
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NOFOLLOW|syscall.O_NONBLOCK, 0)
	if err != nil {
		return "", 0, nil, err
	}
	defer file.Close()
	stop := context.AfterFunc(ctx, func() { file.Close() })
	defer stop()
	info, err = file.Stat()
	if err != nil {
		return "", 0, nil, cmp.Or(ctx.Err(), err)
	}
	hash := sha256.New()
	size, err = io.Copy(io.MultiWriter(out, hash), io.LimitReader(file, info.Size()))
	if err != nil {
		return "", 0, nil, cmp.Or(ctx.Err(), err)
	}
	return hex.EncodeToString(hash.Sum(nil)), size, info, nil
}

func digestOf(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }

// Contents passes on what some files held, or why that cannot be had. Only one is in memory at a time.
func (s *Store) Contents(ctx context.Context, versions []Version, each func(at int, data []byte, err error)) {
	checked := func(at int, data []byte, err error) {
		if want := versions[at].Digest; err == nil && want != "" && digestOf(data) != want {
			err = errors.New("its copy is damaged")
		}
		each(at, data, err)
	}
	inGit := map[Name][]int{}
	for at, v := range versions {
		switch {
		case v.Kind != File:
		case v.Missed != "":
			each(at, nil, errors.New(v.Missed))
		case v.Git != nil:
			inGit[v.Git.Repo] = append(inGit[v.Git.Repo], at)
		default:
			data, err := os.ReadFile(s.copyOf(v.Digest))
			if err != nil {
				err = errors.New("its copy is gone")
			}
			checked(at, data, err)
		}
	}
	for repo, places := range inGit {
		s.fromGit(ctx, repo, versions, places, checked)
	}
}
