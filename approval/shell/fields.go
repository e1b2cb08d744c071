package shell

import (
	"io/fs"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// What one word may take of a frugal reading.
const (
	frugalSteps  = 500
	frugalFields = 16
)

// fields expands a word's braces and globs. Whole says that there are no more fields than these.
func (r *reader) fields(word *syntax.Word, st state, dir string) (texts []string, whole bool) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case unreadable:
			panic(cause)
		default: // the expander panics on some malformed patterns
			whole = false
		}
	}()
	steps, cut := 0, false
	config := &expand.Config{Env: environment(st, dir), GlobStar: true}
	config.ReadDir2 = func(name string) ([]fs.DirEntry, error) {
		cut = cut || r.frugal && (steps > frugalSteps || r.globBudget < 0)
		if cut {
			return nil, fs.ErrNotExist
		}
		entries, err := r.place.Disk.ReadDir(name)
		cost := 1 + len(entries)/4
		if r.frugal {
			steps, r.globBudget = steps+cost, r.globBudget-cost
		} else {
			r.spend(cost)
		}
		return entries, err
	}
	if dir == "" {
		config.ReadDir2 = nil
	}
	for text, err := range expand.FieldsSeq(config, word) {
		if err != nil || r.frugal && len(texts) == frugalFields {
			return texts, false
		}
		r.spend(1)
		texts = append(texts, text)
	}
	return texts, !cut
}
