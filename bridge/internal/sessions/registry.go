package sessions

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"bezel/agents"
	"bezel/agents/adapter"
	"bezel/bridge/internal/saved"
	"bezel/bridge/internal/stream"
	"bezel/bridge/wire"
	"bezel/gems"
	"bezel/terminal/process"
)

// Registry is all the sessions that the bridge knows.
type Registry struct {
	store *gems.Store
	hub   *stream.Hub

	mu       sync.Mutex // never held while the disk or the process table is used
	sessions map[string]*Session
	agents   map[int]process.Process // outlive their sessions, so that ending a session frees nobody
}

// forgetAfter is the age at which a restart drops a session whose agent cannot be traced, unless the user set something on it.
const forgetAfter = 7 * 24 * time.Hour

// Open returns the sessions that earlier runs left.
func Open(store *gems.Store, hub *stream.Hub) *Registry {
	r := &Registry{store: store, hub: hub, sessions: map[string]*Session{}, agents: map[int]process.Process{}}
	for _, key := range saved.Keys(store.Dir) {
		kept, _, err := saved.Read(store.Dir, key)
		agent, unknown := agents.Find(kept.Agent)
		if err != nil || unknown != nil { // if its session goes on, that has a fault
			hub.Log.Warn("a stored session is passed over", "error", cmp.Or(err, unknown))
			continue
		}
		over := kept.Gone() || kept.Process.PID == 0 && hub.Now().Sub(kept.Started) > forgetAfter
		if over && kept.Override == "" && kept.Lead == "" {
			_ = saved.Remove(store.Dir, key) // the next start tries again
			continue
		}
		s := r.session(agent, kept)
		s.written, s.dir = kept, kept.Tree.Path
		r.sessions[key] = s
		r.noteAgent(kept.Process)
	}
	return r
}

func (r *Registry) session(agent adapter.Adapter, kept saved.Session) *Session {
	return &Session{ID: kept.ID, Key: saved.Key(agent.Name, kept.ID), Agent: agent, registry: r, kept: kept, seen: kept.Started}
}

// Meet returns the session that a hook speaks for, and whether it is new. The hook's process is pid.
func (r *Registry) Meet(agent adapter.Adapter, hook wire.Hook, pid int) (s *Session, isNew bool) {
	event := hook.Event
	s = r.Get(saved.Key(agent.Name, saved.ID(event)))
	if s == nil {
		s, isNew = r.begin(agent, hook, pid)
	} else if event.Stage == adapter.Start || s.Gone() {
		s.change(r.launch(s, hook.Env, pid))
	}
	s.follow(event)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.seen, s.dir = r.hub.Now(), event.Dir
	s.mail.follow(event)
	return s, isNew
}

// begin makes a session whole before anyone sees it, so that no call is judged without the mode that it was launched with.
func (r *Registry) begin(agent adapter.Adapter, hook wire.Hook, pid int) (*Session, bool) {
	s := r.session(agent, saved.New(r.store, agent.Name, hook.Event))
	s.kept.Started, s.dir = r.hub.Now(), hook.Event.Dir
	_, _, s.unreadable = saved.Read(r.store.Dir, s.Key)
	r.launch(s, hook.Env, pid)(&s.kept)

	r.mu.Lock()
	defer r.mu.Unlock()
	if first := r.sessions[s.Key]; first != nil {
		return first, false
	}
	r.sessions[s.Key] = s
	return s, true
}

// Get returns the session with a key, or nil.
func (r *Registry) Get(key string) *Session {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.sessions[key]
}

func (r *Registry) unsorted() []*Session {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Collect(maps.Values(r.sessions))
}

// All lists the sessions, the oldest first.
func (r *Registry) All() []*Session {
	all, started := r.unsorted(), map[*Session]time.Time{}
	for _, s := range all {
		started[s] = s.snapshot().Started
	}
	slices.SortFunc(all, func(a, b *Session) int { return cmp.Or(started[a].Compare(started[b]), cmp.Compare(a.ID, b.ID)) })
	return all
}

// Find returns the session with an id, or the only one whose id starts so.
func (r *Registry) Find(id string) (*Session, error) {
	var matches []*Session
	for _, s := range r.unsorted() {
		if s.ID == id {
			return s, nil
		} else if id != "" && strings.HasPrefix(s.ID, id) {
			matches = append(matches, s)
		}
	}
	if len(matches) != 1 {
		return nil, fmt.Errorf("%w: %d shards have an id that starts with %q; see bezel shards", wire.ErrNotFound, len(matches), id)
	}
	return matches[0], nil
}

// Remove forgets a session.
func (r *Registry) Remove(s *Session) {
	s.saving.Lock()
	defer s.saving.Unlock()
	if s.ended {
		return
	}
	s.ended = true
	if err := saved.Remove(r.store.Dir, s.Key); err != nil {
		r.hub.Log.Warn("an ended session is still stored", "error", err)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.sessions, s.Key)
}

const maxSessions = 500

// Surplus lists the sessions whose agents have exited and, if too many remain, the one silent for longest. It passes over busy ones.
func (r *Registry) Surplus(busy func(*Session) bool) (surplus []*Session) {
	r.forgetExitedAgents()
	all := r.unsorted()
	var quietest *Session
	var since time.Time
	for _, s := range all {
		s.mu.Lock()
		kept, seen := s.kept, s.seen
		s.mu.Unlock()
		switch {
		case busy(s):
		case kept.Process.PID != 0 && !r.isAgent(kept.Process):
			surplus = append(surplus, s)
		case kept.Override == "" && (quietest == nil || seen.Before(since)): // forgetting an override could loosen its session
			quietest, since = s, seen
		}
	}
	if len(all)-len(surplus) > maxSessions && quietest != nil {
		surplus = append(surplus, quietest)
	}
	return surplus
}
