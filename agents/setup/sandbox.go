package setup

import (
	"cmp"

	"bezel/agents/adapter"
	"bezel/internal/sandbox"
)

// Prove tests the sandbox with the hook that came with this program, of which the bridge makes the agents' copy.
func (s Setup) Prove() sandbox.Proof {
	runner, err := HookProgram()
	if err != nil {
		runner = s.Hook()
	}
	return sandbox.Prove(runner, s.Dir)
}

// confinement says what an agent's commands get, if the sandbox is on.
func (s Setup) confinement(agent adapter.Adapter) []adapter.Finding {
	if !s.policy().Sandbox {
		return nil
	}
	const never = "its commands cannot be confined, so full-auto approves only what in-gem with read-only shell would"
	return []adapter.Finding{{Text: cmp.Or(agent.Sandbox, never)}}
}
