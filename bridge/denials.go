package bridge

import (
	"errors"
	"fmt"
	"slices"

	"bezel/agents/adapter"
	"bezel/approval"
	"bezel/bridge/wire"
)

const maxDenials = 20

// denial is an automatic deny, until the user dismisses or retries it.
type denial struct {
	wire.Denial
	shard *shard
	call  string
}

func retryKey(r *request) string { return r.fingerprint + r.event.Call.Dir }

// deny notes an automatic denial, and returns its reply. Repeats share one entry. The caller holds the lock.
func (b *Bridge) deny(r *request, verdict approval.Verdict) adapter.Reply {
	at := slices.IndexFunc(b.denials, func(d *denial) bool { return d.shard == r.shard && d.call == retryKey(r) })
	if at < 0 {
		b.lastID++
		call := r.event.Call
		entry := wire.Denial{ID: b.lastID, Origin: r.shard.origin(r.event), Tool: call.Tool, Target: call.Target()}
		b.denials = append(slices.Clone(b.denials[max(len(b.denials)-maxDenials+1, 0):]), &denial{entry, r.shard, retryKey(r)})
		at = len(b.denials) - 1
	}
	d := b.denials[at]
	d.Count, d.Reason, d.CanRetry = d.Count+1, verdict.Reason, verdict.Source != approval.ByAdministrator
	r.denial = d.ID
	b.publish(wire.Event{Type: wire.DenialsChanged, ID: d.ID, Shard: r.shard.id})
	return adapter.Reply{Decision: approval.Deny, Reason: "Bezel denied this call: " + verdict.Reason + "."}
}

// useRetry reports whether the user let this very call through, and uses that up. The caller holds the lock.
func (b *Bridge) useRetry(r *request) bool {
	s := r.shard
	if !s.retries[retryKey(r)] {
		return false
	}
	delete(s.retries, retryKey(r))
	s.calls.allow(r.event)
	s.retried = true
	return true
}

// Dismiss clears a denial. With retry, the same call passes once, the next time that its shard tries it.
func (b *Bridge) Dismiss(id int, retry bool) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	at := slices.IndexFunc(b.denials, func(d *denial) bool { return d.ID == id })
	if at < 0 {
		return fmt.Errorf("%w: there is no denial %d; see bezel status", errNotFound, id)
	}
	d := b.denials[at]
	if retry && !d.CanRetry {
		return errors.New("the administrator's denials have no retry")
	}
	if retry {
		if d.shard.retries == nil {
			d.shard.retries = map[string]bool{}
		}
		d.shard.retries[d.call] = true
		b.send(d.shard, message{text: fmt.Sprintf("Bezel: the user has allowed one retry of the denied %s call %s", inert(d.Tool), inert(d.Target))})
	}
	b.denials = slices.Delete(b.denials, at, at+1)
	b.publish(wire.Event{Type: wire.DenialsChanged, ID: id, Shard: d.shard.id})
	return nil
}
