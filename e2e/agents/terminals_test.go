//go:build agents

package agents

import (
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bezel/e2e/model"
	"bezel/terminal/process"
)

func TestGeminiDoesNotRunAHeldCommandWhenItsTerminalCloses(t *testing.T) {
	h := connected(t, "gemini")
	h.Serve()
	m := model.Start(t, model.Commands("touch abandoned"))
	h.Sh("tmux -S ~/tmux -f /dev/null new-session -d -x 140 -y 50 bash --norc")
	h.Sh("tmux -S ~/tmux send-keys 'env " + strings.Join(geminiLine(h, m, "-i", "go"), " ") + "' Enter")
	next(h, "touch abandoned")
	state, err := h.Client().State()
	require.NoError(t, err)
	agent, _ := process.Find(state.Shards[0].PID)
	t.Cleanup(func() {
		if agent.Alive() {
			_ = syscall.Kill(agent.PID, syscall.SIGKILL)
		}
	})
	h.Await("its screen", func() bool { return strings.Contains(h.Sh("tmux -S ~/tmux capture-pane -p"), "Hook") })
	h.Sh("tmux -S ~/tmux kill-server")
	h.Pending(0)
	h.Await("Gemini to end", func() bool { return !agent.Alive() })
	assert.False(t, h.Exists("abandoned"))
}

func TestQwenIsToldToAskBeforeItStopsWaiting(t *testing.T) {
	h := connected(t, "qwen")
	h.Bezel("rules", "add", "ask", "shell", "touch")
	h.Serve()
	m := model.Start(t, model.Commands("touch late"))
	terminal := h.Terminal("env", qwenLine(m, "--approval-mode", "yolo", "-i", "go")...)
	next(h, "touch late")
	h.Pending(0)
	terminal.Expect("Waiting for user confirmation")
	assert.False(t, h.Exists("late"))
	terminal.Press("\r")
	h.Await("the command", func() bool { return h.Exists("late") })
}
