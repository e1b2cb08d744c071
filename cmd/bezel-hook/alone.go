package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"bezel/agents/adapter"
	"bezel/approval"
	"bezel/bridge/wire"
	"bezel/gems"
	"bezel/internal/folder"
)

// alone answers with no bridge. Deny rules and plan mode still hold; all else is left to the agent.
func (h *hook) alone(cause error) adapter.Reply {
	if !h.event.Asks() && h.event.Stage != adapter.Start {
		return adapter.Reply{}
	}
	store := gems.At(h.dir, h.env.Home)
	shard := gems.Shard{Gem: store.Find(cmp.Or(h.event.Began, h.event.Dir)), Dir: h.event.Dir}
	shard.Override, _ = approval.ParseMode(os.Getenv(wire.OverrideVariable))
	shard.Default, _ = approval.ParseMode(os.Getenv(wire.DefaultVariable))
	policy := store.Policy(shard)
	if policy.Fault != "" {
		cause = fmt.Errorf("%w; and deny rules may be missing, since %s", cause, policy.Fault)
	}
	reply := h.stepAside(cause)
	if !h.event.Asks() {
		return reply
	}
	policy.WatchEveryCall = false
	if verdict := policy.Gate(h.event.Call); verdict.Decision == approval.Deny {
		reply.Decision, reply.Reason = approval.Deny, "Bezel denied this call: "+verdict.Reason+"."
	}
	return reply
}

// quietFor is how long the user is spared a second notice that Bezel has stepped aside.
const quietFor = 10 * time.Minute

// stepAside gives no decision and says so: always on standard error, and once in a while where the user is sure to see it.
func (h *hook) stepAside(cause error) adapter.Reply {
	notice := fmt.Sprintf("◆ Bezel stopped watching, so %s goes by its own rules: %v", h.agent.Title, cause)
	stamp := filepath.Join(h.dir, "stepped-aside")
	if info, err := os.Stat(stamp); err == nil && time.Since(info.ModTime()) < quietFor || h.dir == "" {
		fmt.Fprintln(os.Stderr, notice)
		return adapter.Reply{}
	}
	if folder.Make(h.dir) == nil {
		_ = os.WriteFile(stamp, []byte("\n"), 0o600) // without it the user is only told more often
	}
	return adapter.Reply{Notice: notice, Alert: true}
}
