package bridge

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"bezel/agents/adapter"
	"bezel/approval"
	"bezel/bridge/history"
	"bezel/bridge/wire"
	"bezel/gems"
	"bezel/gems/githooks"
	"bezel/terminal"
	"bezel/terminal/process"
)

// shard is one agent session.
type shard struct {
	gems.Shard
	id       string
	agent    adapter.Adapter
	process  process.Process // zero where the hook's parent is not the agent's own program
	terminal terminal.Ref
	lead     string
	grants   []string

	started, seen time.Time
	stage         adapter.Stage // of the main agent's last event
	mayPrompt     bool          // a subagent's request went back to its terminal, where a prompt may still stand

	mode, beforePlan approval.Mode
	link             gems.Link
	planOffered      bool // a plan of its is waiting, or was answered in its terminal
	planAccepted     bool // so it is back in its earlier mode, for as long as the chain says plan
	faults           []string
	untrusted        string // the claims that it was last told are ignored

	notices []string  // for its user
	inbox   []message // for its model

	calls      recentCalls
	retries    map[string]bool               // calls that may pass a denial once
	retried    bool                          // the last call did, so the request that follows it is not denied in turn
	baselines  map[string]*githooks.Snapshot // by call, for commands that are running
	background *githooks.Snapshot
}

// message is text for a shard's model. One about a request lapses with it.
type message struct {
	text    string
	request *request
	urgent  bool // worth waking an idle agent for
}

const (
	maxShards   = 500
	maxMessages = 50
)

func (s *shard) gone() bool { return s.process.PID != 0 && !s.process.Alive() }

func (s *shard) tell(notice string) {
	s.notices = append(s.notices[max(len(s.notices)-4, 0):], notice)
}

func (s *shard) post(m message) { s.inbox = append(s.inbox[max(len(s.inbox)-maxMessages, 0):], m) }

func (s *shard) origin(event adapter.Event) wire.Origin {
	origin := wire.Origin{Agent: s.agent.Name, AgentTitle: s.agent.Title, Shard: s.id, Gem: s.Root, Branch: s.Branch()}
	if event.Subagent != "" {
		origin.Subagent = cmp.Or(event.SubagentType, "subagent")
	}
	return origin
}

// shardFor returns the shard that a hook speaks for, making it if it is new. The caller holds the lock.
func (b *Bridge) shardFor(agent adapter.Adapter, hook wire.Hook, pid int) *shard {
	event, id := hook.Event, cmp.Or(hook.Event.Session, "unnamed")
	s, known := b.shards[agent.Name+" "+id]
	if !known {
		b.prune()
		s = &shard{id: id, agent: agent, started: b.clock.Now(), baselines: map[string]*githooks.Snapshot{}}
		s.Gem = b.store.Find(cmp.Or(event.Began, event.Dir))
		b.shards[agent.Name+" "+id] = s
		if root := s.Root; s.Tree != "" {
			b.chore(func() error { return b.store.Seen(root) })
		}
	}
	if !known || event.Stage == adapter.Start || s.gone() {
		b.launched(s, hook.Env, pid, event.Stage == adapter.Start)
	}
	if s.seen = b.clock.Now(); event.Subagent == "" {
		s.stage = event.Stage
	}
	if event.Subagent != "" || event.Stage == adapter.Prompt {
		s.mayPrompt = event.Stage == adapter.Request
	}
	if s.Dir != event.Dir {
		s.Dir = event.Dir
		b.watchFiles()
	}
	return s
}

// launched learns from a hook's process how its agent was started.
func (b *Bridge) launched(s *shard, env map[string]string, pid int, focused bool) {
	starter, _ := process.Starter(pid)
	if starter.Is(s.process) { // the same run, as after compaction: an override set since then stands
		return
	}
	s.process, s.terminal = process.Process{}, terminal.Find(env, starter.TTY)
	above := starter.PID
	if starter.Runs(s.agent.Programs) {
		s.process, b.agents[starter.PID], above = starter, starter, starter.Parent
		if server := s.agent.SharedServer; server != "" && slices.Contains(starter.Args(), server) {
			s.terminal, env = terminal.Ref{Path: s.terminal.Path}, nil
		}
	}
	override, _ := approval.ParseMode(env[wire.OverrideVariable])
	// An agent that another agent started has only that one's word for its settings.
	if _, nested := b.agentAbove(above); !nested {
		s.Default, _ = approval.ParseMode(env[wire.DefaultVariable])
		s.Override, s.lead = cmp.Or(override, s.Override), env[wire.LeadVariable]
	} else if override == approval.Plan {
		s.Override = override
	}
	if ref := s.terminal; focused && ref.Known() {
		b.chore(func() error {
			noted := ref.Noted()
			b.mu.Lock()
			defer b.mu.Unlock()
			s.terminal = noted
			return nil
		})
	}
}

// prune forgets agents that have exited and, if there are still too many shards, the one silent for longest.
func (b *Bridge) prune() {
	maps.DeleteFunc(b.agents, func(_ int, agent process.Process) bool { return !agent.Alive() })
	waiting := map[*shard]bool{}
	for _, r := range b.held {
		waiting[r.shard] = r.reply != nil || waiting[r.shard]
	}
	var oldest *shard
	for _, s := range b.shards {
		switch {
		case waiting[s]:
		case s.process.PID != 0 && !b.agents[s.process.PID].Is(s.process):
			b.remove(s)
		case oldest == nil || s.seen.Before(oldest.seen):
			oldest = s
		}
	}
	if len(b.shards) >= maxShards && oldest != nil {
		b.remove(oldest)
	}
}

// remove ends a shard. A git-hooks card outlives it, since the hooks do.
func (b *Bridge) remove(s *shard) {
	delete(b.shards, s.agent.Name+" "+s.id)
	for _, r := range b.requests(func(r *request) bool { return r.shard == s && r.Kind != wire.GitHooks }) {
		b.end(r, ending{outcome: history.Interrupted})
	}
	b.unreachable(s)
	if !slices.ContainsFunc(slices.Collect(maps.Values(b.shards)), func(other *shard) bool { return other.Tree == s.Tree }) {
		delete(b.snapshots, s.Tree)
	}
}

func (b *Bridge) watchFiles() {
	places := map[gems.Shard]bool{}
	for _, s := range b.shards {
		places[gems.Shard{Gem: s.Gem, Dir: s.Dir}] = true
	}
	b.watcher.Set(b.store.Files(slices.Collect(maps.Keys(places))...))
}

// find returns the shard with an id, or the only one whose id starts so. The caller holds the lock.
func (b *Bridge) find(id string) (*shard, error) {
	var matches []*shard
	for _, s := range b.shards {
		if s.id == id {
			return s, nil
		} else if id != "" && strings.HasPrefix(s.id, id) {
			matches = append(matches, s)
		}
	}
	if len(matches) != 1 {
		return nil, fmt.Errorf("%w: %d shards have an id that starts with %q; see bezel shards", errNotFound, len(matches), id)
	}
	return matches[0], nil
}
