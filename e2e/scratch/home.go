// Package scratch gives tests a home folder of their own, with a gem in it, and Bezel's programs to run there.
package scratch

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"bezel/approval/disk"
	"bezel/gems"
)

// Home is a temporary home folder.
type Home struct {
	T     testing.TB
	Dir   string
	Gem   string
	Temp  string // its TMPDIR
	Store *gems.Store
	User  *syscall.Credential // whom Start runs programs as, if not this user
	Env   []string            // a clean environment that knows no other home
}

// New makes a home with one git repository, code/shop. It lies below $BEZEL_TEST_HOMES, or else in temp.
func New(t testing.TB) *Home {
	t.Helper()
	root, err := os.MkdirTemp(os.Getenv("BEZEL_TEST_HOMES"), "bz") // t.TempDir's names are too long for a socket
	require.NoError(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(root) })
	root, err = filepath.EvalSymlinks(root)
	require.NoError(t, err)
	h := &Home{T: t, Dir: filepath.Join(root, "home"), Gem: filepath.Join(root, "home/code/shop")}

	// As on a Mac, the temp root is the user's own, and lies behind a link.
	require.NoError(t, os.MkdirAll(filepath.Join(root, "private/T"), 0o700))
	require.NoError(t, os.Symlink("private", filepath.Join(root, "var")))
	h.Temp = filepath.Join(root, "var/T") + "/"
	h.Store = h.NewStore()
	h.Env = []string{"HOME=" + h.Dir, "BEZEL_HOME=" + h.Store.Dir, "TMPDIR=" + h.Temp, h.SearchPath(), "LANG=C.UTF-8", "TERM=xterm-256color"}
	for _, name := range []string{"osascript", "open"} {
		h.StandIn(name, "")
	}
	h.Write("src/main.go", "package main\n")
	h.Git("init -q -b main")
	return h
}

// NewStore returns a store of the home's that has read nothing yet.
func (h *Home) NewStore() *gems.Store {
	store := gems.At(filepath.Join(h.Dir, ".bezel"), h.Dir)
	store.Managed = filepath.Join(filepath.Dir(h.Dir), "managed/managed-settings.json")
	store.Temp[len(store.Temp)-1] = disk.Real(disk.OS{}, h.Temp)
	return store
}

const standIns = "~/.stand-ins/"

// SearchPath returns a setting of PATH with some folders between the stand-ins and the system's.
func (h *Home) SearchPath(dirs ...string) string {
	return "PATH=" + strings.Join(slices.Concat([]string{h.Path(standIns)}, dirs, []string{"/usr/bin", "/bin"}), ":")
}

// StandIn puts a script in a program's place, so that no test shows an alert or talks to an app. It records its arguments.
func (h *Home) StandIn(name, body string) {
	h.Script(standIns+name, `echo "$*" >> "$0.calls"`+"\n"+body)
}

// Calls returns the arguments that a stand-in has been run with.
func (h *Home) Calls(name string) string { return h.Read(standIns + name + ".calls") }

// Furnish adds what the policy cases refer to: credentials, links, worktrees and other repositories.
func (h *Home) Furnish() *Home {
	for _, name := range strings.Split("~/.zshrc,~/.ssh/id_ed25519,~/.aws/credentials,~/other/notes.md,../shop-old/build/a.o,.env,.env.example,"+
		"src/secret/keys.go,docs/guide.md,build/a.o,node_modules/a.js,Design Notes/a.md", ",") {
		h.Write(name, "package main\n")
	}
	for _, args := range []string{
		"add src docs", "commit -qm start", "worktree add -q .crystl/worktrees/ruby", "worktree add -q .claude/worktrees/fix",
		"init -q vendor/lib", "init -q ../../other", "remote add origin https://github.com/example/shop.git",
	} {
		h.Git(args)
	}
	for name, target := range map[string]string{
		"link-out": "../../other", "link-git": ".git", "link-src": "src", "link-env": ".env", "dangling": "../../other/missing", "loop": "loop",
	} {
		require.NoError(h.T, os.Symlink(target, h.Path(name)))
	}
	return h
}

// Path places a name in the gem or, after "~/", in the home folder.
func (h *Home) Path(name string) string {
	if rest, ok := strings.CutPrefix(name, "~/"); ok {
		return filepath.Join(h.Dir, rest)
	} else if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(h.Gem, name)
}

// Write writes a file, with its folders, and returns its path.
func (h *Home) Write(name, text string) string {
	h.T.Helper()
	require.NoError(h.T, os.MkdirAll(filepath.Dir(h.Path(name)), 0o755))
	require.NoError(h.T, os.WriteFile(h.Path(name), []byte(text), 0o644))
	h.give(h.Path(name))
	return h.Path(name)
}

// Script writes a shell script that can be run, and returns its path.
func (h *Home) Script(name, body string) string {
	path := h.Write(name, "#!/bin/sh\n"+body+"\n")
	require.NoError(h.T, os.Chmod(path, 0o755))
	return path
}

// Read returns a file's text, and "" if there is none.
func (h *Home) Read(name string) string {
	data, _ := os.ReadFile(h.Path(name))
	return string(data)
}

// Exists reports whether anything has that name.
func (h *Home) Exists(name string) bool {
	_, err := os.Lstat(h.Path(name))
	return err == nil
}

// Sh runs a test's own script in the gem, and returns its output.
func (h *Home) Sh(script string) string {
	h.T.Helper()
	command := exec.Command("/bin/sh", "-ec", script)
	command.Dir, command.SysProcAttr = h.Gem, &syscall.SysProcAttr{Credential: h.User}
	command.Env = append([]string{"GIT_AUTHOR_NAME=dev", "GIT_COMMITTER_NAME=dev", "EMAIL=dev@example.org", "GIT_CONFIG_NOSYSTEM=1"}, h.Env...)
	output, err := command.CombinedOutput()
	require.NoError(h.T, err, "%s\n%s", script, output)
	return string(output)
}

// Git runs git in the gem.
func (h *Home) Git(args string) string { return h.Sh("git " + args) }

// Shard returns a session that began in the gem.
func (h *Home) Shard() gems.Shard { return gems.Shard{Gem: h.Store.Find(h.Gem), Dir: h.Gem} }

// Project returns a path in Bezel's own checkout.
func Project(name string) string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "../..", name)
}
