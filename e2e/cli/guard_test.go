package cli

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bezel/approval"
	"bezel/e2e/scratch"
)

func unasked(h *scratch.Home, command string) *scratch.Process {
	return h.Hook("claude", h.Payload("PreToolUse", "Bash", scratch.Fields{"command": command}))
}

func preToolDecision(p *scratch.Process) any {
	return p.JSON("hookSpecificOutput", "permissionDecision")
}

func TestSetupGuardsEveryCall(t *testing.T) {
	h := home(t)
	h.Write("~/.claude/settings.json", `{"permissions": {"allow": ["Bash(git:*)", "Bash(npm test:*)"]}}`)
	h.Write("~/.kimi-code/config.toml", "")
	h.Bezel("install", "claude")
	advice := h.Try("doctor", "claude").Wait().Out.String()
	assert.Contains(t, advice, "Bash(git:*), in ~/.claude/settings.json, gets past a guardrail")
	assert.NotContains(t, advice, "npm test")
	assert.Nil(t, preToolDecision(unasked(h, "git reset --hard")))

	assert.Contains(t, h.Bezel("setup", "--yes"), "guard every call is on")
	assert.Empty(t, h.Read("~/.kimi-code/config.toml"), "an agent that would gain a gate is connected only by choice")
	assert.NotContains(t, h.Try("doctor", "claude").Wait().Out.String(), "gets past")
	assert.Equal(t, "ask", preToolDecision(unasked(h, "git reset --hard")), "with no bridge")
	assert.Nil(t, preToolDecision(unasked(h, "make")))
	assert.Contains(t, h.Hook("codex", h.Payload("PreToolUse", "Bash", scratch.Fields{"command": "dropdb shop"})).Text(), "cannot be told to ask")

	h.Write(h.Store.SettingsFile(), "guard_every_call = tru")
	assert.Equal(t, "ask", preToolDecision(unasked(h, "git reset --hard")), "with the file broken too")
	h.Serve()
	hook := unasked(h, "git reset --hard")
	h.Bezel("deny", h.Pending(1)[0].ID)
	assert.Equal(t, "deny", preToolDecision(hook))
}

func TestSetupAsksAndChangesNothingUnanswered(t *testing.T) {
	h := home(t)
	h.Write("~/.claude/settings.json", "{}")
	unanswered := h.Start("yes\n", scratch.Program("bezel"), "setup")
	assert.Equal(t, 1, unanswered.Code())
	assert.Contains(t, unanswered.Err.String(), "nothing was changed")
	assert.False(t, h.Exists(h.Store.SettingsFile()))

	h.Start("N\r\nsometimes\nFull Auto\nno\n\n", scratch.Program("bezel"), "setup").Text()
	settings, err := h.Store.Settings()
	require.NoError(t, err)
	assert.Equal(t, []any{approval.FullAuto, false, true}, []any{settings.Mode, settings.ReadOnlyShell, settings.GuardEveryCall})
	assert.Equal(t, "{}", h.Read("~/.claude/settings.json"))
}

func TestConfig(t *testing.T) {
	h := home(t)
	h.Write(h.Store.SettingsFile(), "# mine\r\nsound = true\r\n")
	assert.Equal(t, "true\n", h.Bezel("config", "Guard-Every-Call", "on"))
	assert.Equal(t, "false\n", h.Bezel("config", "guard_every_call", "off", "--gem"))
	assert.False(t, h.Store.Policy(h.Shard()).GuardEveryCall)
	assert.Regexp(t, `guard_every_call +false \(this gem's own\)`, h.Bezel("config", "--gem"))
	assert.Equal(t, "true\n", h.Bezel("config", "guard_every_call", "default", "--gem"))
	assert.JSONEq(t, `{"key": "egress", "value": ["a.example", "*.b.example"]}`, h.Bezel("config", "egress", "a.example,", "*.b.example", "--json"))
	assert.Equal(t, "in-gem\n", h.Bezel("config", "mode", "smart"))
	assert.Contains(t, h.Read(h.Store.SettingsFile()), "# mine\r\n")
	for _, wrong := range [][]any{{"sentry"}, {"sound", "loud"}, {"sound", "on", "--gem"}, {"leave_requests", "nobody"}, {"egress", "https://a.example"}} {
		assert.Equal(t, 2, h.Try(append([]any{"config"}, wrong...)...).Code(), wrong)
	}
}

func TestAllowAllTakesOnlyRoutineRequests(t *testing.T) {
	h := home(t)
	h.Serve()
	commands := []string{"terraform destroy -auto-approve", "cat .env", "make lint"}
	for i, command := range commands {
		h.Hook("claude", h.Payload("PermissionRequest", "Bash", scratch.Fields{"command": command}))
		h.Pending(i + 1)
	}
	assert.Regexp(t, `"risk":"destructive".*"risk":"sensitive".*"risk":"routine"`, h.Bezel("pending", "--json"))
	h.Bezel("approve", "--all")
	left := h.Pending(2)
	assert.Equal(t, commands[:2], []string{left[0].Target, left[1].Target})
}

func TestAUsersOwnPrograms(t *testing.T) {
	h := home(t)
	check := func(line string) string { return h.Bezel("check", "--mode", "full-auto", "shell", line) }
	file := h.Write("~/.bezel/programs/Mine.TOML", "\ufeff# ours\r\n[AcmeCtl]\r\nremote = ['ship']\r\nreads = ['purge']\r\n[docker]\r\ndestroys = ['stop']\r\n")
	assert.Contains(t, check("acmectl ship"), "entry   acmectl, in programs/Mine.TOML")
	assert.Contains(t, check("acmectl purge"), "allow:")
	assert.Contains(t, check("docker stop web"), "ask:")
	assert.Contains(t, check("docker rm web"), "ask:", "Bezel's own entry stands beside it")

	h.Bezel("config", "guard_every_call", "on")
	assert.Equal(t, "ask", preToolDecision(unasked(h, "acmectl ship")))
	h.Write(file, "[acmectl]\nremote = ['ship'")
	assert.Equal(t, "ask", preToolDecision(unasked(h, "acmectl ship")), "the last good entries hold")
	assert.Contains(t, check("make"), "automatic approval has stopped")

	h.Write(file, "[acmectl]\nremote = ['ship']")
	second := h.Write("~/.bezel/programs/more.toml", "[other]\naliases = 'acmectl'")
	assert.Contains(t, check("make"), "acmectl is defined twice")
	require.NoError(t, os.Rename(second, second+".txt"))
	assert.Contains(t, check("make"), "files that end in .toml")
}

func TestRulesUnderAMisspeltKeyAreNamed(t *testing.T) {
	h := home(t)
	h.Write(".crystl/project.json", `{"permissionRule": [{"action": "deny", "tool": "shell", "match": "make"}]}`)
	assert.Contains(t, h.Bezel("check", "--mode", "all", "shell", "make"), `"permissionRule" holds rules`)
	h.Write(".crystl/project.json", `{"permissionRules": [{"action": "deny", "tool": "shel", "match": "make"}]}`)
	assert.Contains(t, h.Try("check", "shell", "make").Wait().Err.String(), "write shell")
}
