//go:build reach

package reach

import (
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bezel/e2e/scratch"
	"bezel/internal/folder"
	"bezel/internal/remote"
	"bezel/panels/console"
)

func attached(t *testing.T) (h, far *scratch.Home) {
	h = home(t)
	h.Serve()
	far = h.Machine("devbox")
	require.Contains(t, h.Bezel("remote", "add", "devbox"), "Its bridge has been started")
	require.Regexp(t, "devbox +attached", h.Bezel("remote", "list"))
	return h, far
}

func TestAddSaysWhatToDo(t *testing.T) {
	h := home(t)
	far := h.Machine("devbox")
	fails := func(host, want string) {
		t.Helper()
		add := h.Try("remote", "add", "--", host)
		assert.Equal(t, 1, add.Code())
		assert.Contains(t, add.Err.String(), want)
		assert.False(t, h.Exists(folder.Remotes(h.Store.Dir)))
	}
	fails("-oProxyCommand=touch x", "is not a host")
	program := far.Path("~/.local/bin/bezel")
	require.NoError(t, os.Rename(program, program+".real"))
	fails("devbox", "has no bezel")
	far.Script(program, `echo 'bezel: unknown command "remote" for "bezel"' >&2; exit 2`)
	fails("devbox", "too old")
	far.Script(program, `echo '{"hello": {"protocol": 99, "version": "9.0"}}'; cat`)
	fails("devbox", "update Bezel here")
	key, known := far.Read("~/user.pub"), h.Read("~/known_hosts")
	far.Write("~/user.pub", "")
	fails("devbox", "ssh-copy-id devbox")
	h.Write("~/known_hosts", "")
	fails("devbox", "does not trust the key")
	far.Write("~/user.pub", key)
	h.Write("~/known_hosts", known)

	h.Start("", "ssh-agent", "-D", "-a", h.Path("~/agent"))
	h.Env = append(h.Env, "SSH_AUTH_SOCK="+h.Path("~/agent"))
	h.Write("~/ssh_config", h.Read("~/ssh_config")+"ForwardAgent yes\nRequestTTY force\nRemoteCommand tmux\n")
	far.Script(program, `printf 'Welcome!'; echo "[$FORWARDED]" > ~/forwarded; exec "$0.real" "$@"`)
	assert.Contains(t, h.Bezel("remote", "add", "devbox"), "run bezel setup on it")
	assert.Equal(t, "[]\n", far.Read("~/forwarded"), "it gets none of this machine's keys")
	assert.Contains(t, h.Bezel("remote", "list"), "the bridge here is not running")
	h.Bezel("remote", "remove", "devbox")
	assert.Equal(t, "[]\n", h.Bezel("remote", "list", "--json"))
	assert.Equal(t, 1, h.Try("remote", "remove", "devbox").Code())
}

func TestARemoteCardIsAnsweredInEveryWay(t *testing.T) {
	h, far := attached(t)
	own, local := ask(h, h, "make here")
	hook, r := ask(far, h, "cargo build")
	assert.Equal(t, local.ID, far.Pending(1)[0].ID, "so the ids would collide")
	assert.NotEqual(t, local.ID, r.ID)
	assert.Equal(t, []string{"devbox", "devbox:s1", far.Gem}, []string{r.Host, r.Shard, r.Gem})
	assert.Equal(t, 1, asAgent(h, fmt.Sprint("approve ", r.ID)).Code())
	assert.Equal(t, 1, h.Try("approve", r.ID, "--revision", "7").Code())
	h.Bezel("approve", r.ID, "--always")
	assert.Equal(t, "allow", hook.Decision("behavior"))
	assert.Contains(t, far.Read(far.Store.RulesFile), "cargo build")
	assert.False(t, h.Exists(h.Store.RulesFile))
	assert.Contains(t, far.Bezel("log"), "user by ssh")
	h.Pending(1)

	hook, _ = ask(far, h, "make one")
	assert.Contains(t, h.Bezel("approve", "--all"), "Allowed 2")
	assert.Equal(t, []any{"allow", "allow"}, []any{hook.Decision("behavior"), own.Decision("behavior")})

	far.Write("notes.txt", "on the far disk\n")
	hook = far.Hook("claude", far.Payload("PermissionRequest", "Write", fields{"file_path": "notes.txt", "content": "new\n"}))
	whole, err := h.Client().Request(h.Pending(1)[0].ID)
	require.NoError(t, err)
	assert.Regexp(t, "(?s)on devbox · shop.*− on the far disk.*\\+ new", console.Pen{}.Card(whole, 80))
	h.Bezel("deny", whole.ID, "--reason", "not that file")
	assert.Equal(t, "not that file", hook.Decision("message"))

	hook = far.Hook("claude", far.Payload("PermissionRequest", "Write", fields{"file_path": "big", "content": strings.Repeat("a line\n", 1<<20)}))
	assert.True(t, h.Pending(1)[0].Cut)
	h.Bezel("mode", "in-gem", "--shard", "devbox:s1")
	assert.Equal(t, "allow", hook.Decision("behavior"))

	far.Bezel("rules", "add", "deny", "shell", "git push")
	push := func() any {
		return far.Hook("claude", far.Payload("PreToolUse", "Bash", fields{"command": "git push"})).JSON("hookSpecificOutput", "permissionDecision")
	}
	require.Equal(t, "deny", push())
	h.Await("the denial", func() bool { return len(state(h).Denials) == 1 })
	h.Bezel("retry", state(h).Denials[0].ID)
	assert.NotEqual(t, "deny", push())

	phone := h.Ntfy("read-write").Pair()
	hook, r = ask(far, h, "make two")
	assert.Equal(t, "devbox: shop · Claude Code #s1", phone.Await(r.ID, pushed).Title)
	phone.Tap(phone.Await(r.ID, pushed).Actions[0])
	assert.Equal(t, "allow", hook.Decision("behavior"))
	assert.Contains(t, far.Bezel("log", "-n", "1"), "user by phone")
}

func TestADroppedLinkDecidesNothing(t *testing.T) {
	h, far := attached(t)
	hook, r := ask(far, h, "make one")
	plugIn := h.Unplug()
	h.Pending(0)
	assert.Contains(t, h.Bezel("status"), "devbox: not attached")
	assert.Equal(t, 1, h.Try("approve", r.ID).Code())
	assert.Contains(t, h.Try("doctor").Wait().Out.String(), "✗ devbox")
	plugIn()
	assert.Equal(t, r.ID, h.Pending(1)[0].ID)
	require.True(t, hook.Running())

	h.Write(folder.Remotes(h.Store.Dir), `{"hosts": [`)
	h.Await("the fault", faulty(h, "list of other machines"))
	h.Bezel("approve", r.ID)
	assert.Equal(t, "allow", hook.Decision("behavior"))

	pid := state(far).PID
	far.KillBridge()
	h.Await("a new bridge", func() bool { return state(far).PID != 0 && state(far).PID != pid })
	ask(far, h, "make two")
}

func TestPauseReachesEveryMachineOrSaysSo(t *testing.T) {
	h, far := attached(t)
	assert.Empty(t, h.Try("pause").Wait().Err.String())
	assert.True(t, far.Store.Paused())
	h.Bezel("resume")
	assert.False(t, far.Store.Paused())

	plugIn := h.Unplug()
	h.Await("the drop", faulty(h, "not attached"))
	assert.Contains(t, h.Try("pause").Wait().Err.String(), "has not reached devbox")
	assert.Contains(t, h.Bezel("status"), "the pause has not reached it")
	plugIn()
	h.Await("the pause", func() bool { return len(state(h).Faults) == 0 })
	assert.True(t, far.Store.Paused())

	far.Bezel("pause")
	assert.Contains(t, h.Try("resume").Wait().Err.String(), "run bezel resume there", "a pause of its own is its own to end")
	assert.True(t, far.Store.Paused())
}

func TestTwoMachinesThatAttachToEachOtherShowEachCardOnce(t *testing.T) {
	h, far := attached(t)
	// The way back needs no second server.
	far.StandIn("ssh", "exec env "+strings.Join(h.Env, " ")+` "`+scratch.Program("bezel")+`" remote attach`)
	far.Bezel("remote", "add", "laptop")
	ask(far, h, "make one")
	ask(h, far, "make two")
	h.Pending(2)
	far.Pending(2)

	h.StandIn("ssh", `exec "`+scratch.Program("bezel")+`" remote attach`)
	assert.Contains(t, h.Try("remote", "add", "localhost").Wait().Err.String(), "this same Bezel")
}

func TestAfterSleepTheLinkIsMadeAnew(t *testing.T) {
	h := home(t)
	serve := h.Serve()
	far := h.Machine("devbox")
	h.Bezel("remote", "add", "devbox")
	hook, r := ask(far, h, "make one")
	before := h.Read("~/ssh.pid")
	time.Sleep(2 * time.Second) // so that it has looked at the clock once
	serve.Signal(syscall.SIGSTOP)
	time.Sleep(remote.Beat + 2*time.Second)
	serve.Signal(syscall.SIGCONT)
	h.Await("a new link", func() bool { return h.Read("~/ssh.pid") != before })
	require.Equal(t, r.ID, h.Pending(1)[0].ID)
	h.Bezel("approve", r.ID)
	assert.Equal(t, "allow", hook.Decision("behavior"))
}

func TestOnlyAViewerOfItsOwnIsPassedOn(t *testing.T) {
	h := home(t)
	h.Serve()
	// It replies to each order, so that the next is sent.
	h.StandIn("ssh", `echo '{"hello": {"protocol": 1}}'; n=0
while read -r order; do n=$((n+1)); echo "$order" >> ~/orders; echo "{\"reply\": {\"number\": $n}}"; done`)
	h.Write("~/orders", "")
	h.Write(folder.Remotes(h.Store.Dir), `{"hosts": ["further"]}`)
	told := func(action remote.Action) func() bool {
		return func() bool { return strings.Contains(h.Read("~/orders"), `"`+string(action)+`"`) }
	}
	h.Await("the link", told(remote.Unview))

	near := h.Start("", "sh", "-c", `(echo '{"number": 1, "do": "view"}'; sleep 60) | "$0" remote attach`, scratch.Program("bezel"))
	h.Await("the viewer", func() bool { return strings.Contains(near.Out.String(), `{"reply":{"number":1}}`) })
	// Changes that need no order must not put the beat off.
	for began := time.Now(); !told(remote.Ping)() && time.Since(began) < remote.Beat+5*time.Second; time.Sleep(time.Second) {
		require.NoError(t, h.Client().Refresh())
	}
	assert.True(t, told(remote.Ping)())
	assert.False(t, told(remote.View)(), "its cards would go no further than here")
	h.Terminal(scratch.Program("bezel"), "watch")
	h.Await("the order", told(remote.View))
}

func TestAWaitingCardFollowsItsMachine(t *testing.T) {
	h, far := attached(t)
	_, r := ask(far, h, "make")
	far.Bezel("mode", "in-gem", "--global")
	there := far.Pending(1)[0]
	require.Equal(t, r.Revision, there.Revision)
	require.NotEqual(t, r.Reason, there.Reason)
	h.Await("the new reason", func() bool { return h.Pending(1)[0].Reason == there.Reason })

	far.Hook("claude", far.Payload("PermissionRequest", "mcp__db__insert", fields{"rows": make([]int, 200_000)}))
	assert.True(t, h.Pending(2)[1].Cut, "and the link holds")
}
