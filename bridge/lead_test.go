package bridge_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bezel/agents/adapter"
)

func TestASilentLeadHoldsTheCardForNinetySeconds(t *testing.T) {
	r := start(t)
	r.send(adapter.Prompt, "")
	held := r.ask("make\n\x1b[2J 'all'", asWorker)
	told := r.send(adapter.PostTool, "ls").reply().Context
	assert.Contains(t, told, fmt.Sprintf("bezel approve %d", held.id))
	assert.NotContains(t, told, "\n")
	assert.NotContains(t, told, "\x1b")
	r.clock.advance(89 * time.Second)
	assert.Equal(t, "s1", r.State().Requests[0].WithLead)
	r.clock.advance(time.Second)
	assert.Empty(t, r.State().Requests[0].WithLead)
}

func TestTheCardComesAtOnceWhereNoLeadCanAnswer(t *testing.T) {
	for name, cause := range map[string]func(rig){
		"idle with no pane": func(r rig) { r.send(adapter.Stop, "") },
		"ended":             func(r rig) { r.send(adapter.End, "") },
		"paused": func(r rig) {
			require.NoError(r.T, r.Store.SetPaused(true))
			r.Refresh()
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := start(t)
			r.send(adapter.Prompt, "")
			r.ask("make before", asWorker)
			cause(r)
			r.ask("make after", asWorker)
			for _, request := range r.Pending(2) {
				assert.Empty(t, request.WithLead, request.Target)
			}
		})
	}
}
