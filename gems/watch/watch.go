// Package watch tells when any of a set of files changes, appears or goes, however an editor saves it.
package watch

import (
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/fsnotify/fsnotify"

	"bezel/approval/disk"
)

// settle is how long files must be still. An editor empties or renames a file before it writes it,
// and that moment must not be taken for the user's choice.
const settle = 120 * time.Millisecond

// Watcher watches folders, not files, since saving by rename replaces the file.
type Watcher struct {
	notify *fsnotify.Watcher

	mu      sync.Mutex
	files   []string
	targets []string // the files and where their links lead
}

// New starts a watcher that calls changed from a goroutine of its own.
func New(changed func()) (*Watcher, error) {
	notify, err := fsnotify.NewWatcher()
	if err != nil {
		return nil, err
	}
	w := &Watcher{notify: notify}
	go w.run(changed)
	return w, nil
}

// Close stops the watcher.
func (w *Watcher) Close() error { return w.notify.Close() }

// Set replaces the files that are watched.
func (w *Watcher) Set(files []string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if !slices.Equal(files, w.files) {
		w.files = files
		w.arm()
	}
}

// arm watches the nearest folder that exists above each file.
func (w *Watcher) arm() {
	w.targets = nil
	wanted := map[string]bool{}
	for _, file := range w.files {
		link := filepath.Join(disk.Real(disk.OS{}, filepath.Dir(file)), filepath.Base(file))
		for _, target := range slices.Compact([]string{link, disk.Real(disk.OS{}, file)}) {
			dir := filepath.Dir(target)
			for !disk.IsDir(disk.OS{}, dir) {
				dir = filepath.Dir(dir)
			}
			w.targets, wanted[dir] = append(w.targets, target), true
		}
	}
	for _, dir := range w.notify.WatchList() {
		if !wanted[dir] {
			_ = w.notify.Remove(dir) // it is gone already
		}
	}
	for dir := range wanted {
		_ = w.notify.Add(dir) // new calls read the files anyway; only cards already shown would miss a change
	}
}

func (w *Watcher) concerns(name string) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.ContainsFunc(w.targets, func(target string) bool { return disk.Within(name, target) })
}

func (w *Watcher) run(changed func()) {
	var still <-chan time.Time
	for {
		select {
		case event, open := <-w.notify.Events:
			if !open {
				return
			}
			if w.concerns(event.Name) {
				still = time.After(settle)
			}
		case err := <-w.notify.Errors:
			if err == nil { // it is closing
				return
			}
			// Events were lost.
			still = time.After(settle)
		case <-still:
			w.mu.Lock()
			w.arm()
			w.mu.Unlock()
			changed()
		}
	}
}
