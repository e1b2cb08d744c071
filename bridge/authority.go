package bridge

import (
	"errors"
	"fmt"

	"bezel/bridge/history"
	"bezel/bridge/wire"
	"bezel/terminal/process"
)

var errRefused = errors.New("refused")

// agentAbove returns the nearest agent among a process and its ancestors. The caller holds the lock.
func (b *Bridge) agentAbove(pid int) (process.Process, bool) {
	if len(b.agents) > 0 {
		for _, ancestor := range process.Lineage(pid) {
			if b.agents[ancestor.PID].Is(ancestor) {
				return ancestor, true
			}
		}
	}
	return process.Process{}, false
}

// requirePerson refuses a process that descends from an agent, or that has gone before it could be traced.
func (b *Bridge) requirePerson(pid int) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if _, below := b.agentAbove(pid); below {
		return fmt.Errorf("%w: an agent cannot decide requests or loosen Bezel's policy; ask the user to do this in a terminal of their own", errRefused)
	}
	if _, alive := process.Find(pid); !alive && pid > 0 {
		return fmt.Errorf("%w: the process that asked has gone", errRefused)
	}
	return nil
}

// answerer says who a process is to a request: the user, or its worker's lead. Anyone else is refused.
func (b *Bridge) answerer(pid, id int, answer wire.Answer) (string, error) {
	refusal := b.requirePerson(pid)
	if refusal == nil {
		return history.ByUser, nil
	}
	paused := b.store.Paused()
	b.mu.Lock()
	defer b.mu.Unlock()
	agent, _ := b.agentAbove(pid)
	r, waiting := b.held[id]
	if !waiting || r.reply == nil || r.Kind.ForUser() {
		return "", refusal
	}
	switch lead := b.leadOf(r.shard); {
	case lead == nil || !lead.process.Is(agent):
		return "", refusal
	case paused:
		return "", fmt.Errorf("%w: auto-approvals are paused, so only the user can answer", errRefused)
	case answer.Always || answer.ForRun || answer.Stop:
		return "", fmt.Errorf("%w: a lead can approve or deny one call, and no more", errRefused)
	default:
		return "lead " + lead.id, nil
	}
}
