// Package process reads the process table: who is at the other end of a socket, and who started them.
package process

import (
	"path/filepath"
	"slices"
	"strings"
)

// Process is one running program. Its start time tells it from a later one with the same id.
type Process struct {
	PID    int    `json:"pid"`
	Start  int64  `json:"start"`
	Parent int    `json:"-"`
	Name   string `json:"-"`
	TTY    string `json:"-"`
}

// Find returns the process with an id, unless it has ended.
func Find(pid int) (Process, bool) {
	if pid <= 0 {
		return Process{}, false
	}
	return find(pid)
}

// Is reports whether two readings are of the same process.
func (p Process) Is(other Process) bool {
	return p.PID != 0 && p.PID == other.PID && p.Start == other.Start
}

// Alive reports whether the process still runs.
func (p Process) Alive() bool {
	now, ok := Find(p.PID)
	return ok && now.Is(p)
}

// Args returns the process's command line.
func (p Process) Args() []string { return args(p.PID) }

// Lineage lists a process and its ancestors, the nearest first.
func Lineage(pid int) []Process {
	var line []Process
	for p, ok := Find(pid); ok && len(line) < 1000; p, ok = Find(p.Parent) {
		line = append(line, p)
	}
	return line
}

// Starter returns the program that started a process, looking past the "sh -c" through which agents start hooks.
func Starter(pid int) (Process, bool) {
	self, _ := Find(pid)
	parent, ok := Find(self.Parent)
	if ok && slices.Contains([]string{"sh", "bash", "zsh", "dash", "fish"}, parent.Name) &&
		slices.ContainsFunc(parent.Args(), func(arg string) bool { return arg == "-c" || arg == "-lc" }) {
		return Find(parent.Parent)
	}
	return parent, ok
}

// Runs reports whether the process is one of the named programs, by itself or as a script that node runs.
func (p Process) Runs(names []string) bool {
	named := func(path string) bool {
		name := filepath.Base(path)
		// Some installers keep a program as NAME/versions/1.2.3.
		return slices.Contains(names, strings.TrimSuffix(name, filepath.Ext(name))) ||
			filepath.Base(filepath.Dir(path)) == "versions" && slices.Contains(names, filepath.Base(filepath.Dir(filepath.Dir(path))))
	}
	if named(p.Name) {
		return true
	}
	line := p.Args()
	if len(line) == 0 || filepath.Base(line[0]) != "node" {
		return len(line) > 0 && named(line[0])
	}
	script := 1 + slices.IndexFunc(line[1:], func(arg string) bool { return !strings.HasPrefix(arg, "-") })
	return script > 0 && (named(line[script]) || slices.ContainsFunc(names, func(name string) bool {
		return strings.Contains(line[script], "/node_modules/") && strings.Contains(line[script], "/"+name+"/")
	}))
}
