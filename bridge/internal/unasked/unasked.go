// Package unasked puts in the history the calls on which Bezel had no say. That is known only at their end: until then their agent may ask.
package unasked

import (
	"strings"
	"sync"

	"bezel/agents/adapter"
	"bezel/approval"
	"bezel/bridge/history"
	"bezel/bridge/internal/board"
	"bezel/bridge/internal/calls"
	"bezel/bridge/wire"
)

// Ledger is an observer of calls.
type Ledger struct {
	Board *board.Board

	mu       sync.Mutex
	expected map[*calls.Call]note
}

type note struct {
	origin wire.Origin
	call   approval.Call
	entry  history.Entry
}

// Expect keeps an entry for a call, in case it gets no other.
func (l *Ledger) Expect(call *calls.Call, event adapter.Event, entry history.Entry) {
	const most = 4000 // more than the history keeps
	target := event.Call.Target()
	brief := approval.Call{Tool: event.Call.Tool, Kind: event.Call.Kind, Text: strings.Clone(target[:min(len(target), most)])}
	n := note{call.Session.Origin(event), brief, entry}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.expected == nil {
		l.expected = map[*calls.Call]note{}
	}
	if !call.Ended() {
		l.expected[call] = n
	}
}

// Settle notes that a call has an entry of its own.
func (l *Ledger) Settle(call *calls.Call) { l.take(call) }

func (l *Ledger) take(call *calls.Call) (note, bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	n, found := l.expected[call]
	delete(l.expected, call)
	return n, found
}

// Before is for calls.Observer.
func (l *Ledger) Before(*calls.Call) {}

// After records the call.
func (l *Ledger) After(call *calls.Call) {
	n, found := l.take(call)
	if !found {
		return
	}
	title := call.Session.Agent.Title
	unasked := func(reason string) {
		n.entry.Outcome, n.entry.By, n.entry.Source, n.entry.Reason = history.Unasked, "", approval.ByAgent, title+reason
	}
	if !call.Reported() {
		unasked(" did not ask about it, nor say whether it ran")
	} else if n.entry.Outcome == "" {
		unasked(" ran it without asking")
	}
	if call.Reported() && n.entry.Confined != nil && !*n.entry.Confined {
		call.Session.TellOnce(title + " ran a command without asking, and so outside the sandbox; bezel log marks each")
	}
	l.Board.Write(call.Session, n.origin, n.call, n.entry)
}
