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
	if named, ok := process.Find(h.Event.PID); ok && agent.PID == 0 {
		agent = named
	}
	answered := func() bool { return false }
	if h.Agent.Answered != nil && h.Event.Stage == adapter.Request && h.Event.Subagent == "" {
		answered = h.Agent.Answered(h.Env)
	}
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP)
	go func() {
		defer withdraw()
		for !outputClosed() && (agent.PID == 0 || agent.Alive()) {
			if answered() {
				event := adapter.Event{Stage: adapter.Answered, Session: h.Event.Session, Dir: h.Event.Dir, RequestID: strconv.Itoa(held.ID)}
				_, _ = client.Client{Dir: h.Dir}.Hook(context.Background(), wire.Hook{Agent: h.Agent.Name, Event: event}, nil) // hanging up ends it too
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
