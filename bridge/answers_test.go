package bridge_test

import (
	"io/fs"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/gofrs/flock"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bezel/agents/adapter"
	"bezel/approval"
	"bezel/approval/disk"
	"bezel/approval/rules"
	"bezel/bridge/wire"
)

func TestAnAnswerToACardThatHasChangedSavesNothing(t *testing.T) {
	r := start(t)
	held := r.ask("go test && make")
	shown := r.Pending(1)[0]
	r.Refresh()
	assert.Equal(t, shown.Revision, r.Pending(1)[0].Revision)

	r.addRule(rules.Allow, "make")
	r.Refresh()
	before := r.Read(r.Store.RulesFile)
	_, err := r.Client().Decide(held.id, wire.Answer{Decision: approval.Allow, Always: true, Revision: shown.Revision})
	require.ErrorContains(t, err, "offers something else")
	assert.NotContains(t, before+r.Read(r.Store.RulesFile), "go test")
	r.answer(held.id, wire.Answer{Decision: approval.Allow, Always: true, Revision: r.Pending(1)[0].Revision})
	assert.Contains(t, r.Read(r.Store.RulesFile), "go test")
}

func TestACardThatGrowsRiskierIsANewRevision(t *testing.T) {
	r := start(t)
	r.Write("~/.ssh/id_rsa", "a key")
	held := r.ask("rm notes/id_rsa") // what it offers stays the same
	shown := r.Pending(1)[0]
	r.Sh("ln -s " + r.Path("~/.ssh") + " " + r.Path("notes"))
	r.Refresh()
	require.NotEqual(t, shown.Risk, r.Pending(1)[0].Risk)
	_, err := r.Decide(held.id, wire.Answer{Decision: approval.Allow, Revision: shown.Revision})
	assert.ErrorIs(t, err, wire.ErrChanged)
}

func TestAnAnswerThatCannotGetTheLockDoesNothing(t *testing.T) {
	r := start(t)
	held, other := r.ask("make"), r.ask("go test", from("s2"))
	lock := flock.New(r.Path("~/.bezel/write.lock"))
	require.NoError(t, lock.Lock())
	failure := make(chan error)
	go func() {
		_, err := r.Client().Decide(held.id, wire.Answer{Decision: approval.Allow, Always: true})
		failure <- err
	}()
	r.answer(other.id, allow)
	require.ErrorContains(t, <-failure, "write.lock")
	require.NoError(t, lock.Close())

	r.answer(held.id, deny)
	assert.Equal(t, approval.Deny, held.reply().Decision)
	require.NoError(t, r.Close())
	assert.False(t, r.Exists(r.Store.RulesFile))
}

// blockingDisk hangs on every name below a folder, as macOS does while it asks the user for access.
type blockingDisk struct {
	disk.OS
	folder  string
	blocked atomic.Bool
	waiters atomic.Int32
	freed   chan struct{}
}

func (d *blockingDisk) pass(name string) {
	if d.blocked.Load() && strings.HasPrefix(name, d.folder) {
		d.waiters.Add(1)
		<-d.freed
	}
}

func (d *blockingDisk) Lstat(name string) (fs.FileInfo, error) {
	d.pass(name)
	return d.OS.Lstat(name)
}

func (d *blockingDisk) ReadFile(name string) ([]byte, error) {
	d.pass(name)
	return d.OS.ReadFile(name)
}

func TestWithOneGemsDiskBlockedTheOthersAreAnswered(t *testing.T) {
	r := prepare(t)
	r.Git("init -q ~/slow")
	slow := &blockingDisk{folder: r.Path("~/slow"), freed: make(chan struct{})}
	r.Store.Disk = slow
	r = r.started()
	r.view()
	r.setMode(approval.InGem)
	early := r.ask("make", from("old"), in(slow.folder))

	slow.blocked.Store(true)
	var stuck sync.WaitGroup
	for _, session := range []string{"old", "new"} {
		hook := wire.Hook{Agent: "claude", Event: adapter.Event{Stage: adapter.Prompt, Session: session, Dir: slow.folder}}
		stuck.Go(func() { _, _ = r.Handle(t.Context(), hook, 0, nil) })
	}
	r.Await("both sessions to hang", func() bool { return slow.waiters.Load() >= 2 })

	assert.Equal(t, approval.Allow, r.verdict("git status"))
	first, second := r.ask("go test ./a"), r.ask("go test ./b", from("s2"))
	r.answer(first.id, wire.Answer{Decision: approval.Allow, Always: true})
	assert.Equal(t, approval.Allow, second.reply().Decision)
	r.override(approval.Plan)
	assert.Equal(t, approval.Deny, r.verdict("git status"))
	r.answer(early.id, deny)
	assert.Equal(t, approval.Deny, early.reply().Decision)
	r.Pending(0)

	close(slow.freed)
	stuck.Wait()
}

func TestHiddenCharactersInAReasonReachTheAgentAsText(t *testing.T) {
	r := start(t)
	r.addRule(rules.Deny, "nc")
	assert.Contains(t, r.send(adapter.PreTool, "nc '\x1b[2J\u202e'").reply().Reason, `\x1b[2J\u202e`)
	held := r.ask("make")
	r.answer(held.id, wire.Answer{Decision: approval.Deny, Reason: "one\n\ttwo\u202e"})
	assert.Equal(t, "one\n\ttwo\\u202e", held.reply().Reason)
}

func TestACardThatExpiresAtTheGateHasItsAgentAsk(t *testing.T) {
	r := start(t)
	r.addRule(rules.Ask, "make")
	able, unable := r.send(adapter.PreTool, "make"), r.send(adapter.PreTool, "make", by("codex"))
	r.clock.advance(adapter.LongWait)
	assert.Equal(t, approval.Ask, able.reply().Decision)
	assert.Equal(t, approval.Pass, unable.reply().Decision)
}

func TestAnEditorsSaveApprovesNothingThatAnAskRuleHolds(t *testing.T) {
	r := start(t)
	r.setMode(approval.All)
	r.addRule(rules.Ask, "make")
	held := r.ask("make")
	r.Sh("mv ~/.bezel/rules.json ~/.bezel/rules.json~")
	r.Refresh()
	assert.Contains(t, strings.Join(r.State().Faults, ""), "rules.json has just gone")
	r.Sh("mv ~/.bezel/rules.json~ ~/.bezel/rules.json")
	r.Refresh()
	assert.Empty(t, r.State().Faults)
	assert.Equal(t, held.id, r.Pending(1)[0].ID)

	r.Sh("rm ~/.bezel/rules.json")
	r.Refresh()
	assert.Equal(t, approval.Allow, held.reply().Decision, "a file that stays away was deleted")
}

func TestACardsAgeCountsSleep(t *testing.T) {
	r := start(t)
	r.ask("make")
	assert.NotContains(t, r.State().Requests[0].Since.String(), "m=", "the monotonic clock stops while a Mac sleeps")
}

func TestACardIsJudgedAgainInItsOwnFolder(t *testing.T) {
	r := start(t)
	r.setMode(approval.All)
	r.Write("src/.crystl/project.json", `{"permissionRules": [{"action": "ask", "tool": "shell", "match": "make"}]}`)
	held := r.ask("make", in(r.Path("src")))
	assert.Equal(t, approval.Allow, r.verdict("ls"))
	r.Refresh()
	r.Pending(1)
	r.Write("src/.crystl/project.json", "{}")
	assert.Equal(t, approval.Allow, held.reply().Decision)
}

func TestACallAtTheGateIsNotLetThroughByItsSessionsEnd(t *testing.T) {
	r := start(t)
	r.addRule(rules.Ask, "make")
	held := r.send(adapter.PreTool, "make")
	r.send(adapter.End, "")
	assert.Equal(t, approval.Ask, held.reply().Decision)
}
