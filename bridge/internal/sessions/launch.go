package sessions

import (
	"cmp"
	"maps"
	"slices"

	"bezel/approval"
	"bezel/bridge/internal/saved"
	"bezel/bridge/wire"
	"bezel/terminal"
	"bezel/terminal/process"
)

// launch learns from a hook's process how its agent was started, and returns the change that this makes to the session.
func (r *Registry) launch(s *Session, env map[string]string, pid int) func(*saved.Session) {
	starter, _ := process.Starter(pid)
	if starter.Is(s.Process()) { // the same run, as after compaction: an override set since then stands
		return func(*saved.Session) {}
	}
	var agent process.Process
	ref, above := terminal.Find(env, starter.TTY), starter.PID
	if starter.Runs(s.Agent.Programs) {
		agent, above = starter, starter.Parent
		r.noteAgent(agent)
		if server := s.Agent.SharedServer; server != "" && slices.Contains(starter.Args(), server) {
			ref, env = terminal.Ref{Path: ref.Path}, nil
		}
	}
	override, _ := approval.ParseMode(env[wire.OverrideVariable])
	// An agent that another agent started has only that one's word for its settings.
	_, nested := r.AgentAbove(above)
	return func(kept *saved.Session) {
		kept.Process, kept.Terminal = agent, ref
		kept.Terminal.Tree = kept.Tree.Path
		if !nested {
			kept.Default, _ = approval.ParseMode(env[wire.DefaultVariable])
			kept.Override, kept.Lead = cmp.Or(override, kept.Override), env[wire.LeadVariable]
		} else if override == approval.Plan {
			kept.Override = override
		}
		if override == approval.Plan { // a plan that an earlier run had accepted is not this run's
			kept.Plan.Accepted = nil
		}
	}
}

func (r *Registry) noteAgent(agent process.Process) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if agent.PID != 0 {
		r.agents[agent.PID] = agent
	}
}

func (r *Registry) isAgent(p process.Process) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.agents[p.PID].Is(p)
}

// AgentAbove returns the nearest agent among a process and its ancestors.
func (r *Registry) AgentAbove(pid int) (process.Process, bool) {
	for _, ancestor := range process.Lineage(pid) {
		if r.isAgent(ancestor) {
			return ancestor, true
		}
	}
	return process.Process{}, false
}

func (r *Registry) forgetExitedAgents() {
	r.mu.Lock()
	known := slices.Collect(maps.Values(r.agents))
	r.mu.Unlock()
	exited := slices.DeleteFunc(known, process.Process.Alive)

	r.mu.Lock()
	defer r.mu.Unlock()
	maps.DeleteFunc(r.agents, func(_ int, agent process.Process) bool { return slices.ContainsFunc(exited, agent.Is) })
}
