package main

import (
	"context"
	"os"
	"os/signal"
	"strconv"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"bezel/agents/adapter"
	"bezel/bridge/client"
	"bezel/bridge/wire"
	"bezel/terminal/process"
)

// watch withdraws a waiting request when its answer is no longer wanted. Agents leave hooks running when they
// exit or are answered in the terminal, and nothing signals either, so this looks a few times a second while a card waits.
func (h *hook) watch(held wire.Held, withdraw func()) {
	agent := held.Agent
	if named, ok := process.Find(h.event.PID); ok && agent.PID == 0 {
		agent = named
	}
	answered := func() bool { return false }
	if h.agent.Answered != nil && h.event.Stage == adapter.Request && h.event.Subagent == "" {
		answered = h.agent.Answered(h.env)
	}
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP)
	go func() {
		defer withdraw()
		for !outputClosed() && (agent.PID == 0 || agent.Alive()) {
			if answered() {
				event := adapter.Event{Stage: adapter.Answered, Session: h.event.Session, Dir: h.event.Dir, RequestID: strconv.Itoa(held.ID)}
				_, _ = client.Client{Dir: h.dir}.Hook(context.Background(), wire.Hook{Agent: h.agent.Name, Event: event}, nil) // hanging up ends it too
				return
			}
			select {
			case <-signals:
				return
			case <-time.After(250 * time.Millisecond):
			}
		}
	}()
}

func outputClosed() bool {
	output := []unix.PollFd{{Fd: int32(unix.Stdout), Events: unix.POLLOUT}}
	_, err := unix.Poll(output, 0)
	return err == nil && output[0].Revents&(unix.POLLERR|unix.POLLHUP) != 0
}
