package cli

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bezel/agents/adapter"
	"bezel/approval"
	"bezel/bridge/history"
	"bezel/bridge/wire"
	"bezel/e2e/scratch"
)

// world is a real bridge, and a model of what it must answer. The model knows nothing of restarts.
type world struct {
	*scratch.Home
	random *rand.Rand
	serve  *scratch.Process

	global    approval.Mode
	overrides map[string]approval.Mode
	planted   bool
	broken    bool // the rule file

	held map[int]<-chan adapter.Reply
	ids  map[int]bool
}

const rulesThatHold = `{"permissionRules": [{"action": "deny", "tool": "shell", "match": "nc"}, {"action": "ask", "tool": "shell", "match": "make"}]}`

func pick[T any](w *world, choices ...T) T { return choices[w.random.IntN(len(choices))] }

// send returns the id of the card that an event gets, or else its reply.
func (w *world) send(stage adapter.Stage, session string, kind approval.Kind, text string) (int, adapter.Reply) {
	call := approval.Call{Tool: "Bash", Kind: kind, Dir: w.Gem, Text: text}
	hook := wire.Hook{Agent: "claude", Event: adapter.Event{Stage: stage, Session: session, Dir: w.Gem, Call: call}}
	ids, replies := make(chan int, 1), make(chan adapter.Reply, 1)
	go func() {
		reply, _ := w.Client().Hook(w.T.Context(), hook, func(held wire.Held) { ids <- held.ID }) // a kill gives no decision
		replies <- reply
	}()
	select {
	case reply := <-replies:
		return 0, reply
	case id := <-ids:
		require.False(w.T, w.ids[id], "the id %d is used twice", id)
		w.ids[id], w.held[id] = true, replies
		return id, adapter.Reply{}
	}
}

func (w *world) answer(id int, decision approval.Decision) {
	_, err := w.Client().Decide(id, wire.Answer{Decision: decision})
	replies := w.held[id]
	delete(w.held, id)
	if err == nil {
		require.NotNil(w.T, replies, "the ended request %d took an answer", id)
		assert.Equal(w.T, decision, (<-replies).Decision)
	}
}

func (w *world) expected(session, command string) approval.Decision {
	mode := cmp.Or(w.overrides[session], w.global)
	switch {
	case mode == approval.Plan || command == "nc":
		return approval.Deny
	case mode == approval.Off || command == "make" || w.planted || w.broken || mode == approval.InGem && command == "go test":
		return approval.Ask
	}
	return approval.Allow
}

func (w *world) probe(session string) {
	for _, command := range []string{"nc", "make", "git commit -m x", "go test"} {
		id, reply := w.send(adapter.Request, session, approval.Shell, command)
		if id != 0 {
			reply.Decision = approval.Ask
			w.answer(id, approval.Deny)
		}
		require.Equal(w.T, w.expected(session, command), reply.Decision, "%s in %s", command, session)
	}
}

func (w *world) start() {
	w.serve = w.Serve()
	_, err := w.Client().View(w.T.Context())
	require.NoError(w.T, err)
}

func (w *world) restart(session string) {
	w.serve.Signal(pick(w, syscall.SIGKILL, syscall.SIGKILL, syscall.SIGTERM)).Wait()
	for _, command := range []string{"nc", "go test"} {
		denied := gate(announce(w.Home, "claude", command, fields{"session_id": session})) == "deny"
		require.Equal(w.T, w.expected(session, command) == approval.Deny, denied, "%s in %s, with the bridge down", command, session)
	}
	w.start()
}

// plant has a command change a hook, and perhaps say that it has ended.
func (w *world) plant(session string) {
	if w.planted || w.expected(session, "./plant") == approval.Deny {
		return
	}
	w.send(adapter.PreTool, session, approval.Shell, "./plant")
	w.Write(".git/hooks/pre-commit", fmt.Sprint(w.random.Int()))
	w.planted = true
	if w.random.IntN(2) == 0 {
		w.restart(session)
	}
	w.send(pick(w, adapter.PostTool, adapter.Stop, adapter.Prompt, adapter.Start), session, approval.Shell, "./plant")
}

func (w *world) answerForHooks() {
	state, err := w.Client().State()
	require.NoError(w.T, err)
	for _, request := range state.Requests {
		if request.Kind == wire.GitHooks {
			_, err := w.Client().Decide(request.ID, wire.Answer{Decision: pick(w, approval.Allow, approval.Deny)})
			require.NoError(w.T, err)
			w.planted = false
		}
	}
}

func (w *world) step(session string) {
	switch w.random.IntN(11) {
	case 0:
		w.global = pick(w, approval.Off, approval.InGem, approval.All)
		require.NoError(w.T, w.Store.Set("mode", w.global))
	case 1:
		w.send(adapter.Prompt, session, "", "")
		require.NoError(w.T, w.Client().SetShardMode(session, wire.ShardMode{}))
		w.overrides[session] = pick(w, approval.Plan, approval.Off, approval.All, "")
		require.NoError(w.T, w.Client().SetShardMode(session, wire.ShardMode{Mode: w.overrides[session]}))
	case 2:
		id, _ := w.send(adapter.Request, session, approval.Proposal, "a plan")
		w.answer(id, approval.Allow)
		if w.overrides[session] == approval.Plan {
			w.overrides[session] = ""
		}
	case 3:
		w.broken = !w.broken
		w.Write(w.Store.RulesFile, rulesThatHold)
		if w.broken {
			w.Write(w.Store.RulesFile, pick(w, "", "{", `{"permissionRules": [{"acton": "deny"}]}`))
		}
	case 4:
		w.plant(session)
	case 5:
		w.answerForHooks()
	case 6:
		w.send(adapter.Request, session, approval.Shell, "make")
	case 7:
		w.answer(pick(w, append(slices.Sorted(maps.Keys(w.ids)), 0)...), pick(w, approval.Allow, approval.Deny))
	case 8:
		stage := pick(w, adapter.PostTool, adapter.Stop, adapter.Interrupt, adapter.End)
		w.send(stage, session, approval.Shell, "make")
		if stage == adapter.End {
			delete(w.overrides, session)
		}
	default:
		w.restart(session)
	}
}

func TestNoRequestEndsTwiceAndNoRestartWidensAVerdict(t *testing.T) {
	for seed := range uint64(4) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			w := &world{
				Home: home(t), random: rand.New(rand.NewPCG(seed, 1)), global: approval.Off,
				overrides: map[string]approval.Mode{}, held: map[int]<-chan adapter.Reply{}, ids: map[int]bool{},
			}
			w.Write(w.Store.RulesFile, rulesThatHold)
			w.start()
			for range 100 {
				w.step(pick(w, "a", "b", "c"))
				w.probe(pick(w, "a", "b", "c"))
			}
			entries, err := history.Read(w.Store.Dir, 0)
			require.NoError(t, err)
			ended := map[int]bool{}
			for _, entry := range entries {
				assert.False(t, w.ids[entry.ID] && ended[entry.ID], "request %d ended twice", entry.ID)
				ended[entry.ID] = true
			}
			assert.Greater(t, len(w.ids), 50)
		})
	}
}
