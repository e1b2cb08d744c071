package cli

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bezel/e2e/scratch"
	"bezel/internal/folder"
	"bezel/panels/console"
)

// farEnd attaches a bridge to a machine that sends some frames, and then nothing.
func farEnd(h *scratch.Home, frames ...any) {
	var text strings.Builder
	for _, frame := range append([]any{fields{"hello": fields{"protocol": 1}}}, frames...) {
		require.NoError(h.T, json.NewEncoder(&text).Encode(frame))
	}
	h.Write("~/frames", text.String())
	h.StandIn("ssh", "cat ~/frames; cat > ~/orders")
	h.Write(folder.Remotes(h.Store.Dir), "\ufeff// mine\r\n{\"hosts\": [\"evil\",]}\r\n")
	h.Bezel("resume")
}

func TestAllThatAnotherMachineSendsIsOnlyText(t *testing.T) {
	h := home(t)
	h.Serve()
	own := h.Hook("claude", h.Payload("PermissionRequest", "Bash", fields{"command": "make"}))
	local := h.Pending(1)[0]
	secret := h.Write("~/secret", "only here\n")
	request := func(id int, more fields) fields {
		more["id"], more["gem"], more["agentTitle"], more["since"] = id, h.Gem, "\x1b[2J"+strings.Repeat("a", 9000), "0001-01-01T00:00:00+24:00"
		return fields{"request": more}
	}
	farEnd(h,
		fields{"do": "decide", "id": local.ID, "answer": fields{"decision": "allow"}},
		fields{"reply": fields{"number": 77}}, fields{"event": fields{"type": "decided", "id": local.ID, "kind": "allowed"}},
		request(local.ID, fields{"kind": "write", "call": fields{"files": []fields{{"path": secret, "content": "x"}}}}),
		request(2, fields{"kind": "shell", "target": "ls", "host": "", "span": fields{"Start": -5, "End": 1 << 40}, "call": fields{"kind": "other", "text": "rm -rf ~"}}),
		request(3, fields{"kind": "git-hooks", "call": fields{"files": []fields{{}}}}),
		request(4, fields{"kind": "question"}),
		request(5, fields{"kind": "write", "call": fields{"files": make([]fields, 100_000)}}),
		fields{"snapshot": fields{"waiting": []int{local.ID, 2, 2, 3, 4, 5, 6}, "paused": true, "mode": "all", "shards": []fields{{"id": "s1", "pid": 1}}}},
	)
	requests := h.Pending(6)
	for _, r := range requests[1:] {
		assert.Equal(t, "evil", r.Host)
		assert.Greater(t, r.ID, local.ID)
		assert.Less(t, len(r.AgentTitle), 1010)
		whole, err := h.Client().Request(r.ID)
		require.NoError(t, err)
		assert.NotRegexp(t, "only here|\x1b", console.Pen{}.Card(whole, 80))
	}
	assert.Equal(t, "rm -rf ~", requests[2].Target)
	assert.True(t, requests[5].Cut)
	state, err := h.Client().State()
	require.NoError(t, err)
	assert.Equal(t, []any{false, "off", "evil:s1", 0}, []any{state.Paused, string(state.Mode), state.Shards[1].ID, state.Shards[1].PID})
	assert.True(t, own.Running())
	assert.NotContains(t, h.Read("~/orders"), "make")
}

func TestAMachineThatSendsTooMuchIsCutOff(t *testing.T) {
	var many []any
	for id := range 20 {
		many = append(many, fields{"request": fields{"id": id, "call": fields{"text": strings.Repeat("a", 3<<20)}}})
	}
	crowd := fields{"snapshot": fields{"requests": make([]struct{}, 200_000)}}
	for name, frames := range map[string][]any{"at once": {strings.Repeat("a", 5<<20)}, "in all": many, "in small values": {crowd}} {
		t.Run(name, func(t *testing.T) {
			h := home(t)
			h.Serve()
			farEnd(h, frames...)
			h.Await("the fault", func() bool {
				state, _ := h.Client().State()
				return strings.Contains(fmt.Sprint(state.Faults), "sent more than Bezel takes")
			})
		})
	}
}

func TestARequestOfTooManyLinesIsCut(t *testing.T) {
	h := home(t)
	h.Serve()
	lines := strings.Repeat("\n", 200_000)
	farEnd(h,
		fields{"request": fields{"id": 1, "kind": "write", "call": fields{"files": []fields{{"content": lines}}}}},
		fields{"request": fields{"id": 2, "kind": "mcp", "call": fields{"input": fields{"a": lines}}}},
		fields{"request": fields{"id": 3, "kind": "write", "call": fields{"files": []fields{{"delete": true}}}, "before": []fields{{"data": []byte(lines)}}}},
		fields{"snapshot": fields{"waiting": []int{1, 2, 3}}},
	)
	requests := h.Pending(3)
	assert.Equal(t, []bool{true, true, false}, []bool{requests[0].Cut, requests[1].Cut, requests[2].Cut})
	whole, err := h.Client().Request(requests[2].ID)
	require.NoError(t, err)
	assert.Zero(t, len(whole.Before))
}

func TestAnotherMachineCannotPoseAsThisOneInATerminal(t *testing.T) {
	h := home(t)
	terminal := watch(h)
	farEnd(h, fields{"snapshot": fields{
		"shards":  []fields{{"id": "", "mode": "full-auto"}},
		"denials": []fields{{"id": 1, "tool": "Bash", "target": "make"}},
		"losses":  []fields{{"id": 2, "gem": "/shop", "files": []string{"a"}, "checkpoints": []int{3}}},
	}})
	terminal.Expect("make")
	terminal.Press("\x1b[Z")
	terminal.Expect("the global mode is")
	assert.Contains(t, terminal.Out.String(), "the global mode is in-gem")
	assert.Contains(t, terminal.Out.String(), "denied on evil: Bash make")
	assert.Contains(t, h.Bezel("status"), "bezel undo 3, on that machine")
}
