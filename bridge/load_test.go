package bridge_test

import (
	"fmt"
	"math/rand/v2"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bezel/agents/adapter"
	"bezel/approval"
	"bezel/bridge/history"
	"bezel/bridge/wire"
)

func TestAThousandRequestsEachEndOnce(t *testing.T) {
	r := start(t)
	_, err := r.Client().Events(t.Context(), false) // a reader that never reads
	require.NoError(t, err)
	held := make([]sent, 1000)
	for i := range held {
		held[i] = r.ask(fmt.Sprint("make ", i), from(fmt.Sprint("s", i%50)), by([]string{"claude", "kimi"}[i%2]))
	}
	over := r.send(adapter.Request, "make more").reply()
	assert.Equal(t, approval.Pass, over.Decision)
	assert.Contains(t, over.Notice, "1,000 requests")

	// Two answers race for each request, and for some also a hang-up or the clock.
	var racers sync.WaitGroup
	var mu sync.Mutex
	winners, hungUp, random := map[int][]wire.Answer{}, map[int]bool{}, rand.New(rand.NewPCG(1, 2))
	for turn, i := range random.Perm(len(held)) {
		hungUp[i] = random.IntN(4) == 0
		if hungUp[i] {
			racers.Go(held[i].hangUp)
		}
		for _, answer := range []wire.Answer{allow, {Decision: approval.Deny, Reason: fmt.Sprint("not ", i)}} {
			racers.Go(func() {
				if _, err := r.Decide(held[i].id, answer); err == nil {
					mu.Lock()
					defer mu.Unlock()
					winners[i] = append(winners[i], answer)
				}
			})
		}
		if turn == 500 {
			racers.Go(func() { r.clock.advance(time.Hour) })
		}
		if turn%20 == 0 {
			racers.Wait()
		}
	}
	racers.Wait()
	r.Pending(0)

	entries, err := history.Read(r.Store.Dir, 0)
	require.NoError(t, err)
	ends, outcomes := map[int]int{}, map[history.Outcome]bool{}
	for _, entry := range entries {
		ends[entry.ID]++
		outcomes[entry.Outcome] = true
	}
	assert.True(t, outcomes[history.Expired] && outcomes[history.Allowed] && outcomes[history.Denied], "%v", outcomes)
	for i, request := range held {
		assert.Equal(t, 1, ends[request.id])
		require.LessOrEqual(t, len(winners[i]), 1)
		want := append(winners[i], wire.Answer{})[0]
		if got := request.reply(); !hungUp[i] || got.Decision != approval.Pass {
			assert.Equal(t, want, wire.Answer{Decision: got.Decision, Reason: got.Reason})
		}
	}
}

func TestAStalledReaderIsDropped(t *testing.T) {
	r := start(t)
	events, cancel := r.Subscribe(false)
	defer cancel()
	for range cap(events) + 1 {
		r.Refresh()
	}
	kept := 0
	for range events {
		kept++
	}
	assert.Equal(t, cap(events), kept)
}
