package cli

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bezel/approval"
	"bezel/approval/rules"
	"bezel/bridge/history"
	"bezel/e2e/scratch"
	"bezel/internal/phone"
)

func TestAKillDuringWritesTearsNothing(t *testing.T) {
	h := home(t)
	h.Write(".houston/settings.json", `{"permissionRules": [{"action": "allow", "tool": "shell", "match": "make"}]}`)
	h.Bezel("rules", "add", "deny", "shell", "kept")
	random := rand.New(rand.NewPCG(1, 2))
	for round := range 40 {
		victims := []*scratch.Process{h.Serve()}
		held, busy := ask(h, "git reset --hard"), ask(h, "kept")
		for _, args := range [][]any{{"rules", "add", "allow", "shell", round}, {"mode", []string{"off", "in-gem"}[round%2], "--global"}, {"mode", "off"}, {"trust"}} {
			victims = append(victims, h.Try(args...))
		}
		time.Sleep(time.Duration(random.IntN(15000)) * time.Microsecond)
		for _, victim := range victims {
			victim.Kill()
		}
		assert.Nil(t, held.Decision("behavior"))
		assert.Equal(t, "deny", busy.Decision("behavior"))
		require.Empty(t, h.Store.Policy(h.Shard()).Faults)
	}
	entries, err := history.Read(h.Store.Dir, 0)
	require.NoError(t, err)
	assert.Len(t, entries, strings.Count(h.Read("~/.bezel/history.jsonl"), "\n"))
}

func TestAFullDiskKeepsTheOldFile(t *testing.T) {
	h := home(t)
	h.Bezel("rules", "add", "deny", "shell", "kept")
	h.Bezel("mode", "in-gem", "--global")
	h.Bezel("mode", "in-gem")
	const all = "cat ~/.bezel/*.json ~/.bezel/*.toml .crystl/*; ls -A ~/.bezel .crystl"
	before := h.Sh(all)
	full := func(args string) *scratch.Process {
		return h.Start("", "sh", "-c", `trap '' XFSZ; ulimit -f 0; exec "$0" `+args, scratch.Program("bezel"))
	}
	for _, args := range []string{"rules add allow shell ls", "mode all --global", "mode all", "trust never", "install claude"} {
		write := full(args)
		assert.Equal(t, 1, write.Code(), args)
		assert.Contains(t, write.Err.String(), "left as it was", args)
	}
	assert.Equal(t, before, strings.Replace(h.Sh(all), "bin\n", "", 1))

	full("serve")
	h.AwaitBridge()
	hook := ask(h, "git status")
	assert.Equal(t, "allow", hook.Decision("behavior"))
	assert.Contains(t, hook.JSON("systemMessage"), "cannot write the history")
}

func TestAReadOnlyFolderKeepsTheOldFile(t *testing.T) {
	h := home(t)
	h.Bezel("rules", "add", "deny", "shell", "kept")
	before := h.Read(h.Store.RulesFile)
	h.Sh("cp '" + scratch.Program("bezel") + "' ~/bezel; chmod -R a+rX,a-w ~/..")
	t.Cleanup(func() {
		h.User = nil
		h.Sh("chmod -R u+w ~/..")
	})
	if os.Getuid() == 0 { // root may write anywhere
		h.User = &syscall.Credential{Uid: 65534, Gid: 65534}
	}
	write := h.Start("", h.Path("~/bezel"), "rules", "add", "allow", "shell", "ls")
	assert.Equal(t, 1, write.Code())
	assert.Regexp(t, "left as it was: .*permission denied", write.Err.String())
	assert.Equal(t, before, h.Read(h.Store.RulesFile))
}

func TestWritersAtOnceLoseNothing(t *testing.T) {
	h := home(t)
	h.Serve()
	var writers []*scratch.Process
	for i := range 15 {
		ask(h, fmt.Sprint("make card", i))
	}
	for i, request := range h.Pending(15) {
		writers = append(writers, h.Try("approve", request.ID, "--always"), h.Try("rules", "add", "allow", "shell", fmt.Sprint("typed", i)))
	}
	for _, writer := range writers {
		writer.Text()
	}
	list, err := h.Store.Rules()
	require.NoError(t, err)
	assert.Len(t, list, 30)
}

// TestStoredFormatsOpen reads a sample of each released format. Samples are only ever added.
func TestStoredFormatsOpen(t *testing.T) {
	h := home(t)
	require.NoError(t, os.CopyFS(h.Dir, os.DirFS(scratch.Project("testdata/stored/v1"))))
	h.Sh(`mv ~/bezel ~/.bezel; mv ~/project .crystl; for f in ~/.bezel/*.json; do sed "s|/Users/dev|$HOME|" $f > ~/new; mv ~/new $f; done`)
	policy := h.Store.Policy(h.Shard())
	assert.Empty(t, policy.Faults)
	assert.Empty(t, policy.Untrusted())
	assert.Contains(t, fmt.Sprint(policy.Settings), "{in-gem true true true [*.example.com] true [codex] false true 50 2048 7 false [] ")
	assert.Equal(t, []any{approval.FullAuto, true, false, true}, []any{policy.Mode, policy.Paused, policy.ReadOnlyShell, policy.WatchEveryCall})
	list, err := h.Store.Rules()
	require.NoError(t, err)
	day := time.Date(2026, 12, 25, 12, 0, 0, 0, time.UTC)
	assert.Equal(t, []rules.Rule{{Action: rules.Allow, Tool: "shell", Match: "rm -r tmp/*", Exact: true, Gem: h.Gem, AddedAt: day, AddedBy: "always", LastUsedAt: day}}, list)
	assert.JSONEq(t, "["+h.Read("~/.bezel/history.jsonl")+"]", h.Bezel("log", "--json"))

	settings := h.Write("~/.claude/settings.json", h.Read("~/claude-settings.json"))
	h.Bezel("uninstall")
	assert.JSONEq(t, `{"model": "opus"}`, h.Read(settings), "the installed lines are still recognised")
	h.Write(settings, h.Read("~/claude-settings.json"))
	name := sha256.Sum256([]byte(settings))
	h.Write(fmt.Sprintf("~/.bezel/installed/%x.json", name[:8]), h.Read("~/.bezel/installed/original.json"))
	h.Bezel("uninstall")
	assert.Equal(t, `{ "model": "opus" } // mine`+"\n", h.Read(settings))
}

func TestWhatABridgeLeftInFormatTwoOpens(t *testing.T) {
	h := home(t)
	require.NoError(t, os.CopyFS(h.Dir, os.DirFS(scratch.Project("testdata/stored/v2"))))
	h.Sh(`mv ~/bezel ~/.bezel; for f in ~/.bezel/*/*; do sed "s|/Users/dev|$HOME|g" "$f" > ~/new; mv ~/new "$f"; done`)
	h.Write(".git/hooks/pre-commit", "planted")
	h.Serve()
	assert.Regexp(t, `s1 +claude .* lead1 +plan +session override`, h.Bezel("shards"))
	finding := h.Pending(1)[0]
	assert.Equal(t, []any{42, "added the hook .git/hooks/pre-commit"}, []any{finding.ID, finding.Target})
}

func TestThePhoneMachinesAndSettingsOfFormatTwoOpen(t *testing.T) {
	h := home(t)
	require.NoError(t, os.CopyFS(h.Store.Dir, os.DirFS(scratch.Project("testdata/stored/v2/reach"))))
	pairing, err := phone.Load(h.Store.Dir)
	require.NoError(t, err)
	stored, _ := json.Marshal(pairing)
	assert.JSONEq(t, h.Read("~/.bezel/phone.json"), string(stored))
	assert.Regexp(t, "(?s)devbox.*ssh://dev@10.0.0.7:2222", h.Bezel("remote", "list"))
	assert.JSONEq(t, "["+h.Read("~/.bezel/history.jsonl")+"]", h.Bezel("log", "--json"))
	settings, err := h.Store.Settings()
	require.NoError(t, err)
	assert.Contains(t, fmt.Sprint(settings), "true false 5 100 2 true [~/datasets] false 300 true false ctrl+cmd+a ctrl+cmd+d off off off}")
	require.NoError(t, h.Store.ResumeFor("laptop:/Users/dev/Library/Application Support/bezel"))
	assert.False(t, h.Store.Paused())
}
