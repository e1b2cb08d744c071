package bridge

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"bezel/agents/adapter"
	"bezel/approval"
	"bezel/bridge/wire"
	"bezel/internal/visible"
)

// leadWait is how long a worker's request is its lead's before the card appears.
const leadWait = 90 * time.Second

// leadOf returns a worker's lead, if it is there. A shard in the worker's own process would be the worker answering itself.
func (b *Bridge) leadOf(worker *shard) *shard {
	lead, _ := b.find(worker.lead)
	if lead == nil || lead == worker || lead.process.Is(worker.process) {
		return nil
	}
	return lead
}

// inert spells an agent's text so that it stays text in a line that is typed into a pane, even if a shell is there by now.
func inert(text string) string {
	return "'" + strings.NewReplacer("'", "’", `\`, "⧵").Replace(visible.Short(text, 2000)) + "'"
}

// askLead offers a worker's request to its lead, and holds the card back meanwhile. The caller holds the lock.
func (b *Bridge) askLead(r *request) {
	lead := b.leadOf(r.shard)
	if lead == nil || lead.gone() || r.Kind.ForUser() {
		return
	}
	r.WithLead = lead.id
	b.after(r, leadWait, func() { b.surface(r) })
	b.send(lead, message{request: r, text: fmt.Sprintf("Bezel: worker %s asks to use %s on %s because %s. Run bezel approve %d or bezel deny %[5]d --reason TEXT",
		inert(r.shard.id), inert(r.Tool), inert(r.Target), inert(r.Reason), r.ID)})
}

// surface shows the card of a request that was with a lead. The caller holds the lock.
func (b *Bridge) surface(r *request) {
	if r.WithLead != "" && b.held[r.ID] == r {
		r.WithLead = ""
		b.publish(wire.Event{Type: wire.PendingChanged, ID: r.ID, Shard: r.shard.id})
	}
}

// unreachable shows the cards of all requests that were with a lead. The caller holds the lock.
func (b *Bridge) unreachable(lead *shard) {
	for _, r := range b.requests(func(r *request) bool { return r.WithLead == lead.id }) {
		b.surface(r)
	}
}

// send gets a message to a shard's model: with its next event or, if it is idle, through its pane. The caller holds the lock.
func (b *Bridge) send(s *shard, m message) {
	m.urgent = true
	s.post(m)
	switch {
	case s.stage == adapter.Stop || s.stage == adapter.Start && s.terminal.TmuxPane != "":
		b.reachIdle(s)
	case !s.agent.Listens && m.request != nil:
		b.surface(m.request)
	}
}

// reachIdle types what is urgent into an idle shard's pane. Keys must never land in a prompt of its own.
func (b *Bridge) reachIdle(s *shard) {
	if !slices.ContainsFunc(s.inbox, func(m message) bool { return m.urgent }) {
		return
	}
	if s.terminal.TmuxPane == "" || s.gone() || s.mayPrompt || len(b.requests(func(r *request) bool { return r.shard == s && r.reply != nil })) > 0 {
		b.unreachable(s)
		return
	}
	var lines []string
	for _, m := range b.drain(s) {
		if m.urgent {
			lines = append(lines, m.text)
		} else {
			s.post(m)
		}
	}
	if len(lines) == 0 {
		return
	}
	pane, idle := s.terminal, s.stage
	s.stage = adapter.Prompt // what comes next waits for the turn that this line starts
	b.chore(func() error {
		if pane.Type(strings.Join(lines, " ")) != nil {
			b.mu.Lock()
			defer b.mu.Unlock()
			s.stage = idle
			b.unreachable(s)
		}
		return nil
	})
}

// report passes on what a worker tells its lead.
func (b *Bridge) report(report wire.Report, pid int) (wire.Result, error) {
	if !slices.Contains(approval.Reports(), report.Kind) {
		return wire.Result{}, errors.New("a report is one of " + strings.Join(approval.Reports(), ", "))
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	agent, _ := b.agentAbove(pid)
	from := ""
	for _, s := range b.shards {
		if s.lead != "" && s.process.Is(agent) {
			from, report.Lead = s.id, s.lead
		}
	}
	b.publish(wire.Event{Type: wire.Reported, Shard: from, Kind: report.Kind, Text: report.Text})
	lead, _ := b.find(report.Lead)
	if lead == nil {
		return wire.Result{Note: "the lead is not there, so only the event stream got the report"}, nil
	}
	b.send(lead, message{text: fmt.Sprintf("Bezel: %s from worker %s says %s", report.Kind, inert(from), inert(report.Text))})
	return wire.Result{}, nil
}
