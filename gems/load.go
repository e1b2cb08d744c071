package gems

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"bezel/approval/disk"
	"bezel/internal/textfile"
)

// content is what a policy file holds.
type content interface {
	// restricts reports whether losing it would let more through.
	restricts() bool
}

// source is a policy file, and how it is read.
type source[T content] struct {
	path string
	gem  string // the root of the gem that it belongs to, if any
	// parse gets the last good content, for what must outlive a typing error.
	parse func(data []byte, good T) (T, error)
}

// reading is what a file held when it was last looked at.
type reading struct {
	order int
	data  []byte
	value content
	err   error

	good    content   // the last content that had no fault, if it restricts
	unsaved bool      // the copy of that content on disk is out of date
	missing time.Time // since when a file that restricts has been gone
}

// editorGap is how long a file that restricts must be gone to count as deleted. Some editors save by removing it first.
const editorGap = 2 * time.Second

var (
	errLost = errors.New("its last deny and ask rules hold")
	errGap  = fmt.Errorf("%w for a moment, in case an editor is saving it", errLost)
)

// load reads a file, and parses it unless its bytes are those of last time. A file that does not exist gives the zero value.
// With an error, the value still holds what restricted before.
func (f source[T]) load(s *Store) (T, error) {
	s.mu.Lock()
	s.reads++
	order, keeping := s.reads, s.keeping
	last, known := s.readings[f.path]
	s.mu.Unlock()

	if !known {
		last.good = f.restore(s)
	}
	next := f.read(s, last)
	if keeping != nil && next.unsaved {
		err := f.keep(s, next)
		next.unsaved = err != nil
		if err != nil && !last.unsaved {
			keeping(err)
		}
	}
	next.order = order
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.readings == nil {
		s.readings = map[string]reading{}
	}
	if s.readings[f.path].order < order {
		s.readings[f.path] = next
	}
	value, _ := next.value.(T)
	return value, next.err
}

func (f source[T]) read(s *Store, last reading) reading {
	data, err := s.disk().ReadFile(f.path)
	if disk.Missing(err) {
		data, err = nil, nil
	}
	if err == nil && data != nil && last.data != nil && bytes.Equal(data, last.data) {
		return last
	}
	if last.good == nil && (err != nil || data != nil) { // another process may have seen a good one since
		last.good = f.restore(s)
	}
	held := reading{value: last.good, good: last.good}
	switch {
	case err != nil:
		held.err = fmt.Errorf("cannot read %s: %w", f.path, err)
		return held
	case data == nil:
		return f.absent(last)
	case last.good != nil && len(bytes.TrimSpace(textfile.Decode(data))) == 0:
		held.err = fmt.Errorf("%s is empty, so %w; to be rid of them, delete it", f.path, errLost)
		return held
	}
	good, _ := last.good.(T)
	value, err := f.parse(data, good)
	switch {
	case err != nil:
		return reading{data: data, value: value, good: last.good, err: fmt.Errorf("%s: %w", f.path, err)}
	case value.restricts():
		return reading{data: data, value: value, good: value, unsaved: true}
	}
	return reading{data: data, value: value, unsaved: last.good != nil}
}

// absent tells a file that was deleted from one that is only out of reach.
func (f source[T]) absent(last reading) reading {
	held := reading{value: last.good, good: last.good, missing: last.missing}
	if held.missing.IsZero() {
		held.missing = time.Now()
	}
	switch {
	case disk.Exists(disk.OS{}, f.path):
		held.err = fmt.Errorf("%s is a link to nothing, so %w", f.path, errLost)
	case last.good == nil:
		return reading{unsaved: last.unsaved}
	case dangles(filepath.Dir(f.path)):
		held.err = fmt.Errorf("%s is a link to nothing, so %w", filepath.Dir(f.path), errLost)
	case f.gem != "" && !disk.IsDir(disk.OS{}, f.gem):
		held.err = fmt.Errorf("the gem %s has been moved or removed, so %w", f.gem, errLost)
	case time.Since(held.missing) < editorGap && sinceFolderChanged(f.path).Abs() < editorGap:
		held.err = fmt.Errorf("%s has just gone, so %w", f.path, errGap)
	default:
		return reading{unsaved: true}
	}
	return held
}

func dangles(path string) bool {
	_, err := os.Stat(path)
	return err != nil && disk.Exists(disk.OS{}, path)
}

// sinceFolderChanged returns the least time for which a missing file has been gone.
func sinceFolderChanged(path string) time.Duration {
	for dir := filepath.Dir(path); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if info, err := os.Stat(dir); err == nil {
			return time.Since(info.ModTime())
		}
	}
	return editorGap
}
