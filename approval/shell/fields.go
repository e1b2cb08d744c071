package shell

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"bezel/approval/paths"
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

// noteSwept remembers what a word stood for if it has a wildcard directly under a temp root.
// Other programs' files lie there, whatever happens to match at this moment.
func (r *reader) noteSwept(word *syntax.Word, texts []string, st state, dir string) {
	wild := func(part syntax.WordPart) bool {
		literal, ok := part.(*syntax.Lit)
		return ok && strings.ContainsAny(literal.Value, "*?[")
	}
	if !slices.ContainsFunc(word.Parts, wild) {
		return
	}
	const noGlobs = ""
	patterns, _ := r.fields(word, st, noGlobs)
	for _, pattern := range patterns {
		at := strings.IndexAny(pattern, "*?[")
		folder, rest := filepath.Split(pattern[:max(at, 0)])
		if at < 0 || !slices.Contains(r.place.Temp, r.place.LocateLiteral(dir, folder+".").Real) {
			continue
		}
		if r.swept == nil {
			r.swept = map[string]string{}
		}
		for _, text := range texts {
			r.swept[r.place.LocateLiteral(dir, text).Written] = rest + pattern[at:]
		}
		return
	}
}

// sweepsTemp reports whether an effect removes what such a wildcard stood for: folders, or files of every name.
func (r *reader) sweepsTemp(kind EffectKind, path paths.Path) bool {
	pattern, swept := r.swept[path.Written]
	return swept && (kind == RemovesTree || kind == Removes && strings.Trim(pattern, "*?./") == "")
}
