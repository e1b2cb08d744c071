//go:build sandbox && linux

package sandbox

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// The tests here need what only Linux has: further loopback addresses, and a sandbox that is a program on PATH.

func TestAHostIsReachedOnlyThroughTheProxy(t *testing.T) {
	h := home(t)
	h.Serve()
	listener, err := net.Listen("tcp", "127.0.0.2:0")
	require.NoError(t, err)
	server := &httptest.Server{Listener: listener, Config: &http.Server{Handler: http.HandlerFunc(func(out http.ResponseWriter, _ *http.Request) { fmt.Fprint(out, "reached") })}}
	server.StartTLS()
	defer server.Close()
	assert.NotZero(t, confined(h, "curl -ksS --noproxy '*' "+server.URL).Code())
	command := confined(h, "curl -ksS "+server.URL)
	h.Bezel("approve", h.Pending(1)[0].ID)
	assert.Equal(t, "reached", command.Text())
}

func TestASandboxThatFailsItsProbeApprovesLess(t *testing.T) {
	for cause, program := range map[string]string{
		"no permission for a namespace": "echo 'bwrap: no permission for a namespace' >&2; exit 1",
		"failed its check":              `while [ "$1" != -- ]; do shift; done; shift; exec "$@"`,
	} {
		t.Run(cause, func(t *testing.T) {
			h := home(t)
			h.StandIn("bwrap", program)
			h.Serve()
			assert.Empty(t, ticket(h, "git status | head"))
			event(h, "PermissionRequest", "make test")
			assert.Contains(t, h.Pending(1)[0].Reason, cause)
			doctor := h.Try("doctor")
			assert.Equal(t, 1, doctor.Code())
			assert.Contains(t, doctor.Out.String(), "✗")
			assert.Contains(t, h.Try("setup", "--yes", "--sandbox").Wait().Err.String(), "nothing was changed")
		})
	}
}

func TestASandboxThatBreaksLaterRunsNothing(t *testing.T) {
	h := home(t)
	h.Serve()
	line := ticket(h, "touch ran")
	h.StandIn("bwrap", "exit 1")
	failure := h.Start("", "bash", "-c", line).Wait().Err.String()
	assert.Contains(t, failure, "the command was not run")
	assert.False(t, h.Exists("ran"))
	event(h, "PostToolUseFailure", line, fields{"error": failure}).Wait()
	event(h, "PermissionRequest", "touch ran")
	assert.Contains(t, h.Pending(1)[0].Reason, "the sandbox does not start here")
}

func TestAControlFileFromTheBackgroundIsReported(t *testing.T) {
	h := home(t)
	h.Serve()
	events := h.Try("events")
	approved(h, "sh -c 'while [ ! -e go ]; do sleep 0.05; done; echo x > $0' $(echo .envrc) >/dev/null 2>&1 &").Text()
	h.Write("go", "")
	h.Await("the alert", func() bool { return strings.Contains(events.Out.String(), ".envrc appeared") })
}
