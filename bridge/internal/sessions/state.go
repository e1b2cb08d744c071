package sessions

import (
	"cmp"
	"strings"

	"bezel/agents/adapter"
	"bezel/approval/secrets"
	"bezel/bridge/internal/saved"
	"bezel/bridge/wire"
)

// progress is what a session's state follows from.
type progress struct {
	byEvents  wire.Activity
	cards     int
	announced wire.Activity
}

func (p progress) state() wire.Activity {
	if p.cards > 0 {
		return wire.Waiting
	}
	return cmp.Or(p.byEvents, wire.Idle)
}

// Brief makes one line of an agent's or a user's words, with no secret in it.
func Brief(text string) string {
	const most = 200
	line := []rune(strings.Join(strings.Fields(secrets.Redact(text[:min(len(text), 20*most)])), " "))
	if len(line) > most {
		return string(line[:most]) + "…"
	}
	return string(line)
}

// follow takes the state and the task from an event.
func (s *Session) follow(event adapter.Event) {
	if event.Task != "" && event.Subagent == "" {
		task := Brief(event.Task)
		s.change(func(kept *saved.Session) { kept.Task = task })
	}
	s.advance(func(p *progress) {
		switch {
		case event.Subagent != "" && !event.Asks():
		case event.Stage == adapter.Stop:
			p.byEvents = wire.Done
		case event.Stage == adapter.Interrupt:
			p.byEvents = wire.Idle
		case event.Stage == adapter.Prompt || event.Asks() || event.Stage == adapter.PostTool && p.byEvents != wire.Done:
			p.byEvents = wire.Working
		case event.Stage == adapter.Answered && p.byEvents == wire.Waiting:
			p.byEvents = wire.Working
		}
	})
}

// CountCards adds to the number of cards that hold the session up.
func (s *Session) CountCards(more int) { s.advance(func(p *progress) { p.cards += more }) }

// AsksInTerminal notes that a request has gone back to the agent's own prompt.
func (s *Session) AsksInTerminal() { s.advance(func(p *progress) { p.byEvents = wire.Waiting }) }

func (s *Session) advance(change func(*progress)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change(&s.progress)
	if state := s.progress.state(); state != cmp.Or(s.progress.announced, wire.Idle) {
		s.progress.announced = state
		s.registry.hub.Publish(wire.Event{Type: wire.StateChanged, Shard: s.ID, Kind: string(state)})
	}
}
