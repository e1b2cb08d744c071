// Package folder finds Bezel's own folder and the bridge's socket.
package folder

import (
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
