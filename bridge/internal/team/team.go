// Package team connects workers to their leads, gets messages to a session's model, and says who a process is to the bridge.
package team

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"bezel/approval"
	"bezel/bridge/internal/actor"
	"bezel/bridge/internal/board"
	"bezel/bridge/internal/bounded"
	"bezel/bridge/internal/sessions"
	"bezel/bridge/internal/stream"
	"bezel/bridge/wire"
	"bezel/gems"
	"bezel/terminal/process"
)

// leadWait is how long a worker's request is its lead's before the card appears.
const leadWait = 90 * time.Second

// Team is the sessions, as they stand to one another.
type Team struct {
	Store    *gems.Store
	Sessions *sessions.Registry
	Board    *board.Board
	Hub      *stream.Hub
	Chores   *bounded.Chores
}

// Identify says who a process of this user's, at the other end of the socket, is.
func (t Team) Identify(pid int) actor.Actor {
	agent, descends := t.Sessions.AgentAbove(pid)
	// Only a process that is still there has been traced to its first ancestor.
	_, alive := process.Find(pid)
	if !descends && alive {
		return actor.Someone(actor.Socket)
	}
	who := actor.Actor{Role: actor.Stranger, Channel: actor.Socket, Rights: actor.Look}
	if !descends {
		return who
	}
	who.Role, who.Process, who.Paused, who.Workers = actor.Agent, agent, t.Store.Paused(), map[string]string{}
	for _, worker := range t.Sessions.All() {
		if lead := t.leadOf(worker); lead != nil && lead.Process().Is(agent) {
			who.Workers[worker.Key] = lead.ID
		}
	}
	return who
}

// leadOf returns a worker's lead, if it is there. A session in the worker's own process would be the worker answering itself.
func (t Team) leadOf(worker *sessions.Session) *sessions.Session {
	if worker.Lead() == "" {
		return nil
	}
	lead, _ := t.Sessions.Find(worker.Lead())
	if lead == nil || lead == worker || lead.Process().Is(worker.Process()) {
		return nil
	}
	return lead
}

// Answerable lists the requests that a session may answer as a lead.
func (t Team) Answerable(lead *sessions.Session) (ids []int) {
	for _, card := range t.Board.List(func(c *board.Card) bool { return c.ForLead }) {
		if t.leadOf(card.Session) == lead {
			ids = append(ids, card.ID)
		}
	}
	return ids
}

// FirstToAsk returns the lead that gets a worker's request before the user does, or nil.
func (t Team) FirstToAsk(worker *sessions.Session) *sessions.Session {
	if lead := t.leadOf(worker); lead != nil && !lead.Gone() {
		return lead
	}
	return nil
}

// Ask tells a lead of a request that is with it, and shows the card if the lead stays silent.
func (t Team) Ask(lead *sessions.Session, r wire.Request) {
	t.Board.After(r.ID, leadWait, func() { t.Surface(r.ID) })
	text := fmt.Sprintf("Bezel: worker %s asks to use %s on %s because %s. Run bezel approve %d or bezel deny %[5]d --reason TEXT",
		Inert(r.Shard), Inert(r.Tool), Inert(r.Target), Inert(r.Reason), r.ID)
	t.Send(lead, sessions.Message{Text: text, Request: r.ID})
}

// Surface shows the card of a request that was with a lead.
func (t Team) Surface(id int) { t.Board.Amend(id, func(card *board.Card) { card.WithLead = "" }) }

// Unreachable shows the cards of all requests that were with a lead.
func (t Team) Unreachable(lead *sessions.Session) {
	for _, card := range t.Board.List(func(c *board.Card) bool { return c.WithLead == lead.ID }) {
		t.Surface(card.ID)
	}
}

// Report passes on what a worker tells its lead.
func (t Team) Report(report wire.Report, by actor.Actor) (wire.Result, error) {
	if !slices.Contains(approval.Reports(), report.Kind) {
		return wire.Result{}, errors.New("a report is one of " + strings.Join(approval.Reports(), ", "))
	}
	from := ""
	for _, s := range t.Sessions.All() {
		if s.Lead() != "" && s.Process().Is(by.Process) {
			from, report.Lead = s.ID, s.Lead()
		}
	}
	t.Hub.Publish(wire.Event{Type: wire.Reported, Shard: from, Kind: report.Kind, Text: report.Text})
	lead, _ := t.Sessions.Find(report.Lead)
	if lead == nil {
		return wire.Result{Note: "the lead is not there, so only the event stream got the report"}, nil
	}
	t.Send(lead, sessions.Message{Text: fmt.Sprintf("Bezel: %s from worker %s says %s", report.Kind, Inert(from), Inert(report.Text))})
	return wire.Result{}, nil
}
