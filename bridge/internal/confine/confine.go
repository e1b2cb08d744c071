// Package confine is the bridge's side of the sandbox: its proof, the tickets of approved commands, and cards for hosts.
package confine

import (
	"slices"
	"strings"
	"sync"

	"bezel/agents/adapter"
	"bezel/approval"
	"bezel/approval/secrets"
	"bezel/approval/shell"
	"bezel/bridge/internal/calls"
	"bezel/bridge/internal/sessions"
	"bezel/bridge/internal/stream"
	"bezel/bridge/internal/tickets"
	"bezel/bridge/wire"
	"bezel/gems"
	"bezel/internal/sandbox"
	"bezel/internal/visible"
)

// Sandbox follows commands from their approval to their end. Its exported fields must be set before it is used.
type Sandbox struct {
	Store    *gems.Store
	Sessions *sessions.Registry
	Hub      *stream.Hub

	mu    sync.Mutex // never held while the disk is used
	trial *trial
	runs  map[*calls.Call]run
}

// run is a command that its agent has been told to run in another way.
type run struct {
	adapter.Run
	command string
	ticket  sandbox.Ticket // none for one that is only pinned
}

// Confine issues the ticket of a call that was approved as confined.
func (s *Sandbox) Confine(call *calls.Call, event adapter.Event, policy gems.Policy, verdict approval.Verdict) (*adapter.Run, error) {
	ticket, how, err := tickets.Issue(call.Session.Key, event, policy, verdict)
	call.Session.SetFault("tickets", err)
	if err != nil {
		return nil, err
	}
	s.keep(call, run{*how, event.Call.Text, ticket})
	return how, nil
}

// Release lets a call run outside. If it writes to a repository that its line does not name, it is held to the one that was judged:
// a confined command can change git's settings at any time.
func (s *Sandbox) Release(call *calls.Call, event adapter.Event, repository string) *adapter.Run {
	if repository == "" || !event.Confinement.Possible {
		s.After(call)
		return nil
	}
	how := adapter.Run{Line: "export GH_REPO=" + shell.Quote(repository) + "\n" + event.Call.Text, Env: map[string]string{"GH_REPO": repository}}
	s.keep(call, run{Run: how, command: event.Call.Text})
	return &how
}

func (s *Sandbox) keep(call *calls.Call, r run) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.runs == nil {
		s.runs = map[*calls.Call]run{}
	}
	s.runs[call] = r
}

// Original returns the command that a session's line stands for, or else the line.
func (s *Sandbox) Original(session *sessions.Session, line string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	for call, r := range s.runs {
		if call.Session == session && r.Line == line {
			return r.command
		}
	}
	return line
}

// Finish takes the event, as its agent sent it, that ends a call.
func (s *Sandbox) Finish(call *calls.Call, event adapter.Event) {
	s.mu.Lock()
	r := s.runs[call]
	s.mu.Unlock()
	if r.ticket == "" {
		return
	}
	if event.Call.Text == r.command && r.ticket.Unused() {
		call.Session.Alert("a command that was approved as confined has ended without entering the sandbox, so it may have run outside: " +
			"it was answered in the terminal, or another hook or plugin took over: " + visible.Short(secrets.Redact(r.command), 120))
		return
	}
	if slices.ContainsFunc(event.Refusals, sandbox.SaysNotRun) {
		s.forgetProof()
	} else if len(event.Refusals) > 0 {
		call.Session.Post(sessions.Message{Text: "Bezel: that command " + sandbox.Explanation + ". That may be the cause of: " +
			strings.Join(event.Refusals, " / ") + "\n" + sandbox.HowToLeave})
	}
}

// Before is for calls.Observer.
func (s *Sandbox) Before(*calls.Call) {}

// After forgets a call.
func (s *Sandbox) After(call *calls.Call) {
	s.mu.Lock()
	r := s.runs[call]
	delete(s.runs, call)
	s.mu.Unlock()
	if r.ticket != "" {
		r.ticket.Discard()
	}
}

// Warn tells the user of a breach.
func (s *Sandbox) Warn(breach wire.Breach) {
	text := visible.Short(breach.Text, 600)
	if session := s.Sessions.Get(breach.Session); session != nil {
		session.Alert(text)
	} else {
		s.Hub.Alert("", text)
	}
}
