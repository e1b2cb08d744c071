package adapter

import (
	"cmp"
	"encoding/json"
	"errors"
	"strings"

	"bezel/approval"
)

// Payload is the shape of hook input that Claude Code introduced and other agents follow.
type Payload struct {
	Event        string          `json:"hook_event_name"`
	Session      string          `json:"session_id"`
	Dir          string          `json:"cwd"`
	Mode         string          `json:"permission_mode"`
	Subagent     string          `json:"agent_id"`
	SubagentType string          `json:"agent_type"`
	Tool         string          `json:"tool_name"`
	Input        json.RawMessage `json:"tool_input"`
	Prompt       json.RawMessage `json:"prompt"`
}

// ErrNoEvent is for JSON that is not the agent's payload.
var ErrNoEvent = errors.New("it names no event")

// ToEvent translates the payload. An event that Bezel does not know is ignored.
func (p Payload) ToEvent(tools Tools, env Env) (Event, error) {
	event := Event{Session: p.Session, Dir: cmp.Or(p.Dir, env.Dir), Subagent: p.Subagent, SubagentType: p.SubagentType}
	switch p.Event {
	case "":
		return event, ErrNoEvent
	case "SessionStart":
		event.Stage = Start
	case "UserPromptSubmit":
		event.Stage, event.Task = Prompt, Task(p.Prompt)
	case "PreToolUse":
		event.Stage = PreTool
	case "PermissionRequest":
		event.Stage = Request
	case "PostToolUse", "PostToolUseFailure":
		event.Stage, event.Failed = PostTool, p.Event == "PostToolUseFailure"
	case "Stop":
		event.Stage = Stop
	case "SubagentStop":
		event.Stage = SubagentStop
	case "Interrupt":
		event.Stage = Interrupt
	case "SessionEnd":
		event.Stage = End
	}
	if event.Asks() || event.Stage == PostTool {
		event.Call = tools.Call(p.Tool, p.Input, event.Dir, strings.HasPrefix(p.Tool, "mcp__"))
		event.Call.Declared = p.Mode
	}
	return event, nil
}

// Task returns the start of a prompt, which is text or a list of parts. What a program has typed for the user is no task.
func Task(prompt json.RawMessage) string {
	const most = 1000 // a secret that is cut here lies past what is shown
	var text string
	var parts []struct{ Text string }
	_, _ = json.Unmarshal(prompt, &text), json.Unmarshal(prompt, &parts) // it is one of the two
	for _, part := range parts {
		text += " " + part.Text
	}
	text = strings.TrimSpace(text)
	if strings.HasPrefix(text, "Bezel: ") || strings.HasPrefix(text, "<task-notification>") {
		return ""
	}
	return strings.ToValidUTF8(text[:min(len(text), most)], "")
}

// Output spells a reply in the shape that goes with Payload. The caller may add to decision, which answers a request.
func Output(event Event, name string, reply Reply, decision Object) any {
	output, specific := Object{}, Object{"hookEventName": name}
	switch {
	case event.Stage == Request && (reply.Decision == approval.Allow || reply.Decision == approval.Deny):
		specific["decision"], decision["behavior"] = decision, reply.Decision
		if reply.Decision == approval.Deny {
			decision["message"] = reply.Reason
		}
	case event.Stage == PreTool && (reply.Decision == approval.Ask || reply.Decision == approval.Deny):
		specific["permissionDecision"], specific["permissionDecisionReason"] = reply.Decision, reply.Reason
		if reply.Stop {
			output["continue"], output["stopReason"] = false, reply.Reason
		}
	}
	if reply.Context != "" {
		specific["additionalContext"] = reply.Context
	}
	if len(specific) > 1 {
		output["hookSpecificOutput"] = specific
	}
	if reply.Notice != "" && event.ShowsNotice {
		output["systemMessage"] = reply.Notice
	}
	if len(output) == 0 {
		return nil
	}
	return output
}

// OnlyGate makes a request of a pre-tool event, for an agent that has no event of its own for asking.
// Plans and questions are left to the agent, which shows them itself.
func (e *Event) OnlyGate() {
	if e.Stage == PreTool && !e.Call.Bookkeeping && !e.Call.Kind.ForUser() {
		e.Stage = Request
	}
}
