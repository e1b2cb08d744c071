package keeper

import (
	"cmp"
	"crypto/rand"
	"path/filepath"

	"bezel/agents/adapter"
	"bezel/bridge/internal/sessions"
)

// turn is what a session has done since its last prompt.
type turn struct {
	token   string
	prompts bool   // its agent reports them
	warned  string // of what, about its checkpoints; once for the session
}

// current returns a session's turn. The caller holds the lock.
func (k *Keeper) current(s *sessions.Session) *turn {
	if k.turns[s] == nil {
		k.turns[s] = &turn{}
	}
	return k.turns[s]
}

func (k *Keeper) turnOf(s *sessions.Session) string {
	k.mu.Lock()
	defer k.mu.Unlock()
	t := k.current(s)
	t.token = cmp.Or(t.token, rand.Text())
	return t.token
}

// Follow ends a session's turn at its next prompt or, if its agent reports none, when it stops.
func (k *Keeper) Follow(s *sessions.Session, event adapter.Event) {
	k.mu.Lock()
	defer k.mu.Unlock()
	switch t := k.current(s); {
	case event.Subagent != "":
	case event.Stage == adapter.Prompt:
		t.token, t.prompts = "", true
	case event.Stage == adapter.Stop && !t.prompts:
		t.token = ""
	}
}

// Forget is for a session that has ended.
func (k *Keeper) Forget(s *sessions.Session) {
	k.mu.Lock()
	defer k.mu.Unlock()
	delete(k.turns, s)
}

// warn tells the user that a session's checkpoints are partial, unless that has been said.
func (k *Keeper) warn(s *sessions.Session, trouble string) {
	if trouble == "" {
		return
	}
	k.mu.Lock()
	t := k.current(s)
	said := t.warned == trouble
	t.warned = trouble
	k.mu.Unlock()
	if !said {
		text := "a checkpoint in " + filepath.Base(s.Shard().Root) + " is partial, so undo may not bring everything back: " + trouble
		s.Tell(text)
		k.Hub.Alert(s.ID, text)
	}
}
