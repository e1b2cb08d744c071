package cli

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bezel/e2e/scratch"
)

// atWork is a home whose gem has a commit, a changed file and an untracked one.
func atWork(t *testing.T) *scratch.Home {
	h := home(t)
	h.Git("add . && git commit -qm start")
	h.Sh("echo more >> src/main.go; echo mine > notes.md")
	return h
}

func finished(h *scratch.Home, command string) *scratch.Process {
	return h.Hook("claude", h.Payload("PostToolUse", "Bash", fields{"command": command})).Wait()
}

// runUnasked has a command run as an agent would with no card. It does what the script says.
func runUnasked(h *scratch.Home, command, script string) *scratch.Process {
	require.Nil(h.T, gate(announce(h, "claude", command)))
	h.Sh(script)
	return finished(h, command)
}

type listedCheckpoint struct {
	ID                                         int
	Agent, Shard, Tool, Target, Partial, Doubt string
	Files                                      []string
}

func checkpoints(h *scratch.Home) (list []listedCheckpoint) {
	require.NoError(h.T, json.Unmarshal([]byte(h.Bezel("undo", "--list", "--json")), &list))
	return list
}

func TestUndoShowsAsksAndTellsTheAgent(t *testing.T) {
	h := atWork(t)
	h.Serve()
	assert.Contains(t, h.Try("undo").Wait().Err.String(), "nothing to undo")
	runUnasked(h, "git status && cat notes.md", "echo 'the user, meanwhile' > other.md")
	runUnasked(h, "make", "true")
	told := runUnasked(h, "./tidy.sh", "rm notes.md; printf '\\033[2J' > \"$(printf 'new\\033')\"").JSON("systemMessage")
	assert.Contains(t, told, "did not name: notes.md")
	assert.Regexp(t, `lost +notes.md, in ~/code/shop: bezel undo 1`, h.Bezel("status"))
	assert.Equal(t, []listedCheckpoint{{ID: 1, Agent: "claude", Shard: "s1", Tool: "Bash", Target: "./tidy.sh", Files: []string{"new\x1b", "notes.md"}}}, checkpoints(h))

	preview := h.Bezel("undo", "--dry-run")
	assert.Contains(t, preview, "restore  notes.md")
	assert.Contains(t, preview, "\n+mine\n")
	assert.NotContains(t, preview, "\x1b")
	assert.Equal(t, 1, h.Try("undo").Code())
	h.Start("\n", scratch.Program("bezel"), "undo").Text()
	assert.Contains(t, agent(h, "s2", "", `"$BEZEL" undo --yes`)().Err.String(), "an agent cannot")
	require.False(t, h.Exists("notes.md"))

	h.Start("y\n", scratch.Program("bezel"), "undo").Text()
	assert.Equal(t, "mine\n", h.Read("notes.md"))
	assert.Contains(t, announce(h, "claude", "ls").JSON("hookSpecificOutput", "additionalContext"), "'notes.md'")
	assert.NotContains(t, h.Bezel("status"), "lost")
	assert.Equal(t, true, h.Try("undo", 2, "--yes", "--json", "--", "notes.md").JSON("done"))
	assert.Equal(t, []bool{false, false}, []bool{h.Exists("notes.md"), h.Exists("new\x1b")})
	assert.Equal(t, 2, h.Try("undo", "notes.md").Code())
	assert.Equal(t, 2, h.Try("undo", "--list", 1).Code())
}

func TestATurnBeginsAtItsPromptAndHasOnePanel(t *testing.T) {
	h := atWork(t)
	h.Serve()
	runUnasked(h, "make", "touch earlier")
	h.Hook("claude", h.Payload("UserPromptSubmit", "", nil)).Wait()
	runUnasked(h, "./a.sh", "rm notes.md")
	runUnasked(h, "./b.sh", "git checkout -q .")
	state, err := h.Client().State()
	require.NoError(t, err)
	require.Len(t, state.Losses, 1)
	assert.Equal(t, []string{"notes.md", "src/main.go"}, state.Losses[0].Files)
	h.Bezel("undo", "--turn", "--yes")
	assert.Equal(t, " M src/main.go\n?? earlier\n?? notes.md\n", h.Git("status --short"))
}

func TestACardSaysWhatIsAtStakeAndItsWaitIsNotTheCalls(t *testing.T) {
	h := atWork(t)
	h.Serve()
	const line = "git reset --hard && git clean -fd"
	announce(h, "claude", line).Wait()
	hook := ask(h, line)
	request := h.Pending(1)[0]
	assert.Contains(t, h.Bezel("pending", "--json"),
		`"stake":{"summary":"discards changes to 1 file (+1 −0) and removes 1 untracked file","files":["src/main.go","notes.md"],"undoable":true`)
	h.Terminal(scratch.Program("bezel"), "watch").Expect("It discards changes to 1 file")
	h.Write("notes.md", "edited while the card waited\n")
	h.Bezel("approve", request.ID)
	hook.Wait()
	h.Sh(line)
	assert.Nil(t, finished(h, line).JSON("systemMessage"), "it had a card")
	h.Bezel("undo", "--yes")
	assert.Equal(t, []string{"edited while the card waited\n", "package main\nmore\n"}, []string{h.Read("notes.md"), h.Read("src/main.go")})

	h.Bezel("config", "--gem", "checkpoints", "off")
	ask(h, "git reset --hard")
	request = h.Pending(1)[0]
	assert.Equal(t, []any{[]string{"src/main.go"}, false}, []any{request.Stake.Files, request.Stake.Undoable})
	runUnasked(h, "make", "rm notes.md")
	assert.Len(t, checkpoints(h), 2)
}

func TestRemovingWhatNothingHoldsAsks(t *testing.T) {
	h := atWork(t)
	h.Bezel("mode", "full-auto", "--global")
	h.Bezel("config", "checkpoint_file_mb", 1)
	h.Write("dump.sql", strings.Repeat("x", 2<<20))
	h.Serve()
	for _, line := range []string{"rm notes.md", "echo x >> dump.sql", "wc dump.sql"} {
		assert.Equal(t, "allow", ask(h, line).Decision("behavior"), line)
	}
	ask(h, "rm dump.sql")
	assert.Contains(t, h.Pending(1)[0].Reason, "neither git nor the checkpoint holds `dump.sql`: it is larger than 1 MB")
	h.Hook("claude", h.Payload("PermissionRequest", "Write", fields{"file_path": h.Path("dump.sql"), "content": ""}))
	for _, request := range h.Pending(2) {
		assert.True(t, request.LosesWork)
		assert.False(t, request.Stake.Undoable)
	}
	h.Bezel("mode", "full-auto", "--global")
	h.Pending(2)
}

func TestACallThatWasInterruptedCanBeUndoneAtOnce(t *testing.T) {
	h := atWork(t)
	h.Serve()
	announce(h, "claude", "./tidy.sh").Wait()
	h.Sh("rm notes.md")
	assert.Contains(t, h.Bezel("undo", "--yes"), "the end of the call was not seen")
	assert.True(t, h.Exists("notes.md"))
	h.Hook("claude", h.Payload("UserPromptSubmit", "", nil)).Wait()
	assert.Len(t, checkpoints(h), 2, "the undo is not taken for the call's doing")
}

func TestWhatACommandLeavesRunningIsFollowedToTheTurnsEnd(t *testing.T) {
	h := atWork(t)
	h.Serve()
	for _, event := range []string{"PreToolUse", "PostToolUse"} {
		h.Hook("claude", h.Payload(event, "Bash", fields{"command": "./watch.sh", "run_in_background": true})).Wait()
	}
	runUnasked(h, "make", "touch made")
	h.Sh("rm notes.md")
	h.Hook("claude", h.Payload("Stop", "", nil)).Wait()
	latest := checkpoints(h)[0]
	assert.Equal(t, []any{"./watch.sh", []string{"notes.md"}}, []any{latest.Target, latest.Files})
}

func TestACheckpointOutlivesABridgeThatIsKilled(t *testing.T) {
	for _, bridge := range []string{"stays down", "comes back"} {
		t.Run(bridge, func(t *testing.T) {
			h := atWork(t)
			serve := h.Serve()
			announce(h, "claude", "./tidy.sh").Wait()
			serve.Kill()
			h.Sh("rm notes.md")
			if bridge == "comes back" {
				h.Serve()
			}
			h.Sh("git checkout -q .")
			finished(h, "./tidy.sh")
			h.Bezel("undo", "--turn", "--yes")
			assert.Equal(t, []string{"mine\n", "package main\nmore\n"}, []string{h.Read("notes.md"), h.Read("src/main.go")})
		})
	}
}

func TestKillsLeaveTheStoreWhole(t *testing.T) {
	h := atWork(t)
	for round := range 8 {
		serve := h.Serve()
		h.Write("notes.md", strings.Repeat(fmt.Sprintln(round), 1<<20))
		hook := announce(h, "claude", "make")
		h.Sh(fmt.Sprintf("sleep 0.0%d", round))
		serve.Kill()
		hook.Wait()
		h.Sh("rm notes.md")
		list := h.Try("undo", "--list").Wait()
		assert.Empty(t, list.Err.String())
	}
	for _, listed := range checkpoints(h) {
		h.Bezel("undo", listed.ID, "--yes", "--", "notes.md")
		assert.Equal(t, 2<<20, len(h.Read("notes.md")))
	}
}

func TestOnAFullDiskCheckpointsSaySoAndUndoTouchesNothing(t *testing.T) {
	const full = `trap '' XFSZ; ulimit -f 0; exec "$0" "$@"`
	h := atWork(t)
	h.Bezel("mode", "full-auto", "--global")
	serve := h.Serve()
	runUnasked(h, "make", "echo theirs > src/main.go")
	serve.Kill()
	refused := h.Start("", "sh", "-c", full, scratch.Program("bezel"), "undo", "--yes")
	assert.Equal(t, 1, refused.Code())
	assert.Contains(t, refused.Err.String(), "nothing was undone")
	assert.Equal(t, "theirs\n", h.Read("src/main.go"))

	serve = h.Start("", "sh", "-c", full, scratch.Program("bezel"), "serve")
	h.AwaitBridge()
	assert.Contains(t, announce(h, "claude", "make").JSON("systemMessage"), "a checkpoint in shop is partial")
	ask(h, "rm notes.md")
	assert.True(t, h.Pending(1)[0].LosesWork)
	serve.Kill()
	h.Bezel("undo", 1, "--yes")
	assert.Equal(t, "package main\nmore\n", h.Read("src/main.go"))
}

func TestAGitThatHangsHoldsACallUpOnlyForAMoment(t *testing.T) {
	h := atWork(t)
	h.StandIn("git", "exec sleep 600")
	h.Serve()
	assert.Contains(t, announce(h, "claude", "make").JSON("systemMessage"), "it was not ready in time")
	require.NoError(t, os.Remove(h.Path("~/.stand-ins/git")))
	finished(h, "make")
	assert.Equal(t, "it was not ready in time", checkpoints(h)[0].Partial)
}

func TestCheckpointsInFormatOneOpen(t *testing.T) {
	h := home(t)
	h.Git("add . && git commit -qm start")
	require.NoError(t, os.CopyFS(h.Path("~/.bezel/checkpoints"), os.DirFS(scratch.Project("testdata/stored/v2/checkpoints"))))
	h.Sh(fmt.Sprintf(`cd ~/.bezel/checkpoints; for f in records/* open/*; do sed "s|/Users/dev|$HOME|g" $f > ~/new; mv ~/new $f; done
		mv records/* records/1-%.8x.json`, sha256.Sum256([]byte(h.Gem))))
	h.Sh("rm src/main.go; echo x > made; chmod 644 made; : > later.md")
	h.Bezel("undo", "--turn", "--yes")
	assert.Equal(t, []string{"mine\n", "package main\n", "later\n"}, []string{h.Read("notes.md"), h.Read("src/main.go"), h.Read("later.md")})
	assert.False(t, h.Exists("made"))
}
