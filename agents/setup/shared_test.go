package setup_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"bezel/agents/adapter"
	"bezel/e2e/scratch"
)

const claudeSettings = "~/.claude/settings.json"

func TestOnlyTheEventsThatAVersionKnowsAreRegistered(t *testing.T) {
	h := home(t)
	h.StandIn("claude", "echo '2.1.358 (Claude Code)'")
	h.Bezel("install")
	assert.Contains(t, h.Read(claudeSettings), "PostToolUseFailure")

	h.StandIn("claude", "echo '2.0.50 (Claude Code)'")
	assert.Contains(t, h.Try("doctor", "claude").Wait().Out.String(), "fix: bezel install claude")
	h.Bezel("install")
	assert.NotContains(t, h.Read(claudeSettings), "PostToolUseFailure")
	assert.Contains(t, h.Read(claudeSettings), "PermissionRequest")
}

func TestAnAgentThatBezelMayNotRunIsKnownByItsPackageOrTakenForOld(t *testing.T) {
	h := home(t)
	h.Script("node_modules/agent/bin/claude", "touch ran; echo 2.1.358")
	h.Env = append(h.Env, h.SearchPath(h.Path("node_modules/agent/bin")))
	h.Bezel("install")
	assert.NotContains(t, h.Read(claudeSettings), "PostToolUseFailure")
	h.Write("node_modules/agent/package.json", `{"version": "2.1.358"}`)
	h.Bezel("install")
	assert.Contains(t, h.Read(claudeSettings), "PostToolUseFailure")
	assert.False(t, h.Exists("ran"))
}

func TestSharedDotfiles(t *testing.T) {
	h := home(t)
	h.Serve()
	h.Write(claudeSettings, `{"model": "opus", "hooks": {"PreToolUse": []}}`)
	h.Bezel("install", "claude")
	portable := h.Read(claudeSettings)
	assert.NotContains(t, portable, h.Dir)
	assert.Contains(t, h.Bezel("doctor", "claude"), "registered and alive")

	line := func(hook string) string {
		return strings.TrimSpace(string(adapter.Indented(adapter.Command(hook, "claude"))))
	}
	released := strings.ReplaceAll(portable, line("~/App Support/it's/bin/bezel-hook"), line(h.Store.Dir+"/bin/bezel-hook"))
	assert.Contains(t, released, h.Dir)
	h.Write(claudeSettings, released)
	assert.Contains(t, h.Bezel("install", "claude"), "already")

	h.Write(claudeSettings, strings.Replace(portable, "opus", "sonnet", 1))
	h.Bezel("uninstall")
	assert.JSONEq(t, `{"model": "sonnet", "hooks": {"PreToolUse": []}}`, h.Read(claudeSettings))

	twice := `{"hooks": [{"type": "command", "command": ` + line("/Users/dev/bezel/bin/bezel-hook") + `}]}`
	h.Write(claudeSettings, `{"hooks": {"Stop": [`+twice+`, `+others+`, `+twice+`]}}`)
	h.Bezel("install", "claude")
	assert.Equal(t, strings.Count(portable, "bezel-hook"), strings.Count(h.Read(claudeSettings), "bezel-hook"))
	assert.Contains(t, h.Read(claudeSettings), "say done")
}

func TestCodexsHooksGoWhereTheUsersAre(t *testing.T) {
	const config = "model = \"a\"\r\n\r\n[[hooks.Stop]]\r\n[[hooks.Stop.hooks]]\r\ntype = \"command\"\r\ncommand = \"say done\"\r\n"
	h := home(t)
	file := h.Write("~/.codex/config.toml", config)
	h.Bezel("install", "codex")
	assert.Contains(t, h.Read(file), "[[hooks.PermissionRequest]]\r\n")
	assert.False(t, h.Exists("~/.codex/hooks.json"))
	assert.Contains(t, h.Bezel("install", "codex"), "already")
	h.Write(file, "# since\r\n"+h.Read(file))
	h.Bezel("uninstall")
	assert.Equal(t, "# since\r\n"+config, h.Read(file))
}

func TestDoctorFailsWhereNoHookWouldRun(t *testing.T) {
	for _, c := range [][4]string{
		{"claude", ".claude/settings.json", "{\"model\": \"opus\", // mine\n}", "Claude Code ignores all of it"},
		{"codex", ".codex/config.toml", "[features]\nhooks = false\n", "its hooks feature is off"},
		{"goose", "~/.config/goose/settings.json", `{"disabledPlugins": ["bezel"]}`, "silences Bezel's plugin"},
		{"gemini", ".gemini/settings.json", `{"hooksConfig": {"enabled": false}}`, "silences Bezel's hook"},
		{"qwen", ".qwen/settings.json", `{"disableAllHooks": true}`, "disableAllHooks"},
	} {
		t.Run(c[0], func(t *testing.T) {
			h := home(t)
			h.Serve()
			h.Bezel("install", c[0])
			h.Write(c[1], c[2])
			doctor := h.Try("doctor", c[0])
			assert.Equal(t, 1, doctor.Code())
			assert.Regexp(t, "✗ .*"+c[3], doctor.Out.String())
		})
	}
}

func TestDoctorNamesWhatItCannotInterpret(t *testing.T) {
	h := home(t)
	h.Serve()
	h.Write(claudeSettings, string(adapter.Indented(scratch.Fields{"permissions": scratch.Fields{"defaultMode": "manual", "ask": []string{"Teleport(far away)"}}})))
	h.Bezel("install", "claude")
	said := h.Bezel("doctor", "claude")
	assert.Contains(t, said, "cannot interpret its rule Teleport(far away)")
	assert.Contains(t, said, "it raises requests for commands")
	assert.Contains(t, said, "Cursor is not connected")
}
