package undo_test

import (
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bezel/internal/undo"
)

var seeds = flag.Int("seeds", 8, "how many random trees to try in each layout")

// shuffler changes a tree at random.
type shuffler struct {
	*rig
	*rand.Rand
	folders []string // where it works
	modes   []fs.FileMode
	newline string
}

func pick[T any](s *shuffler, choices []T) T { return choices[s.IntN(len(choices))] }

func (s *shuffler) path() string {
	names := []string{"a", "b.txt", "c", "two words", "-rf", "é漢", "line\nbreak", `q"uo\te`, "*", ":(top)x", strings.Repeat("n", 250)}
	if runtime.GOOS == "linux" {
		names = append(names, "not\xffutf8")
	}
	path := filepath.Join(s.tree, pick(s, s.folders))
	for range s.IntN(3) {
		path = filepath.Join(path, pick(s, names[:4]))
	}
	return filepath.Join(path, pick(s, names))
}

// clear makes room for a path, so that a file or a link on the way becomes a folder.
func (s *shuffler) clear(path string) {
	var way []string
	for dir := filepath.Dir(path); dir != s.tree; dir = filepath.Dir(dir) {
		way = append(way, dir)
	}
	for _, dir := range slices.Backward(way) {
		if info, err := os.Lstat(dir); err != nil || !info.IsDir() {
			require.NoError(s.T, os.RemoveAll(dir))
			require.NoError(s.T, os.Mkdir(dir, 0o755))
		}
	}
	require.NoError(s.T, os.RemoveAll(path))
}

func (s *shuffler) existing() string {
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(s.contents(s.tree))), func(name string) bool {
		return name == "" || name == "/lib" || strings.Contains(name, "/.git")
	})
	if len(names) == 0 {
		return filepath.Join(s.tree, "none")
	}
	return s.tree + pick(s, names)
}

func (s *shuffler) text() []byte {
	return []byte(pick(s, []string{"", "\x00\x01\n", fmt.Sprint("line ", s.IntN(10), s.newline), fmt.Sprint(s.Int(), s.newline, "more", s.newline)}))
}

func (s *shuffler) change(times int) {
	for range times {
		path, old := s.path(), s.existing()
		info, err := os.Lstat(old)
		isFile := err == nil && info.Mode().IsRegular()
		switch choice := s.IntN(9); {
		case choice < 3:
			s.clear(path)
			require.NoError(s.T, os.WriteFile(path, s.text(), 0o600))
			require.NoError(s.T, os.Chmod(path, pick(s, s.modes)))
		case choice == 3:
			s.clear(path)
			require.NoError(s.T, os.Symlink(pick(s, []string{"a", "..", "missing", s.Path("~/outside")}), path))
		case choice == 4:
			require.NoError(s.T, os.RemoveAll(old))
		case choice == 5 && isFile: // git sees only this bit of a mode
			require.NoError(s.T, os.Chmod(old, info.Mode()^0o111))
		case choice == 6 && isFile:
			_ = os.Rename(old, filepath.Join(filepath.Dir(old), filepath.Base(path))) // a folder may be in the way
		case isFile:
			require.NoError(s.T, os.WriteFile(old, s.text(), 0))
		}
	}
	s.Sh("cd '" + s.tree + "' && find . -name .git -prune -o -type d -empty ! -name . -print0 | xargs -0 rmdir -p 2>/dev/null || true")
}

func (s *shuffler) git(args string) {
	for _, folder := range slices.Backward(s.folders) {
		s.Sh("cd '" + filepath.Join(s.tree, folder) + "' && git " + args)
	}
}

func (s *shuffler) lay(layout string) {
	switch layout {
	case "worktree":
		s.Git("add . && git commit -qm start && git worktree add -q ../other")
		s.tree = s.Path("../other")
	case "submodule":
		s.Sh("git init -q ~/lib && git -C ~/lib commit -qm start --allow-empty && git -c protocol.file.allow=always submodule -q add ~/lib lib")
		s.folders = append(s.folders, "lib")
	case "autocrlf":
		s.Git("config core.autocrlf true")
		s.newline = pick(s, []string{"\n", "\r\n"})
	case "attributes":
		s.Write(".gitattributes", pick(s, []string{"* text=auto\n", "* text=auto eol=crlf\n"}))
		s.newline = "\r\n"
	}
}

func TestUndoReturnsARandomTreeByteForByte(t *testing.T) {
	for _, layout := range []string{"plain", "no first commit", "worktree", "submodule", "autocrlf", "attributes"} {
		for seed := range *seeds {
			t.Run(fmt.Sprint(layout, "/", seed), func(t *testing.T) {
				s := &shuffler{rig: start(t), Rand: rand.New(rand.NewPCG(uint64(seed), uint64(len(layout)))), folders: []string{"."}, newline: "\n"}
				s.Write("~/outside/keep", "mine\n")
				s.lay(layout)
				s.modes = []fs.FileMode{0o644, 0o755}
				s.change(25)
				if layout != "no first commit" {
					s.git("add -A && git commit -qm start --allow-empty")
				}
				s.change(5)
				s.git("add -A")
				for _, name := range []string{"private", "shared"} {
					require.NoError(t, os.Chmod(s.Write(filepath.Join(s.tree, name), name), pick(s, []fs.FileMode{0o600, 0o640, 0o700})))
				}
				s.change(5)
				before, outside, repository := s.contents(s.tree), s.contents(s.Path("~/outside")), s.contents(s.Path(".git"))

				open := s.begin("s1", "shell", "./tidy.sh")
				require.Equal(t, repository, s.contents(s.Path(".git")))
				s.git(pick(s, []string{"status", "status", "reset -q --hard", "clean -qfd", "commit -qam more --allow-empty"}))
				s.change(12)
				s.git(pick(s, []string{"status", "add -A", "add -A && git commit -qm all --allow-empty"}))
				after, repository := s.contents(s.tree), s.contents(s.Path(".git"))
				record := s.finish(open)
				require.Empty(t, record.Partial)

				plan := s.undo(undo.Choice{})
				require.Equal(t, before, s.contents(s.tree))
				assert.Empty(t, plan.Names(undo.Leave))
				s.undo(undo.Choice{})
				assert.Equal(t, after, s.contents(s.tree), "the undo is undone")
				assert.Equal(t, outside, s.contents(s.Path("~/outside")))
				assert.Equal(t, repository, s.contents(s.Path(".git")))
			})
		}
	}
}
