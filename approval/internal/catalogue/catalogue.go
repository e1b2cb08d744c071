package catalogue

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
)

// Catalogue is the built-in entries and a user's own. The zero value has none of the latter.
type Catalogue struct{ own map[string]*Entry }

// Parse reads the entries of one file.
func Parse(file, text string) ([]*Entry, error) {
	var byName map[string]*Entry
	found, err := toml.Decode(text, &byName)
	if err != nil {
		return nil, errors.New(strings.TrimPrefix(err.Error(), "toml: "))
	}
	if unknown := found.Undecoded(); len(unknown) > 0 {
		return nil, fmt.Errorf("%q is not a key of a program's entry", unknown[0].String())
	}
	var entries []*Entry
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		entry := byName[name]
		entry.Name, entry.File = strings.ToLower(name), file
		entry.Aliases, entry.Alike = strings.ToLower(entry.Aliases), strings.ToLower(entry.Alike)
		if err := entry.validate(); err != nil {
			return nil, fmt.Errorf("[%s]: %w", name, err)
		}
		entries = append(entries, entry)
	}
	return entries, nil
}

// With returns the catalogue with a user's entries. Of two for one name, which is an error, the first stands.
func With(entries []*Entry) (Catalogue, error) {
	own := map[string]*Entry{}
	var problem error
	for _, entry := range entries {
		for _, name := range entry.names() {
			if first := own[name]; first != nil {
				problem = fmt.Errorf("the program %s is defined twice: by %s and by %s", name, first, entry)
				continue
			}
			own[name] = entry
		}
	}
	return Catalogue{own}, problem
}

// Find returns the entries for a program, and its name without a version. A user's entry adds to a built-in one,
// so that a release which learns the program breaks nobody's file.
func (c Catalogue) Find(name string) (entries []*Entry, plain string) {
	plain = strings.TrimRight(name, "0123456789.-")
	if entries = c.named(name); len(entries) > 0 || plain == name {
		return entries, name
	}
	entries = slices.DeleteFunc(c.named(plain), func(e *Entry) bool { return !e.Versioned })
	if len(entries) == 0 {
		return nil, name
	}
	return entries, plain
}

func (c Catalogue) named(name string) []*Entry {
	return slices.DeleteFunc([]*Entry{builtIn(name), c.own[name]}, func(e *Entry) bool { return e == nil })
}
