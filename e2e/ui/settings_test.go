//go:build ui

package ui

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"bezel/e2e/scratch"
	"bezel/e2e/screen"
)

func holds(s *screen.Screen, file, text string) {
	s.T.Helper()
	s.Await(text+" in "+file, func() bool { return strings.Contains(s.Read(file), text) })
}

func settings(t *testing.T, tab string, prepare func(*screen.Screen)) *screen.Screen {
	s := launch(t)
	send(s, "SessionStart", "")
	holds(s, "~/.bezel/gems.json", "shop")
	prepare(s)
	s.Choose("", "status", "settings")
	s.Click("settings", tab)
	return s
}

func TestMenu(t *testing.T) {
	s := launch(t)
	hook, _ := command(s, "git status")
	holds(s, "~/.bezel/gems.json", "shop")
	s.Choose("", "status", "gem-shop", "auto-approval", "mode-in-gem")
	assert.Equal(t, "allow", hook.Decision("behavior"))
	assert.Contains(t, s.Read(".crystl/project.json"), `"autoApproveMode": "smart"`)

	s.Choose("", "status", "pause")
	s.Until("", "status", func(v screen.View) bool { return v.Text == "Paused" })
	hook, id := command(s, "git status")
	s.Reads(id, "why", "paused")
	s.Choose("", "status", "resume")
	assert.Equal(t, "allow", hook.Decision("behavior"))

	s.Choose("", "status", "gem-shop", "auto-approval", "mode-default")
	holds(s, ".crystl/project.json", "{}")
	hook, _ = command(s, "make")
	s.Choose("", "status", "global", "mode-all")
	assert.Equal(t, "allow", hook.Decision("behavior"))

	s.Write(s.Store.SettingsFile(), "mode = all\n")
	s.Reads("notice", "notice", "line 1")
	hook, _ = command(s, "make")
	s.Choose("", "status", "fault")
	s.Reads("settings", "problem", "line 1")
	s.Click("", "status", "quit")
	assert.Zero(t, s.App.Code())
	assert.Nil(t, hook.Decision("behavior"))
}

func TestFirstLaunch(t *testing.T) {
	t.Parallel()
	s := screen.Open(scratch.New(t), 1000)
	for _, file := range []string{"~/.claude/CLAUDE.md", "~/.codex/AGENTS.md", "~/.kimi-code/config.toml"} {
		s.Write(file, "")
	}
	s.Write("~/.claude/settings.json", `{"permissions": {"deny": ["Bash(git push:*)"]}}`)
	s.Launch()
	s.Reads("welcome", "imports", "deny shell git push *")
	s.Click("welcome", "welcome-import", "sample")
	s.Click("card--1", "allow")
	s.Gone("card--1")
	s.Click("welcome", "connect-codex")
	s.Choose("welcome", "welcome-mode", "mode-full-auto")
	s.Click("welcome", "welcome-read-only")
	s.Click("welcome", "start")
	s.Gone("welcome")
	assert.Equal(t, "guard_every_call = true\nread_only_shell = false\nmode = \"full-auto\"\n", s.Read(s.Store.SettingsFile()))
	assert.Contains(t, s.Read("~/.claude/settings.json"), "bezel-hook")
	assert.Contains(t, s.Read(s.Store.RulesFile), "git push *")
	assert.False(t, s.Exists("~/.codex/hooks.json"))
	assert.Empty(t, s.Read("~/.kimi-code/config.toml"))
}

func TestGeneralAndAgents(t *testing.T) {
	s := settings(t, "General", func(*screen.Screen) {})
	config := s.Store.SettingsFile()
	s.Choose("settings", "global-mode", "mode-full-auto")
	holds(s, config, `mode = "full-auto"`)
	s.Reads("settings", "mode-summary", "not a sandbox")
	for _, id := range []string{"read-only-shell", "web-reads", "guard-every-call", "watch-every-call", "sound"} {
		if id == "sound" {
			s.Click("settings", "Cards")
		}
		s.Click("settings", id)
		holds(s, config, strings.ReplaceAll(id, "-", "_")+" = true")
	}
	_, id := command(s, "curl https://example.org") // with the sound on
	s.Window(id)
	s.Click("settings", "Sandbox")
	s.Enter("settings", "egress", "example.org, *.example.net")
	holds(s, config, `egress = ["example.org", "*.example.net"]`)
	s.Click("settings", "General")
	s.Pending(0)
	s.Click("settings", "login")
	s.Reads("settings", "problem", "in Applications")
	s.Bezel("mode", "plan", "--global")
	s.Reads("settings", "global-mode", "Plan")

	s.Click("settings", "Agents", "connect-claude")
	s.Reads("settings", "state-claude", "✓ Connected")
	s.Click("settings", "connect-claude")
	s.Reads("settings", "state-claude", "Not found")
	assert.False(t, s.Exists("~/.claude"))
	s.Click("settings", "connect-codex")
	s.Reads("settings", "state-codex", "not running") // until its hook is trusted
	s.Reads("settings", "reason-codex", "trust")
	s.Click("settings", "leave-codex")
	holds(s, config, `leave_requests = ["codex"]`)
}

func TestRuleEditor(t *testing.T) {
	s := settings(t, "Rules", func(s *screen.Screen) {
		for range 2 {
			hook, _ := command(s, "cargo build")
			s.Bezel("approve", "--all")
			hook.Wait()
		}
		s.Write(s.Store.RulesFile, `{"permissionRules": [
  {"action": "allow", "tool": "shell", "match": "make *"}, // mine
  {"action": "allow", "tool": "read", "match": "docs"},
  {"action": "allow", "tool": "shell", "match": "make test"}
]}`)
	})
	s.Reads("settings", "make test", "rule 1 comes first")
	s.Click("settings", "clean")
	s.Reads("settings", "unsaved", "removes allow shell make test")
	s.Click("settings", "revert")
	s.Find("settings", "make test")
	s.Click("settings", "make test", "up", "up")
	s.Find("settings", "1\tallow\tshell\tmake test")
	s.Click("settings", "down")
	s.Find("settings", "2\tallow\tshell\tmake test")
	s.Click("settings", "group")
	s.Await("grouping", func() bool { return s.Find("settings", "docs").Frame.Y < s.Find("settings", "make *").Frame.Y })
	s.Click("settings", "make test", "remove")

	s.Choose("settings", "action", "action-deny")
	s.Type("settings", "tool", "write")
	s.Type("settings", "pattern", "src/main.go")
	s.Click("settings", "exact", "add")
	s.Choose("settings", "kind", "kind-write")
	s.Choose("settings", "test-gem", "gem-shop")
	s.Type("settings", "call", "src/main.go")
	s.Click("settings", "test")
	s.Reads("settings", "verdict", "deny: your deny rule")
	s.Choose("settings", "suggestions", "suggestion-1")
	assert.NotContains(t, s.Read(s.Store.RulesFile), "src/main.go", "nothing is saved before Apply")

	s.Bezel("rules", "add", "ask", "shell", "added elsewhere")
	s.Find("settings", "added elsewhere")
	s.Click("settings", "apply")
	holds(s, s.Store.RulesFile, "src/main.go")
	saved := s.Read(s.Store.RulesFile)
	for _, kept := range []string{"// mine", "added elsewhere", "cargo build", `"exact": true`} {
		assert.Contains(t, saved, kept)
	}
	assert.NotContains(t, saved, "make test")
}

func TestRulesAsText(t *testing.T) {
	s := settings(t, "Rules", func(s *screen.Screen) { s.Bezel("rules", "add", "allow", "shell", "old") })
	s.Click("settings", "as-text")
	s.Type("rules-text", "text", `{"permissionRules": [{"acton": "deny"}]}`)
	s.Reads("rules-text", "problem", `"acton" is not a field`)
	s.Click("rules-text", "cancel-text")
	s.Gone("rules-text")

	s.Click("settings", "as-text")
	s.Reads("rules-text", "text", "old")
	s.Type("rules-text", "text", `{"permissionRules": [{"action": "deny", "tool": "shell", "match": "typed"}]}`)
	s.Reads("rules-text", "summary", "adds deny shell typed; removes allow shell old")
	s.Bezel("rules", "add", "ask", "shell", "added elsewhere")
	s.Click("rules-text", "apply-text")
	s.Gone("rules-text")
	listing := s.Bezel("rules")
	assert.Contains(t, listing, "typed")
	assert.Contains(t, listing, "added elsewhere")
	assert.NotContains(t, listing, "old")
}

func TestGemSettingsSourcesTrustAndHistory(t *testing.T) {
	s := settings(t, "Sources", func(s *screen.Screen) {
		s.Write(".houston/settings.json", `{"permissionRules": [{"action": "allow", "tool": "shell", "match": "make *"}]}`)
		s.Bezel("rules", "add", "--gem", "allow", "shell", "npm test")
		send(s, "PermissionRequest", "npm test")
	})
	s.Choose("settings", "source-gem", "gem-shop")
	s.Reads("settings", "make *", "not trusted")
	s.Click("settings", "History", "npm test")
	s.Reads("settings", "entry", "your allow rule")
	s.Click("settings", "close")

	s.Choose("", "status", "gem-shop", "gem-settings")
	s.Choose("gem", "gem-mode", "mode-in-gem")
	holds(s, ".crystl/project.json", "smart")
	s.Choose("gem", "gem-read-only", "on")
	holds(s, "~/.bezel/gems.json", `"readOnlyShell": true`)
	assert.Equal(t, "allow", send(s, "PermissionRequest", "ls").Decision("behavior"))
	s.Choose("gem", "gem-watch", "off")
	holds(s, "~/.bezel/gems.json", `"watchEveryCall": false`)
	s.Click("gem", "npm test", "gem-remove")
	s.Await("the removal", func() bool { return !strings.Contains(s.Read(s.Store.RulesFile), "npm test") })
	trusted := func(want bool) {
		s.Await("trust to change", func() bool { return strings.HasPrefix(s.Bezel("check", "shell", "make x"), "allow") == want })
	}
	s.Click("gem", "gem-trust-now")
	trusted(true)
	s.Click("gem", "gem-forget")
	trusted(false)
	s.Click("gem", "gem-trust-now", "close")

	s.Choose("", "status", "settings")
	s.Click("settings", "Trust", "~/code/shop", "forget")
	trusted(false)
}

func TestARuleThatAnAgentKeepsIsInItsGemsWindow(t *testing.T) {
	s := launch(t)
	file := s.Write(".claude/settings.local.json", `{"permissions": {"allow": ["Bash(make build)"]}}`)
	send(s, "SessionStart", "")
	holds(s, "~/.bezel/gems.json", "shop")
	s.Choose("", "status", "gem-shop", "gem-settings")
	s.Click("gem", "Claude Code", "gem-remove")
	holds(s, file, `"allow": []`)
}
