// Package gems is policy on disk: gem roots, project files, settings, rules, trust and the mode chain.
package gems

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"sync"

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
	Disk      disk.Disk // through which policy is read and calls are judged; nil for the real one

	mu       sync.Mutex         // guards the fields below, and is never held while the disk is used
	readings map[string]reading // by path
	reads    int                // counts them, so that an earlier one never replaces a later
	keeping  func(failure error)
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
		Temp: []string{resolve("/tmp"), resolve(cmp.Or(os.Getenv("TMPDIR"), "/tmp"))},
	}
}

func (s *Store) disk() disk.Disk { return cmp.Or[disk.Disk](s.Disk, disk.OS{}) }

func managedFile(system string) string {
	if system == "darwin" {
		return "/Library/Application Support/Bezel/managed-settings.json"
	}
	return "/etc/bezel/managed-settings.json"
}

func (s *Store) pauseFile() string { return filepath.Join(s.Dir, "paused") }

// Paused reports whether automatic approval is paused. It is a file of its own, so that a broken setting cannot stop a pause.
func (s *Store) Paused() bool { return disk.Exists(disk.OS{}, s.pauseFile()) }

// SetPaused is Pause or Resume.
func (s *Store) SetPaused(paused bool) error {
	if paused {
		return s.Pause()
	}
	return s.Resume()
}

// Pause stops automatic approval.
func (s *Store) Pause() error { return s.writePause("") }

func (s *Store) writePause(viewer string) error {
	if err := folder.Make(s.Dir); err != nil {
		return err
	}
	return os.WriteFile(s.pauseFile(), []byte(viewer), 0o600)
}

// PauseFor pauses on behalf of a machine that has attached to this one, unless there is a pause already.
func (s *Store) PauseFor(viewer string) error {
	if s.Paused() {
		return nil
	}
	return s.writePause(viewer)
}

// ResumeFor ends a pause only if that machine began it.
func (s *Store) ResumeFor(viewer string) error {
	began, err := textfile.Read(s.pauseFile())
	if err != nil || viewer == "" || string(began) != viewer {
		return err
	}
	return s.Resume()
}

// Resume starts it again.
func (s *Store) Resume() error { return os.RemoveAll(s.pauseFile()) }
