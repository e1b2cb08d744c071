package machines

import (
	"context"
	"errors"
	"sync"
	"time"

	"bezel/bridge/wire"
	"bezel/internal/remote"
	"bezel/internal/visible"
)

const replyWait = 20 * time.Second

// connection is a link with the orders that are under way.
type connection struct {
	*remote.Link
	ended  <-chan struct{}
	hangUp context.CancelCauseFunc

	mu      sync.Mutex
	last    int
	replies map[int]chan remote.Reply
}

func (c *connection) order(order remote.Order) (wire.Result, error) {
	replied := make(chan remote.Reply, 1)
	c.mu.Lock()
	c.last++
	order.Number, c.replies[c.last] = c.last, replied
	c.mu.Unlock()
	silent := time.AfterFunc(replyWait, func() { c.hangUp(errors.New("it has stopped answering")) })
	defer silent.Stop()
	if err := c.Send(order); err != nil {
		c.hangUp(errors.New("the link has dropped"))
	}
	select {
	case reply := <-replied:
		if reply.Error != "" {
			return wire.Result{}, errors.New(visible.Short(reply.Error, mostText))
		}
		return wire.Result{Note: visible.Short(reply.Note, mostText)}, nil
	case <-c.ended:
		return wire.Result{}, errors.New("the link dropped before it replied; if this did not arrive, it will show again")
	}
}

func (c *connection) deliver(reply remote.Reply) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if replied := c.replies[reply.Number]; replied != nil {
		delete(c.replies, reply.Number)
		replied <- reply
	}
}
