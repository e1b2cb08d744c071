//go:build darwin || gnustep

package settings

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"bezel/approval/disk"
	"bezel/panels/kit"
)

// launchAgent is how Bezel started at login before it was a login item.
func (w *Windows) launchAgent() string {
	return filepath.Join(w.Store.Home, "Library/LaunchAgents/app.bezel.login.plist")
}

// installed reports whether this is the copy that should start at login, and not one that a rebuild will replace.
func (w *Windows) installed() bool {
	return disk.Within("/Applications", kit.BundlePath()) || disk.Within(filepath.Join(w.Store.Home, "Applications"), kit.BundlePath())
}

func (w *Windows) startsAtLogin() bool {
	return kit.StartsAtLogin() || disk.Exists(disk.OS{}, w.launchAgent())
}

func (w *Windows) startAtLogin() error {
	if !w.installed() {
		return errors.New("only the copy of Bezel in Applications can start at login; run make install, and open that one")
	}
	approved, err := kit.StartAtLogin()
	if err != nil {
		return fmt.Errorf("macOS did not add Bezel to the login items: %w", err)
	}
	if !approved {
		kit.OpenLoginItems()
		return errors.New("turn Bezel on in System Settings › General › Login Items")
	}
	return nil
}

// ForgetLogin stops the app from starting at login.
func (w *Windows) ForgetLogin() error {
	return errors.Join(kit.StopStartingAtLogin(), os.RemoveAll(w.launchAgent()))
}

// MigrateLogin replaces the launch agent by a login item. If that fails the launch agent stays.
func (w *Windows) MigrateLogin() error {
	if !w.installed() || !disk.Exists(disk.OS{}, w.launchAgent()) {
		return nil
	}
	if _, err := kit.StartAtLogin(); err != nil {
		return fmt.Errorf("macOS did not add Bezel to the login items: %w", err)
	}
	return os.Remove(w.launchAgent())
}
