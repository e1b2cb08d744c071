// Package gems is policy on disk: gem roots, project files, settings, rules, trust and the mode chain.
package gems

import (
	"bytes"
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"sync"

	"github.com/gofrs/flock"

	"bezel/approval/disk"
	"bezel/internal/folder"
	"bezel/internal/textfile"
)

// Store reads and changes one user's policy. Every answer is read from the files afresh, so none is ever stale.
type Store struct {
	Dir       string // Bezel's own folder
	Home      string
	RulesFile string
	Managed   string // the administrator's file
	Temp      []string

	mu     sync.Mutex
	parsed map[string]parsed // by path; guarded by mu
}

// Open returns the store of the user whom this process runs as. It creates nothing.
func Open() (*Store, error) {
	dir, err := folder.Find()
	if err != nil {
		return nil, err
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return nil, err
	}
	return At(dir, home), nil
}

// At returns the store in a folder.
func At(dir, home string) *Store {
	resolve := func(path string) string { return disk.Real(disk.OS{}, path) }
	return &Store{
		Dir: dir, Home: resolve(home), RulesFile: filepath.Join(dir, "rules.json"), Managed: managedFile(runtime.GOOS),
		Temp:   []string{resolve("/tmp"), resolve(cmp.Or(os.Getenv("TMPDIR"), "/tmp"))},
		parsed: map[string]parsed{},
	}
}

func managedFile(system string) string {
	if system == "darwin" {
		return "/Library/Application Support/Bezel/managed-settings.json"
	}
	return "/etc/bezel/managed-settings.json"
}

type parsed struct {
	data  []byte
	value any
	err   error
}

// load reads a file, and parses it unless its bytes are those of last time. The parser gets the value before,
// for what must outlive a typing error. A file that does not exist gives the zero value.
func load[T any](s *Store, path string, parse func(data []byte, before T) (T, error)) (T, error) {
	data, err := textfile.Read(path)
	s.mu.Lock()
	defer s.mu.Unlock()
	last, known := s.parsed[path]
	value, _ := last.value.(T)
	switch {
	case err != nil:
		return value, fmt.Errorf("cannot read %s: %w", path, err)
	case data == nil:
		delete(s.parsed, path)
		return *new(T), nil
	case known && bytes.Equal(data, last.data):
		return value, last.err
	}
	if value, err = parse(data, value); err != nil {
		err = fmt.Errorf("%s: %w", path, err)
	}
	s.parsed[path] = parsed{data, value, err}
	return value, err
}

// update changes a file under a lock that every Bezel process takes, so that no change is lost to another.
func (s *Store) update(path string, mode fs.FileMode, change func(data []byte) ([]byte, error)) error {
	if err := folder.Make(s.Dir); err != nil {
		return err
	}
	lock := flock.New(filepath.Join(s.Dir, "write.lock"))
	if err := lock.Lock(); err != nil {
		return fmt.Errorf("cannot write %s, which is left as it was: %w", path, err)
	}
	defer lock.Close()
	data, err := textfile.Read(path)
	if err != nil {
		return err
	}
	changed, err := change(data)
	if err != nil {
		return fmt.Errorf("%s is left as it was: %w", path, err)
	}
	if bytes.Equal(changed, data) {
		return nil
	}
	return textfile.Write(path, changed, mode)
}

func (s *Store) pauseFile() string { return filepath.Join(s.Dir, "paused") }

// Paused reports whether automatic approval is paused. It is a file of its own, so that a broken setting cannot stop a pause.
func (s *Store) Paused() bool { return disk.Exists(disk.OS{}, s.pauseFile()) }

// SetPaused pauses or resumes automatic approval.
func (s *Store) SetPaused(paused bool) error {
	if !paused {
		return os.RemoveAll(s.pauseFile())
	}
	if err := folder.Make(s.Dir); err != nil {
		return err
	}
	return os.WriteFile(s.pauseFile(), nil, 0o600)
}
