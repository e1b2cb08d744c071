package profile

import (
	"maps"
	"os"
	"path/filepath"
	"slices"

	"bezel/approval/disk"
)

// Access is what may be done at a path and below it.
type Access int

const (
	Hidden Access = iota
	Read
	Write
)

// Rule holds at a path that exists, and below it as far as no deeper rule does. That path cannot be moved or removed.
type Rule struct {
	Path   string
	Access Access
	Folder bool
}

// plan is the rules so far, by resolved path.
type plan map[string]Rule

// set gives paths an access, unless they have a narrower one already. It passes over those that do not exist.
func (p plan) set(access Access, names ...string) {
	for _, name := range names {
		info, err := os.Stat(name)
		if err != nil {
			continue
		}
		path := disk.Real(disk.OS{}, name)
		if earlier, found := p[path]; !found || access < earlier.Access {
			p[path] = Rule{path, access, info.IsDir()}
		}
	}
}

// protect takes away writing, and never uncovers what is hidden.
func (p plan) protect(names ...string) {
	for _, name := range names {
		if disk.Exists(disk.OS{}, name) && p.at(disk.Real(disk.OS{}, name)) == Write {
			p.set(Read, name)
		}
	}
}

func (p plan) at(path string) Access {
	for ; path != "/"; path = filepath.Dir(path) {
		if rule, found := p[path]; found {
			return rule.Access
		}
	}
	return Read
}

// rules leaves out those that say nothing, and adds one for each writable folder on the way to another:
// moving that folder aside would free the name of what it protects.
func (p plan) rules() []Rule {
	needed := plan{}
	for path, rule := range p {
		if rule.Access != Write && rule.Access == p.at(filepath.Dir(path)) {
			continue
		}
		needed[path] = rule
		for dir := filepath.Dir(path); p.at(dir) == Write; dir = filepath.Dir(dir) {
			needed[dir] = Rule{dir, Write, true}
		}
	}
	var list []Rule
	for _, path := range slices.Sorted(maps.Keys(needed)) {
		list = append(list, needed[path])
	}
	return list
}
