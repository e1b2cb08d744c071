package scene

import (
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bezel/approval"
	"bezel/bridge/wire"
	"bezel/panels/preview"
)

func composer(build func(wire.Request) preview.Preview) *Composer {
	fetch := func(id int) (wire.Request, error) {
		return wire.Request{ID: id, Target: "make", Call: &approval.Call{}}, nil
	}
	return &Composer{Fetch: fetch, Preview: build, Columns: 40}
}

func TestASceneHasEveryCardAndPreviewsTheFirst(t *testing.T) {
	c := composer(func(wire.Request) preview.Preview { return preview.Preview{} })
	state := wire.State{Requests: []wire.Request{{ID: 1, WithLead: "lead"}}, Denials: []wire.Denial{{ID: 99}}}
	for id := 2; id <= 13; id++ {
		state.Requests = append(state.Requests, wire.Request{ID: id})
	}
	first, second := c.Compose(state), c.Compose(state)
	require.Len(t, first.Requests, 12)
	assert.Equal(t, 2, first.Requests[0].ID)
	assert.NotNil(t, first.Requests[0].Call)
	assert.NotNil(t, first.Requests[mostDrawn-1].Preview)
	assert.Nil(t, first.Requests[mostDrawn].Preview)
	assert.Len(t, first.IDs, 14)
	assert.Equal(t, []bool{true, false}, []bool{first.Arrived, second.Arrived})
	assert.Same(t, first.Requests[0].Preview, second.Requests[0].Preview)
}

func TestAPreviewFromABlockedDiskHoldsNoCardBack(t *testing.T) {
	freed := make(chan struct{})
	defer close(freed)
	c := composer(func(r wire.Request) preview.Preview {
		if r.ID == 1 {
			<-freed
		}
		return preview.Preview{Subject: "whole"}
	})
	s := c.Compose(wire.State{Requests: []wire.Request{{ID: 1}, {ID: 2}}})
	require.Len(t, s.Requests, 2)
	assert.Equal(t, "make", s.Requests[0].Preview.Lines[0].Runs[0].Text)
	assert.Equal(t, "whole", s.Requests[1].Preview.Subject)
	assert.True(t, s.Again)
}

func TestOtherMachinesGetOnePreviewAtATime(t *testing.T) {
	freed := make(chan struct{})
	var begun atomic.Int64
	c := composer(func(r wire.Request) preview.Preview {
		if r.Host != "" {
			begun.Add(1)
			<-freed
		}
		return preview.Preview{Subject: "whole"}
	})
	far := func(id int) wire.Request {
		return wire.Request{ID: id, Origin: wire.Origin{Host: "far"}, Call: &approval.Call{}}
	}
	state := wire.State{Requests: []wire.Request{far(1), far(2), far(3), {ID: 4}}}
	assert.Equal(t, "whole", c.Compose(state).Requests[3].Preview.Subject)
	assert.LessOrEqual(t, begun.Load(), int64(1))
	close(freed)
	assert.Eventually(t, func() bool { return c.Compose(state).Requests[2].Preview.Subject == "whole" }, time.Minute, time.Millisecond)
}
