// Package model is a scripted language model on loopback, in the three protocols that the agents speak.
package model

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
)

type object = map[string]any

// Call is a tool call. With no tool, it runs a command in whichever shell tool the agent offers.
type Call struct {
	Command string
	Tool    string
	Input   any
}

// Script gives a turn's calls from all that the agent has sent. With none, the model finishes.
type Script func(turn int, heard string) []Call

// Commands is a script that runs one command in each turn.
func Commands(commands ...string) Script {
	calls := make([]Call, len(commands))
	for i, command := range commands {
		calls[i].Command = command
	}
	return Calls(calls...)
}

// Calls is a script that makes one call in each turn.
func Calls(calls ...Call) Script {
	return func(turn int, _ string) []Call { return calls[min(turn, len(calls)):min(turn+1, len(calls))] }
}

// Model is a running server.
type Model struct {
	URL       string
	Sandboxed bool // its commands do not ask to leave the agent's sandbox

	script Script
	mu     sync.Mutex
	turns  int
	heard  string
}

// Start serves a script until the test ends.
func Start(t testing.TB, script Script) *Model {
	m := &Model{script: script}
	server := httptest.NewServer(m)
	t.Cleanup(server.Close)
	m.URL = server.URL
	return m
}

// Heard returns the agent's last request, which holds the whole conversation.
func (m *Model) Heard() string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.heard
}

// Turns returns how often the agent has asked what to do.
func (m *Model) Turns() int {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.turns
}

func (m *Model) ServeHTTP(out http.ResponseWriter, request *http.Request) {
	body, _ := io.ReadAll(request.Body) // a broken request is answered as a side job
	var asked struct {
		Tools []json.RawMessage
		Text  struct{ Format json.RawMessage }
	}
	var calls []Call
	id := "side"
	if json.Unmarshal(body, &asked) == nil && len(asked.Tools) > 0 && asked.Text.Format == nil && !strings.Contains(request.URL.Path, "count_tokens") {
		m.mu.Lock()
		turn := m.turns
		m.turns, m.heard = turn+1, string(body)
		m.mu.Unlock()
		id, calls = fmt.Sprint(turn), m.script(turn, string(body))
	}
	out.Header().Set("Content-Type", "text/event-stream")
	send := func(event object) {
		if name, ok := event["type"]; ok {
			fmt.Fprintf(out, "event: %s\n", name)
		}
		fmt.Fprintf(out, "data: %s\n\n", text(event))
	}
	switch path := request.URL.Path; {
	case strings.HasSuffix(path, "/messages"):
		messages(send, id, calls)
	case strings.HasSuffix(path, "/responses"):
		m.responses(send, id, calls)
	case strings.HasSuffix(path, "/chat/completions"):
		shell := "bash"
		if strings.Contains(string(body), `"name":"Bash"`) {
			shell = "Bash"
		}
		completions(send, id, calls, shell)
		fmt.Fprint(out, "data: [DONE]\n\n")
	default:
		http.NotFound(out, request)
	}
}

func text(value any) string {
	data, _ := json.Marshal(value) // scripts hold only maps and text
	return string(data)
}

func (c Call) orShell(tool string, input object) (string, string) {
	if c.Tool == "" {
		return tool, text(input)
	}
	return c.Tool, text(c.Input)
}

func messages(send func(object), id string, calls []Call) {
	usage := object{"input_tokens": 1, "output_tokens": 1}
	send(object{"type": "message_start", "message": object{"id": "msg_" + id, "type": "message", "role": "assistant", "model": "m", "content": []any{}, "usage": usage}})
	block := func(index int, start, delta object) {
		send(object{"type": "content_block_start", "index": index, "content_block": start})
		send(object{"type": "content_block_delta", "index": index, "delta": delta})
		send(object{"type": "content_block_stop", "index": index})
	}
	reason := "tool_use"
	for i, call := range calls {
		tool, input := call.orShell("Bash", object{"command": call.Command})
		block(i, object{"type": "tool_use", "id": fmt.Sprintf("toolu_%s_%d", id, i), "name": tool, "input": object{}}, object{"type": "input_json_delta", "partial_json": input})
	}
	if len(calls) == 0 {
		reason = "end_turn"
		block(0, object{"type": "text", "text": ""}, object{"type": "text_delta", "text": "All done."})
	}
	send(object{"type": "message_delta", "delta": object{"stop_reason": reason}, "usage": usage})
	send(object{"type": "message_stop"})
}

func (m *Model) responses(send func(object), id string, calls []Call) {
	send(object{"type": "response.created", "response": object{"id": "r" + id}})
	for i, call := range calls {
		arguments := object{"cmd": call.Command, "sandbox_permissions": "require_escalated", "justification": "a test"}
		if m.Sandboxed {
			arguments = object{"cmd": call.Command}
		}
		tool, input := call.orShell("exec_command", arguments)
		item := object{"type": "function_call", "call_id": fmt.Sprintf("c%s_%d", id, i), "name": tool, "arguments": input}
		if patch, raw := call.Input.(string); raw {
			item = object{"type": "custom_tool_call", "call_id": item["call_id"], "name": tool, "input": patch}
		}
		send(object{"type": "response.output_item.done", "item": item})
	}
	if len(calls) == 0 {
		content := []object{{"type": "output_text", "text": "All done."}}
		send(object{"type": "response.output_item.done", "item": object{"type": "message", "role": "assistant", "id": "m" + id, "content": content}})
	}
	send(object{"type": "response.completed", "response": object{"id": "r" + id}})
}

func completions(send func(object), id string, calls []Call, shell string) {
	delta, reason := object{"role": "assistant", "content": "All done."}, "stop"
	var toolCalls []object
	for i, call := range calls {
		tool, input := call.orShell(shell, object{"command": call.Command, "description": "a test"})
		toolCalls = append(toolCalls, object{"index": i, "id": fmt.Sprintf("call_%s_%d", id, i), "type": "function", "function": object{"name": tool, "arguments": input}})
		delta, reason = object{"role": "assistant", "tool_calls": toolCalls}, "tool_calls"
	}
	for _, choice := range []object{{"index": 0, "delta": delta}, {"index": 0, "delta": object{}, "finish_reason": reason}} {
		send(object{
			"id": "c" + id, "object": "chat.completion.chunk", "created": 1, "model": "mock", "choices": []object{choice},
			"usage": object{"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2},
		})
	}
}
