package shell

import (
	"maps"
	"slices"

	"bezel/approval/paths"
)

// state is what is known of the shell between two commands. It is never changed in place.
type state struct {
	dirs []string          // every folder that the shell may be in; "" is an unknown one
	vars map[string]string // variables whose value is certain
}

// outcome is the state after a command, if it succeeded and if it failed.
type outcome struct{ ok, failed state }

const (
	maxDirs = 6
	maxVars = 64
)

func newState(dir string, place *paths.Place) state {
	return state{dirs: []string{dir}, vars: map[string]string{"HOME": place.Home, "TMPDIR": place.Temp[len(place.Temp)-1]}}
}

func (s state) regardless() outcome { return outcome{s, s} }

func (o outcome) either() state { return o.ok.or(o.failed) }

// or returns what holds whichever of two ways was taken.
func (s state) or(other state) state {
	if s.equal(other) {
		return s
	}
	merged := state{dirs: slices.Clone(s.dirs), vars: maps.Clone(s.vars)}
	for _, dir := range other.dirs {
		if !slices.Contains(merged.dirs, dir) {
			merged.dirs = append(merged.dirs, dir)
		}
	}
	if len(merged.dirs) > maxDirs {
		merged.dirs = []string{""}
	}
	maps.DeleteFunc(merged.vars, func(name, value string) bool {
		theirs, ok := other.vars[name]
		return !ok || theirs != value
	})
	return merged
}

func (s state) equal(other state) bool {
	return slices.Equal(s.dirs, other.dirs) && maps.Equal(s.vars, other.vars)
}

func (s state) in(dir string) state { return state{dirs: []string{dir}, vars: s.vars} }

// with sets a variable. Those that the shell itself keeps changing are never certain.
func (s state) with(name string, value Word) state {
	vars := maps.Clone(s.vars)
	delete(vars, name)
	if value.known() && !among("_ OLDPWD REPLY OPTARG BASH_REMATCH", name) && len(vars) < maxVars && len(value.Text) <= 4096 {
		vars[name] = value.Text
	}
	return state{dirs: s.dirs, vars: vars}
}

// forgetting drops the line's own variables: a new shell does not inherit them, and sourced code may change them.
func (s state) forgetting() state {
	vars := maps.Clone(s.vars)
	maps.DeleteFunc(vars, func(name, _ string) bool { return name != "HOME" && name != "TMPDIR" })
	return state{dirs: s.dirs, vars: vars}
}
