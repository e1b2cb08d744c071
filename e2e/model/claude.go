package model

import (
	"os"
	"path/filepath"

	"bezel/e2e/scratch"
)

// UseAgents puts the pinned agents, and Bezel's programs, on a home's PATH.
func UseAgents(h *scratch.Home) {
	h.Env = append(h.Env, h.SearchPath(os.Getenv("BEZEL_TEST_AGENTS"), filepath.Dir(scratch.Program("bezel"))))
}

// Claude returns the command line that starts the real Claude Code on this model, past its first-run screens.
func (m *Model) Claude(h *scratch.Home, args ...string) []string {
	const key = "dummy-key-of-twenty-"
	if !h.Exists("~/.claude.json") {
		h.Write("~/.claude.json", text(object{
			"hasCompletedOnboarding": true, "theme": "dark", "customApiKeyResponses": object{"approved": []string{key}, "rejected": []string{}},
			"projects": object{h.Gem: object{"hasTrustDialogAccepted": true}},
		}))
	}
	// IS_SANDBOX lets root use bypass mode, as in a container.
	return append([]string{
		"ANTHROPIC_BASE_URL=" + m.URL, "ANTHROPIC_API_KEY=" + key, "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "DISABLE_AUTOUPDATER=1", "IS_SANDBOX=1", "claude",
	}, args...)
}
