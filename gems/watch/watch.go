// Package watch tells when any of a set of files changes, appears or goes, however an editor saves it.
package watch

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/fsnotify/fsnotify"

	"bezel/approval/disk"
)

// stillness is how long files must be still. An editor empties or renames a file before it writes it,
// and that moment must not be taken for the user's choice.
const stillness = 120 * time.Millisecond

// Watcher watches the folders that its files are in, since saving by rename replaces a file. It never watches one further up,
// nor where a link leads: on macOS a watch opens every entry of its folder, which in a home folder raises privacy prompts.
// What that leaves out is polled.
type Watcher struct {
	notify *fsnotify.Watcher
	own    *Group

	mu     sync.Mutex                 // never held while the disk is used
	groups map[string]map[*Group]bool // by folder
}

// Group is some files that are watched together. Changing one group costs nothing for the others.
type Group struct {
	watcher *Watcher
	still   *time.Timer
	targets []string // the files, in their resolved folders; guarded by the watcher's lock

	arming  sync.Mutex // guards the fields below
	files   []string
	folders []string
	seen    []fs.FileInfo // each file as it was when the group was armed; nil for one that was missing
}

// New starts a watcher that calls changed from a goroutine of its own.
func New(changed func()) (*Watcher, error) {
	notify, err := fsnotify.NewWatcher()
	if err != nil {
		return nil, err
	}
	w := &Watcher{notify: notify, groups: map[string]map[*Group]bool{}}
	w.own = w.Group(changed)
	go w.run()
	return w, nil
}

// Close stops the watcher.
func (w *Watcher) Close() error { return w.notify.Close() }

// pollEvery is for the watcher's own files.
const pollEvery = time.Second

// Set replaces the files that the watcher's own function is called for.
func (w *Watcher) Set(files []string) { w.own.Set(files) }

// Group returns an empty group with a function of its own.
func (w *Watcher) Group(changed func()) *Group {
	g := &Group{watcher: w}
	g.still = time.AfterFunc(time.Hour, func() {
		g.arming.Lock()
		g.arm()
		g.arming.Unlock()
		changed()
	})
	g.still.Stop()
	return g
}

// Set replaces the group's files.
func (g *Group) Set(files []string) {
	g.arming.Lock()
	defer g.arming.Unlock()
	if !slices.Equal(files, g.files) {
		g.files = files
		g.arm()
	}
}

// Poll looks for a change that no watch would have told of.
func (g *Group) Poll() {
	g.arming.Lock()
	defer g.arming.Unlock()
	same := func(a, b fs.FileInfo) bool {
		if a == nil || b == nil {
			return a == b
		}
		return os.SameFile(a, b) && a.Size() == b.Size() && a.ModTime().Equal(b.ModTime())
	}
	if now := look(g.files); !slices.EqualFunc(g.seen, now, same) {
		g.seen = now
		g.still.Reset(stillness)
	}
}

func look(files []string) []fs.FileInfo {
	seen := make([]fs.FileInfo, len(files))
	for i, file := range files {
		seen[i], _ = os.Stat(file) // whoever reads it says what is wrong
	}
	return seen
}

// arm watches each file's folder, if that exists.
func (g *Group) arm() {
	g.seen = look(g.files)
	var targets, folders []string
	for _, file := range g.files {
		if dir := disk.Real(disk.OS{}, filepath.Dir(file)); disk.IsDir(disk.OS{}, dir) {
			targets, folders = append(targets, filepath.Join(dir, filepath.Base(file))), append(folders, dir)
		}
	}
	slices.Sort(folders)
	folders = slices.Compact(folders)
	notify := g.watcher.notify
	for _, dir := range g.enrol(targets, folders) {
		_ = notify.Remove(dir)     // it is gone already
		if g.watcher.wanted(dir) { // by a group that came just now
			folders = append(folders, dir)
		}
	}
	for _, dir := range folders {
		_ = notify.Add(dir) // new calls read the files anyway; only cards already shown would miss a change
	}
}

// enrol lists the group under its new folders, and returns those that no group wants any more.
func (g *Group) enrol(targets, folders []string) (unwanted []string) {
	w := g.watcher
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, dir := range g.folders {
		delete(w.groups[dir], g)
		if len(w.groups[dir]) == 0 && !slices.Contains(folders, dir) {
			delete(w.groups, dir)
			unwanted = append(unwanted, dir)
		}
	}
	for _, dir := range folders {
		if w.groups[dir] == nil {
			w.groups[dir] = map[*Group]bool{}
		}
		w.groups[dir][g] = true
	}
	g.targets, g.folders = targets, slices.Clone(folders)
	return unwanted
}

func (w *Watcher) wanted(dir string) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return len(w.groups[dir]) > 0
}

func (w *Watcher) run() {
	poll := time.NewTicker(pollEvery)
	defer poll.Stop()
	for {
		select {
		case <-poll.C:
			w.own.Poll()
		case event, open := <-w.notify.Events:
			if !open {
				return
			}
			w.stir(event.Name)
		case _, open := <-w.notify.Errors:
			if !open {
				return
			}
			w.stirAll() // events were lost
		}
	}
}

// stir starts the wait for stillness in each group that a changed name concerns. The name may be a watched folder's own.
func (w *Watcher) stir(name string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, dir := range []string{filepath.Dir(name), name} {
		for g := range w.groups[dir] {
			if slices.ContainsFunc(g.targets, func(target string) bool { return disk.Within(name, target) }) {
				g.still.Reset(stillness)
			}
		}
	}
}

func (w *Watcher) stirAll() {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, groups := range w.groups {
		for g := range groups {
			g.still.Reset(stillness)
		}
	}
}
