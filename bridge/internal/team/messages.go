package team

import (
	"slices"
	"strings"

	"bezel/bridge/internal/board"
	"bezel/bridge/internal/sessions"
	"bezel/bridge/wire"
	"bezel/internal/visible"
)

// Inert spells an agent's text so that it stays text in a line that is typed into a pane, even if a shell is there by now.
func Inert(text string) string {
	return "'" + strings.NewReplacer("'", "’", `\`, "⧵").Replace(visible.Short(text, 2000)) + "'"
}

// Send gets a message to a session's model: with its next event or, if it is idle, through its pane.
func (t Team) Send(s *sessions.Session, message sessions.Message) {
	message.Urgent = true
	s.Post(message)
	if s.Activity() != sessions.Working {
		t.Wake(s)
	} else if !s.Agent.Listens {
		t.Unreachable(s)
	}
}

// Wake types what is urgent into an idle session's pane. Keys must never land in a prompt of the agent's own, nor on the user's.
func (t Team) Wake(s *sessions.Session) {
	asking := slices.ContainsFunc(t.Board.Of(s), func(c board.Card) bool { return c.Kind != wire.Trust && c.Kind != wire.Host })
	pane := s.Terminal()
	if pane.TmuxPane == "" || s.Activity() != sessions.Idle || asking || s.Gone() {
		t.Unreachable(s)
		return
	}
	s.Post(t.current(s.TakeMessages())...)
	urgent := s.BeginTyping()
	if len(urgent) == 0 {
		return
	}
	t.Chores.Go(func() {
		if err := pane.Type(join(urgent, " ")); err != nil {
			t.Hub.Log.Info("a line waits for the session's next event", "shard", s.ID, "error", err)
			s.CancelTyping(urgent)
			t.Unreachable(s)
		}
	})
}

// Deliver returns all that waits for a session's model, for an event that can carry it.
func (t Team) Deliver(s *sessions.Session) string { return join(t.current(s.TakeMessages()), "\n") }

// current leaves out the messages about requests that have ended.
func (t Team) current(messages []sessions.Message) []sessions.Message {
	return slices.DeleteFunc(messages, func(m sessions.Message) bool {
		_, waits := t.Board.Get(m.Request)
		return m.Request != 0 && !waits
	})
}

func join(messages []sessions.Message, separator string) string {
	lines := make([]string, len(messages))
	for i, message := range messages {
		lines[i] = message.Text
	}
	return strings.Join(lines, separator)
}
