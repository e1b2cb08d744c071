// Package program finds the programs that Bezel runs. It never takes one from where an agent may write unasked.
package program

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"bezel/approval/disk"
)

// installed lists where packages put programs, since an app has no shell's PATH.
var installed = []string{
	"/usr/bin", "/bin", "/opt/homebrew/bin", "/usr/local/bin", "/opt/local/bin", "/run/current-system/sw/bin",
	"/home/linuxbrew/.linuxbrew/bin", "/Applications/WezTerm.app/Contents/MacOS", "/Applications/kitty.app/Contents/MacOS",
}

// Find looks for a program on this process's own PATH, and then in the usual places. Trees are as for Safe.
func Find(name string, trees ...string) (string, error) {
	home := os.Getenv("HOME")
	own := []string{filepath.Join(home, ".local/bin"), filepath.Join(home, ".nix-profile/bin")}
	for _, dir := range slices.Concat(filepath.SplitList(os.Getenv("PATH")), installed, own) {
		path, err := exec.LookPath(filepath.Join(dir, name))
		if err == nil && Safe(path, trees...) {
			return path, nil
		}
	}
	return "", fmt.Errorf("%s is not installed", name)
}

// Safe reports whether a program, and what it links to, lies outside temp, every git working tree, and some trees that may have no git.
func Safe(path string, trees ...string) bool {
	if !filepath.IsAbs(path) {
		return false
	}
	resolve := func(path string) string { return disk.Real(disk.OS{}, path) }
	home, packaged := resolve(os.Getenv("HOME")), slices.Contains(installed, filepath.Dir(path))
	writable := []string{"/tmp", "/var/tmp", cmp.Or(os.Getenv("TMPDIR"), "/tmp")}
	for _, dir := range []string{resolve(filepath.Dir(path)), filepath.Dir(resolve(path))} {
		within := func(root string) bool {
			root = resolve(root)
			// A folder at or above home is never a tree, and a home in temp is still a home.
			exempt := root == "/" || disk.Within(root, home) && disk.Within(home, dir)
			return disk.Within(root, dir) && !exempt
		}
		// Homebrew's folder is itself a repository.
		if slices.ContainsFunc(slices.Concat(writable, trees), within) || !packaged && inRepository(dir, home) {
			return false
		}
	}
	return true
}

// inRepository passes over a repository of dotfiles at home.
func inRepository(dir, home string) bool {
	for ; !disk.Within(dir, home) && dir != "/"; dir = filepath.Dir(dir) {
		if disk.Exists(disk.OS{}, filepath.Join(dir, ".git")) {
			return true
		}
	}
	return false
}

// Around returns the widest folder that could be the tree of an agent which works in a folder.
func Around(dir string) string {
	home, dir := disk.Real(disk.OS{}, os.Getenv("HOME")), disk.Real(disk.OS{}, dir)
	for filepath.IsAbs(dir) && filepath.Dir(dir) != "/" && !disk.Within(filepath.Dir(dir), home) {
		dir = filepath.Dir(dir)
	}
	return dir
}
