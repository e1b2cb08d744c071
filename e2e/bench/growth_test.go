//go:build bench

package bench

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"bezel/approval"
	"bezel/approval/rules"
	"bezel/bridge/history"
	"bezel/e2e/scratch"
	"bezel/gems/githooks"
)

func repeat(count int, format string) string {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, format, i)
	}
	return text.String()
}

// BenchmarkGrowth reports how much longer ten times the input takes. Up to 10 is linear.
func BenchmarkGrowth(b *testing.B) {
	judge := func(h *scratch.Home, call approval.Call) func(int) {
		call.Dir = h.Gem
		return func(int) {
			policy := h.Store.Policy(h.Shard())
			require.Equal(b, approval.Ask, policy.Judge(call).Decision)
			policy.Offer(call)
		}
	}
	for name, job := range map[string]func(h *scratch.Home, scale int) func(int){
		"line-of-10-commands": func(h *scratch.Home, scale int) func(int) {
			return judge(h, approval.Call{Kind: approval.Shell, Text: repeat(5*scale, "grep -n a%d src/main.go | head && ") + "make lint"})
		},
		"patch-of-10-files": func(h *scratch.Home, scale int) func(int) {
			text := "*** Begin Patch\n" + repeat(10*scale, "*** Add File: src/f%d.go\n"+strings.Repeat("+line\n", 40)) + "*** Delete File: a\n*** End Patch"
			return func(round int) {
				var call approval.Call
				call.SetPatch(text)
				judge(h, call)(round)
			}
		},
		"100-rules": func(h *scratch.Home, scale int) func(int) {
			h.Write(h.Store.RulesFile, `{"permissionRules": [`+repeat(50*scale, `{"action": "allow", "tool": "shell", "match": "npm run a%d"}, {"action": "deny", "tool": "read", "match": "d%[1]d/**"},`)+"]}")
			return judge(h, approval.Call{Kind: approval.Shell, Text: "cat src/main.go && make lint"})
		},
		"history-of-1000": func(h *scratch.Home, scale int) func(int) {
			log := history.Log{Dir: h.Store.Dir}
			for i := range 1000 * scale {
				always := []rules.Rule{{Action: rules.Allow, Tool: "shell", Match: fmt.Sprint("make a", i%50)}}
				require.NoError(b, log.Append(history.Entry{Gem: h.Gem, Target: always[0].Match, Outcome: history.Allowed, By: history.ByUser, Always: always}))
			}
			return func(int) {
				entries, err := history.Read(h.Store.Dir, 0)
				require.NoError(b, err)
				require.NotEmpty(b, history.Suggest(h.Store, entries))
			}
		},
	} {
		b.Run(name, func(b *testing.B) {
			times := medians(41, job(usual(b), 1), job(usual(b), 10))
			b.ReportMetric(times[0], "usual-ms")
			b.ReportMetric(times[1]/times[0], "tenfold/usual")
			b.ReportMetric(0, "ns/op")
		})
	}
}

// BenchmarkGitHookCheck compares a repository of one file with one of 20,000 files and 2,000 branches.
func BenchmarkGitHookCheck(b *testing.B) {
	small, large := scratch.New(b), scratch.New(b)
	for i := range 20_000 {
		large.Write(fmt.Sprintf("d%d/f%d", i%200, i), fmt.Sprint(i))
	}
	small.Git("add . && git commit -qm start")
	large.Git("add . && git -c gc.auto=0 commit -qm start")
	large.Git("update-ref --stdin < " + large.Write("~/refs", repeat(2000, "create refs/heads/b%d HEAD\n")))
	time.Sleep(100 * time.Millisecond) // a snapshot of files that have only just changed is never reused
	check := func(h *scratch.Home, reuse bool) func(int) {
		before := githooks.Take(h.Gem, h.Dir, nil)
		earlier := before
		if !reuse {
			earlier = nil
		}
		return func(int) { require.Empty(b, githooks.Compare(before, githooks.Take(h.Gem, h.Dir, earlier)).Changes) }
	}
	times := medians(2001, check(small, true), check(large, true), check(small, false), check(large, false))
	b.ReportMetric(times[0], "untouched-ms")
	b.ReportMetric(times[1]/times[0], "untouched-large/small")
	b.ReportMetric(times[2], "reread-ms")
	b.ReportMetric(times[3]/times[2], "reread-large/small")
	b.ReportMetric(0, "ns/op")
}
