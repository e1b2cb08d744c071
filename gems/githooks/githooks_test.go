package githooks_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bezel/e2e/scratch"
	"bezel/gems/githooks"
)

// inEach runs a test from a repository, a worktree and a submodule's parent. In its scripts, $G is the git folder at stake.
func inEach(t *testing.T, name string, test func(t *testing.T, h *scratch.Home, sh func(string) string, change func(string) githooks.Report)) {
	for layout, dirs := range map[string][2]string{"repository": {".", "."}, "worktree": {"../ruby", "../ruby"}, "submodule": {".", "libs/a"}} {
		t.Run(name+" in a "+layout, func(t *testing.T) {
			t.Parallel()
			h := scratch.New(t)
			h.Sh(`git add . && git commit -qm start && git worktree add -q ../ruby && git clone -q . ~/lib
				git -c protocol.file.allow=always submodule -q add ~/lib libs/a`)
			sh := func(script string) string {
				return h.Sh("cd " + dirs[1] + "; G=$(git rev-parse --path-format=absolute --git-common-dir); mkdir -p $G/hooks\n" + script)
			}
			sh("echo mine > $G/hooks/commit-msg; chmod 750 $G/hooks/commit-msg; git config core.pager less; echo '# mine' >> $G/config")
			test(t, h, sh, func(script string) githooks.Report {
				before := githooks.Take(h.Path(dirs[0]), h.Dir, nil)
				sh(script)
				return githooks.Compare(before, githooks.Take(h.Path(dirs[0]), h.Dir, before))
			})
		})
	}
}

const state = `cat $G/config; cd $G/hooks; for f in *; do ls -ld $f | cut -c1-10; echo $f; cat $f; done`

func TestEachChangeIsListedAndUndone(t *testing.T) {
	for want, script := range map[string]string{
		"added the hook":      "echo planted > $G/hooks/pre-commit",
		"changed the hook":    "echo planted >> $G/hooks/commit-msg",
		"core.hookspath":      "git config core.hooksPath planted",
		"core.fsmonitor":      "git config core.fsmonitor ./planted",
		"filter.x.clean":      "git config filter.x.clean planted",
		"include.path":        "printf '[core]\\n\\tfsmonitor = x\\n' > ~/planted; git config include.path ~/planted",
		"core.pager":          "git config core.pager planted",
		"alias.st":            "printf '[Alias] st = !planted\\n' >> $G/config",
		"hooks/post-checkout": "ln -s ~/planted $G/hooks/post-checkout",
	} {
		inEach(t, want, func(t *testing.T, h *scratch.Home, sh func(string) string, change func(string) githooks.Report) {
			before := sh(state)
			report := change(script)
			require.Len(t, report.Changes, 1)
			assert.Contains(t, report.Changes[0], want)
			require.NoError(t, report.Undo(h.Path("~/kept")))
			assert.Equal(t, before, sh(state))
			assert.NotEmpty(t, h.Sh("grep -rl planted ~/kept"))
		})
	}
}

func TestUndoKeepsAnInnocentChange(t *testing.T) {
	inEach(t, "both", func(t *testing.T, h *scratch.Home, sh func(string) string, change func(string) githooks.Report) {
		const innocent = "git config user.name Dev; git remote add fork https://example.com/fork.git"
		want := sh("cp $G/config ~/config; " + innocent + "; cat $G/config; cp ~/config $G/config")
		report := change("git config core.fsmonitor ./x; " + innocent + "; git config filter.x.smudge x")
		assert.Len(t, report.Changes, 2)
		require.NoError(t, report.Undo(h.Path("~/kept")))
		assert.Equal(t, want, sh("cat $G/config"))
	})
}

func TestOrdinaryWorkIsNoChange(t *testing.T) {
	const husky = `mkdir -p .husky/_; echo 'sh -e "$0"' > .husky/_/h; printf '#!/usr/bin/env sh\n. "$(dirname "$0")/h"' > .husky/_/pre-commit
		git config core.hooksPath .husky/_`
	inEach(t, "work", func(t *testing.T, _ *scratch.Home, _ func(string) string, change func(string) githooks.Report) {
		for _, script := range []string{
			"git commit -q --no-verify --allow-empty -m more", "git remote add fork ~/lib", "git fetch -q fork", "git branch -q --track topic fork/main",
			"git config user.email a@example.org", "git init -q", "git worktree add -q ~/another", "git gc -q",
		} {
			assert.Empty(t, change(script).Changes, script)
		}
		report := change(husky)
		assert.Empty(t, report.Changes)
		assert.NotEmpty(t, report.Noted)
	})
}

func TestAnUntouchedRepositoryIsNotReadAgain(t *testing.T) {
	h := scratch.New(t)
	hook := h.Write(".git/hooks/pre-commit", "aaaa")
	var settled *githooks.Snapshot
	h.Await("a snapshot that is reused", func() bool {
		earlier := settled
		settled = githooks.Take(h.Gem, h.Dir, earlier)
		return settled == earlier
	})
	// The same size and the same modification time hide nothing.
	info, err := os.Stat(hook)
	require.NoError(t, err)
	require.NoError(t, os.Chtimes(h.Write(hook, "bbbb"), info.ModTime(), info.ModTime()))
	changes := githooks.Compare(settled, githooks.Take(h.Gem, h.Dir, settled)).Changes
	assert.Equal(t, "changed the hook .git/hooks/"+filepath.Base(hook), strings.Join(changes, "; "))
}
