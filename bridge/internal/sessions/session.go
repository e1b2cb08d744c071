// Package sessions keeps the state of each agent session, which the manual calls a shard.
package sessions

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"sync"
	"time"

	"bezel/agents/adapter"
	"bezel/approval"
	"bezel/bridge/internal/saved"
	"bezel/bridge/wire"
	"bezel/gems"
	"bezel/terminal"
	"bezel/terminal/process"
)

// Session is one agent session.
type Session struct {
	ID    string
	Key   string
	Agent adapter.Adapter

	registry *Registry

	saving  sync.Mutex // guards written and ended; held while this session's file is written, and needed by no other
	written saved.Session
	ended   bool

	mu         sync.Mutex // guards all below; never held while the disk or the process table is used
	kept       saved.Session
	unreadable error // why what was kept before this run is not known
	dir        string
	branch     string
	seen       time.Time
	grants     []approval.Grant
	view       view
	mail       mail
	progress   progress
}

func (s *Session) snapshot() saved.Session {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.kept
}

// Shard returns what the session's policy depends on.
func (s *Session) Shard() gems.Shard {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.kept.Shard(s.dir)
}

// Lead returns the id, or the start of the id, of the session that is asked first.
func (s *Session) Lead() string { return s.snapshot().Lead }

// Process returns the agent's process, or the zero one.
func (s *Session) Process() process.Process { return s.snapshot().Process }

// Terminal returns where the agent runs.
func (s *Session) Terminal() terminal.Ref { return s.snapshot().Terminal }

// Gone reports whether the agent is known to have exited.
func (s *Session) Gone() bool { return s.snapshot().Gone() }

// Origin says whose an event is.
func (s *Session) Origin(event adapter.Event) wire.Origin {
	s.mu.Lock()
	defer s.mu.Unlock()
	origin := wire.Origin{Agent: s.Agent.Name, AgentTitle: s.Agent.Title, Shard: s.ID, Gem: s.kept.Root.Path, Branch: s.branch, Task: s.kept.Task}
	if event.Subagent != "" {
		origin.Subagent = cmp.Or(event.SubagentType, "subagent")
	}
	return origin
}

// Listing returns the session's line in the bridge's state, and the faults in its policy.
func (s *Session) Listing() (wire.Shard, []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	var grants []string
	for _, grant := range s.grants {
		grants = append(grants, grant.String())
	}
	var listed *[]string
	if len(grants) > 0 {
		listed = new(slices.Compact(slices.Sorted(slices.Values(grants))))
	}
	return wire.Shard{
		State: s.progress.state(), Task: s.kept.Task, Grants: listed,
		AgentTitle: s.Agent.Title, Terminal: s.kept.Terminal,
		ID: s.ID, Agent: s.Agent.Name, Gem: s.kept.Root.Path, Branch: s.branch, Lead: s.kept.Lead,
		Mode: s.view.mode, Link: s.view.link, PID: s.kept.Process.PID,
	}, s.view.faults
}

// Grant allows things for the rest of the session, or until the bridge restarts.
func (s *Session) Grant(grants []approval.Grant) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.grants = append(s.grants[:len(s.grants):len(s.grants)], grants...)
}

// Withdraw takes back a grant, by its words.
func (s *Session) Withdraw(words string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	kept := slices.DeleteFunc(slices.Clone(s.grants), func(grant approval.Grant) bool { return grant.String() == words })
	if len(kept) == len(s.grants) {
		return fmt.Errorf("%w: %q is not allowed for the run of shard %s", wire.ErrNotFound, words, s.ID)
	}
	s.grants = kept
	return nil
}

// change alters what is kept of the session. If that cannot be stored, it holds until the bridge stops, and the user is told.
func (s *Session) change(alter func(*saved.Session)) {
	s.mu.Lock()
	alter(&s.kept)
	s.mu.Unlock()

	s.saving.Lock()
	defer s.saving.Unlock()
	s.mu.Lock()
	kept, unreadable := s.kept, s.unreadable
	s.mu.Unlock()
	if s.ended || unreadable != nil || reflect.DeepEqual(kept, s.written) {
		return
	}
	err := kept.Write(s.registry.store.Dir)
	if err == nil {
		s.written = kept
	} else {
		err = fmt.Errorf("a session's own mode and lead will not outlive a restart: %w", err)
	}
	s.SetFault("sessions", err)
}

// SetOverride sets the session's own mode or, with none, removes it. With an error nothing has changed.
func (s *Session) SetOverride(mode approval.Mode) error {
	s.saving.Lock()
	defer s.saving.Unlock()
	next := s.snapshot()
	next.Override, next.Plan.Accepted = mode, nil
	if !s.ended {
		if err := next.Write(s.registry.store.Dir); err != nil {
			return err
		}
	}
	s.written = next
	s.mu.Lock()
	defer s.mu.Unlock()
	s.kept.Override, s.kept.Plan.Accepted, s.unreadable = mode, nil, nil
	s.view.outdate()
	return nil
}
