package gems

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"

	"bezel/internal/textfile"
)

// KeepLastGood has the store copy each policy file that restricts, whenever it reads a new good one.
// The copy stands in, for any process, while the file is broken. Failed hears of a copy that cannot be written.
func (s *Store) KeepLastGood(failed func(error)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.keeping = failed
}

func (f source[T]) copyIn(s *Store) string {
	sum := sha256.Sum256([]byte(f.path))
	return filepath.Join(s.Dir, "last-good", fmt.Sprintf("%x-%s", sum[:8], filepath.Base(f.path)))
}

// restore returns the content of a file's copy, or nil.
func (f source[T]) restore(s *Store) content {
	data, _ := textfile.Read(f.copyIn(s)) // the file's own fault is named either way
	if data == nil {
		return nil
	}
	value, err := f.parse(data, *new(T))
	if err != nil || !value.restricts() {
		return nil
	}
	return value
}

// keep brings a file's copy up to a good reading.
func (f source[T]) keep(s *Store, r reading) error {
	path := f.copyIn(s)
	if r.good == nil {
		return os.RemoveAll(path)
	}
	if kept, _ := textfile.Read(path); bytes.Equal(kept, r.data) {
		return nil
	}
	if err := textfile.Write(path, r.data, 0o600); err != nil {
		return fmt.Errorf("if %s breaks while the bridge is down, its newest rules will not hold: %w", f.path, err)
	}
	return nil
}
