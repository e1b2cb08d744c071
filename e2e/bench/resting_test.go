//go:build bench

package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"bezel/agents/adapter"
	"bezel/approval"
	"bezel/bridge/wire"
	"bezel/e2e/scratch"
	"bezel/e2e/screen"
)

func megabytes(p *scratch.Process) float64 { return float64(screen.Memory(p.Process.Pid)) / 1e6 }

// idle returns the milliseconds of processor time that each process takes in ten seconds, once it has settled.
func idle(processes ...*scratch.Process) []float64 {
	used := make([]float64, len(processes))
	for _, sign := range []float64{-1, 1} {
		time.Sleep(10 * time.Second)
		for i, p := range processes {
			threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", p.Process.Pid))
			for _, thread := range threads {
				var nanoseconds float64
				data, _ := os.ReadFile(thread)
				_, _ = fmt.Sscan(string(data), &nanoseconds)
				used[i] += sign * nanoseconds
			}
		}
	}
	for i := range used {
		used[i] /= 1e6
	}
	return used
}

func BenchmarkBridgeAfter100000Calls(b *testing.B) {
	h := usual(b)
	serve := h.Serve()
	for i := range 100_000 {
		call := approval.Call{Tool: "Bash", Kind: approval.Shell, Dir: h.Gem, Text: fmt.Sprint(commands[i%len(commands)], " # ", i)}
		event := adapter.Event{Stage: adapter.Request, Session: fmt.Sprint("s", i/100), Dir: h.Gem, Call: call}
		reply, err := h.Client().Hook(b.Context(), wire.Hook{Agent: "claude", Event: event}, nil)
		require.NoError(b, err)
		require.Equal(b, approval.Allow, reply.Decision)
	}
	b.ReportMetric(megabytes(serve), "MB")
	b.ReportMetric(idle(serve)[0], "idle-cpu-ms/10s")
	b.ReportMetric(0, "ns/op")
}

// BenchmarkApp measures the app once it has shown a coloured diff, beside a bare panel on the same display.
func BenchmarkApp(b *testing.B) {
	s := screen.Open(usual(b), 1400)
	s.Bezel("pause")
	program := os.Getenv("BEZEL_TEST_APP")
	start := func(program string) *scratch.Process { return s.Start("", "env", append(s.Isolated(), program)...) }
	app, bare := start(program), start(filepath.Join(filepath.Dir(program), "bare-panel"))
	s.AwaitBridge()
	s.Hook("claude", s.Payload("PermissionRequest", "Edit", scratch.Fields{"file_path": "src/main.go", "old_string": "main", "new_string": "shop"}))
	id := s.Pending(1)[0].ID
	time.Sleep(5 * time.Second)
	b.ReportMetric(megabytes(app), "MB")
	b.ReportMetric(megabytes(app)/megabytes(bare), "memory/bare")
	s.Bezel("approve", id)
	used := idle(app, bare)
	require.True(b, app.Running() && bare.Running())
	b.ReportMetric(used[0], "idle-cpu-ms/10s")
	b.ReportMetric(used[1], "bare-idle-cpu-ms/10s")
	b.ReportMetric(0, "ns/op")
}

// BenchmarkTwentyMachines measures a bridge that is attached to twenty others through a real sshd each, beside one that has none.
func BenchmarkTwentyMachines(b *testing.B) {
	h, alone := usual(b), usual(b)
	serve, lone := h.Serve(), alone.Serve()
	for i := range 20 {
		host := fmt.Sprint("box", i)
		far := h.Machine(host)
		h.Bezel("remote", "add", host)
		far.Hook("claude", far.Payload("PermissionRequest", "Bash", scratch.Fields{"command": "make"}))
	}
	h.Pending(20)
	var attached, single float64
	const rounds = 3 // they fall on each third of a beat
	for range rounds {
		used := idle(serve, lone)
		attached, single = attached+used[0]/rounds, single+used[1]/rounds
	}
	b.ReportMetric(attached, "idle-cpu-ms/10s")
	b.ReportMetric(single, "alone-idle-cpu-ms/10s")
	b.ReportMetric(megabytes(serve)/megabytes(lone), "memory/alone")
	b.ReportMetric(0, "ns/op")
}
