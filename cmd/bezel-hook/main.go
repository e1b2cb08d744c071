// Command bezel-hook takes one event from an agent to the bridge, and prints the answer in that agent's terms.
// As a hook it exits 0 whatever happens, since agents read other codes as a denial. It also runs confined commands.
//
// It lives for milliseconds, so the runtime is spared sizing itself to a container:
//
//go:debug containermaxprocs=0
//go:debug updatemaxprocs=0
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"bezel/agents"
	"bezel/agents/adapter"
	"bezel/approval"
	"bezel/approval/gitrepo"
	"bezel/bridge/client"
	"bezel/bridge/standby"
	"bezel/bridge/wire"
	"bezel/internal/folder"
	"bezel/internal/sandbox"
	"bezel/internal/textfile"
	"bezel/internal/visible"
	"bezel/terminal"
)

func main() {
	if len(os.Args) > 1 && os.Args[1] == sandbox.Flag {
		os.Exit(playRole(os.Args[2:]))
	}
	defer func() {
		if cause := recover(); cause != nil {
			fmt.Fprintln(os.Stderr, "◆ Bezel's hook failed, so the agent goes by its own rules:", cause)
		}
	}()
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "usage: bezel-hook AGENT, with the agent's payload on standard input")
		return
	}
	growStack(0)
	agent, err := agents.Find(os.Args[1])
	if err != nil {
		fmt.Fprintln(os.Stderr, "bezel-hook:", err)
		return
	}
	h := hook{standby.Hook{Agent: agent, Env: adapter.Current()}}
	h.print(h.ask())
}

// growStack has the stack grow once, while it is shallow. Growing step by step deep in encoding/json reads
// the program's tables for every frame, from pages that are not mapped yet.
//
//go:noinline
func growStack(at int) byte {
	var room [24 << 10]byte
	return room[at]
}

type hook struct{ standby.Hook }

func (h *hook) ask() adapter.Reply {
	var err error
	h.Dir, err = folder.Find()
	if err != nil {
		return h.StepAside(err)
	}
	payload, err := io.ReadAll(io.LimitReader(os.Stdin, wire.MaxPayload+1))
	if len(payload) > wire.MaxPayload {
		_, _ = io.Copy(io.Discard, os.Stdin) // an agent may take a broken pipe for a failure
		return h.StepAside(errors.New("the call is larger than 32 MiB"))
	}
	bridge := client.Client{Dir: h.Dir}.Connect()
	if err == nil {
		h.Event, err = h.Agent.Decode(textfile.Decode(payload), h.Env)
	}
	if err != nil {
		return h.StepAside(fmt.Errorf("the agent's payload cannot be read: %w", err))
	}
	if h.Event.Stage == adapter.Ignored {
		return adapter.Reply{}
	}
	h.Event.GitSettings = gitrepo.NamedFiles(os.Getenv)
	message := wire.Hook{Agent: h.Agent.Name, Event: h.Event, Env: map[string]string{}}
	for _, name := range append(terminal.Variables(), wire.OverrideVariable, wire.DefaultVariable, wire.LeadVariable) {
		if value := os.Getenv(name); value != "" {
			message.Env[name] = value
		}
	}
	ctx, withdraw := context.WithCancel(context.Background())
	defer withdraw()
	reply, err := bridge.Hook(ctx, message, func(held wire.Held) {
		h.Held = true
		h.watch(held, withdraw)
	})
	if err != nil && ctx.Err() == nil {
		return h.Answer(err)
	}
	if err != nil && h.Agent.RunsAbandoned {
		return adapter.Reply{Decision: approval.Deny, Reason: "The session was closed while this call waited for the user."}
	}
	return reply
}

func (h *hook) print(reply adapter.Reply) {
	if reply.Notice != "" {
		lines := strings.Split(reply.Notice, "\n")
		for i, line := range lines {
			lines[i] = visible.Short(line, 600)
		}
		reply.Notice = strings.Join(lines, "\n")
		fmt.Fprintln(os.Stderr, reply.Notice)
	}
	if reply.Alert {
		terminal.Notify(strings.TrimPrefix(reply.Notice, "◆ "))
	}
	if output := h.Agent.Encode(h.Event, reply); output != nil {
		encoder := json.NewEncoder(os.Stdout)
		encoder.SetEscapeHTML(false)
		_ = encoder.Encode(output) // nobody is listening
	}
}
