package sessions

import (
	"slices"

	"bezel/agents/adapter"
)

const (
	signature   = "◆ Bezel: "
	maxNotices  = 5
	maxMessages = 50
)

// Message is text for a session's model.
type Message struct {
	Text    string
	Request int  // the request that it is about, with which it lapses
	Urgent  bool // worth waking an idle agent for
}

// mail is what waits to be said to a session, and how it can be reached.
type mail struct {
	told    []string // once
	notices []string // for its user
	inbox   []Message

	stage     adapter.Stage // of the main agent's last event; none if that came before this run
	mayPrompt bool          // a subagent's request went back to its terminal, where a prompt may still stand
	typing    bool          // a line has gone to its pane since that event
}

func (m *mail) tell(notice string) {
	m.notices = append(m.notices[max(len(m.notices)-maxNotices+1, 0):], notice)
}

func (m *mail) post(message Message) {
	m.inbox = append(m.inbox[max(len(m.inbox)-maxMessages+1, 0):], message)
}

func (m *mail) follow(event adapter.Event) {
	if event.Subagent == "" {
		m.stage, m.typing = event.Stage, false
	}
	if event.Subagent != "" || event.Stage == adapter.Prompt {
		m.mayPrompt = event.Stage == adapter.Request
	}
}

// Alert tells the user something in the session's terminal, and in the event stream.
func (s *Session) Alert(text string) {
	s.Tell(text)
	s.registry.hub.Notice(s.ID, text)
}

// SetFault is the event stream's, and tells the session's terminal too.
func (s *Session) SetFault(topic string, err error) {
	began := s.registry.hub.SetFault(topic, err)
	if began {
		s.Tell(err.Error())
	}
}

// Tell says something to the user in the session's terminal alone.
func (s *Session) Tell(text string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.mail.tell(signature + text)
}

// TellOnce says something to the user, unless it has been said in this session.
func (s *Session) TellOnce(text string) {
	s.mu.Lock()
	told := slices.Contains(s.mail.told, text)
	if !told {
		s.mail.told = append(s.mail.told, text)
		s.mail.tell(signature + text)
	}
	s.mu.Unlock()
	if !told {
		s.registry.hub.Notice(s.ID, text)
	}
}

// TakeNotices returns what waits to be shown to the user.
func (s *Session) TakeNotices() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	notices := s.mail.notices
	s.mail.notices = nil
	return notices
}

// Post keeps messages for the model.
func (s *Session) Post(messages ...Message) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, message := range messages {
		s.mail.post(message)
	}
}

// TakeMessages empties the inbox.
func (s *Session) TakeMessages() []Message {
	s.mu.Lock()
	defer s.mu.Unlock()
	messages := s.mail.inbox
	s.mail.inbox = nil
	return messages
}

// Activity is what a session's agent is doing, as far as its events tell.
type Activity int

const (
	Unsure  Activity = iota // nothing may be typed, and no event may come
	Working                 // another event will come
	Idle                    // it waits for a line in its terminal
)

// Activity returns what the agent is doing.
func (s *Session) Activity() Activity {
	s.mu.Lock()
	defer s.mu.Unlock()
	resting := s.mail.stage == adapter.Stop || s.mail.stage == adapter.Start && s.kept.Terminal.TmuxPane != ""
	switch {
	case s.mail.stage == "" || resting && s.mail.mayPrompt:
		return Unsure
	case resting && !s.mail.typing:
		return Idle
	}
	return Working
}

// BeginTyping takes the urgent messages, to be typed into the pane. What comes next waits for the turn that they start.
func (s *Session) BeginTyping() (urgent []Message) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.mail.typing {
		return nil
	}
	urgent = slices.DeleteFunc(slices.Clone(s.mail.inbox), func(m Message) bool { return !m.Urgent })
	s.mail.inbox = slices.DeleteFunc(s.mail.inbox, func(m Message) bool { return m.Urgent })
	s.mail.typing = len(urgent) > 0
	return urgent
}

// CancelTyping puts back messages that were not typed, for the next event to carry.
func (s *Session) CancelTyping(messages []Message) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.mail.inbox, s.mail.typing = slices.Concat(messages, s.mail.inbox), false
}
