// Package hookcheck watches what git would run by itself while commands run, and holds each change until somebody answers for it.
package hookcheck

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"bezel/approval"
	"bezel/approval/disk"
	"bezel/bridge/internal/board"
	"bezel/bridge/internal/calls"
	"bezel/bridge/internal/saved"
	"bezel/bridge/internal/sessions"
	"bezel/bridge/internal/stream"
	"bezel/gems"
	"bezel/gems/githooks"
)

// Check is the observer.
type Check struct {
	store   *gems.Store
	board   *board.Board
	hub     *stream.Hub
	changed func() // what is suspect has

	mu       sync.Mutex // never held while the disk is used
	gems     map[string]*gem
	commands map[*calls.Call]*gem // those that have a baseline
	findings map[*finding]bool    // those that wait
}

// gem is the baselines in one gem.
type gem struct {
	*Check
	root string

	turn      sync.Mutex // guards the fields below; held while this gem's disk is used, and needed by no other
	baselines []*baseline
	latest    map[string]*stored // by tree
}

// baseline is how things stood before a command that may be running.
type baseline struct {
	call    *calls.Call       // nil once its command is known to be over
	session *sessions.Session // nil if that ended with an earlier bridge
	tree    string
	folder  saved.Folder // the gem's root
	before  *githooks.Snapshot
	file    string // that holds it, if one could be written
	earlier bool   // an earlier bridge took it, so the user may have been at work since
}

// New returns a check that knows of no command. Changed is called when a finding has been answered.
func New(store *gems.Store, board *board.Board, hub *stream.Hub, changed func()) *Check {
	return &Check{
		store: store, board: board, hub: hub, changed: changed,
		gems: map[string]*gem{}, commands: map[*calls.Call]*gem{}, findings: map[*finding]bool{},
	}
}

// Suspect says why no command of a shard may be approved automatically, or "". Safe git would run a planted hook.
func (c *Check) Suspect(shard gems.Shard) string {
	c.mu.Lock()
	waiting := slices.Collect(maps.Keys(c.findings))
	c.mu.Unlock()
	for _, f := range waiting {
		if f.root == shard.Root || f.folder.Is(saved.FolderAt(shard.Root)) { // it may have been renamed
			return "git's hooks or settings have changed, and wait for your Undo or Keep"
		}
	}
	return ""
}

func (c *Check) gem(root string) *gem {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.gems[root] == nil {
		c.gems[root] = &gem{Check: c, root: root, latest: map[string]*stored{}}
	}
	return c.gems[root]
}

// takeTurn begins a spell of work on the gem, within which each tree is read once. The caller defers the result.
func (g *gem) takeTurn() (end func()) {
	g.turn.Lock()
	g.outdate()
	return g.turn.Unlock
}

// Before looks at what the gem's other commands have done so far, since this one may be about to run it, and takes a baseline.
func (c *Check) Before(call *calls.Call) {
	shard := call.Session.Shard()
	if call.Kind != approval.Shell || shard.Tree == "" {
		c.lookAtSession(call.Session)
		return
	}
	g := c.gem(shard.Root)
	defer g.takeTurn()()
	g.drop(call) // what the user did while its card waited is not this command's doing
	g.lookAtRunning()
	b := &baseline{call: call, session: call.Session, tree: shard.Tree, folder: saved.FolderAt(shard.Root)}
	g.rebase(b)
	g.enlist(b)
}

// After looks at what a command has done.
func (c *Check) After(call *calls.Call) {
	c.mu.Lock()
	g := c.commands[call]
	c.mu.Unlock()
	if g == nil {
		c.lookAtSession(call.Session)
		return
	}
	defer g.takeTurn()()
	if at := slices.IndexFunc(g.baselines, func(b *baseline) bool { return b.call == call }); at >= 0 && !call.Refused() {
		g.look(g.baselines[at])
	}
	g.drop(call)
}

// lookAtSession spares a session that runs no command any wait for its gem.
func (c *Check) lookAtSession(s *sessions.Session) {
	var g *gem
	c.mu.Lock()
	for call, in := range c.commands {
		if call.Session == s {
			g = in
		}
	}
	c.mu.Unlock()
	if g != nil {
		defer g.takeTurn()()
		g.lookAtRunning()
	}
}

func (g *gem) enlist(b *baseline) {
	g.baselines = append(g.baselines, b)
	if b.call != nil {
		g.mu.Lock()
		defer g.mu.Unlock()
		g.commands[b.call] = g
	}
}

// drop forgets a call's baseline or, given nil, those whose commands are over.
func (g *gem) drop(call *calls.Call) {
	g.baselines = slices.DeleteFunc(g.baselines, func(b *baseline) bool {
		if b.call == call {
			discard(b.file)
		}
		return b.call == call
	})
	g.mu.Lock()
	defer g.mu.Unlock()
	delete(g.commands, call)
}

func (g *gem) lookAtRunning() {
	for _, b := range g.baselines {
		if b.running() {
			g.look(b)
		}
	}
	g.drop(nil)
}

func (g *gem) compare(b *baseline) githooks.Report {
	return githooks.Compare(b.before, g.snapshot(b.tree).snapshot)
}

// look compares a baseline with how things stand now.
func (g *gem) look(b *baseline) {
	report := g.compare(b)
	if len(report.Noted) > 0 {
		g.alert(b.session, b.who()+" set up Husky's git hooks")
	}
	if len(report.Changes) > 0 {
		g.raise(b, report)
	} else if strings.HasSuffix(b.file, foundSuffix) && !disk.IsDir(disk.OS{}, b.tree) {
		g.raise(b, githooks.Report{Changes: []string{"the change cannot be shown, since " + b.tree + " has been moved or removed"}})
	}
	if len(report.Noted)+len(report.Changes) == 0 {
		return
	}
	// Another worktree may have hooks of its own, which moving its baseline would pass over.
	raised := map[string]bool{b.tree: true}
	for _, other := range g.baselines {
		if own := g.compare(other); !raised[other.tree] && other.running() && own.Exceeds(report) {
			raised[other.tree] = true
			g.raise(other, own)
		}
	}
	g.rebaseAll()
}

func (b *baseline) running() bool { return b.call == nil || !b.call.Waiting() }

func (b *baseline) who() string {
	switch {
	case b.earlier:
		return "a command from before Bezel restarted"
	case b.call.Background:
		return "a command in the background"
	}
	return "the last command"
}

// rebaseAll moves every baseline to now, so that one change raises one card.
func (g *gem) rebaseAll() {
	for _, b := range g.baselines {
		g.rebase(b)
	}
}

func (c *Check) alert(s *sessions.Session, text string) {
	if s == nil {
		c.hub.Notice("", text)
	} else {
		s.Alert(text)
	}
}
