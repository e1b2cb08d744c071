//go:build bench

package bench

import (
	"fmt"
	"os/exec"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"bezel/approval"
	"bezel/e2e/scratch"
	"bezel/internal/undo/checkpoint"
)

// repository is a gem with so many committed files, ten of which have changed.
func repository(b *testing.B, files int) *scratch.Home {
	h := scratch.New(b)
	for i := range files {
		h.Write(fmt.Sprintf("d%d/f%d", i%(files/100), i), fmt.Sprintln(i%1000))
	}
	time.Sleep(1100 * time.Millisecond) // git reads a file again while it is as young as the index
	h.Git("add . && git -c gc.auto=0 commit -qm start")
	for i := range 10 {
		h.Write(fmt.Sprintf("d%d/f%[1]d", i), repeat(400, "a changed line %d\n"))
	}
	return h
}

func checkpointer(b *testing.B, h *scratch.Home, footprint approval.Footprint) func() *checkpoint.Open {
	store, gem := checkpoint.In(h.Store), checkpoint.Name(h.Gem)
	return func() *checkpoint.Open {
		open := store.Begin(b.Context(), checkpoint.Call{Gem: gem, Tree: gem, Agent: "agent"}, footprint)
		require.Empty(b, open.Trouble())
		return open
	}
}

// BenchmarkCheckpoint compares each half of a command's checkpoint with git status, and an edit's with one in a small repository.
func BenchmarkCheckpoint(b *testing.B) {
	edit := func(h *scratch.Home) func(int) {
		begin := checkpointer(b, h, approval.Footprint{Changes: []string{h.Path("d0/f0")}})
		return func(round int) {
			open := begin()
			h.Write("d0/f0", fmt.Sprintln("round", round, time.Now()))
			record, err := open.Finish(b.Context(), checkpoint.Reported)
			require.NoError(b, err)
			require.Len(b, record.Changes, 1)
		}
	}
	for _, files := range []int{2000, 20_000, 200_000} {
		b.Run(fmt.Sprint(files, "-files"), func(b *testing.B) {
			h := repository(b, files)
			begin := checkpointer(b, h, approval.Footprint{Anywhere: true})
			var open *checkpoint.Open
			times := medians(max(400_000/files, 21), func(int) {
				status := exec.Command("git", "status", "--porcelain")
				status.Dir, status.Env = h.Gem, h.Env
				require.NoError(b, status.Run())
			}, func(int) {
				open = begin()
			}, func(int) {
				_, err := open.Finish(b.Context(), checkpoint.Reported)
				require.NoError(b, err)
			})
			edits := medians(301, edit(h), edit(repository(b, 100)))
			b.ReportMetric(times[0], "status-ms")
			b.ReportMetric(times[1]/times[0], "before/status")
			b.ReportMetric(times[2]/times[0], "after/status")
			b.ReportMetric(edits[0], "edit-ms")
			b.ReportMetric(edits[0]/edits[1], "edit/in-100-files")
			b.ReportMetric(0, "ns/op")
		})
	}
}

// BenchmarkCheckpointStore reports how the store grows over 1,000 calls that change nothing, through the hook and the bridge.
func BenchmarkCheckpointStore(b *testing.B) {
	h := repository(b, 2000)
	h.Serve()
	sizeAfter := func(calls int) (size float64) {
		for i := range calls {
			for _, event := range []string{"PreToolUse", "PostToolUse"} {
				h.Hook("claude", h.Payload(event, "Bash", scratch.Fields{"command": fmt.Sprint("make a", i)})).Text()
			}
		}
		_, err := fmt.Sscan(h.Sh("find ~/.bezel/checkpoints -type f -exec cat {} + | wc -c"), &size)
		require.NoError(b, err)
		return size
	}
	first := sizeAfter(1)
	b.ReportMetric(first, "bytes")
	b.ReportMetric(sizeAfter(1000)/first, "after-1000/after-1")
	b.ReportMetric(0, "ns/op")
}
