package checkpoint

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"bezel/internal/undo/gitview"
)

// Committed is a file that git can give back.
type Committed struct {
	Repo   Name   `json:"repo"`
	Object string `json:"object"`
	Form   form   `json:"form,omitempty"`
}

// form is how a working file differs from its object.
type form string

const (
	asStored  form = ""
	withCRLF  form = "crlf"
	largeFile form = "lfs"
)

func (c Committed) convert(data []byte) ([]byte, error) {
	switch c.Form {
	case withCRLF:
		return bytes.ReplaceAll(bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n")), []byte("\n"), []byte("\r\n")), nil
	case largeFile:
		digest, _ := pointsAt(data)
		return os.ReadFile(filepath.Join(string(c.Repo), "lfs/objects", digest[:2], digest[2:4], digest))
	}
	return data, nil
}

// pointsAt reads what Git LFS commits in a file's place.
func pointsAt(data []byte) (digest string, size int64) {
	_, _ = fmt.Sscanf(string(data[:min(len(data), 200)]), "version https://git-lfs.github.com/spec/v1\noid sha256:%s\nsize %d", &digest, &size)
	if len(digest) != 2*sha256.Size || strings.Trim(digest, "0123456789abcdef") != "" {
		return strings.Repeat("0", 2*sha256.Size), 0
	}
	return digest, size
}

// describe completes the version of a file from its object, in whichever form has the size that the working file had.
func (v *Version) describe(data []byte, size int64) {
	large, largeSize := pointsAt(data)
	crlf, _ := Committed{Form: withCRLF}.convert(data)
	switch {
	case size == 0 || size == int64(len(data)):
	case size == largeSize:
		v.Git.Form, v.Digest, v.Size = largeFile, large, size
		return
	case size == int64(len(crlf)):
		v.Git.Form, data = withCRLF, crlf
	case size < int64(len(data)) || size > int64(len(crlf)) || bytes.IndexByte(data, 0) >= 0:
		v.Git, v.Missed = nil, "git has it only through a filter, which Bezel does not run"
		return
	} // what is left had both kinds of line end, and gets git's
	v.Digest, v.Size = digestOf(data), int64(len(data))
}

// committed returns how some paths stood that were as their commit had them, and what the index knew of them.
// It leaves out those that git did not look at.
func (o *Open) committed(l *looker, r *Repo, view *gitview.View, paths []string) (map[string]Version, map[string]gitview.Indexed, error) {
	entries, err := view.Committed(l.ctx, r.Commit, paths)
	if err != nil {
		return nil, nil, err
	}
	var tracked, objects []string
	versions := map[string]Version{}
	for _, path := range paths {
		switch entry, found := entries[path]; {
		case !found:
			versions[path] = Version{}
		case entry.Mode == gitview.Folder:
			versions[path] = Version{Kind: Folder, Mode: 0o755}
		case entry.Mode != gitview.Submodule:
			tracked = append(tracked, path)
		}
	}
	indexed := r.indexed(l.ctx, view, tracked)
	tracked = slices.DeleteFunc(tracked, func(path string) bool {
		entry := entries[path]
		if indexed[path].Skipped {
			return true
		}
		v := Version{Kind: File, Mode: 0o644, Size: entry.Size, Git: &Committed{Repo: r.CommonDir, Object: entry.Object}}
		if entry.Mode == gitview.Executable {
			v.Mode = 0o755
		}
		versions[path] = v
		return entry.Size > l.largest
	})
	for _, path := range tracked {
		objects = append(objects, entries[path].Object)
	}
	return versions, indexed, view.Blobs(l.ctx, objects, func(at int, data []byte) {
		path := tracked[at]
		v, size := versions[path], indexed[path].Size
		if indexed[path].Object != objects[at] {
			size = 0
		}
		v.describe(data, size)
		if entries[path].Mode == gitview.Link {
			v = Version{Kind: Link, Target: Name(data)}
		}
		versions[path] = v
	})
}

// indexed reads the index as it stood or, for a checkpoint that an earlier process began, as it stands.
func (r *Repo) indexed(ctx context.Context, view *gitview.View, paths []string) map[string]gitview.Indexed {
	if r.index == nil {
		r.index, _ = view.Index()
	}
	if r.index == nil || len(paths) == 0 {
		return nil
	}
	indexed, _ := view.Indexed(ctx, r.index, paths) // without it, a file is taken to be as git stores it
	return indexed
}

// fromGit is Contents for the versions that one repository has.
func (s *Store) fromGit(ctx context.Context, repo Name, versions []Version, places []int, each func(at int, data []byte, err error)) {
	var objects []string
	for _, at := range places {
		objects = append(objects, versions[at].Git.Object)
	}
	had := make([]bool, len(places))
	view, err := s.view(&Repo{GitDir: repo, CommonDir: repo})
	if err == nil {
		_ = view.Blobs(ctx, objects, func(i int, data []byte) { // each that is missing is named below
			data, err := versions[places[i]].Git.convert(data)
			had[i] = true
			each(places[i], data, err)
		})
	}
	for i, at := range places {
		if !had[i] {
			each(at, nil, cmp.Or(err, errors.New("git no longer has it")))
		}
	}
}
