//go:build bench

// Package bench measures speed and memory side by side, and reports ratios. Run it with make bench.
package bench

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"bezel/e2e/scratch"
)

func TestMain(m *testing.M) { scratch.Main(m) }

// medians runs some jobs in turn, so that all meet the same noise, and returns each one's median in milliseconds.
func medians(rounds int, jobs ...func(round int)) []float64 {
	samples := make([][]time.Duration, len(jobs))
	for round := range rounds {
		for i, job := range jobs {
			start := time.Now()
			job(round)
			samples[i] = append(samples[i], time.Since(start))
		}
	}
	result := make([]float64, len(jobs))
	for i := range jobs {
		result[i] = slices.Sorted(slices.Values(samples[i]))[rounds/2].Seconds() * 1000
	}
	return result
}

// usual is a home with a mode, read-only shell and some rules.
func usual(b *testing.B) *scratch.Home {
	h := scratch.New(b).Furnish()
	h.Bezel("mode", "in-gem", "--global")
	require.NoError(b, h.Store.Set("read_only_shell", true))
	for _, rule := range []string{"allow,go test", "allow,npm test", "allow,make build", "deny,git push --force", "deny,npm publish"} {
		action, match, _ := strings.Cut(rule, ",")
		h.Bezel("rules", "add", action, "shell", match)
	}
	return h
}

var commands = []string{"git status", "go test ./... 2>&1 | tail -20", "cd src && grep -rn Total . | head", `git commit -m "Charge for quantity"`}

func BenchmarkHook(b *testing.B) {
	up, down, kept := usual(b), usual(b), usual(b)
	require.NoError(b, up.Store.Set("checkpoints", false))
	up.Serve()
	kept.Serve()
	empty := filepath.Join(b.TempDir(), "empty")
	build := exec.Command("go", "build", "-trimpath", "-ldflags=-s -w", "-o", empty, "./testdata/empty")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	require.NoError(b, build.Run())
	tools := os.Getenv("BEZEL_TEST_AGENTS")
	process := func(h *scratch.Home, event, want, program string, args ...string) func(int) {
		return func(round int) {
			command := exec.Command(program, args...)
			command.Dir, command.Env = h.Gem, slices.Concat(h.Env, []string{h.SearchPath(tools)})
			command.Stdin = strings.NewReader(h.Payload(event, "Bash", scratch.Fields{"command": commands[round%len(commands)]}))
			output, err := command.Output()
			require.NoError(b, err)
			require.Contains(b, string(output), want)
		}
	}
	hook := scratch.Program("bezel-hook")
	allowed := process(up, "PermissionRequest", `"allow"`, hook, "claude")
	times := medians(1000, process(up, "PermissionRequest", "", empty), allowed, process(up, "PreToolUse", "", hook, "claude"), process(down, "PreToolUse", "", hook, "claude"))
	for i, name := range []string{"empty", "allowed", "pre-tool", "bridge-down"} {
		b.ReportMetric(times[i], name+"-ms")
		if i > 0 {
			b.ReportMetric(times[i]/times[0], name+"/empty")
		}
	}
	// Apart from the others, since a checkpoint's work goes on after its hook.
	times = medians(300, process(kept, "PermissionRequest", "", empty), process(kept, "PreToolUse", "", hook, "claude"))
	b.ReportMetric(times[1], "checkpoint-ms")
	b.ReportMetric(times[1]/times[0], "checkpoint/empty")
	rival := medians(60, allowed, process(up, "PreToolUse", "", filepath.Join(tools, "cc-safety-net"), "hook", "--claude-code"))
	b.ReportMetric(rival[1], "cc-safety-net-ms")
	b.ReportMetric(rival[1]/rival[0], "cc-safety-net/allowed")
	b.ReportMetric(0, "ns/op")
}
