package scratch

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"bezel/bridge/client"
	"bezel/bridge/wire"
)

// Patience is how long a test waits for something that should happen. It only bounds a failure.
const Patience = 60 * time.Second

var bin string

// Main builds Bezel's programs, and runs a package's tests.
func Main(m *testing.M) {
	var err error
	bin, err = os.MkdirTemp("", "bezel bin")
	if err == nil {
		build := exec.Command("go", "build", "-trimpath", "-ldflags=-s -w", "-o", bin+"/", "./cmd/...")
		build.Dir, build.Env, build.Stderr = Project("."), append(os.Environ(), "CGO_ENABLED=0"), os.Stderr
		err = build.Run()
	}
	code := 1
	if err == nil {
		code = m.Run()
	} else {
		fmt.Fprintln(os.Stderr, err)
	}
	_ = os.RemoveAll(bin)
	os.Exit(code)
}

// Program returns the path of bezel or bezel-hook. It has a space in it, as a user's may.
func Program(name string) string { return filepath.Join(bin, name) }

// Output is text that a process is still writing.
type Output struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (o *Output) Write(data []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.Write(data)
}

func (o *Output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.String()
}

// Process is a program that a test started. It is killed, with its group, when the test ends.
type Process struct {
	*exec.Cmd
	Out, Err Output
	t        testing.TB
	done     chan struct{}
}

// Start runs a program in the gem, in the home's environment.
func (h *Home) Start(input, program string, args ...string) *Process {
	h.T.Helper()
	p := &Process{Cmd: exec.Command(program, args...)}
	p.Dir, p.Env, p.Stdout, p.Stderr = h.Gem, h.Env, &p.Out, &p.Err
	p.SysProcAttr, p.WaitDelay = (&syscall.SysProcAttr{Setpgid: true, Credential: h.User}), time.Second
	if input != "" {
		p.Stdin = strings.NewReader(input)
	}
	require.NoError(h.T, p.Start())
	h.adopt(p)
	return p
}

func (h *Home) adopt(p *Process) {
	p.t, p.done = h.T, make(chan struct{})
	go func() {
		_ = p.Cmd.Wait() // Code tells
		close(p.done)
	}()
	h.T.Cleanup(p.Kill)
}

// Kill ends the process and its group.
func (p *Process) Kill() {
	if p.Running() {
		_ = syscall.Kill(-p.Process.Pid, syscall.SIGKILL) // it may have just ended
		<-p.done
	}
}

// Running reports whether the process has yet to end.
func (p *Process) Running() bool {
	select {
	case <-p.done:
		return false
	default:
		return true
	}
}

// Wait waits for the process to end.
func (p *Process) Wait() *Process {
	p.t.Helper()
	select {
	case <-p.done:
	case <-time.After(2 * Patience):
		p.t.Fatalf("%v has not ended\n%s\n%s", p.Args, &p.Out, &p.Err)
	}
	return p
}

// Code waits for the exit code.
func (p *Process) Code() int { return p.Wait().ProcessState.ExitCode() }

// Text waits for a success, and returns what was printed.
func (p *Process) Text() string {
	p.t.Helper()
	require.Zero(p.t, p.Code(), "%v\n%s\n%s", p.Args, &p.Out, &p.Err)
	return p.Out.String()
}

// Signal sends the process a signal.
func (p *Process) Signal(signal syscall.Signal) *Process {
	require.NoError(p.t, p.Process.Signal(signal))
	return p
}

// Bezel runs the command line, and returns what it printed on success.
func (h *Home) Bezel(args ...any) string {
	h.T.Helper()
	return h.Try(args...).Text()
}

// Try starts the command line.
func (h *Home) Try(args ...any) *Process {
	h.T.Helper()
	words := make([]string, len(args))
	for i, arg := range args {
		words[i] = fmt.Sprint(arg)
	}
	return h.Start("", Program("bezel"), words...)
}

// Client returns a client of the home's bridge.
func (h *Home) Client() client.Client { return client.Client{Dir: h.Store.Dir} }

// Serve starts a bridge.
func (h *Home) Serve() *Process {
	h.T.Helper()
	serve := h.Try("serve")
	h.AwaitBridge()
	return serve
}

// AwaitBridge waits for a bridge to answer.
func (h *Home) AwaitBridge() {
	h.T.Helper()
	h.Await("the bridge", func() bool {
		_, running := h.requests()
		return running
	})
}

// requests asks through the command line where the bridge is another user's.
func (h *Home) requests() (list []wire.Request, running bool) {
	if h.User == nil {
		state, err := h.Client().State()
		return state.Requests, err == nil
	}
	pending := h.Try("pending", "--json")
	running = pending.Code() == 0 && json.Unmarshal([]byte(pending.Out.String()), &list) == nil
	return list, running
}

// Await waits for something to become true.
func (h *Home) Await(what string, happened func() bool) {
	h.T.Helper()
	for deadline := time.Now().Add(Patience); !happened(); time.Sleep(15 * time.Millisecond) {
		if time.Now().After(deadline) {
			h.T.Fatalf("gave up waiting for %s", what)
		}
	}
}

// Pending waits until exactly so many requests are held, and returns them.
func (h *Home) Pending(count int) (requests []wire.Request) {
	h.T.Helper()
	h.Await(fmt.Sprintf("%d requests", count), func() bool {
		var running bool
		requests, running = h.requests()
		return running && len(requests) == count
	})
	return requests
}

// Fields is a JSON object.
type Fields = map[string]any

// Payload returns an event in the shape that most agents send, from the session s1 in the gem unless more says otherwise.
func (h *Home) Payload(event, tool string, input Fields, more ...Fields) string {
	payload := Fields{"hook_event_name": event, "session_id": "s1", "cwd": h.Gem, "tool_name": tool, "tool_input": input}
	for _, fields := range more {
		maps.Copy(payload, fields)
	}
	text, err := json.Marshal(payload)
	require.NoError(h.T, err)
	return string(text)
}

// Hook starts the hook on a payload.
func (h *Home) Hook(agent, payload string) *Process {
	h.T.Helper()
	return h.Start(payload, Program("bezel-hook"), agent)
}

// JSON waits for a success, and returns the value at a path in what was printed; nil if there is none.
func (p *Process) JSON(path ...string) any {
	p.t.Helper()
	var value any
	if text := p.Text(); text != "" {
		require.NoError(p.t, json.Unmarshal([]byte(text), &value), text)
	}
	for _, name := range path {
		object, _ := value.(Fields)
		value = object[name]
	}
	return value
}

// Decision waits for a hook, and returns a field of its answer to a request.
func (p *Process) Decision(field string) any {
	p.t.Helper()
	return p.JSON("hookSpecificOutput", "decision", field)
}
