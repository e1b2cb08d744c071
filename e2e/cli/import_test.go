package cli

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bezel/e2e/scratch"
)

const claudesLists = `{"permissions": {
  "allow": ["Bash(npm test:*)", "Bash(go vet *)", "Bash(make lint)", "Bash(git:*)", "Bash", "Read(~/notes/**)", "Read(//srv/data/**)", "WebSearch",
    "WebFetch(domain:example.org)", "mcp__docs__*", "mcp__issues", "Edit(/docs/**)"],
  "ask": ["Bash(cargo publ*)", "Bash(run_in_background:true)"],
  "deny": ["Bash(* --no-verify *)", "Bash(git * main)", "Read(**/*.pem)", "Edit(*.lock)"]
}}`

func TestImportedRulesHoldForEveryAgent(t *testing.T) {
	h := home(t)
	h.Write("~/.claude/settings.json", claudesLists)
	h.Write(".claude/settings.json", `{"permissions": {"allow": ["Bash(just build)"]}}`)
	preview := h.Bezel("rules", "import", "--dry-run")
	assert.Regexp(t, `allow Bash\(git:\*\) +left out: it covers calls that trip a guardrail`, preview)
	assert.Equal(t, 1, strings.Count(preview, "Bash(git:*)"))
	assert.Regexp(t, `allow Bash +left out`, preview)
	assert.Regexp(t, `ask Bash\(run_in_background:true\) +left out: no rule`, preview)
	assert.Equal(t, 1, h.Try("rules", "import").Code(), "with no answer")
	h.Start("no\n", scratch.Program("bezel"), "rules", "import").Text()
	require.False(t, h.Exists(h.Store.RulesFile))

	h.Start("y\n", scratch.Program("bezel"), "rules", "import", "claude").Text()
	for call, want := range map[string]string{
		"shell npm test -- -u": "allow", "shell npm tests": "ask", "shell go vet ./...": "allow", "shell make lint": "allow", "shell make lint deploy": "ask",
		"shell git status": "ask", "shell just build": "allow", "shell git commit --no-verify -m a": "deny", "shell git push origin main": "deny",
		"read ~/notes/a.md": "allow", "read /srv/data/a": "allow", "read src/a.pem": "deny", "write web/yarn.lock": "deny", "search go": "allow",
		"fetch https://example.org/a": "allow", "fetch https://example.org.evil.example/a": "ask", "mcp mcp__docs__get": "allow",
		"mcp mcp__issues__list": "allow", "mcp mcp__issuesx__list": "ask",
	} {
		kind, target, _ := strings.Cut(call, " ")
		assert.Equal(t, want, h.Try("check", "--json", kind, target).JSON("decision"), call)
	}
	assert.Regexp(t, "`just build` +~/code/shop", h.Bezel("rules"), "a project's entry holds only there")
	before := h.Read(h.Store.RulesFile)
	h.Bezel("rules", "import", "--yes")
	assert.Equal(t, before, h.Read(h.Store.RulesFile))
}

func TestSetupOffersTheImportAndNeverTakesItUnseen(t *testing.T) {
	h := home(t)
	h.Write("~/.claude/settings.json", claudesLists)
	assert.Contains(t, h.Bezel("setup", "--yes"), "bezel rules import")
	assert.False(t, h.Exists(h.Store.RulesFile))
}

func TestARuleThatAnAgentKeepsCanBeSeenAndTakenBack(t *testing.T) {
	h := home(t)
	h.Bezel("rules", "add", "deny", "shell", "git push")
	h.Write(".claude/settings.local.json", `{"permissions": {"allow": ["Bash(make build:*)", "Bash(npm test)"]}, "model": "opus"}`)
	assert.Regexp(t, "2 +allow shell `make build \\*` +~/code/shop +kept by Claude Code", h.Bezel("rules"))
	h.Bezel("rules", "remove", 2)
	assert.JSONEq(t, `{"permissions": {"allow": ["Bash(npm test)"]}, "model": "opus"}`, h.Read(".claude/settings.local.json"))
	assert.Contains(t, h.Read(h.Store.RulesFile), "git push")
}

func TestARuleHandedToAnAgentClearsItsTwinInAnotherSession(t *testing.T) {
	h := home(t)
	h.Serve()
	suggested := fields{"permission_suggestions": []fields{{
		"type": "addRules", "behavior": "allow", "destination": "localSettings", "rules": []fields{{"toolName": "Bash", "ruleContent": "npm test *"}},
	}}}
	first := ask(h, "npm test", suggested)
	requests := h.Pending(1)
	twin := ask(h, "npm test -- -u", suggested, fields{"session_id": "s2"})
	h.Pending(2)
	h.Bezel("approve", requests[0].ID, "--always")
	assert.NotNil(t, first.Decision("updatedPermissions"))
	assert.Equal(t, "allow", twin.Decision("behavior"))
}

func TestGitsSettingsAreFoundWhereTheAgentsVariablesSay(t *testing.T) {
	h := home(t)
	h.Bezel("mode", "in-gem", "--global")
	h.Serve()
	h.Write("~/xdg/git/config", "[core]\nhooksPath = :(optional)tools/hooks\n")
	write := h.Payload("PermissionRequest", "Write", fields{"file_path": h.Path("tools/hooks/pre-commit"), "content": "x"})
	assert.Equal(t, "allow", h.Hook("claude", write).Decision("behavior"))
	for i, variable := range []string{"XDG_CONFIG_HOME=" + h.Path("~/xdg"), "GIT_CONFIG_GLOBAL=" + h.Path("~/xdg/git/config")} {
		h.Start(write, "env", variable, scratch.Program("bezel-hook"), "claude")
		assert.EqualValues(t, "sensitive", h.Pending(i + 1)[i].Risk)
	}
}
