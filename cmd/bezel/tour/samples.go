package tour

import (
	"context"
	"encoding/json"
	"os"

	"bezel/agents"
	"bezel/agents/adapter"
	"bezel/approval"
	"bezel/bridge/client"
	"bezel/bridge/wire"
	"bezel/terminal"
)

const plan = `# Charge for quantity

1. Multiply each price by its count in Total.
2. Add a table test, then run ` + "`go test ./...`" + `.
3. Check the web client with ` + "`npm test`" + `.
`

// Samples returns a call for each kind of card, by name.
func Samples(gem string) map[string]approval.Call {
	edit := []approval.File{{Path: gem + "/src/cart.go", Edits: []approval.Edit{{Old: CartOld, New: CartNew}}}}
	options := []approval.Option{{Label: "Postgres", Description: "A server, shared with the billing service"}, {Label: "SQLite", Description: "One file, nothing to run"}}
	samples := map[string]approval.Call{
		"edit":     {Tool: "Edit", Kind: approval.Write, Files: edit},
		"command":  {Tool: "Bash", Kind: approval.Shell, Text: `go test ./... -run "Total" && git reset --hard origin/main`},
		"mcp":      {Tool: "mcp__tracker__create_issue", Kind: approval.MCP, Input: json.RawMessage(`{"title":"Total ignores quantity","labels":["bug"]}`)},
		"denial":   {Tool: "Bash", Kind: approval.Shell, Text: "git push origin fix-cart"},
		"plan":     {Tool: "ExitPlanMode", Kind: approval.Proposal, Text: plan},
		"question": {Tool: "AskUserQuestion", Kind: approval.Inquiry, Questions: []approval.Question{{Text: "Where should carts be stored?", Options: options}}},
	}
	for name, call := range samples {
		call.Dir = gem
		samples[name] = call
	}
	return samples
}

// Send passes an event to a bridge as one of the agents would, from this process's terminal. It returns once a request is held or answered.
func Send(ctx context.Context, bridge client.Client, agent int, stage adapter.Stage, call approval.Call) {
	hook := wire.Hook{Agent: agents.Names()[agent], Env: map[string]string{}, Event: adapter.Event{
		Stage: stage, Session: session, Dir: call.Dir, Call: call, CanStop: true,
	}}
	for _, name := range terminal.Variables() {
		hook.Env[name] = os.Getenv(name)
	}
	arrived := make(chan struct{}, 2)
	go func() {
		_, _ = bridge.Hook(ctx, hook, func(wire.Held) { arrived <- struct{}{} }) // a sample's answer goes nowhere
		arrived <- struct{}{}
	}()
	<-arrived
}
