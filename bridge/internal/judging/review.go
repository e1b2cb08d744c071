package judging

import (
	"slices"
	"time"

	"bezel/agents/adapter"
	"bezel/approval"
	"bezel/bridge/history"
	"bezel/bridge/internal/board"
	"bezel/bridge/internal/bounded"
	"bezel/bridge/internal/sessions"
	"bezel/bridge/internal/stream"
	"bezel/bridge/wire"
	"bezel/gems"
	"bezel/gems/watch"
)

// reviewWait is how long anyone waits for sessions to be reviewed. One whose disk is slow catches up by itself.
const reviewWait = 2 * time.Second

// follower keeps one session's cards in step with its policy files.
type follower struct {
	review *bounded.Job
	arm    *bounded.Job
	poll   *bounded.Job
	files  *watch.Group
	place  gems.Shard // where the files that are watched were listed for; guarded by the judge's lock
}

// policy reads all that holds now for a session's calls in a folder.
func (j *Judge) policy(s *sessions.Session, dir string) gems.Policy {
	policy, shard := s.Policy(dir), s.Shard()
	policy.Answers, policy.Suspect = j.Team.Answerable(s), j.GitHooks.Suspect(shard)
	if policy.Passing {
		j.passing.Store(true)
	}
	if policy.Sandboxed() {
		policy.Unconfinable = j.Sandbox.Flaw()
	}
	if f := j.follower(s); f != nil && dir == shard.Dir {
		j.Trust.Review(s, policy)
		j.watch(f, gems.Shard{Gem: shard.Gem, Dir: shard.Dir})
	}
	return policy
}

// follower returns nil for a session that has ended.
func (j *Judge) follower(s *sessions.Session) *follower {
	j.mu.Lock()
	defer j.mu.Unlock()
	if f := j.followers[s]; f != nil || j.Sessions.Get(s.Key) != s {
		return f
	}
	f := &follower{review: j.Chores.Job(func() { j.rejudgeAll(s) })}
	f.files = j.Watcher.Group(func() {
		j.review(s)
		j.Hub.Publish(wire.Event{Type: wire.PolicyChanged})
	})
	f.poll = j.Chores.Job(f.files.Poll)
	f.arm = j.Chores.Job(func() {
		j.mu.Lock()
		place := f.place
		j.mu.Unlock()
		files := j.Store.ProjectFiles(place)
		for _, call := range j.heldCalls(s) {
			files = append(files, j.Store.ProjectFiles(gems.Shard{Gem: place.Gem, Dir: call.event.Dir})...)
		}
		slices.Sort(files)
		f.files.Set(slices.Compact(files))
		if len(j.Board.Of(s)) > 0 { // a change may have come before the files were watched
			f.review.Start()
		}
	})
	if j.followers == nil {
		j.followers = map[*sessions.Session]*follower{}
	}
	j.followers[s] = f
	return f
}

// watch moves a follower, in the background, to the files of a place.
func (j *Judge) watch(f *follower, place gems.Shard) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if f.place != place {
		f.place = place
		f.arm.Start()
	}
}

func (j *Judge) unfollow(s *sessions.Session) {
	j.mu.Lock()
	f := j.followers[s]
	delete(j.followers, s)
	j.mu.Unlock()
	if f != nil {
		j.watch(f, gems.Shard{})
	}
}

// Refresh applies the policy as it now stands to every session and every held request.
func (j *Judge) Refresh() {
	j.refreshes.Add(1)
	j.Refreshing()
	if j.Store.Policy(gems.Shard{}).Passing { // reading the files also keeps their last good copies
		j.passing.Store(true)
	}
	hosts := j.Chores.Go(j.Hosts.Review)
	j.review(j.Sessions.All()...)
	bounded.Wait(hosts, reviewWait)
	j.Hub.Publish(wire.Event{Type: wire.PolicyChanged})
}

// Subscribe returns the events from now on. Trust cards come and go with the viewers.
func (j *Judge) Subscribe(audience stream.Audience) (events <-chan wire.Event, cancel func()) {
	events, unsubscribe := j.Hub.Subscribe(audience)
	if audience == stream.Program {
		return events, unsubscribe
	}
	j.Refresh()
	return events, func() {
		unsubscribe()
		j.Refresh()
	}
}

// Tend does what no event brings about.
func (j *Judge) Tend() {
	j.Calls.EndOrphans()
	j.Keeper.Tend()
	if j.Board.Len() > 0 {
		for _, s := range j.Sessions.All() {
			if f := j.follower(s); f != nil {
				f.poll.Start()
			}
		}
	}
	passing := j.passing.Swap(false)
	if passing {
		j.Chores.Go(j.Refresh)
	}
}

// SetMode sets a session's override or, with no mode, removes it.
func (j *Judge) SetMode(id string, mode approval.Mode) error {
	s, err := j.Sessions.Find(id)
	if err == nil {
		err = s.SetOverride(mode)
	}
	if err == nil {
		j.Refresh()
	}
	return err
}

// Withdraw takes back something that was allowed for a session's run.
func (j *Judge) Withdraw(id, grant string) error {
	s, err := j.Sessions.Find(id)
	if err == nil {
		err = s.Withdraw(grant)
	}
	if err == nil {
		j.Refresh()
	}
	return err
}

// review has sessions' cards judged again, side by side.
func (j *Judge) review(list ...*sessions.Session) {
	var reviews []<-chan struct{}
	for _, s := range list {
		f := j.follower(s)
		if f == nil {
			continue
		}
		f.poll.Start() // a policy folder may have been made, which can then be watched
		done := f.review.Start()
		if f.review.Busy() < reviewWait {
			reviews = append(reviews, done)
		}
	}
	if !bounded.WaitAll(reviews, reviewWait) {
		j.Hub.Log.Warn("some session's policy is slow to read")
	}
}

func (j *Judge) rejudgeAll(s *sessions.Session) {
	// The cards are listed first, so that none meets an older policy than the one that raised it.
	cards := j.Board.Of(s)
	here := s.Shard().Dir
	policies := map[string]gems.Policy{here: j.policy(s, here)}
	for _, card := range cards {
		h, holds := card.Resolver.(holder)
		if !holds {
			continue
		}
		call := h.held()
		policy, read := policies[call.event.Dir]
		if !read {
			policy = j.policy(s, call.event.Dir)
			policies[call.event.Dir] = policy
		}
		judgement, reply := j.rejudge(call, policy)
		j.noteUse(judgement.Verdict)
		if judgement.Decision != approval.Ask {
			j.endByPolicy(card.ID, call, judgement.Verdict, reply)
			continue
		}
		j.Board.Amend(card.ID, func(card *board.Card) { call.describe(card, policy, judgement) })
		if policy.Paused {
			j.Team.Surface(card.ID)
		}
	}
}

// rejudge lets a held call through only once the observers have looked again. The reply says how it must run then.
func (j *Judge) rejudge(call *heldCall, policy gems.Policy) (approval.Judgement, adapter.Reply) {
	judgement := call.judge(policy)
	if judgement.Decision == approval.Ask || judgement.Decision == approval.Deny {
		return judgement, adapter.Reply{}
	}
	a := attempt{step: call.step.Again(), event: call.event, unkept: call.unkept}
	confined, judgement := j.confine(&a, policy, j.confirm(a, policy, judgement))
	return judgement, j.withRun(summons(judgement), a, confined, pinned(policy, judgement.Verdict))
}

func (j *Judge) endByPolicy(id int, call *heldCall, verdict approval.Verdict, reply adapter.Reply) {
	j.Board.EndWith(id, func() board.Ending {
		ending := board.Ending{
			Outcome: history.HandedBack, By: history.ByPolicy, Source: verdict.Source, Reason: verdict.Reason, Reply: reply, Confined: verdict.Confined,
		}
		switch verdict.Decision {
		case approval.Allow:
			ending.Outcome, ending.Reply.Decision = history.Allowed, approval.Allow
		case approval.Deny:
			ending.Outcome, ending.Reply = history.Denied, adapter.Denial(verdict)
			ending.Denial = j.Denials.Add(call.step, call.event, verdict)
		}
		return ending
	})
}

// cover allows the requests that an agent had raised in a gem before an answer gave it new rules of its own there.
func (j *Judge) cover(answered board.Card) {
	others := j.Board.List(func(c *board.Card) bool {
		return isCall(c) && c.Agent == answered.Agent && c.Gem == answered.Gem
	})
	bounded.Wait(j.Chores.Go(func() {
		for _, card := range others {
			call := card.Resolver.(holder).held()
			policy := j.policy(card.Session, call.event.Dir)
			policy.Policy = policy.WithUserRules(answered.Always...)
			judgement, reply := j.rejudge(call, policy)
			if judgement.Decision == approval.Allow {
				j.endByPolicy(card.ID, call, judgement.Verdict, reply)
			}
		}
	}), reviewWait)
}
