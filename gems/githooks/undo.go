package githooks

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"bezel/approval/disk"
	"bezel/approval/gitrepo"
	"bezel/internal/textfile"
)

// Undo restores the items that changed, and nothing else. What it replaces it first copies below kept, by its full path.
func (r Report) Undo(kept string) error {
	// All copies come first, so that a full disk stops it before it has changed anything.
	for _, path := range r.hooks {
		if link, err := os.Readlink(path); err == nil {
			err = textfile.Write(filepath.Join(kept, path)+".link", []byte(link+"\n"), 0o600)
			if err != nil {
				return err
			}
		} else if err := keepCopy(path, kept); err != nil {
			return err
		}
	}
	for _, file := range r.files {
		if err := keepCopy(file, kept); err != nil {
			return err
		}
	}
	var problems []error
	for _, file := range r.files {
		problems = append(problems, r.undoSettings(file))
	}
	for _, path := range r.hooks {
		problems = append(problems, r.undoHook(path))
	}
	return errors.Join(problems...)
}

func keepCopy(path, kept string) error {
	data, err := textfile.Read(path)
	if err != nil || data == nil {
		return err
	}
	return textfile.Write(filepath.Join(kept, path), data, 0o600)
}

func (r Report) undoHook(path string) error {
	if err := os.Remove(path); err != nil && !disk.Missing(err) {
		return err
	}
	was, existed := r.before.hooks[path]
	switch {
	case !existed:
		return nil
	case was.link != "":
		return os.Symlink(was.link, path)
	}
	if err := textfile.Write(path, []byte(was.content), was.mode|0o600); err != nil {
		return err
	}
	return os.Chmod(path, was.mode)
}

func (r Report) undoSettings(file string) error {
	data, err := textfile.Read(file)
	if err != nil {
		return err
	}
	before := string(r.before.settings[file])
	text := r.revert(file, string(data), before)
	same := func(a, b gitrepo.Setting) bool { return a.Key() == b.Key() && a.Value == b.Value }
	byKey := func(text string) []gitrepo.Setting {
		return slices.SortedStableFunc(slices.Values(gitrepo.Parse(file, text)), func(a, b gitrepo.Setting) int { return strings.Compare(a.Key(), b.Key()) })
	}
	if slices.EqualFunc(byKey(text), byKey(before), same) && comments(text) == comments(before) {
		text = before
		if r.before.settings[file] == nil {
			return os.Remove(file)
		}
	}
	return textfile.Write(file, []byte(text), 0o644)
}

func comments(text string) int { return strings.Count(text, "#") + strings.Count(text, ";") }

// revert takes the card's changes out of a file's text, from its end so that earlier offsets hold.
func (r Report) revert(file, text, before string) string {
	listed, lost := r.difference(file, r.after.settings[file])
	added, removed := r.difference(file, []byte(text))
	unlisted := func(list []gitrepo.Setting) func(gitrepo.Setting) bool {
		return func(s gitrepo.Setting) bool {
			return !slices.ContainsFunc(list, func(other gitrepo.Setting) bool { return other.Key() == s.Key() })
		}
	}
	added, removed = slices.DeleteFunc(added, unlisted(listed)), slices.DeleteFunc(removed, unlisted(lost))
	for _, setting := range slices.Backward(added) {
		if at := slices.IndexFunc(removed, func(s gitrepo.Setting) bool { return s.Key() == setting.Key() }); at >= 0 {
			text = text[:setting.Start] + before[removed[at].Start:removed[at].End] + text[setting.End:]
			removed = slices.Delete(removed, at, at+1)
			continue
		}
		text = cutLine(text, setting.Start, setting.End)
		header, rest, _ := strings.Cut(text[setting.Header:], "\n")
		rest = strings.TrimSpace(rest)
		header = strings.TrimSpace(header)
		if strings.HasSuffix(header, "]") && (rest == "" || rest[0] == '[') &&
			strings.Count(text, header) > strings.Count(before, header) {
			text = cutLine(text, setting.Header, setting.Header+len(header))
		}
	}
	for _, setting := range removed {
		header := setting.Section
		if setting.Subsection != "" {
			header += " " + strconv.Quote(setting.Subsection)
		}
		text = fmt.Sprintf("%s\n[%s]\n\t%s\n", strings.TrimSuffix(text, "\n"), header, before[setting.Start:setting.End])
	}
	return text
}

// cutLine removes a range, and its line too if nothing else stands on it.
func cutLine(text string, start, end int) string {
	head := strings.TrimRight(text[:start], " \t")
	rest, tail, _ := strings.Cut(text[end:], "\n")
	if (head == "" || strings.HasSuffix(head, "\n")) && strings.TrimSpace(rest) == "" {
		return head + tail
	}
	return text[:start] + text[end:]
}
