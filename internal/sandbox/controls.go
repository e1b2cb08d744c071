package sandbox

import (
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"
)

// controlWatch follows the control files that no mount can protect: those that are absent, and links.
type controlWatch struct {
	Since time.Time
	Links map[string]string // where each led; "" for one that was absent
}

// brief is how long a command may run for a control file that appears to be taken for its doing. Later it may well be the user's.
const brief = 2 * time.Minute

func watchControls(controls []string) controlWatch {
	w := controlWatch{Since: time.Now(), Links: map[string]string{}}
	for _, path := range controls {
		if target, watchable := linkAt(path); watchable {
			w.Links[path] = target
		}
	}
	return w
}

func linkAt(path string) (target string, linkOrAbsent bool) {
	target, err := os.Readlink(path)
	return target, !errors.Is(err, syscall.EINVAL)
}

// changed lists those that now hold something else.
func (w controlWatch) changed(warden Warden) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(w.Links)), func(path string) bool {
		target, linkOrAbsent := linkAt(path)
		return linkOrAbsent && (target == "" || target == w.Links[path]) || warden.Spares(path)
	})
}

// setAside moves what a brief command has planted to Bezel's folder.
func (w controlWatch) setAside(job Job, warden Warden) {
	if time.Since(w.Since) > brief {
		return
	}
	for _, path := range w.changed(warden) {
		kept, err := moveAside(path, filepath.Join(job.Scope.Bezel, "undone"))
		if err == nil && w.Links[path] != "" {
			err = os.Symlink(w.Links[path], path)
		}
		if err != nil {
			say(fmt.Sprintf("a command may not make %s, which controls what runs later, and it could not be moved: %v", path, err))
			continue // the relay tells the user
		}
		text := fmt.Sprintf("%s appeared while a confined command ran. It controls what runs later, so it was moved to %s", path, kept)
		say(text + ". " + HowToLeave)
		warden.Alert(text)
	}
}

// moveAside renames a file where it is if Bezel's folder cannot take it, as on another volume or a full one.
func moveAside(path, parent string) (kept string, err error) {
	stamp := time.Now().Format("2006-01-02-150405-") + rand.Text()[:6]
	kept = filepath.Join(parent, stamp, filepath.Base(path))
	if os.MkdirAll(filepath.Dir(kept), 0o700) == nil && os.Rename(path, kept) == nil {
		return kept, nil
	}
	_ = os.Remove(filepath.Dir(kept)) // it is empty, if it was made
	kept = path + ".set-aside-" + stamp
	return kept, os.Rename(path, kept)
}

// follow tells the user of what the runner will not set aside, until all has ended.
func (w controlWatch) follow(warden Warden, runnerGone, ended <-chan struct{}) {
	look := func() {
		for _, path := range w.changed(warden) {
			delete(w.Links, path)
			warden.Alert(path + " appeared while a confined command was running. It controls what runs later: look at it, unless you made it")
		}
	}
	select {
	case <-runnerGone:
	case <-time.After(brief + time.Second):
	}
	for {
		select {
		case <-ended:
			look()
			return
		case <-time.After(time.Second):
			look()
		}
	}
}
