//go:build sandbox

package sandbox

import (
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"

	"bezel/internal/sandbox"
)

func TestTheAgentsShellCarriesOver(t *testing.T) {
	for _, shell := range []string{"bash", "zsh"} {
		t.Run(shell, func(t *testing.T) {
			h := home(t)
			h.Serve()
			h.Write("it's here/a", "")
			const setUp = "shopt -s expand_aliases 2>/dev/null; alias hi='echo alias'; greet() { echo function; }\n"
			run := func(command, after string) string {
				return h.Start("typed", shell, "-c", setUp+ticket(h, command)+"; echo code $?;"+after).Text()
			}
			assert.Equal(t, "alias\nfunction\ntyped1\ncode 0\n", run("hi; greet; cat; echo $BEZEL_SANDBOX", ""))
			assert.Equal(t, "code 0\n"+h.Path("it's here")+"\n", run(`cd "it's here"`, "pwd"))
			assert.Equal(t, "code 7\n"+h.Gem+"\n", run("cd src; exit 7", "pwd"))
			assert.Equal(t, "a'b $x {runner} \\ é\ncode 0\n", run("cat <<'E'\na'b $x {runner} \\ é\nE", ""))
		})
	}
}

func TestExitCodesAndSignals(t *testing.T) {
	h := home(t)
	assert.Equal(t, 3, confined(h, "exit 3").Code())
	assert.Equal(t, 128+int(syscall.SIGKILL), confined(h, "kill -9 $$").Code())
	assert.Equal(t, 127, h.Try("sandbox", "--", "no-such-program").Code())

	command := confined(h, "trap 'touch ended; exit' TERM; touch began; while :; do sleep 0.05; done")
	h.Await("the command", func() bool { return h.Exists("began") })
	command.Signal(syscall.SIGKILL)
	h.Await("the command to end with its runner", func() bool { return h.Exists("ended") })
}

func TestACommandNeverRunsBare(t *testing.T) {
	h := home(t)
	serve := h.Serve()
	h.Script("run.sh", "touch ran; touch ~/escaped")
	runner := sandbox.Runner(h.Store.Dir)
	for name, harm := range map[string]string{
		"the runner is missing": "mv " + runner + " ~/aside",
		"the runner is broken":  "mv " + runner + " ~/aside; printf '\\0broken' > " + runner + "; chmod +x " + runner,
		"the ticket is gone":    "rm -r ~/.bezel/sandbox",
		"the ticket is broken":  "for f in ~/.bezel/sandbox/*/issued; do echo '{' > $f; done",
	} {
		line := ticket(h, "./run.sh")
		h.Sh(harm)
		assert.NotZero(t, h.Start("", "bash", "-c", line).Code(), name)
		assert.False(t, h.Exists("ran"), name)
		h.Sh("[ ! -e ~/aside ] || mv ~/aside " + runner)
	}

	line := ticket(h, "./run.sh")
	serve.Signal(syscall.SIGKILL).Wait()
	h.Start("", "bash", "-c", line).Wait()
	assert.Equal(t, []bool{true, false}, []bool{h.Exists("ran"), h.Exists("~/escaped")}, "with the bridge killed")
	assert.Contains(t, h.Start("", "bash", "-c", line).Wait().Err.String(), "its ticket has been used")
}

func TestWithNoRoomForATicketACommandAsks(t *testing.T) {
	h := home(t)
	h.Serve()
	h.Write("~/.bezel/sandbox", "in the way")
	event(h, "PermissionRequest", "./run.sh")
	request := h.Pending(1)[0]
	assert.Contains(t, request.Reason, "its ticket cannot be written")
	assert.Empty(t, ticket(h, "git status"), "what in-gem approves runs as it is")
}

func TestAPersonsAllowRunsOutside(t *testing.T) {
	h := home(t)
	h.Serve()
	h.Bezel("rules", "add", "allow", "shell", "make deps")
	assert.Empty(t, ticket(h, "make deps"))
	assert.NotEmpty(t, ticket(h, "make deps && ./run.sh"))

	hook := event(h, "PermissionRequest", "# bezel: outside\n./run.sh")
	request := h.Pending(1)[0]
	assert.True(t, request.Unconfined)
	h.Bezel("approve", request.ID)
	assert.Equal(t, "allow", hook.Decision("behavior"))
	assert.Empty(t, rewritten(hook))

	var marks []bool
	for _, entry := range log(h) {
		marks = append(marks, *entry.Confined)
	}
	assert.Equal(t, []bool{false, true, false}, marks)
}

func TestACardThatPolicyEndsIsConfined(t *testing.T) {
	h := home(t)
	h.Serve()
	h.Bezel("pause")
	hook := event(h, "PermissionRequest", "./run.sh")
	h.Pending(1)
	h.Bezel("resume")
	assert.Contains(t, rewritten(hook), "/sandbox/")
	assert.True(t, *log(h)[0].Confined)
}

func TestTheAgentHearsOfARefusalAndTheUserOfABareRun(t *testing.T) {
	h := home(t)
	h.Serve()
	line := ticket(h, "./run.sh")
	told := event(h, "PostToolUseFailure", line, fields{"error": "Exit code 1\ntouch: cannot touch '/opt/x': Read-only file system"})
	assert.Regexp(t, "/opt/x(.|\n)*# bezel: outside", told.JSON("hookSpecificOutput", "additionalContext"))

	ticket(h, "./other.sh")
	assert.Contains(t, event(h, "PostToolUse", "./other.sh").JSON("systemMessage"), "it may have run outside")

	assert.Empty(t, approved(h, "exit 1").Wait().Err.String())
	h.Write("~/.claude/settings.json", `{"hooks": {"PostToolUse": [{"hooks": [{"command": "bezel-hook claude"}]}]}}`)
	assert.Contains(t, approved(h, "exit 1").Wait().Err.String(), "# bezel: outside", "where no failure is reported")
}

func TestAWriteOnGitHubIsPinned(t *testing.T) {
	h := home(t)
	h.Serve()
	h.Git("remote add origin https://github.com/acme/shop.git")
	h.Bezel("rules", "add", "allow", "comment", "acme/shop")
	h.StandIn("gh", `echo "$GH_REPO"`)
	assert.Equal(t, "acme/shop\n", approved(h, "gh pr comment 1 -b done").Text())
	assert.Empty(t, ticket(h, "gh pr comment 1 -R acme/shop -b done"))

	hook := event(h, "PermissionRequest", "gh pr merge 1")
	h.Bezel("approve", h.Pending(1)[0].ID)
	assert.True(t, strings.HasPrefix(rewritten(hook), "export GH_REPO=acme/shop\n"), rewritten(hook))
}
