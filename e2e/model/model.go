// Package model is a scripted language model on loopback, in the protocols that the agents speak.
package model

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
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

// Tools returns the names of the tools that the agent last offered.
func (m *Model) Tools() []string { return toolNames([]byte(m.Heard())) }

type tool struct {
	Name                        string
	Function                    *tool
	FunctionDeclarations, Tools []tool
}

func toolNames(request []byte) []string {
	var root struct{ Tools []tool }
	_ = json.Unmarshal(request, &root) // a broken request offers none
	return tool{Tools: root.Tools}.names()
}

// names spells a tool within a namespace as Codex does to its hooks. A tool that the provider runs has no name.
func (t tool) names() (names []string) {
	inner := slices.Concat(t.FunctionDeclarations, t.Tools)
	if t.Function != nil {
		inner = append(inner, *t.Function)
	}
	for _, member := range inner {
		for _, name := range member.names() {
			names = append(names, t.Name+name)
		}
	}
	if len(inner) == 0 && t.Name != "" {
		return []string{t.Name}
	}
	return names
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
		for _, name := range toolNames(body) {
			if name == "Bash" || name == "run_shell_command" {
				shell = name
			}
		}
		completions(send, id, calls, shell)
		fmt.Fprint(out, "data: [DONE]\n\n")
	case strings.HasSuffix(path, ":streamGenerateContent"):
		generateContent(send, calls)
	default:
		http.NotFound(out, request)
	}
}

func text(value any) string {
	data, _ := json.Marshal(value) // scripts hold only maps and text
	return string(data)
}
