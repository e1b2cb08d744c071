// Package folder finds Bezel's own folder and the bridge's socket.
package folder

import (
	"errors"
	"fmt"
	"hash/fnv"
	"os"
	"path/filepath"
	"syscall"
)

// Find returns Bezel's folder, which may not exist yet.
func Find() (string, error) {
	if dir := os.Getenv("BEZEL_HOME"); dir != "" {
		return filepath.Abs(dir)
	}
	config, err := os.UserConfigDir()
	return filepath.Join(config, "bezel"), err
}

// Make creates a folder that only its user can enter.
func Make(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return fmt.Errorf("cannot create Bezel's folder: %w", err)
	}
	return nil
}

// Socket returns where the bridge of a folder listens. macOS has room for only 104 bytes of path.
func Socket(dir string) string {
	if socket := filepath.Join(dir, "bezel.sock"); len(socket) < 104 {
		return socket
	}
	sum := fnv.New64a()
	sum.Write([]byte(dir))
	return fmt.Sprintf("/tmp/bezel-%d/%x.sock", os.Getuid(), sum.Sum64())
}

// Own returns an error unless a file belongs to this user. Anyone could have made one in /tmp.
func Own(path string) error {
	info, err := os.Stat(path)
	if err == nil && int(info.Sys().(*syscall.Stat_t).Uid) != os.Getuid() {
		return fmt.Errorf("%s belongs to another user", path)
	}
	return err
}

// Log returns the bridge's diagnostic log.
func Log(dir string) string { return filepath.Join(dir, "bezel.log") }

// Phone returns the file with the phone's server and topics.
func Phone(dir string) string { return filepath.Join(dir, "phone.json") }

// Remotes returns the file that lists the other machines.
func Remotes(dir string) string { return filepath.Join(dir, "remotes.json") }

// Stalled returns the file that exists once a hook has waited in vain for the bridge, until that runs again.
func Stalled(dir string) string { return filepath.Join(dir, "stalled") }

// Lock returns the file that a running bridge has locked, and has written its process id in.
func Lock(dir string) string { return filepath.Join(dir, "bridge.lock") }

// Holder reports whether a bridge holds the lock, and names it for a message: " (pid 12)", or "" if that is not known.
func Holder(dir string) (name string, held bool) {
	file, err := os.Open(Lock(dir))
	if err != nil {
		return "", false
	}
	defer file.Close()
	if !errors.Is(syscall.Flock(int(file.Fd()), syscall.LOCK_SH|syscall.LOCK_NB), syscall.EWOULDBLOCK) {
		return "", false
	}
	var pid int
	if _, err := fmt.Fscan(file, &pid); err == nil {
		name = fmt.Sprintf(" (pid %d)", pid)
	}
	return name, true
}
