package bridge

import (
	"slices"
	"strings"

	"bezel/agents/adapter"
	"bezel/approval"
	"bezel/bridge/history"
	"bezel/bridge/wire"
	"bezel/gems"
)

// offerTrust keeps one trust card up for what a project's files would widen. The caller holds the lock.
func (b *Bridge) offerTrust(s *shard, policy gems.Policy) {
	var key, text string
	claims := policy.Untrusted()
	for i, claim := range claims {
		if key += claim.Fingerprint; i == 0 || claims[i-1].File != claim.File {
			text += policy.Place.Show(claim.File) + "\n"
		}
		text += "  " + strings.Join(claim.Lines(), "\n  ") + "\n"
	}
	wanted := key != "" && !policy.Never && !b.notNow[s.Root+key] && b.shards[s.agent.Name+" "+s.id] == s
	shown := false
	for _, r := range b.requests(func(r *request) bool { return r.Kind == wire.Trust && r.shard.Root == s.Root }) {
		if r.fingerprint == key && wanted && b.somebodyToAsk() {
			shown = true
		} else if r.shard == s {
			b.end(r, ending{outcome: history.Interrupted})
		}
	}
	switch {
	case !wanted || shown:
	case b.somebodyToAsk():
		call := &approval.Call{Tool: "trust", Kind: wire.Trust, Text: strings.TrimSpace(text)}
		b.add(&request{shard: s, claims: slices.Clone(claims), fingerprint: key, Request: wire.Request{
			Origin: s.origin(adapter.Event{}), Kind: wire.Trust, Tool: call.Tool, Target: call.Text, Call: call,
			Reason: "this project's own files would approve more, and are ignored until you trust them",
		}})
	case s.untrusted != key:
		s.untrusted = key
		b.alert(s, "what "+policy.Place.Show(claims[0].File)+" would approve is ignored, since this gem is not trusted; see bezel trust")
	}
}

func (b *Bridge) decideTrust(r *request, answer wire.Answer) (result wire.Result, err error) {
	end := ending{outcome: history.Denied, by: history.ByUser, reason: "not now"}
	b.refreshing.Lock() // a refresh would withdraw the card before its answer is recorded
	defer b.refreshing.Unlock()
	switch {
	case answer.Decision == approval.Allow:
		end.outcome, end.reason, err = history.Allowed, "trusted", b.store.Trust(r.shard.Root, r.claims)
	case answer.Always:
		end.reason, err = "never", b.store.Distrust(r.shard.Root, true)
	}
	if err != nil {
		return result, err
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.notNow[r.shard.Root+r.fingerprint] = end.reason == "not now"
	b.end(r, end)
	return result, nil
}
