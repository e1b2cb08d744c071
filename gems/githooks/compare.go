package githooks

import (
	"bytes"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"bezel/approval/disk"
	"bezel/approval/gitrepo"
)

// Report is what changed between two snapshots.
type Report struct {
	Changes []string // each raises the card
	Noted   []string // Husky's set-up

	before, after *Snapshot
	hooks, files  []string
}

// Compare lists the changes in what git would run. Names, remotes and upstreams are none.
func Compare(before, after *Snapshot) Report {
	r := Report{before: before, after: after}
	if before == after {
		return r
	}
	for _, file := range slices.Sorted(maps.Keys(after.settings)) {
		// A file that a new include brings in is covered by that include, and is not the repository's to undo.
		_, known := before.settings[file]
		if (known || !after.included[file]) && !bytes.Equal(before.settings[file], after.settings[file]) {
			r.compareSettings(file)
		}
	}
	all := maps.Clone(before.hooks)
	maps.Copy(all, after.hooks)
	for _, path := range slices.Sorted(maps.Keys(all)) {
		r.compareHook(path)
	}
	return r
}

// Exceeds reports whether the report has a change to some file that another does not.
func (r Report) Exceeds(other Report) bool {
	theirs := slices.Concat(other.hooks, other.files)
	return slices.ContainsFunc(slices.Concat(r.hooks, r.files), func(path string) bool { return !slices.Contains(theirs, path) })
}

func (r *Report) compareHook(path string) {
	was, existed := r.before.hooks[path]
	is, exists := r.after.hooks[path]
	_, looked := r.before.stamps[path]
	_, listed := r.before.folders[filepath.Dir(path)]
	_, stillListed := r.after.folders[filepath.Dir(path)]
	named, inFolder := r.after.folders[filepath.Dir(path)]
	verb := "changed"
	switch {
	case was == is && existed == exists:
		return
	case !exists && (!stillListed || disk.Exists(disk.OS{}, path)): // git no longer looks there
		return
	case !exists:
		verb = "removed"
	case !existed && !looked && !listed && (named || !inFolder): // the setting or link that leads here is the change
		return
	case !existed:
		verb = "added"
	}
	if line := fmt.Sprintf("%s the hook %s", verb, r.after.show(path)); r.huskyOwns(path, is) {
		r.Noted = append(r.Noted, line)
	} else {
		r.Changes, r.hooks = append(r.Changes, line), append(r.hooks, path)
	}
}

// huskyOwns reports whether a hook is one that Husky writes afresh in each clone, and that only runs the project's own.
func (r *Report) huskyOwns(path string, hook entry) bool {
	if !strings.HasSuffix(filepath.Dir(path), "/.husky/_") {
		return false
	}
	_, hadRunner := r.before.hooks[filepath.Join(filepath.Dir(path), "h")]
	return !hadRunner && (filepath.Base(path) == "h" || filepath.Base(path) == "husky.sh") ||
		slices.Contains([]string{`. "$(dirname "$0")/h"`, `. "${0%/*}/h"`}, strings.TrimSpace(strings.TrimPrefix(hook.content, "#!/usr/bin/env sh")))
}

func (r *Report) compareSettings(file string) {
	added, removed := r.difference(file, r.after.settings[file])
	for _, setting := range added {
		r.Changes = append(r.Changes, fmt.Sprintf("set %s = %s in %s", setting.Key(), setting.Value, r.after.show(file)))
	}
	for _, setting := range removed {
		if !slices.ContainsFunc(added, func(s gitrepo.Setting) bool { return s.Key() == setting.Key() }) {
			r.Changes = append(r.Changes, fmt.Sprintf("unset %s in %s", setting.Key(), r.after.show(file)))
		}
	}
	if len(added)+len(removed) > 0 {
		r.files = append(r.files, file)
	}
	hasHusky := func(s *Snapshot) bool { return slices.ContainsFunc(programs(file, s.settings[file]), isHusky) }
	if !hasHusky(r.before) && hasHusky(r.after) {
		r.Noted = append(r.Noted, "set up Husky")
	}
}

// difference returns the settings naming a program that a file's text has gained and lost since the first snapshot.
func (r *Report) difference(file string, text []byte) (added, removed []gitrepo.Setting) {
	removed = programs(file, r.before.settings[file])
	hadHooksPath := slices.ContainsFunc(removed, func(s gitrepo.Setting) bool { return s.Key() == "core.hookspath" && !isHusky(s) })
	for _, setting := range programs(file, text) {
		same := func(s gitrepo.Setting) bool { return s.Key() == setting.Key() && s.Value == setting.Value }
		if at := slices.IndexFunc(removed, same); at >= 0 {
			removed = slices.Delete(removed, at, at+1)
		} else if !isHusky(setting) || hadHooksPath {
			added = append(added, setting)
		} else {
			removed = slices.DeleteFunc(removed, isHusky)
		}
	}
	return added, removed
}

func programs(file string, text []byte) []gitrepo.Setting {
	return slices.DeleteFunc(gitrepo.Parse(file, string(text)), func(s gitrepo.Setting) bool { return !gitrepo.NamesProgram(s.Key(), s.Value) })
}

func isHusky(s gitrepo.Setting) bool {
	return s.Key() == "core.hookspath" && (s.Value == ".husky" || s.Value == ".husky/_")
}

func (s *Snapshot) show(path string) string {
	if relative, ok := disk.Below(s.tree, path); ok {
		return relative
	}
	if relative, ok := disk.Below(s.home, path); ok {
		return "~/" + relative
	}
	return path
}

// Contents returns the text of each hook that was added or changed, by the name that Changes gives it.
func (r Report) Contents() map[string]string {
	contents := map[string]string{}
	for _, path := range r.hooks {
		if hook, ok := r.after.hooks[path]; ok && hook.link != "" {
			contents[r.after.show(path)] = "a link to " + hook.link
		} else if ok {
			contents[r.after.show(path)] = hook.content
		}
	}
	return contents
}
