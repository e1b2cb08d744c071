// Package agents lists the adapters. Nothing outside this folder names an agent.
package agents

import (
	"fmt"
	"strings"

	"bezel/agents/adapter"
	"bezel/agents/claude"
	"bezel/agents/codex"
	"bezel/agents/copilot"
	"bezel/agents/gemini"
	"bezel/agents/goose"
	"bezel/agents/kimi"
	"bezel/agents/opencode"
	"bezel/agents/qwen"
)

// All returns the adapters. The first is the one that commands assume.
func All() []adapter.Adapter {
	return []adapter.Adapter{
		claude.Adapter(),
		codex.Adapter(),
		opencode.Adapter(),
		copilot.Adapter(),
		goose.Adapter(),
		kimi.Adapter(),
		gemini.Adapter(),
		qwen.Adapter(),
	}
}

// Hookless lists the agents that have no usable hook.
func Hookless() []string { return []string{"Antigravity", "aider"} }

// Unconnected lists those whose hooks have not been tried.
func Unconnected() []string { return []string{"Cursor"} }

// Names lists the agents as commands take them.
func Names() []string {
	var names []string
	for _, agent := range All() {
		names = append(names, agent.Name)
	}
	return names
}

// Find returns an agent's adapter.
func Find(name string) (adapter.Adapter, error) {
	for _, agent := range All() {
		if strings.EqualFold(agent.Name, name) {
			return agent, nil
		}
	}
	return adapter.Adapter{}, fmt.Errorf("%q is not an agent that Bezel knows: use %s", name, strings.Join(Names(), ", "))
}
