package rules

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"bezel/approval/disk"
	"bezel/approval/paths"
)

// File matches a path. An allow rule must cover it as written and as it resolves; for the others, either is enough.
func (m *Matcher) File(place *paths.Place, target paths.Path) bool {
	covered := func(form string) bool {
		return m.anchored(place, form, func(pattern, name string) bool {
			if m.Exact || pattern == name {
				return pattern == name
			}
			// A name such as app/[id] is more likely meant as it stands than as a set of letters.
			return disk.Within(pattern, name) || pattern == "." || globCovers(pattern, name) || globCovers(literalBrackets.Replace(pattern), name)
		})
	}
	if m.Action != Allow {
		return m.Everything() || slices.ContainsFunc(target.Forms(), covered)
	}
	return target.Err == nil && covered(target.Written) && covered(target.Real)
}

var literalBrackets = strings.NewReplacer("[", `\[`, "]", `\]`)

func globCovers(pattern, name string) bool {
	return doublestar.MatchUnvalidated(pattern, name) || doublestar.MatchUnvalidated(strings.TrimSuffix(pattern, "/")+"/**", name)
}

// filePattern returns the rule's text with "~" for the other ways to write home.
func (m *Matcher) filePattern() string {
	for _, home := range []string{"$HOME", "${HOME}"} {
		if rest, ok := strings.CutPrefix(m.Match, home); ok && (rest == "" || rest[0] == '/') {
			return "~" + rest
		}
	}
	return m.Match
}

// Inside reports whether a deny or ask rule singles out something within a folder.
func (m *Matcher) Inside(place *paths.Place, folder paths.Path) bool {
	return m.Action != Allow && slices.ContainsFunc(folder.Forms(), func(form string) bool {
		return m.anchored(place, form, func(pattern, name string) bool { return name == "." || disk.Within(name, pattern) })
	})
}

// SinglesOut reports whether a rule that covers a guarded file names it, or names the guarded folder that it is in.
// A rule for docs covers docs/.env, and does not name it.
func (m *Matcher) SinglesOut(place *paths.Place, target paths.Path) bool {
	own := place.Locate(place.Tree, m.filePattern())
	return m.Exact || m.namesFile() &&
		(doublestar.MatchUnvalidated(path.Base(m.Match), path.Base(target.Written)) || paths.Credential(own) || place.Control(own))
}

// namesFile reports whether the rule's last element is more than a bare wildcard.
func (m *Matcher) namesFile() bool {
	return m.Exact || strings.Trim(path.Base(m.Match), "*.~/") != ""
}

// anchored tries a test on the pattern and a path, both spelled from each folder that the pattern may start in.
func (m *Matcher) anchored(place *paths.Place, form string, test func(pattern, name string) bool) bool {
	try := func(pattern, name string) bool {
		if m.Action != Allow {
			pattern, name = paths.Fold(pattern), paths.Fold(name)
		}
		return test(path.Clean(pattern), name)
	}
	from := func(root, pattern string) bool {
		name, ok := place.Relative(root, form)
		if !ok && m.Action != Allow {
			name, ok = disk.Below(paths.Fold(root), paths.Fold(form))
		}
		return ok && try(pattern, name)
	}
	// through follows the links in the pattern's own folder: /tmp/* must cover /private/tmp/a.
	through := func(pattern string) bool {
		dir, rest := doublestar.SplitPattern(pattern)
		if m.Exact {
			dir, rest = path.Split(pattern)
		}
		return try(pattern, form) || from(disk.Real(place.Disk, dir), rest)
	}
	switch pattern := m.filePattern(); {
	case pattern == "~" || strings.HasPrefix(pattern, "~/"):
		return from(place.Home, "."+pattern[1:]) || through(place.Home+pattern[1:])
	case path.IsAbs(pattern):
		return through(pattern)
	case strings.HasPrefix(pattern, "../"):
		return place.Tree != "" && through(path.Join(place.Tree, pattern))
	case m.Action == Allow:
		return from(place.Tree, pattern)
	default:
		return from(place.Tree, pattern) || from(place.Gem, pattern) || from(place.Worktree(form), pattern) ||
			through(path.Join(place.Gem, pattern)) || strings.HasPrefix(pattern, "**/") && from("/", pattern)
	}
}
