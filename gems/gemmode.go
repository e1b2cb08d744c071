package gems

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"bezel/approval"
	"bezel/approval/disk"
	"bezel/approval/gitrepo"
	"bezel/internal/jsonfile"
	"bezel/internal/textfile"
)

// SetGemMode is WriteGemMode for a caller that has nobody to tell.
func (s *Store) SetGemMode(root string, mode approval.Mode) error {
	_, err := s.WriteGemMode(root, mode)
	return err
}

// WriteGemMode writes a gem's mode, or removes it, and returns anything else that the user should know.
// The user chose the mode, so it is trusted; nothing else in the file becomes so.
func (s *Store) WriteGemMode(root string, mode approval.Mode) (note string, err error) {
	file := projectFile(root, filepath.Join(root, crystlFile))
	if _, err := file.load(s); err != nil && !errors.Is(err, errGap) {
		return "", fmt.Errorf("%w; it is left as it was", err)
	}
	creates := mode != "" && !disk.Exists(disk.OS{}, file.path)
	// Trust in the new mode comes first and the old one's goes last, so that there is no moment with neither.
	claim := newClaim(Gem{Root: root, Tree: root}, Record{}, file.path, mode, nil)
	const key, next = crystlFile + " mode", crystlFile + " mode next"
	if err := s.EditRecord(root, func(r *Record) { r.Trusted[next] = claim.Fingerprint }); err != nil {
		return "", err
	}
	unwritten := file.update(s, func(data []byte) ([]byte, error) { return withMode(data, mode) })
	err = s.EditRecord(root, func(r *Record) {
		delete(r.Trusted, next)
		if unwritten != nil {
			return
		}
		maps.DeleteFunc(r.Trusted, func(name, _ string) bool { return strings.HasPrefix(name, key) })
		if mode != "" {
			r.Trusted[key] = claim.Fingerprint
		}
	})
	if unwritten == nil && creates {
		note = hideFromGit(root)
	}
	return note, cmp.Or(unwritten, err)
}

func withMode(data []byte, mode approval.Mode) ([]byte, error) {
	object, err := jsonfile.Parse(data)
	switch {
	case err != nil || mode == "" && !member(object, modeKey).Exists():
		return data, err
	case mode == "":
		object.Delete(spelling(object, modeKey))
	default:
		object.Set(spelling(object, modeKey), mode.Stored())
	}
	return object.Bytes(), nil
}

// hideFromGit keeps "git stash -u" from changing a gem's mode, and "git add -A" from committing it. It says what it did.
func hideFromGit(root string) string {
	repo, ok := gitrepo.At(disk.OS{}, root)
	if !ok {
		return ""
	}
	const pattern = "/" + crystlFile
	path := filepath.Join(repo.CommonDir, "info/exclude")
	text, err := textfile.Read(path)
	if err == nil && !slices.Contains(strings.Fields(string(text)), pattern) {
		if len(text) > 0 && !bytes.HasSuffix(text, []byte("\n")) {
			text = append(text, '\n')
		}
		err = textfile.Write(path, append(text, pattern+"\n"...), 0o644)
	}
	if err != nil {
		return fmt.Sprintf("git may stash or commit %s, which sets the mode: %v", crystlFile, err)
	}
	return fmt.Sprintf("%s is listed in git's info/exclude, so that git neither stashes nor commits it; to share it, use git add -f", crystlFile)
}
